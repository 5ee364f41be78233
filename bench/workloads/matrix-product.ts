/** `c = a × b` for square matrices in row order. */
import { Kernel } from 'runwide';
import { checkSamples } from '../harness/data.js';
import { loopTrial } from '../harness/trials.js';
import { randomVectors, type Vectors } from './elementwise.js';

export interface Matrices extends Vectors {
  readonly n: number;
}

export function randomMatrices(n: number): Matrices {
  return { ...randomVectors(n * n), n };
}

export class MatrixProduct extends Kernel {
  constructor(
    readonly a: Float32Array,
    readonly b: Float32Array,
    readonly c: Float32Array,
    readonly n: number,
  ) {
    super();
  }

  run() {
    this.compute(this.getGlobalId(1), this.getGlobalId(0));
  }

  protected compute(row: number, column: number) {
    let sum = 0;
    for (let k = 0; k < this.n; k++) sum += this.a[row * this.n + k] * this.b[k * this.n + column];
    this.c[row * this.n + column] = sum;
  }
}

/** The other order of ids, which a direct translation runs several times slower. */
export class MatrixProductRowFirst extends MatrixProduct {
  override run() {
    this.compute(this.getGlobalId(0), this.getGlobalId(1));
  }
}

function element(a: ArrayLike<number>, b: ArrayLike<number>, n: number, row: number, column: number): number {
  let sum = 0;
  for (let k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  return sum;
}

/** The triple loop. It takes seconds at 1024², so it runs once. */
export function matrixProductLoop({ a, b, c, n }: Matrices) {
  const computeRow = (row: number) => {
    for (let column = 0; column < n; column++) c[row * n + column] = element(a, b, n, row, column);
  };
  return { ...loopTrial(n, computeRow, c, 1), once: n >= 1024 };
}

export function checkMatrixProduct(result: ArrayLike<number>, { a, b, n }: Matrices): void {
  checkSamples(result, n * n, (i) => element(a, b, n, Math.floor(i / n), i % n), { tolerance: 1e-4, samples: 200 });
}
