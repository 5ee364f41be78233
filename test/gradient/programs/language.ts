/** What one item may do. */
import { Kernel, localArray, Range } from 'runwide';
import type { Floats, Program, Tools } from '../differences.js';

abstract class Map2 extends Kernel {
  constructor(
    readonly x: Floats,
    readonly w: Floats,
    readonly out: Floats,
  ) {
    super();
  }
}

/** A kernel with an item for each of `n` outputs. */
function over(
  Class: new (x: Floats, w: Floats, out: Floats) => Kernel,
  n = 5,
  [xs, ws] = [n, n],
  seed?: number,
): Program {
  return ({ random, zeros }: Tools) => {
    const [x, w, out] = [random(xs), random(ws, 0.2, 0.9), zeros(n)];
    return {
      out,
      inputs: [x, w],
      calls: (run) => run(new Class(x, w, out), n, { seed }),
      isCompiled: seed !== undefined,
    };
  };
}

class EveryFunction extends Map2 {
  run() {
    const i = this.getGlobalId();
    const [x, w] = [this.x[i], this.w[i]];
    let y = Math.sqrt(w) + Math.cbrt(x) + Math.exp(x) * Math.expm1(w) + Math.log(w) + Math.log2(w) - Math.log10(w);
    y += Math.log1p(w) + Math.sin(x) * Math.cos(w) + Math.tan(x) + Math.asin(w) * Math.acos(x * 0.9) + Math.atan(x);
    y += Math.atan2(x, w) + Math.sinh(x) - Math.cosh(w) + Math.tanh(x) + Math.asinh(x) + Math.acosh(1 + w);
    y += Math.atanh(w) + Math.hypot(x, w, 2) + w ** x + x ** 2 + x ** 3 + 2 ** x + ((3 * x) % w) + Math.abs(x) / w;
    y += Math.min(x, w) * Math.max(x, 0.1) + Math.floor(3 * x) * w + Math.sign(x) * Math.round(w) - -x;
    this.out[i] = y;
  }
}

class Product extends Map2 {
  run() {
    const i = this.getGlobalId();
    this.out[i] = 1;
    for (let k = 0; k < this.w.length; k++) this.out[i] *= this.w[k] + this.x[i] * 0.1 + 0.4;
  }
}

class Newton extends Map2 {
  run() {
    const i = this.getGlobalId();
    let y = 40 + this.x[i];
    while (y > 1.5) y = y * (0.9 + 0.09 * this.w[i]) + 0.01 * Math.sin(y);
    this.out[i] = y;
  }
}

function clip(x: number, limit: number) {
  if (x > limit) return limit + 0.1 * x;
  for (let k = 0; k < 10; k++) if (x * k < -1) return x * x * k;
  return x;
}

class Jumps extends Map2 {
  run() {
    const i = this.getGlobalId();
    let sum = 0.5;
    outer: for (let k = 0; k < 9; k++) {
      if (k % 4 === 3) continue;
      for (let j = k; j >= 0; j -= 2) {
        sum += clip(this.x[j] * sum, this.w[i]) * 0.3;
        if (sum < -0.2) continue outer;
        if (sum > 1.4) break outer;
        if (j === i) break;
        sum *= 1.05;
      }
      switch (k % 3) {
        case 0:
          sum = Math.sin(sum) + this.w[k];
          break;
        default:
          sum -= this.x[i] * 0.2;
      }
    }
    if (this.x[i] > 0.7) return;
    do sum *= this.w[0] * 0.5 + 0.3;
    while (Math.abs(sum) > 0.05);
    this.out[i] = sum * 20;
  }
}

class LongRecurrence extends Map2 {
  steps = 1500;
  run() {
    const i = this.getGlobalId();
    let [position, speed] = [this.x[i], 0];
    for (let step = 0; step < this.steps; step++) {
      speed -= 0.004 * this.w[i] * Math.sin(position);
      position += 0.004 * speed;
    }
    this.out[i] = position;
  }
}

class PrivateArrays extends Map2 {
  size = 6;
  run() {
    const i = this.getGlobalId();
    const v = new Array<number>(this.size).fill(0);
    for (let k = 0; k < this.size; k++) v[k] = this.x[k] * this.w[i];
    for (let k = 1; k < this.size; k++) v[k] = v[k] * v[k - 1] + 0.5;
    for (let k = 0; k < this.size; k++) v[k] = Math.tanh(v[k]);
    v.sort((a, b) => a - b);
    let y = 0;
    for (const each of v) y = y * 0.7 + each * each;
    this.out[i] = y;
  }
}

class PrivateTimeSteps extends Map2 {
  size = 7;
  steps = 600;
  run() {
    const i = this.getGlobalId();
    const u = new Array<number>(this.size).fill(0);
    const rate = new Array<number>(this.size).fill(0);
    for (let k = 0; k < this.size; k++) u[k] = this.x[k];
    for (let step = 0; step < this.steps; step++) {
      for (let k = 0; k < this.size; k++) rate[k] = Math.sin(u[(k + 1) % this.size]) - this.w[i] * u[k] * u[k] * u[k];
      for (let k = 0; k < this.size; k++) u[k] += 0.004 * rate[k];
      if (u[0] > 5) break;
    }
    this.out[i] = u[i] * u[6];
  }
}

/** Elimination with pivoting, in a row of a shared array. */
class Determinant extends Kernel {
  constructor(
    readonly a: Floats,
    readonly out: Floats,
    readonly n: number,
  ) {
    super();
  }
  run() {
    const { a, n } = this;
    const base = this.getGlobalId() * n * n;
    let product = 1;
    for (let k = 0; k < n; k++) {
      let pivot = k;
      for (let r = k + 1; r < n; r++) if (Math.abs(a[base + r * n + k]) > Math.abs(a[base + pivot * n + k])) pivot = r;
      if (pivot !== k) product = -product;
      for (let c = 0; c < n; c++) {
        const held = a[base + k * n + c];
        a[base + k * n + c] = a[base + pivot * n + c];
        a[base + pivot * n + c] = held;
      }
      product *= a[base + k * n + k];
      for (let r = k + 1; r < n; r++) {
        const factor = a[base + r * n + k] / a[base + k * n + k];
        for (let c = k; c < n; c++) a[base + r * n + c] -= factor * a[base + k * n + c];
      }
    }
    this.out[this.getGlobalId()] = product;
  }
}

function tree(x: number, w: number, depth: number): number {
  return depth === 0 ? x : tree(Math.sin(x) * w, w, depth - 1) * x + tree(x + w, w, depth - 1);
}

class Recursion extends Map2 {
  static override options = { recursionDepth: 6 };
  run() {
    const i = this.getGlobalId();
    this.out[i] = tree(this.x[i], this.w[i], i % 4);
  }
}

class Paths extends Map2 {
  run() {
    const i = this.getGlobalId();
    let price = 1 + this.x[i] * 0.1;
    for (let step = 0; step < 40; step++) {
      price *= Math.exp(this.w[0] * 0.1 * (Math.random() - 0.5));
      if (Math.random() < 0.2) price += this.w[1] * Math.random() * 0.1;
    }
    this.out[i] = price;
  }
}

class UntakenBranches extends Map2 {
  run() {
    const i = this.getGlobalId();
    const x = this.x[i];
    const root = Math.sqrt(x) * this.w[i];
    const missing = (i % 2 === 0 ? NaN : 2) * x;
    this.out[i] = (x > 0 ? root : x) + (Number.isNaN(missing) ? 0 : missing * missing) + 1 / (1 + Math.exp(3000 * x));
  }
}

class Tiles extends Map2 {
  tile = localArray(Float64Array, 4);
  run() {
    const lane = this.getLocalId();
    const own = this.x[this.getGlobalId()];
    this.tile[lane] = own * this.w[lane];
    for (let stride = 2; stride > 0; stride >>= 1) {
      this.localBarrier();
      if (lane < stride) this.tile[lane] *= this.tile[lane + stride] + own;
    }
    this.localBarrier();
    this.out[this.getGlobalId()] = this.tile[0] * own;
  }
}

export const language: Record<string, Program> = {
  'every Math function': over(EveryFunction),
  'a product in place': over(Product, 5, [5, 20]),
  'a loop that data ends': over(Newton),
  'break, continue, return and switch': over(Jumps, 9),
  'a long recurrence': over(LongRecurrence, 3),
  'private arrays': over(PrivateArrays, 4, [6, 4]),
  'time steps in private arrays': over(PrivateTimeSteps, 3, [7, 3]),
  'elimination in place': ({ random, zeros }) => {
    const [a, out] = [random(75), zeros(3)];
    return { out, inputs: [a], calls: (run) => run(new Determinant(a, out, 5), 3) };
  },
  recursion: over(Recursion),
  'random numbers': over(Paths, 6, [6, 2], 7),
  'NaN in untaken branches': over(UntakenBranches, 8),
  'barriers and a local array': ({ random, zeros }) => {
    const [x, w, out] = [random(12), random(4), zeros(12)];
    return { out, inputs: [x, w], calls: (run) => run(new Tiles(x, w, out), Range.create(12, 4)), isCompiled: true };
  },
};
