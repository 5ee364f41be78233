import { describe } from '../../describe.js';
import type { ArrayType } from '../../memory/arrays.js';
import type { NumberArray } from '../../types.js';
import type { Checks, Input, Output } from '../arguments.js';

/** A matrix in row order: the element in row `i` and column `j` is `data[i * columns + j]`. */
export interface Matrix<Data extends Input = Float32Array> {
  readonly data: Data;
  readonly rows: number;
  readonly columns: number;
}

export type Shape = Pick<Matrix, 'rows' | 'columns'>;

export function shapeOf({ rows, columns }: Shape, transposed: boolean): Shape {
  return transposed ? { rows: columns, columns: rows } : { rows, columns };
}

function formatShape({ rows, columns }: Shape): string {
  return `${rows}×${columns}`;
}

/** As in "a transposed is 3×4". */
export function describeOperand(name: string, matrix: Shape, transposed: boolean): string {
  return `${name}${transposed ? ' transposed' : ''} is ${formatShape(shapeOf(matrix, transposed))}`;
}

/** Gives the typed array that kernels take for its data. */
export function checkMatrix(
  check: Checks,
  name: string,
  matrix: Matrix<Input>,
  types?: readonly ArrayType[],
  isRead = true,
): NumberArray {
  if (typeof matrix !== 'object' || matrix === null || !('data' in matrix)) {
    check.fail(`${name} is ${describe(matrix)}, not a matrix: { data, rows, columns }`);
  }
  const { rows, columns } = matrix;
  const [data] = Object.values(check.arrays({ [`${name}.data`]: matrix.data }, types, isRead));
  check.counts({ [`${name}.rows`]: rows, [`${name}.columns`]: columns });
  if (data.length !== rows * columns) {
    check.fail(`${name} is ${formatShape(matrix)} but ${name}.data has length ${data.length}`);
  }
  return data;
}

export function newMatrix(type: new (length: number) => NumberArray, shape: Shape): Matrix<NumberArray> {
  return { data: new type(shape.rows * shape.columns), ...shape };
}

export function checkResultShape(check: Checks, out: Matrix<Output>, shape: Shape): void {
  if (out.rows !== shape.rows || out.columns !== shape.columns) {
    check.fail(`the result is ${formatShape(shape)} but out is ${formatShape(out)}`);
  }
}
