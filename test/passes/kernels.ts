/** One small kernel for each thing that a pass does, or must not do. */
import { Kernel } from 'runwide';

export abstract class Small extends Kernel {
  constructor(
    readonly a = new Float32Array(4096),
    readonly b = new Float32Array(4096),
    readonly out = new Float32Array(4096),
    readonly n = 64,
  ) {
    super();
  }
}

export class Scale extends Small {
  run() {
    const i = this.getGlobalId();
    this.out[i] = 2 * this.a[i];
  }
}

export class Walk extends Small {
  run() {
    let [k, at, sum] = [0, this.getGlobalId(), 0];
    while (k < this.n) {
      sum += this.a[at];
      at += 8;
      k++;
    }
    this.out[this.getGlobalId()] = sum;
  }
}

export class FlatTranspose extends Small {
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.a[(i % this.n) * this.n + Math.floor(i / this.n)];
  }
}

export class Accumulate extends Small {
  run() {
    const i = this.getGlobalId();
    this.out[i] = 0;
    for (let k = 0; k < this.n; k++) this.out[i] += this.a[k] * this.b[i];
  }
}

export class LeastInteger extends Kernel {
  constructor(
    readonly values = new Int32Array(4096),
    readonly out = new Float64Array(256),
    readonly n = 100,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    let least = Infinity;
    for (let k = 0; k < this.n; k++) if (this.values[i + k] < least) least = this.values[i + k];
    this.out[i] = least;
  }
}

export class Greatest extends Small {
  run() {
    const i = this.getGlobalId();
    let most = -Infinity;
    for (let k = 0; k < this.n; k++) most = Math.max(most, this.a[i + k]);
    this.out[i] = most;
  }
}

export class RunningGreatest extends Small {
  run() {
    const i = this.getGlobalId();
    let [most, sum] = [-Infinity, 0];
    for (let k = 0; k < this.n; k++) {
      most = Math.max(most, this.a[i + k]);
      sum += most;
    }
    this.out[i] = sum;
  }
}

export class Others extends Small {
  run() {
    const i = this.getGlobalId();
    let sum = 0;
    for (let j = 0; j < this.n; j++) {
      if (j === i) continue;
      sum += this.b[j] / (this.a[j] - this.a[i]);
    }
    this.out[i] = sum;
  }
}

/** Each item has a row of `a`, and compares it with 4 rows of `b`. */
export class BestMatch extends Small {
  run() {
    const i = this.getGlobalId();
    let best = 0;
    for (let row = 0; row < 4; row++) {
      let sum = 0;
      for (let k = 0; k < 100; k++) sum += this.a[i * 100 + k] * this.b[row * 100 + k];
      if (sum > best) best = sum;
    }
    this.out[i] = best;
  }
}

export class Channels extends Small {
  run() {
    const i = this.getGlobalId();
    for (let c = 0; c < 3; c++) {
      let sum = 0;
      for (let k = 0; k < 100; k++) sum += this.a[4 * (i + k) + c] * this.b[k];
      this.out[4 * i + c] = sum;
    }
  }
}

export class Later extends Small {
  run() {
    const i = this.getGlobalId();
    let sum = 0;
    for (let j = i + 1; j < this.a.length; j++) sum += this.a[j];
    this.out[i] = sum;
  }
}

/** Its hash shows the order of the iterations, and both its bounds move. */
export class Between extends Kernel {
  readonly values = Int32Array.from({ length: 1000 }, (_, i) => (i * i) % 1009);
  readonly hashes = new Int32Array(2 * 300 * 50);

  run() {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    let [up, down] = [0, 0];
    let k: number;
    for (k = x + 3; k < 320 - y; k++) up = (Math.imul(up, 31) + this.values[k] + this.values[k + y]) | 0;
    up ^= k;
    for (k = 2 * y + 100; k >= x; k--) down = (Math.imul(down, 31) + this.values[k]) | 0;
    this.hashes[2 * (y * 300 + x)] = up;
    this.hashes[2 * (y * 300 + x) + 1] = down ^ k;
  }
}

export class ChainedMatch extends Small {
  run() {
    const i = this.getGlobalId();
    let last = 0;
    for (let row = 0; row < 4; row++) {
      let sum = last;
      for (let k = 0; k < 100; k++) sum += this.a[i * 100 + k] * this.b[row * 100 + k];
      last = sum / 2;
    }
    this.out[i] = last;
  }
}

export class Window extends Small {
  run() {
    const i = this.getGlobalId();
    const near = new Float32Array(2);
    for (let k = 0; k < 2; k++) near[k] = this.a[Math.max(i - k, 0)];
    this.out[i] = near[0] - near[1];
  }
}

export class Levels extends Kernel {
  out = new Int32Array(256);

  run() {
    const i = this.getGlobalId();
    const levels = new Int32Array(4);
    for (let k = 0; k < 100; k++) levels[k & 3] = Math.min(levels[i & 3] + 2, levels[(k + 1) & 3] + 1);
    this.out[i] = levels[0];
  }
}

export class Difference extends Small {
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.a[i] - this.a[Math.max(i - 1, 0)];
  }
}

export class Square extends Small {
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.a[i] * this.a[i];
  }
}

export class Product extends Small {
  run() {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    let sum = 0;
    for (let k = 0; k < this.n; k++) sum += this.a[y * this.n + k] * this.b[k * this.n + x];
    this.out[y * this.n + x] = sum;
  }
}

export class ProductThatStops extends Small {
  run() {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    let sum = 0;
    for (let k = 0; k < this.n; k++) {
      sum += this.a[y * this.n + k] * this.b[k * this.n + x];
      if (sum > 10) break;
    }
    this.out[y * this.n + x] = sum;
  }
}

export class Sum extends Small {
  run() {
    this.atomicAdd(this.out, 0, this.a[this.getGlobalId()]);
  }
}

export class RunningSum extends Small {
  run() {
    const i = this.getGlobalId();
    this.b[i] = this.atomicAdd(this.out, 0, this.a[i]);
  }
}

export class Count extends Kernel {
  constructor(
    readonly values = new Int32Array(4096),
    readonly bins = new Int32Array(16),
  ) {
    super();
  }

  run() {
    Atomics.add(this.bins, this.values[this.getGlobalId()] & 15, 1);
  }
}

export class Reread extends Small {
  run() {
    const i = this.getGlobalId();
    const first = this.a[i];
    this.out[i] = first + 1;
    this.b[i] = first + this.a[i];
  }
}

/** Sixteen filters of three taps, over four channels of a signal that is padded with zeros. */
export class Filters extends Small {
  run() {
    const [x, filter] = [this.getGlobalId(0), this.getGlobalId(1)];
    let sum = 0;
    for (let c = 0; c < 4; c++) {
      for (let tap = 0; tap < 3; tap++) {
        const at = x + tap - 1;
        if (at >= 0 && at < 16) sum += this.a[c * 16 + at] * this.b[filter * 12 + c * 3 + tap];
      }
    }
    this.out[filter * 16 + x] = sum;
  }
}

export class Shifted extends Small {
  run() {
    const i = this.getGlobalId() + 1;
    this.out[i] = this.a[i];
  }
}

export class Powers extends Small {
  run() {
    const i = this.getGlobalId();
    let power = 1;
    for (let k = 0; k < 5; k++) this.out[5 * i + k] = power *= this.a[i];
  }
}

export class RowOfProduct extends Small {
  run() {
    const row = this.getGlobalId();
    for (let column = 0; column < 12; column++) {
      let sum = 0;
      for (let k = 0; k < this.n; k++) sum += this.a[row * this.n + k] * this.b[k * 12 + column];
      this.out[row * 12 + column] = sum;
    }
  }
}
