/** Values as the 32-bit words that buffers hold. */
import { convert, constant, op, typedOp } from '../../../ir/build.js';
import type { Expr, Type } from '../../../ir/nodes.js';
import { isWide } from '../../../library/native.js';

export const uint = (value: number): Expr => constant('u32', value);

/** A value's bits as `u32`s, lowest first. */
export function toWords(value: Expr): Expr[] {
  if (isWide(value.type)) return [op('lowWord', value), op('highWord', value)];
  return [reinterpret(value, 'u32')];
}

/** The same 32 bits in another type. */
export function reinterpret(value: Expr, type: Type): Expr {
  if (value.type === type) return value;
  return value.type === 'f32' || type === 'f32' ? typedOp('bitcast', type, value) : convert(value, type);
}
