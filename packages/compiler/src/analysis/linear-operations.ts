/** The integer operations that are linear modulo 2^32. Affine forms, the proofs' forms and lane strides all follow them. */
import type { Operation } from '../ir/operations.js';

/** Arithmetic on one representation of a linear function. A result that it cannot represent is `undefined`. */
export interface LinearAlgebra<T> {
  add(a: T, b: T): T;
  negate(a: T): T;
  multiply(a: T, b: T): T | undefined;
  /** The factor by which a shift to the left multiplies. */
  powerOfTwo(count: T): T | undefined;
}

export function applyLinear<T>(op: Operation, [a, b]: readonly T[], algebra: LinearAlgebra<T>): T | undefined {
  if (op === 'convert') return a;
  if (op === 'add') return algebra.add(a, b);
  if (op === 'sub') return algebra.add(a, algebra.negate(b));
  if (op === 'neg') return algebra.negate(a);
  const factor = op === 'mul' ? b : op === 'shl' ? algebra.powerOfTwo(b) : undefined;
  return factor && algebra.multiply(a, factor);
}
