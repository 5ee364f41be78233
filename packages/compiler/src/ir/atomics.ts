/** What an atomic computes, on every type of element. */
import { constant, convert, op } from './build.js';
import type { AtomicOperation, ElementType, Expr, Type } from './nodes.js';
import { isFloat, rangeOf } from './types.js';

const COMBINING = ['add', 'sub', 'and', 'or', 'xor', 'min', 'max'] as const;

/** The atomics whose order does not matter. */
export type Combining = (typeof COMBINING)[number];

export function isCombining(name: AtomicOperation): name is Combining {
  return (COMBINING as readonly AtomicOperation[]).includes(name);
}

export function isBitwise(name: AtomicOperation): boolean {
  return name === 'and' || name === 'or' || name === 'xor';
}

/** The operand that changes nothing. */
export function identityOf(name: Combining, type: Type | ElementType): number {
  const [lowest, highest] = rangeOf(type);
  if (name === 'min') return highest;
  if (name === 'max') return lowest;
  if (name === 'and') return lowest === 0 ? highest : -1;
  return isFloat(type) && !isBitwise(name) ? -0 : 0;
}

/** Bits of floats are those of `x | 0`. */
export function combine(name: Combining, a: Expr, b: Expr): Expr {
  return isFloat(a.type) && isBitwise(name) ? convert(op(name, op('cut', a), op('cut', b)), a.type) : op(name, a, b);
}

/** The value that an atomic stores, for any but a `load`. */
export function updatedValue(
  name: AtomicOperation,
  element: ElementType,
  old: Expr,
  [first, second]: readonly Expr[],
): Expr {
  if (name === 'compareExchange') return op('select', op('eq', old, first), second, old);
  if (!isCombining(name)) return first;
  const value = combine(name, old, first);
  return element === 'u8c' ? op('min', op('max', value, constant('i32', 0)), constant('i32', 255)) : value;
}
