/** Keys are handled as raw bits, so that moving a float changes nothing, not even a NaN or a subnormal. */
import { elementOf } from '../../memory/arrays.js';
import type { i32 } from '../../types.js';
import type { WordArray } from '../arguments.js';

export const DIGIT_BITS = 8;
export const DIGITS = 256;

export const SIGN = -0x80000000;
export const MAGNITUDE = 0x7fffffff;
const INFINITY = 0x7f800000;
/** The high word of a double's infinity. */
export const INFINITY_HIGH = 0x7ff00000;

/** How to turn a key's bits into a rank: a word whose unsigned order is the one wanted. */
export interface Order {
  readonly flip: i32;
  /** Flipped too in a negative key. */
  readonly flipNegative: i32;
  /** A larger magnitude is a NaN, which ranks above everything. */
  readonly largest: i32;
  /** All ones for a descending order. */
  readonly invert: i32;
}

export function orderOf(keys: WordArray, descending: boolean): Order {
  const element = elementOf(keys);
  return {
    flip: element === 'u32' ? 0 : SIGN,
    flipNegative: element === 'f32' ? MAGNITUDE : 0,
    largest: element === 'f32' ? INFINITY : MAGNITUDE,
    invert: descending ? -1 : 0,
  };
}

export function rankOf(bits: number, order: Order): number {
  const rank = (bits & MAGNITUDE) > order.largest ? -1 : bits ^ order.flip ^ ((bits >> 31) & order.flipNegative);
  return rank ^ order.invert;
}

export function digitOf(rank: number, shift: number): number {
  return (rank >> shift) & (DIGITS - 1);
}
