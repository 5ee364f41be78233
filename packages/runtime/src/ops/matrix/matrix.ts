import { describe } from '../../describe.js';
import type { NumberArray } from '../../types.js';
import { typeOf, type Checks } from '../arguments.js';

/** A matrix in row order: the element in row `i` and column `j` is `data[i * columns + j]`. */
export interface Matrix<Data extends NumberArray = Float32Array> {
  readonly data: Data;
  readonly rows: number;
  readonly columns: number;
}

export type Shape = Pick<Matrix, 'rows' | 'columns'>;

export function shapeOf({ rows, columns }: Shape, transposed = false): Shape {
  return transposed ? { rows: columns, columns: rows } : { rows, columns };
}

function formatShape({ rows, columns }: Shape): string {
  return `${rows}×${columns}`;
}

/** As in "a transposed is 3×4". */
export function describeOperand(name: string, matrix: Shape, transposed: boolean): string {
  return `${name}${transposed ? ' transposed' : ''} is ${formatShape(shapeOf(matrix, transposed))}`;
}

export function checkMatrices(check: Checks, matrices: Readonly<Record<string, Matrix<NumberArray>>>): void {
  for (const [name, matrix] of Object.entries(matrices)) {
    if (typeof matrix !== 'object' || matrix === null || !('data' in matrix)) {
      check.fail(`${name} is ${describe(matrix)}, not a matrix: { data, rows, columns }`);
    }
    const { data, rows, columns } = matrix;
    check.arrays({ [`${name}.data`]: data });
    check.counts({ [`${name}.rows`]: rows, [`${name}.columns`]: columns });
    if (data.length !== rows * columns) {
      check.fail(`${name} is ${formatShape(matrix)} but ${name}.data has length ${data.length}`);
    }
  }
}

/** The caller's output, checked against the result's shape, or a new matrix with elements like those of `like`. */
export function outputMatrix<Data extends NumberArray>(
  check: Checks,
  out: Matrix<Data> | undefined,
  shape: Shape,
  like: Data,
): Matrix<Data> {
  if (out === undefined) return { data: new (typeOf(like))(shape.rows * shape.columns), ...shape };
  checkMatrices(check, { out });
  if (out.rows !== shape.rows || out.columns !== shape.columns) {
    check.fail(`the result is ${formatShape(shape)} but out is ${formatShape(out)}`);
  }
  return out;
}
