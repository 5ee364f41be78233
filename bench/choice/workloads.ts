/** Kernels of different characters, each at any size that is a power of four. None of them is used to measure rates. */
import { get, Kernel, put, release, type NumberArray, type RangeLike } from 'runwide';
import { checkClose, checkSamples, randomFloats } from '../harness/data.js';
import { Add, Trigonometry } from '../workloads/elementwise.js';

export interface Instance {
  readonly kernel: Kernel;
  readonly range: RangeLike;
  readonly isResident?: boolean;
  /** Throws unless the output is right after this many calls. It also ends residency. */
  finish(calls: number): Promise<void>;
}

export type Workload = (items: number) => Instance;

let pool = { input: new Float32Array(0), output: new Float32Array(0) };

/** All sizes use the front of the same memory, which is slow to make. */
export function reserve(items: number): void {
  if (pool.output.length >= items) return;
  const input = new Float32Array(2 * items);
  input.set(randomFloats(Math.min(2 * items, 1_000_003), 1));
  for (let filled = 1_000_003; filled < input.length; filled *= 2) input.copyWithin(filled, 0, filled);
  pool = { input, output: new Float32Array(items).fill(1) };
}

function vectors(items: number) {
  reserve(items);
  return {
    a: pool.input.subarray(0, items),
    b: pool.input.subarray(items, 2 * items),
    c: pool.output.subarray(0, items),
  };
}

function checked(
  kernel: Kernel,
  range: RangeLike,
  output: NumberArray,
  want: (i: number) => number,
  residents: NumberArray[] = [],
): Instance {
  residents.forEach(put);
  const finish = async () => {
    checkSamples(await get(output), output.length, want, { tolerance: 1e-4, samples: 50 });
    residents.forEach(release);
    kernel.dispose();
  };
  return { kernel, range, finish, isResident: residents.length > 0 };
}

class Blur extends Kernel {
  constructor(
    readonly image: Float32Array,
    readonly blurred: Float32Array,
    readonly side: number,
  ) {
    super();
  }

  run() {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    this.blurred[y * this.side + x] = blurAt(this.image, this.side, x, y);
  }
}

function blurAt(image: Float32Array, side: number, x: number, y: number): number {
  let sum = 0;
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      sum += image[Math.min(Math.max(y + dy, 0), side - 1) * side + Math.min(Math.max(x + dx, 0), side - 1)];
    }
  }
  return sum / 9;
}

class Product extends Kernel {
  constructor(
    readonly a: Float32Array,
    readonly b: Float32Array,
    readonly c: Float32Array,
    readonly side: number,
  ) {
    super();
  }

  run() {
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    this.c[row * this.side + column] = productAt(this.a, this.b, this.side, row, column);
  }
}

function productAt(a: Float32Array, b: Float32Array, side: number, row: number, column: number): number {
  let sum = 0;
  for (let k = 0; k < side; k++) sum += a[row * side + k] * b[k * side + column];
  return sum;
}

class Collatz extends Kernel {
  constructor(readonly steps: Uint8Array) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.steps[i] = stepsToOne((i & 4095) + 1);
  }
}

function stepsToOne(start: number): number {
  let steps = 0;
  for (let n = start; n > 1; steps++) n = n & 1 ? (3 * n + 1) | 0 : n >> 1;
  return steps;
}

class Histogram extends Kernel {
  readonly bins = new Uint32Array(256);

  constructor(readonly values: Float32Array) {
    super();
  }

  run() {
    Atomics.add(this.bins, Math.floor(this.values[this.getGlobalId()] * 256), 1);
  }
}

class Series extends Kernel {
  static override options = { precision: 'f64' as const };

  constructor(
    readonly x: Float32Array,
    readonly sums: Float32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.sums[i] = seriesAt(this.x[i]);
  }
}

function seriesAt(x: number): number {
  let sum = 0;
  for (let k = 0; k < 8; k++) sum = sum * x + 0.1;
  return sum;
}

export const WORKLOADS: Record<string, Workload> = {
  add(items) {
    const { a, b, c } = vectors(items);
    return checked(new Add(a, b, c), items, c, (i) => a[i] + b[i]);
  },
  trigonometry(items) {
    const { a, b, c } = vectors(items);
    return checked(new Trigonometry(a, b, c), items, c, (i) => Math.cos(Math.sin(Math.cos(Math.sin(a[i] * b[i])))));
  },
  'blur 3×3'(items) {
    const { a, c } = vectors(items);
    const side = Math.sqrt(items);
    return checked(new Blur(a, c, side), [side, side], c, (i) => blurAt(a, side, i % side, Math.floor(i / side)));
  },
  'Collatz steps'(items) {
    const steps = new Uint8Array(items);
    return checked(new Collatz(steps), items, steps, (i) => stepsToOne((i & 4095) + 1));
  },
  histogram(items) {
    const kernel = new Histogram(vectors(items).a);
    const finish = async (calls: number) =>
      checkClose(
        kernel.bins.reduce((sum, count) => sum + count, 0),
        calls * items,
      );
    return { kernel, range: items, finish };
  },
  'add, resident'(items) {
    const { a, b, c } = vectors(items);
    return checked(new Add(a, b, c), items, c, (i) => a[i] + b[i], [a, b, c]);
  },
  'matrix product, resident'(items) {
    const { a, b, c } = vectors(items);
    const side = Math.sqrt(items);
    const want = (i: number) => productAt(a, b, side, Math.floor(i / side), i % side);
    return checked(new Product(a, b, c, side), [side, side], c, want, [a, b, c]);
  },
  'series in doubles, resident'(items) {
    const { a, c } = vectors(items);
    return checked(new Series(a, c), items, c, (i) => seriesAt(a[i]), [a, c]);
  },
};
