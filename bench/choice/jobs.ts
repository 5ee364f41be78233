/** Small programs, each as a kernel and as the plain loop that a user would otherwise write. */
import { Kernel, type RangeLike } from 'runwide';
import { randomFloats } from '../harness/data.js';

export interface Job {
  readonly kernel: Kernel;
  readonly range: RangeLike;
  readonly out: Float32Array | Int32Array | Float64Array;
  /** Does the items from `first` up to `end`. */
  loop(out: Job['out'], first: number, end: number): void;
}

class Waves extends Kernel {
  constructor(
    readonly x: Float32Array,
    readonly out: Float32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.cos(Math.sin(this.x[i])) + Math.sin(Math.cos(this.x[i]));
  }
}

class Product extends Kernel {
  constructor(
    readonly a: Float32Array,
    readonly b: Float32Array,
    readonly out: Float32Array,
    readonly n: number,
  ) {
    super();
  }

  run() {
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    let sum = 0;
    for (let k = 0; k < this.n; k++) sum += this.a[row * this.n + k] * this.b[k * this.n + column];
    this.out[row * this.n + column] = sum;
  }
}

function digitSteps(start: number): number {
  let steps = 0;
  for (let x = start + 1; x > 1; steps++) x = x & 1 ? x - 1 : x >> 1;
  return steps;
}

class Halving extends Kernel {
  constructor(readonly out: Int32Array) {
    super();
  }

  run() {
    this.out[this.getGlobalId()] = digitSteps(this.getGlobalId());
  }
}

class RowSums extends Kernel {
  constructor(
    readonly rows: number[][],
    readonly out: Float64Array,
  ) {
    super();
  }

  run() {
    let sum = 0;
    for (const value of this.rows[this.getGlobalId()]) sum += value;
    this.out[this.getGlobalId()] = sum;
  }
}

export const JOBS = {
  trigonometry(items: number): Job {
    const [x, out] = [randomFloats(items, 1), new Float32Array(items)];
    const loop: Job['loop'] = (to, first, end) => {
      for (let i = first; i < end; i++) to[i] = Math.cos(Math.sin(x[i])) + Math.sin(Math.cos(x[i]));
    };
    return { kernel: new Waves(x, out), range: items, out, loop };
  },

  'matrix product'(items: number): Job {
    const [n, a, b, out] = [Math.sqrt(items), randomFloats(items, 1), randomFloats(items, 2), new Float32Array(items)];
    const loop: Job['loop'] = (to, first, end) => {
      for (let i = first; i < end; i++) {
        const [row, column] = [Math.floor(i / n), i % n];
        let sum = 0;
        for (let k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
        to[i] = sum;
      }
    };
    return { kernel: new Product(a, b, out, n), range: [n, n], out, loop };
  },

  'open loop'(items: number): Job {
    const out = new Int32Array(items);
    const loop: Job['loop'] = (to, first, end) => {
      for (let i = first; i < end; i++) to[i] = digitSteps(i);
    };
    return { kernel: new Halving(out), range: items, out, loop };
  },

  'rows of a list'(items: number): Job {
    const rows = Array.from({ length: items }, (_, i) => Array.from(randomFloats(8, i + 1)));
    const out = new Float64Array(items);
    const loop: Job['loop'] = (to, first, end) => {
      for (let i = first; i < end; i++) {
        let sum = 0;
        for (const value of rows[i]) sum += value;
        to[i] = sum;
      }
    };
    return { kernel: new RowSums(rows, out), range: items, out, loop };
  },
};
