/**
 * How a value differs between the items that run together. Such a gang is some rows of lanes: the
 * lanes are neighbours along one dimension of the range, and the rows along another. Strides here
 * are exact, since code is emitted from them. Those of `analysis/axes.ts` are guesses.
 */
import { linearAlgebra, WRAPPING, type LinearForm } from '../../../analysis/linear.js';
import type { Type } from '../../../ir/nodes.js';
import type { Operation } from '../../../ir/operations.js';

export interface Shape {
  /**
   * The step from each lane to the next, modulo 2^32, so that one scalar describes a row. It is 0 where
   * the lanes agree, and `undefined` where it takes vectors.
   */
  readonly stride: number | undefined;
  readonly byRow: boolean;
}

/** What is known of an operand. */
export interface Shaped {
  readonly shape: Shape;
  readonly constant?: number;
}

export const UNIFORM: Shape = { stride: 0, byRow: false };
export const VARYING: Shape = { stride: undefined, byRow: true };

export function isUniform(shape: Shape): boolean {
  return shape.stride === 0 && !shape.byRow;
}

export function isVector(shape: Shape): boolean {
  return shape.stride === undefined;
}

/** Whether a row's values step evenly from its first to its last, by too little to wrap round and come back. */
export function isEvenlySpaced({ stride }: Shape, lanes: number): boolean {
  return !!stride && Math.abs(stride) * lanes < 2 ** 30;
}

/** The narrowest shape that can hold values of both: the first itself, if it can. */
export function join(a: Shape, b: Shape): Shape {
  const [stride, byRow] = [a.stride === b.stride ? a.stride : undefined, a.byRow || b.byRow];
  return stride === a.stride && byRow === a.byRow ? a : { stride, byRow };
}

/** The shape of an arbitrary function of some operands. */
export function shapeOfFunction(operands: readonly Shaped[]): Shape {
  return operands.reduce((shape, operand) => join(shape, operand.shape), UNIFORM);
}

export function shapeOfOperation(op: Operation, type: Type, operands: readonly Shaped[]): Shape {
  const shape = shapeOfFunction(operands);
  const linear = (type === 'i32' || type === 'u32') && !operands.some((operand) => isVector(operand.shape));
  if (!linear || !isVector(shape)) return shape;
  const result = LANES.apply(op, operands.map(formOf));
  const stride = result && (result.terms[0]?.coefficient ?? 0);
  return { stride: Number.isNaN(stride) ? undefined : stride, byRow: shape.byRow };
}

/** Linear forms in one unknown, the lane's number. Its coefficient is the stride. */
const LANES = linearAlgebra<{ readonly coefficient: number }>(WRAPPING, () => 0);

function formOf({ shape: { stride }, constant = NaN }: Shaped): LinearForm<{ readonly coefficient: number }> {
  return { constant, terms: stride ? [{ coefficient: stride }] : [] };
}
