/** Loops whose loads are shared by the rows and the columns of the range. */
import { Kernel, type NumberArray } from 'runwide';
import { randomFloats } from '../../harness/data.js';
import { bySize, randomBelow, type Workload } from './workload.js';

export type Sizes = readonly [rows: number, inner: number, columns: number];

export abstract class Product extends Kernel {
  constructor(
    readonly a: Float32Array,
    readonly b: Float32Array,
    readonly c: Float32Array,
    readonly rows: number,
    readonly inner: number,
    readonly columns: number,
  ) {
    super();
  }
}

class ColumnFirst extends Product {
  run() {
    const column = this.getGlobalId(0);
    const row = this.getGlobalId(1);
    let sum = 0;
    for (let k = 0; k < this.inner; k++) sum += this.a[row * this.inner + k] * this.b[k * this.columns + column];
    this.c[row * this.columns + column] = sum;
  }
}

class RowFirst extends Product {
  run() {
    const row = this.getGlobalId(0);
    const column = this.getGlobalId(1);
    let sum = 0;
    for (let k = 0; k < this.inner; k++) sum += this.a[row * this.inner + k] * this.b[k * this.columns + column];
    this.c[row * this.columns + column] = sum;
  }
}

class Transposed extends Product {
  run() {
    const column = this.getGlobalId(0);
    const row = this.getGlobalId(1);
    let sum = 0;
    for (let k = 0; k < this.inner; k++) sum += this.a[row * this.inner + k] * this.b[column * this.inner + k];
    this.c[row * this.columns + column] = sum;
  }
}

class Flattened extends Product {
  run() {
    const i = this.getGlobalId();
    const row = Math.floor(i / this.columns);
    const column = i % this.columns;
    let sum = 0;
    for (let k = 0; k < this.inner; k++) sum += this.a[row * this.inner + k] * this.b[k * this.columns + column];
    this.c[i] = sum;
  }
}

class GuardedInPlace extends Product {
  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    if (x >= this.columns || y >= this.rows) return;
    this.c[y * this.columns + x] = 0;
    for (let k = 0; k < this.inner; k++) {
      this.c[y * this.columns + x] += this.a[y * this.inner + k] * this.b[k * this.columns + x];
    }
  }
}

class Walking extends Product {
  private dot(start: { left: number; right: number }): number {
    let { left, right } = start;
    let sum = 0;
    let k = 0;
    while (k < this.inner) {
      sum += this.a[left++] * this.b[right];
      right += this.columns;
      k++;
    }
    return sum;
  }

  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    this.c[y * this.columns + x] = Math.max(0, this.dot({ left: y * this.inner, right: x }) - this.b[x]);
  }
}

class ShortestPaths extends Product {
  run() {
    const to = this.getGlobalId(0);
    const from = this.getGlobalId(1);
    let best = Infinity;
    for (let via = this.inner - 1; via >= 0; via--) {
      const length = this.a[from * this.inner + via] + this.b[via * this.columns + to];
      if (length < best) best = length;
    }
    this.c[from * this.columns + to] = best;
  }
}

class Distances extends Product {
  run() {
    const j = this.getGlobalId(0);
    const i = this.getGlobalId(1);
    let sum = 0;
    for (let d = 0; d < this.inner; d++) {
      const difference = this.a[i * this.inner + d] - this.b[j * this.inner + d];
      sum += difference * difference;
    }
    this.c[i * this.columns + j] = Math.sqrt(sum);
  }
}

class UpperTriangle extends Product {
  run() {
    const j = this.getGlobalId(0);
    const i = this.getGlobalId(1);
    if (j < i) return;
    let sum = 0;
    for (let d = 0; d < this.inner; d++) sum += this.a[i * this.inner + d] * this.b[j * this.inner + d];
    this.c[i * this.columns + j] = sum;
  }
}

class TriangularFactor extends Product {
  run() {
    const j = this.getGlobalId(0);
    const i = this.getGlobalId(1);
    let sum = 0;
    for (let k = i; k < this.inner; k++) sum += this.a[i * this.inner + k] * this.b[k * this.columns + j];
    this.c[i * this.columns + j] = sum;
  }
}

class LargestDifference extends Product {
  run() {
    const j = this.getGlobalId(0);
    const i = this.getGlobalId(1);
    let most = 0;
    for (let d = 0; d < this.inner; d++) {
      most = Math.max(most, Math.abs(this.a[i * this.inner + d] - this.b[j * this.inner + d]));
    }
    this.c[i * this.columns + j] = most;
  }
}

class Batched extends Kernel {
  constructor(
    readonly a: Float32Array,
    readonly b: Float32Array,
    readonly c: Float32Array,
    readonly n: number,
  ) {
    super();
  }

  run() {
    const { n } = this;
    const [x, y, batch] = [this.getGlobalId(0), this.getGlobalId(1), this.getGlobalId(2)];
    const base = batch * n * n;
    let sum = 0;
    for (let k = 0; k < n; k++) sum += this.a[base + y * n + k] * this.b[base + k * n + x];
    this.c[base + y * n + x] = sum;
  }
}

class IntegerProduct extends Kernel {
  constructor(
    readonly a: NumberArray,
    readonly b: NumberArray,
    readonly c: Int32Array,
    readonly n: number,
  ) {
    super();
  }

  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    let sum = 0;
    for (let k = 0; k < this.n; k++) sum += this.a[y * this.n + k] * this.b[k * this.n + x];
    this.c[y * this.n + x] = sum;
  }
}

type ProductClass = new (...args: ConstructorParameters<typeof ColumnFirst>) => Product;
type RangeOf = (rows: number, columns: number) => readonly [number, number?];

const TILED = ['tile', 'coarsen', 'vectorise'];
const byColumn: RangeOf = (rows, columns) => [columns, rows];

function product(
  name: string,
  Class: ProductClass,
  large: Sizes,
  rangeOf = byColumn,
  fires = TILED,
): Workload<Product> {
  return {
    name,
    fires,
    tolerance: 1e-4,
    create(scale) {
      const [rows, inner, columns] = bySize<Sizes>(
        scale,
        [48, Math.min(32, large[1]), 64],
        [37, Math.min(21, large[1]), 45],
        large,
      );
      const [a, b, c] = [
        randomFloats(rows * inner, 1),
        randomFloats(inner * columns, 2),
        new Float32Array(rows * columns),
      ];
      return { kernel: new Class(a, b, c, rows, inner, columns), range: rangeOf(rows, columns), output: c };
    },
  };
}

function integerProduct(name: string, fill: (length: number, seed: number) => NumberArray): Workload {
  return {
    name,
    fires: ['tile'],
    create(scale) {
      const n = bySize(scale, 32, 23, 2048);
      const c = new Int32Array(n * n);
      return { kernel: new IntegerProduct(fill(n * n, 1), fill(n * n, 2), c, n), range: [n, n], output: c };
    },
  };
}

export const SQUARE: Sizes = [4096, 4096, 4096];
export const UNEVEN: Sizes = [1000, 3001, 777];
const HALF: Sizes = [2048, 2048, 2048];

export const square = product('matrix product 4096²', ColumnFirst, SQUARE);
export const rowFirst = product('matrix product 4096², row first', RowFirst, SQUARE, (rows, columns) => [
  rows,
  columns,
]);
export const transposed = product('matrix product 4096², one side transposed', Transposed, SQUARE);
export const uneven = product('matrix product 1000×3001×777', ColumnFirst, UNEVEN);
export const unevenTransposed = product('matrix product 1000×3001×777, one side transposed', Transposed, UNEVEN);
export const distances = product('distances, 8192² pairs in 64 dimensions', Distances, [8192, 64, 8192]);

export const otherProducts: readonly Workload[] = [
  product('product on a flat range', Flattened, HALF, (rows, columns) => [rows * columns], ['unflatten', ...TILED]),
  product('guarded product in place', GuardedInPlace, HALF, (rows, columns) => [columns + 3, rows + 5], [
    'promote',
    ...TILED,
  ]),
  product('dense layer with walking offsets', Walking, HALF, byColumn, ['straighten', ...TILED]),
  product('shortest paths', ShortestPaths, HALF),
  product('matrix product 1500²', ColumnFirst, [1500, 1500, 1500]),
  product('upper triangle of a product', UpperTriangle, [4096, 512, 4096]),
  product('product with a triangular matrix', TriangularFactor, [2048, 2048, 2048], byColumn, ['peel', ...TILED]),
  product('largest differences', LargestDifference, [4096, 128, 4096], byColumn, ['extremes', ...TILED]),
  product('distances in 3 dimensions', Distances, [8192, 3, 8192], byColumn, ['unroll', 'coarsen', 'vectorise']),
  integerProduct('product of integers', (length, seed) => randomBelow(length, seed, 100)),
  integerProduct('product of bytes', (length, seed) => new Int8Array(randomBelow(length, seed, 256))),
  {
    name: 'batched product',
    fires: TILED,
    tolerance: 1e-4,
    create(scale) {
      const [n, count] = bySize(scale, [16, 3], [19, 2], [256, 128]);
      const c = new Float32Array(count * n * n);
      return {
        kernel: new Batched(randomFloats(c.length, 1), randomFloats(c.length, 2), c, n),
        range: [n, n, count],
        output: c,
      };
    },
  },
];
