/** Items that depend on each other, and items that only seem to. */
import { Kernel } from 'runwide';
import { floats, hash, ints, keys, N, permutation } from './support.js';

export class RunningSum extends Kernel {
  static readonly fate = 'ordered';
  a = ints(N + 2, hash);
  run(): void {
    const i = this.getGlobalId();
    this.a[i + 1] += this.a[i];
  }
}

export class ShiftLeft extends Kernel {
  static readonly fate = 'ordered';
  a = ints(N + 2, hash);
  run(): void {
    const i = this.getGlobalId();
    this.a[i] = this.a[i + 1];
  }
}

export class FarShift extends Kernel {
  static readonly fate = 'ordered';
  a = ints(N + 2, hash);
  by = 1234;
  run(): void {
    const i = this.getGlobalId();
    if (i >= this.by) this.a[i] = this.a[i - this.by] + 1;
  }
}

export class Reversal extends Kernel {
  static readonly fate = 'ordered';
  a = ints(N + 2, hash);
  run(): void {
    const i = this.getGlobalId();
    this.a[i] = this.a[N - 1 - i];
  }
}

export class ReversalByHalves extends Kernel {
  static readonly fate = 'free';
  static readonly range = N / 2;
  a = ints(N + 2, hash);
  run(): void {
    const i = this.getGlobalId();
    const t = this.a[i];
    this.a[i] = this.a[N - 1 - i];
    this.a[N - 1 - i] = t;
  }
}

export class UpperHalfIntoLower extends Kernel {
  static readonly fate = 'free';
  static readonly range = N / 2;
  a = ints(N + 2, hash);
  half = N / 2;
  run(): void {
    const i = this.getGlobalId();
    this.a[i] += this.a[i + this.half];
  }
}

export class GaussSeidel extends Kernel {
  static readonly fate = 'ordered';
  static readonly range = [40, 30];
  w = 40;
  u = ints(1200, hash);
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    if (x === 0 || y === 0 || x === 39 || y === 29) return;
    this.u[y * this.w + x] =
      (this.u[y * this.w + x - 1] +
        this.u[y * this.w + x + 1] +
        this.u[(y - 1) * this.w + x] +
        this.u[(y + 1) * this.w + x]) >>
      2;
  }
}

export class AgainstTheLoopOrder extends Kernel {
  static readonly fate = 'ordered';
  static readonly range = [40, 30];
  u = ints(1200, hash);
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    if (x > 0 && y < 29) this.u[x * 30 + y] = this.u[(x - 1) * 30 + y + 1] + 1;
  }
}

export class RedBlack extends Kernel {
  static readonly fate = 'free';
  static readonly range = [40, 30];
  w = 40;
  u = ints(1200, hash);
  colour = 1;
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    if (x === 0 || y === 0 || x === 39 || y === 29) return;
    if ((x + y) % 2 === this.colour)
      this.u[y * this.w + x] =
        (this.u[y * this.w + x - 1] +
          this.u[y * this.w + x + 1] +
          this.u[(y - 1) * this.w + x] +
          this.u[(y + 1) * this.w + x]) >>
        2;
  }
}

export class RedBlackByPass extends Kernel {
  static readonly fate = 'free';
  static readonly range = 1200;
  static readonly passes = 3;
  w = 40;
  u = ints(1200, hash);
  run(): void {
    const i = this.getGlobalId(),
      x = i % this.w,
      y = Math.floor(i / this.w);
    if (x === 0 || y === 0 || x === 39 || y === 29) return;
    if (((x + y + this.getPassId()) & 1) !== 0) return;
    this.u[i] = (this.u[i - 1] + this.u[i + 1] + this.u[i - this.w] + this.u[i + this.w]) >> 2;
  }
}

export class RedBlackByChoice extends Kernel {
  static readonly fate = 'checked';
  static readonly range = [40, 30];
  w = 40;
  u = ints(1200, hash);
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    if (x === 0 || y === 0 || x === 39 || y === 29) return;
    const at = y * this.w + x;
    this.u[at] = (x + y) % 2 === 0 ? (this.u[at - 1] + this.u[at + this.w]) >> 1 : this.u[at];
  }
}

export class InRows extends Kernel {
  static readonly fate = 'ordered';
  static readonly range = [40, 30];
  grid = Array.from({ length: 30 }, (_, y) => Array.from({ length: 40 }, (_, x) => x ^ y));
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    if (y > 0) this.grid[y][x] += this.grid[y - 1][x];
  }
}

export class AlongItsOwnRow extends Kernel {
  static readonly fate = 'free';
  static readonly range = 30;
  grid = Array.from({ length: 30 }, (_, y) => Array.from({ length: 40 }, (_, x) => x ^ y));
  run(): void {
    const i = this.getGlobalId();
    const row = this.grid[i];
    for (let x = 1; x < row.length; x++) row[x] += row[x - 1];
  }
}

export class OneRowTwice extends Kernel {
  static readonly fate = 'ordered';
  static readonly range = [40, 2];
  row = ints(40, hash);
  grid = [this.row, this.row];
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    this.grid[y][x] = this.grid[y][x] * 2 + y;
  }
}

export class InRecords extends Kernel {
  static readonly fate = 'ordered';
  nodes = Array.from({ length: N }, (_, i) => ({ depth: i % 3 }));
  run(): void {
    const i = this.getGlobalId();
    if (i > 0) this.nodes[i].depth = this.nodes[i - 1].depth + 1;
  }
}

export class OneListTwice extends Kernel {
  static readonly fate = 'ordered';
  from = Array.from({ length: N + 1 }, () => 1);
  to = this.from;
  run(): void {
    const i = this.getGlobalId();
    this.to[i + 1] = this.from[i] + 1;
  }
}

export class ShiftedViews extends Kernel {
  static readonly fate = 'ordered';
  a = ints(N + 2, hash);
  b = this.a.subarray(1);
  run(): void {
    const i = this.getGlobalId();
    this.b[i] = this.a[i] + 1;
  }
}

export class OneArrayInPlace extends Kernel {
  static readonly fate = 'free';
  a = ints(N + 2, hash);
  b = this.a;
  run(): void {
    const i = this.getGlobalId();
    this.b[i] = this.a[i] + 1;
  }
}

export class ViewsOfTwoTypes extends Kernel {
  static readonly fate = 'ordered';
  a = ints(N + 2, hash);
  bytes = new Uint8Array(this.a.buffer);
  run(): void {
    const i = this.getGlobalId();
    this.a[i] = this.bytes[i] + 1;
  }
}

export class OwnBytesOfAWord extends Kernel {
  static readonly fate = 'free';
  a = ints(N + 2, hash);
  bytes = new Uint8Array(this.a.buffer);
  run(): void {
    const i = this.getGlobalId();
    this.a[i] = this.bytes[i * 4 + 1];
  }
}

export class LastWriterWins extends Kernel {
  static readonly fate = 'ordered';
  a = ints(N + 2, hash);
  out = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    this.out[0] = this.a[i];
  }
}

export class IgnoresADimension extends Kernel {
  static readonly fate = 'ordered';
  static readonly range = [50, 2];
  a = ints(N + 2, hash);
  run(): void {
    const i = this.getGlobalId();
    this.a[i] = this.a[i] * 3 + 1;
  }
}

export class WritersDisagree extends Kernel {
  static readonly fate = 'clash';
  a = ints(N + 2, hash);
  out = new Int32Array(N);
  run(): void {
    const i = this.getGlobalId();
    this.out[i >> 1] = this.a[i];
  }
}

export class WritersAgree extends Kernel {
  static readonly fate = 'checked';
  static readonly range = [40, 40];
  a = ints(40, hash);
  out = new Int32Array(1600);
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    this.out[y * 40 + x] = this.out[x * 40 + y] = this.a[x] + this.a[y];
  }
}

export class OneMatch extends Kernel {
  static readonly fate = 'checked';
  p = permutation();
  found = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    if (this.p[i] === 77) this.found[0] = i;
  }
}

export class ManyMatches extends Kernel {
  static readonly fate = 'clash';
  key = keys(7);
  found = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    if (this.key[i] === 3) this.found[0] = i;
  }
}

export class ArgumentOfMaximum extends Kernel {
  static readonly fate = 'clash';
  a = ints(N + 2, hash);
  best = new Int32Array(1);
  at = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    if (this.a[i] > this.best[0]) {
      this.best[0] = this.a[i];
      this.at[0] = i;
    }
  }
}

export class RunningMaximum extends Kernel {
  static readonly fate = 'clash';
  a = ints(N + 2, hash);
  run(): void {
    const i = this.getGlobalId();
    this.a[i + 1] = Math.max(this.a[i + 1], this.a[i]);
  }
}

export class NextFreeSlot extends Kernel {
  static readonly fate = 'ordered';
  count = new Int32Array(1);
  out = new Int32Array(N);
  run(): void {
    const i = this.getGlobalId();
    this.out[this.count[0]++] = i;
  }
}

export class SlotsByKey extends Kernel {
  static readonly fate = 'clash';
  key = keys(7);
  count = new Int32Array(7);
  rank = new Int32Array(N);
  run(): void {
    const i = this.getGlobalId();
    this.rank[i] = this.count[this.key[i]]++;
  }
}

export class ReadsATotal extends Kernel {
  static readonly fate = 'ordered';
  total = new Int32Array(1);
  out = new Int32Array(N);
  run(): void {
    const i = this.getGlobalId();
    this.total[0] += 2;
    this.out[i] = this.total[0];
  }
}

export class SumAndProduct extends Kernel {
  static readonly fate = 'clash';
  key = keys(7);
  out = new Int32Array(7);
  run(): void {
    const i = this.getGlobalId();
    if (i % 2) this.out[this.key[i]] += 3;
    else this.out[this.key[i]] ^= 5;
  }
}

export class FirstToCome extends Kernel {
  static readonly fate = 'clash';
  key = keys(7);
  owner = new Int32Array(7).fill(-1);
  run(): void {
    const i = this.getGlobalId();
    if (this.owner[this.key[i]] < 0) this.owner[this.key[i]] = i;
  }
}

export class FirstToComeIsCounted extends Kernel {
  static readonly fate = 'clash';
  key = keys(7);
  seen = new Uint8Array(7);
  count = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    if (!this.seen[this.key[i]]) {
      this.seen[this.key[i]] = 1;
      this.count[0]++;
    }
  }
}

export class ThroughAPermutation extends Kernel {
  static readonly fate = 'checked';
  a = ints(N + 2, hash);
  p = permutation();
  run(): void {
    const i = this.getGlobalId();
    this.a[this.p[i]] = this.a[this.p[i]] * 2 + i;
  }
}

export class PermutationInManyPasses extends Kernel {
  static readonly fate = 'checked';
  static readonly range = 16;
  static readonly passes = 600;
  p = permutation(16);
  a = new Uint8Array(16);
  run(): void {
    const i = this.getGlobalId();
    this.a[this.p[i]] = this.a[this.p[i]] * 3 + this.getPassId();
  }
}

export class NotQuiteAPermutation extends Kernel {
  static readonly fate = 'clash';
  a = ints(N + 2, hash);
  p = permutation().fill(0, N - 1);
  run(): void {
    const i = this.getGlobalId();
    this.a[this.p[i]] = this.a[this.p[i]] * 2 + 1;
  }
}

export class Scatter extends Kernel {
  static readonly fate = 'free';
  a = ints(N + 2, hash);
  p = permutation();
  out = new Int32Array(N);
  run(): void {
    const i = this.getGlobalId();
    this.out[this.p[i]] = this.a[i];
  }
}

export class FlagWithAnEarlyExit extends Kernel {
  static readonly races = true;
  static readonly fate = 'free';
  key = keys(7);
  found = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    if (this.found[0] === 1) return;
    if (this.key[i] === 3) this.found[0] = 1;
  }
}

export class MarksSpread extends Kernel {
  static readonly fate = 'clash';
  a = ints(N + 1, (i) => Number(i === 0));
  run(): void {
    const i = this.getGlobalId();
    if (this.a[i] === 1) this.a[i + 1] = 1;
  }
}

export class FloydWarshall extends Kernel {
  static readonly fate = 'checked';
  static readonly range = [30, 30];
  static readonly passes = 30;
  d = ints(900, (i) => (i % 31 === 0 ? 0 : hash(i)));
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    const k = this.getPassId();
    this.d[y * 30 + x] = Math.min(this.d[y * 30 + x], this.d[y * 30 + k] + this.d[k * 30 + x]);
  }
}

export class FloydWarshallWithATest extends Kernel {
  static readonly fate = 'checked';
  static readonly range = 900;
  n = 30;
  k = 4;
  d = floats(900, (i) => (i % 31 === 0 ? 0 : hash(i)));
  run(): void {
    const i = this.getGlobalId();
    const row = Math.floor(i / this.n),
      via = this.d[row * this.n + this.k] + this.d[this.k * this.n + (i % this.n)];
    if (via < this.d[i]) this.d[i] = via;
  }
}

export class Elimination extends Kernel {
  static readonly fate = 'free';
  static readonly range = [30, 30];
  n = 30;
  k = 3;
  m = ints(900, (i) => hash(i) % 9);
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    if (x > this.k && y > this.k) this.m[y * this.n + x] -= this.m[y * this.n + this.k] * this.m[this.k * this.n + x];
  }
}

export class Frontier extends Kernel {
  static readonly races = true;
  static readonly fate = 'free';
  static readonly passes = 6;
  next = ints(N * 3, (i) => (hash(i) * 3 + i) % N);
  level = ints(N, (i) => (i === 0 ? 0 : -1));
  more = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    const now = this.getPassId();
    if (this.level[i] !== now) return;
    for (let e = 0; e < 3; e++) {
      const n = this.next[i * 3 + e];
      if (this.level[n] === -1) {
        this.level[n] = now + 1;
        this.more[0] = 1;
      }
    }
  }
}

export class FrontierPassesItsLevelOn extends Kernel {
  static readonly races = true;
  static readonly fate = 'free';
  static readonly passes = 6;
  next = ints(N * 3, (i) => (hash(i) * 3 + i) % N);
  level = ints(N, (i) => (i === 0 ? 0 : -1));
  run(): void {
    const i = this.getGlobalId();
    if (this.level[i] === this.getPassId())
      for (let e = 0; e < 3; e++) {
        const n = this.next[i * 3 + e];
        if (this.level[n] < 0) this.level[n] = this.level[i] + 1;
      }
  }
}

export class FrontierOnAGrid extends Kernel {
  static readonly races = true;
  static readonly fate = 'checked';
  static readonly range = [40, 30];
  static readonly passes = 8;
  level = ints(1200, (i) => (i === 620 ? 0 : -1));
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    if (x === 0 || y === 0 || x === 39 || y === 29) return;
    const at = y * 40 + x,
      now = this.getPassId();
    if (this.level[at] !== now) return;
    for (const step of [-1, 1, -40, 40]) if (this.level[at + step] < 0) this.level[at + step] = now + 1;
  }
}

export class FrontierPulled extends Kernel {
  static readonly races = true;
  static readonly fate = 'checked';
  static readonly range = [40, 30];
  static readonly passes = 8;
  level = ints(1200, (i) => (i === 620 ? 0 : -1));
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    if (x === 0 || y === 0 || x === 39 || y === 29) return;
    const at = y * 40 + x,
      now = this.getPassId();
    if (this.level[at] < 0 && (this.level[at - 1] === now || this.level[at + 1] === now || this.level[at - 40] === now))
      this.level[at] = now + 1;
  }
}

export class BitonicStep extends Kernel {
  static readonly fate = 'free';
  static readonly range = 1024;
  a = ints(1024, hash);
  j = 8;
  k = 32;
  run(): void {
    const i = this.getGlobalId();
    const other = i ^ this.j;
    if (other > i && this.a[i] > this.a[other] === ((i & this.k) === 0)) {
      const t = this.a[i];
      this.a[i] = this.a[other];
      this.a[other] = t;
    }
  }
}

export class Butterflies extends Kernel {
  static readonly fate = 'free';
  static readonly range = 512;
  a = ints(1024, hash);
  half = 16;
  run(): void {
    const i = this.getGlobalId();
    const low = (i - (i & (this.half - 1))) * 2 + (i & (this.half - 1)),
      p = this.a[low],
      q = this.a[low + this.half];
    this.a[low] = p + q;
    this.a[low + this.half] = p - q;
  }
}

export class OddEvenStep extends Kernel {
  static readonly fate = 'free';
  static readonly range = N / 2;
  static readonly passes = 4;
  a = ints(N + 2, hash);
  run(): void {
    const i = this.getGlobalId();
    const at = 2 * i + (this.getPassId() & 1);
    if (this.a[at] > this.a[at + 1]) [this.a[at], this.a[at + 1]] = [this.a[at + 1], this.a[at]];
  }
}

export class TransposeInPlace extends Kernel {
  static readonly fate = 'free';
  static readonly range = [30, 30];
  m = ints(900, hash);
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    if (x < y) [this.m[y * 30 + x], this.m[x * 30 + y]] = [this.m[x * 30 + y], this.m[y * 30 + x]];
  }
}

export class OneItemAlone extends Kernel {
  static readonly fate = 'free';
  static readonly range = 1;
  a = ints(N + 2, hash);
  run(): void {
    for (let j = 1; j < this.a.length; j++) this.a[j] += this.a[j - 1];
  }
}

export class SecondToCome extends Kernel {
  static readonly fate = 'clash';
  key = keys(7);
  seen = new Int32Array(7);
  twice = new Int32Array(7);
  run(): void {
    const k = this.key[this.getGlobalId()];
    if (this.seen[k] === 0) this.seen[k] = 1;
    else this.twice[k] = 1;
  }
}

export class TilesOfAMatrix extends Kernel {
  static readonly fate = 'free';
  static readonly range = [24, 16];
  rows = 13;
  out = new Int32Array(24 * 13);
  run(): void {
    const x = this.getGlobalId(0);
    for (let y = 0; y < 4; y++) {
      const row = 4 * this.getGlobalId(1) + y;
      if (row < this.rows) this.out[x * this.rows + row] += row;
    }
  }
}

export class IndexSearchedTwice extends Kernel {
  static readonly fate = 'clash';
  v = ints(N, hash);
  out = new Int32Array(16);
  bits(x: number): number {
    let count = 0;
    while (x >> count) count += x >> (count + 4) ? 4 : 1;
    return count;
  }
  run(): void {
    const x = this.v[this.getGlobalId()];
    this.out[this.bits(x)] = this.out[this.bits(x)] * 3 + x;
  }
}

export class OffsetsFromATable extends Kernel {
  static readonly fate = 'clash';
  offsets = Int32Array.of(0, 2);
  a = ints(N + 2, hash);
  run(): void {
    const i = this.getGlobalId();
    let sum = 0;
    for (const offset of this.offsets) sum += this.a[i + offset];
    this.a[i + 1] = sum >> 1;
  }
}

export class StartFromATable extends Kernel {
  static readonly fate = 'free';
  start = Int32Array.of(2);
  a = ints(N + 2, hash);
  run(): void {
    const at = this.start[0] + this.getGlobalId();
    this.a[at] = this.a[at] * 2 + 1;
  }
}
