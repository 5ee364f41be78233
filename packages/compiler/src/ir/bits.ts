/** Values as the 32-bit words that memory holds. */
import { constant, convert, op, typedOp } from './build.js';
import type { Expr, Type } from './nodes.js';

export const uint = (value: number): Expr => constant('u32', value);

/** The same 32 bits in another type. */
export function reinterpret(value: Expr, type: Type): Expr {
  if (value.type === type) return value;
  return value.type === 'f32' || type === 'f32' ? typedOp('bitcast', type, value) : convert(value, type);
}

/** A value's bits as `u32`s, lowest first. */
export function toWords(value: Expr): Expr[] {
  if (value.type === 'i64' || value.type === 'f64') return [op('lowWord', value), op('highWord', value)];
  return [reinterpret(value, 'u32')];
}

/** Values of these types, from their words end to end. */
export function fromWords(types: readonly Type[], words: readonly Expr[]): Expr[] {
  let at = 0;
  return types.map((type) => {
    const low = words[at++];
    if (type === 'i64' || type === 'f64') return typedOp('fromWords', type, words[at++], low);
    return type === 'bool' ? op('ne', low, uint(0)) : reinterpret(low, type);
  });
}
