/** Kernels whose items several threads can share. Each has `rows` items. */
import { Kernel } from 'runwide';

export abstract class Dense extends Kernel {
  readonly out: Float32Array;

  constructor(
    readonly rows: number,
    readonly n: number,
    readonly x = new Float32Array(rows * n),
    results = 1,
  ) {
    super();
    this.out = new Float32Array(rows * results);
  }
}

export class RowSums extends Dense {
  run() {
    const row = this.getGlobalId();
    let sum = 0;
    for (let k = 0; k < this.n; k++) sum += this.x[row * this.n + k];
    this.out[row] = sum;
  }
}

export class ColumnSums extends Dense {
  run() {
    const column = this.getGlobalId();
    for (let k = 0; k < this.n; k++) this.out[column] += this.x[k * this.rows + column];
  }
}

export class Statistics extends Dense {
  constructor(rows: number, n: number, x: Float32Array) {
    super(rows, n, x, 8);
  }

  run() {
    const row = this.getGlobalId();
    let [most, best, first, worst, last, count, seen] = [-Infinity, -Infinity, -1, Infinity, -1, 0, false];
    for (let k = 0; k < this.n; k++) {
      const value = this.x[row * this.n + k];
      most = Math.max(most, value);
      if (value > best) [best, first] = [value, k];
      if (value <= worst) [worst, last] = [value, k];
      if (value < 0) count++;
      seen ||= value === -1;
    }
    const results = [most, best, first, worst, last, count, seen ? 1 : 0];
    for (let i = 0; i < results.length; i++) this.out[8 * row + i] = results[i];
  }
}

/** A NaN replaces the best, and the next element replaces it in turn. */
export class UnlessWorse extends Dense {
  run() {
    const row = this.getGlobalId();
    let [best, at] = [Infinity, -1];
    for (let k = 0; k < this.n; k++) {
      const value = this.x[row * this.n + k];
      if (value >= best) continue;
      best = value;
      at = k;
    }
    this.out[row] = at;
  }
}

export class Softmax extends Dense {
  constructor(rows: number, n: number, x?: Float32Array) {
    super(rows, n, x, n);
  }

  run() {
    const at = this.getGlobalId() * this.n;
    let [top, total] = [-Infinity, 0];
    for (let k = 0; k < this.n; k++) top = Math.max(top, this.x[at + k]);
    for (let k = 0; k < this.n; k++) total += Math.exp(this.x[at + k] - top);
    for (let k = 0; k < this.n; k++) this.out[at + k] = Math.exp(this.x[at + k] - top) / total;
  }
}

export class PrivateRow extends Softmax {
  override run() {
    const at = this.getGlobalId() * this.n;
    const squares = new Float32Array(this.n);
    let total = 0;
    for (let k = 0; k < this.n; k++) total += squares[k] = this.x[at + k] ** 2;
    for (let k = 0; k < this.n; k++) this.out[at + k] = squares[k] / total;
  }
}

/** Each round reads, in one thread, an element that another has written and that a third is about to. */
export class Pivots extends Dense {
  run() {
    const row = this.getGlobalId();
    const at = row * this.n;
    if (row === 2) return;
    for (let round = 0; round < 4; round++) {
      const pivot = this.x[at + 5 * round + 1];
      if (pivot > 0.9) break;
      for (let k = 0; k < this.n; k++) this.x[at + k] -= pivot;
      this.out[row] += this.x[at + this.n - 1];
    }
  }
}

export class UpToNegative extends Dense {
  run() {
    const row = this.getGlobalId();
    let [k, sum] = [0, 0];
    for (; k < this.n; k++) {
      if (this.x[row * this.n + k] < 0) break;
      sum += this.x[row * this.n + k];
    }
    this.out[row] = sum + 1000 * k;
  }
}

export class Prefixes extends Softmax {
  override run() {
    const at = this.getGlobalId() * this.n;
    let sum = 0;
    for (let k = 0; k < this.n; k++) this.out[at + k] = sum += this.x[at + k];
  }
}

export class Shifts extends Dense {
  run() {
    const at = this.getGlobalId() * this.n;
    for (let k = 1; k < this.n; k++) this.x[at + k - 1] = this.x[at + k];
  }
}

export class DoubleSums extends Dense {
  readonly doubles = new Float64Array(this.rows * this.n);

  run() {
    const row = this.getGlobalId();
    let sum = 0;
    for (let k = 0; k < this.n; k++) sum += this.doubles[row * this.n + k];
    this.out[row] = sum;
  }
}

export abstract class Sparse extends Kernel {
  readonly rows: number;
  readonly start: Int32Array;
  readonly column: Int32Array;
  readonly out: Float32Array;

  constructor(lengths: readonly number[]) {
    super();
    this.rows = lengths.length;
    this.start = new Int32Array(this.rows + 1);
    lengths.forEach((length, row) => (this.start[row + 1] = this.start[row] + length));
    this.column = new Int32Array(this.start[this.rows]).map((_, i) => (i * 7) % this.rows);
    this.out = new Float32Array(this.rows);
  }
}

export class SparseProduct extends Sparse {
  readonly values = new Float32Array(this.column.length).map((_, i) => (i % 5) - 2);
  readonly vector = new Float32Array(this.rows).map((_, i) => i % 9);

  run() {
    const row = this.getGlobalId();
    let sum = 0;
    for (let e = this.start[row]; e < this.start[row + 1]; e++) {
      const value = this.values[e];
      sum += value * this.vector[this.column[e]];
    }
    this.out[row] = sum;
  }
}

/** One level of a search by breadth, which also counts the edges that arrive at each node. */
export class Frontier extends Sparse {
  readonly levels = new Int32Array(this.rows).map((_, i) => (i % 3 === 0 ? 0 : -1));
  readonly arrivals = new Int32Array(this.rows);
  readonly changed = new Int32Array(1);

  run() {
    const node = this.getGlobalId();
    if (this.levels[node] !== 0) return;
    for (let e = this.start[node]; e < this.start[node + 1]; e++) {
      const next = this.column[e];
      this.arrivals[next]++;
      if (this.levels[next] < 0) {
        this.levels[next] = 1;
        this.changed[0] = 1;
      }
    }
  }
}

/** Its total is only compared, so it stays in 32 bits with a check. */
export class Balances extends Sparse {
  readonly amounts = new Int32Array(this.column.length);

  run() {
    const row = this.getGlobalId();
    let balance = 0;
    for (let e = this.start[row]; e < this.start[row + 1]; e++) balance += this.amounts[e];
    this.out[row] = balance > 0 ? 1 : -1;
  }
}

/** Its offsets are unsigned, and no loop's bounds surely fit a signed word. */
export class Segments extends Sparse {
  readonly offsets = Uint32Array.from(this.start);
  readonly centred = new Int32Array(this.column.length);

  run() {
    const row = this.getGlobalId();
    const count = this.start[row + 1] - this.start[row];
    let [sum, previous, rises] = [0, -1, 0];
    for (let e = this.offsets[row]; e < this.offsets[row + 1]; e++) sum += this.column[e] & 7;
    let e = this.start[row + 1] - 1;
    for (; e >= this.start[row]; e -= 2) {
      if (this.column[e] > previous) rises++;
      previous = this.column[e];
    }
    for (let k = 0; k < count; k++) this.centred[this.start[row] + k] = sum + k;
    this.out[row] = 1000 * rises + e + previous;
  }
}

export class Lags extends Dense {
  run() {
    const lag = this.getGlobalId();
    const sums = [0, 0];
    for (let t = 0; t + lag < this.n; t++)
      for (let part = 0; part < 2; part++) sums[part] += this.x[2 * t + part] * this.x[2 * (t + lag) + part];
    this.out[lag] = sums[0] - sums[1];
  }
}

/** Averages the features of a row's neighbours. */
export class Neighbours extends Sparse {
  readonly features = new Float32Array(10 * this.rows).map((_, i) => i % 7);
  readonly means = new Float32Array(10 * this.rows);

  run() {
    const row = this.getGlobalId();
    const sums = new Float32Array(10);
    for (let e = this.start[row]; e < this.start[row + 1]; e++)
      for (let k = 0; k < 10; k++) sums[k] += this.features[10 * this.column[e] + k];
    for (let k = 0; k < 10; k++) this.means[10 * row + k] = sums[k] / (this.start[row + 1] - this.start[row]);
  }
}

/** Only the items of one matrix share its vector. */
export class BatchedProducts extends Dense {
  readonly vectors = new Float32Array((this.rows / 64) * this.n);

  run() {
    const row = this.getGlobalId();
    let sum = 0;
    for (let k = 0; k < this.n; k++) sum += this.x[row * this.n + k] * this.vectors[(row >> 6) * this.n + k];
    this.out[row] = sum;
  }
}

export class Peaks extends Sparse {
  run() {
    const row = this.getGlobalId();
    let at = this.start[row];
    for (let e = at + 1; e < this.start[row + 1]; e++) if (this.column[e] > this.column[at]) at = e;
    this.out[row] = at;
  }
}

/** Counts become offsets, in place. */
export class Offsets extends Dense {
  readonly counts = new Int32Array(this.rows * this.n).map((_, i) => (i * 7) % 5);

  run() {
    const row = this.getGlobalId();
    let total = row;
    for (let k = 0; k < this.n; k++) {
      const count = this.counts[row * this.n + k];
      this.counts[row * this.n + k] = total;
      total += count;
    }
    this.out[row] = total;
  }
}

export class Drawdowns extends Dense {
  run() {
    const row = this.getGlobalId();
    let [peak, worst] = [-Infinity, 0];
    for (let k = 0; k < this.n; k++) {
      peak = Math.max(peak, this.x[row * this.n + k]);
      worst = Math.max(worst, peak - this.x[row * this.n + k]);
    }
    this.out[row] = worst;
  }
}

export class PackedRows extends Sparse {
  readonly pairs = new Int32Array(2 * this.column.length);

  run() {
    const row = this.getGlobalId();
    let kept = this.start[row];
    for (let e = this.start[row]; e < this.start[row + 1]; e++) {
      if (this.column[e] % 3 === 0) continue;
      this.pairs[2 * kept] = e;
      this.pairs[2 * kept + 1] = this.column[e];
      kept++;
    }
    this.out[row] = kept;
  }
}

/** An element that fails the test is overwritten by the next. */
export class PackedWithoutBranch extends Softmax {
  override run() {
    const at = this.getGlobalId() * this.n;
    let kept = 0;
    for (let k = 0; k < this.n; k++) {
      this.out[at + kept] = this.x[at + k];
      if (this.x[at + k] > 0) kept++;
    }
  }
}

export class Appends extends Sparse {
  readonly size = new Int32Array(1);
  readonly edges = new Int32Array(this.column.length);

  run() {
    const row = this.getGlobalId();
    for (let e = this.start[row]; e < this.start[row + 1]; e++)
      if (this.column[e] % 3 !== 0) this.edges[Atomics.add(this.size, 0, 1)] = e;
  }
}

/** Histogram equalisation of each row. */
export class Equalised extends Softmax {
  readonly bytes = new Uint8Array(this.rows * this.n).map((_, i) => (i * i) % 61);

  override run() {
    const at = this.getGlobalId() * this.n;
    const counts = new Int32Array(64);
    for (let k = 0; k < this.n; k++) counts[this.bytes[at + k]]++;
    let below = 0;
    for (let bin = 0; bin < 64; bin++) counts[bin] = below += counts[bin];
    for (let k = 0; k < this.n; k++) this.out[at + k] = counts[this.bytes[at + k]];
  }
}

export class CommonestNeighbour extends Sparse {
  run() {
    const row = this.getGlobalId();
    const votes = new Int32Array(20);
    for (let e = this.start[row]; e < this.start[row + 1]; e++) votes[(this.column[e] * e) % 20]++;
    let best = 0;
    for (let label = 1; label < 20; label++) if (votes[label] > votes[best]) best = label;
    this.out[row] = best + 100 * votes[best];
  }
}

export class Moments extends Dense {
  readonly doubles = Float64Array.from(this.x, (value, i) => value / (i + 3));
  readonly sums = new Float64Array(2 * this.rows);

  run() {
    const row = this.getGlobalId();
    let [below, squares] = [-0, 0];
    for (let k = 0; k < this.n; k++) {
      const value = this.doubles[row * this.n + k];
      if (value < 0) below -= value / 3;
      squares += value * value;
    }
    this.sums[2 * row] = below;
    this.sums[2 * row + 1] = squares;
  }
}

/** Every iteration of the long loop updates all of `blend`. */
export class Blends extends Dense {
  run() {
    const row = this.getGlobalId();
    const blend = new Float32Array(32);
    for (let k = 0; k < this.n; k++) for (let c = 0; c < 32; c++) blend[c] += this.x[row * this.n + k] * this.x[k + c];
    this.out[row] = blend[row % 32];
  }
}

export class RoundedSums extends Moments {
  override run() {
    const row = this.getGlobalId();
    let sum = 0.1;
    for (let k = 0; k < this.n; k++) sum = Math.fround(sum + this.doubles[row * this.n + k]);
    this.sums[row] = sum;
  }
}

/** Only the atomics themselves could tell what a run of iterations adds. */
export class TakenCounts extends Offsets {
  readonly offsets = new Int32Array(this.rows * this.n);

  override run() {
    const at = this.getGlobalId() * this.n;
    let total = 0;
    for (let k = 0; k < this.n; k++) this.offsets[at + k] = total += Atomics.exchange(this.counts, at + k, 0);
  }
}

/** Its plain array holds 32-bit integers, with checks. */
export class Tallies extends Balances {
  override run() {
    const row = this.getGlobalId();
    const tallies = new Array<number>(20).fill(0);
    for (let e = this.start[row]; e < this.start[row + 1]; e++) tallies[e % 20] += this.amounts[e];
    this.out[row] = tallies[row] > 0 ? 1 : -1;
  }
}

/** −0 is not less than the 0 that is there. */
export class Troughs extends Dense {
  run() {
    const row = this.getGlobalId();
    const least = new Float32Array(20);
    for (let k = 0; k < this.n; k++) {
      const value = this.x[row * this.n + k];
      if (value < least[k % 20]) least[k % 20] = value;
    }
    this.out[row] = least[row % 20];
  }
}
