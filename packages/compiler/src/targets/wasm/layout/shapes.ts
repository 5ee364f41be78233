/**
 * How a value differs between the items that run together. Such a gang is some rows of lanes: the
 * lanes are neighbours along one dimension of the range, and the rows along another.
 */
import type { IrArray, Type } from '../../../ir/nodes.js';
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

export function sameShape(a: Shape, b: Shape): boolean {
  return a.stride === b.stride && a.byRow === b.byRow;
}

/** The narrowest shape that can hold values of both. */
export function join(a: Shape, b: Shape): Shape {
  return { stride: a.stride === b.stride ? a.stride : undefined, byRow: a.byRow || b.byRow };
}

/** The shape of an arbitrary function of some operands. */
export function shapeOfFunction(operands: readonly Shaped[]): Shape {
  return operands.reduce((shape, operand) => join(shape, operand.shape), UNIFORM);
}

export function shapeOfOperation(op: Operation, type: Type, operands: readonly Shaped[]): Shape {
  const shape = shapeOfFunction(operands);
  const linear = (type === 'i32' || type === 'u32') && !operands.some((operand) => isVector(operand.shape));
  return linear && isVector(shape) ? { stride: linearStride(op, operands), byRow: shape.byRow } : shape;
}

function linearStride(op: Operation, operands: readonly Shaped[]): number | undefined {
  const [a, b] = operands.map((operand) => operand.shape.stride ?? 0);
  const [left, right] = operands.map((operand) => operand.constant);
  switch (op) {
    case 'add':
      return (a + b) | 0;
    case 'sub':
      return (a - b) | 0;
    case 'neg':
      return -a | 0;
    case 'convert':
      return a;
    case 'shl':
      return right === undefined ? undefined : a << right;
    case 'mul':
      if (left !== undefined) return Math.imul(left, b);
      return right === undefined ? undefined : Math.imul(a, right);
    default:
      return undefined;
  }
}

/** `own` is the shape of what each item has to itself: uniform if it runs alone. Rows share a panel. */
export function shapeOfLoad(array: IrArray, index: Shaped, own: Shape): Shape {
  const holder = array.scratch ? { ...own, byRow: false } : own;
  return join(shapeOfFunction([index]), array.space === 'private' ? holder : UNIFORM);
}
