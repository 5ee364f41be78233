/** Fractions of 84 bits, in three words of 28. The spare bits of a word hold its carry or its sign. */
import { floatToInt, type f32 } from '../../intrinsics.js';

export type Digits = readonly [top: number, middle: number, bottom: number];

export const WORD = 0xfffffff;
export const HALF_WORD = 0x3fff;

/** `a + factor * b`, for a factor of 1 or −1. Only the top word can come out negative or too large. */
export function addTimes(a: Digits, factor: number, b: Digits): Digits {
  const bottom = a[2] + factor * b[2];
  const middle = a[1] + factor * b[1] + (bottom >> 28);
  return [a[0] + factor * b[0] + (middle >> 28), middle & WORD, bottom & WORD];
}

export const magnitude = (digits: Digits): Digits => addTimes([0, 0, 0], (digits[0] >> 31) | 1, digits);

/** `a + n * b`, for |n| below 2^14. As with `addTimes`, the top word takes the sign. */
export function addMultiple(a: Digits, n: number, b: Digits): Digits {
  const [, , b2, b3, b4, b5] = halves(b);
  const bottom = a[2] + n * b5 + (((n * b4) & HALF_WORD) << 14);
  const middle = a[1] + n * b3 + (((n * b2) & HALF_WORD) << 14) + ((n * b4) >> 14) + (bottom >> 28);
  return [a[0] + n * b[0] + ((n * b2) >> 14) + (middle >> 28), middle & WORD, bottom & WORD];
}

export type Halves = readonly [number, number, number, number, number, number];

export function halves([top, middle, bottom]: Digits): Halves {
  return [top >> 14, top & HALF_WORD, middle >> 14, middle & HALF_WORD, bottom >> 14, bottom & HALF_WORD];
}

/** Falls short by less than 2^-81. */
export function multiply(a: Digits, b: Digits): Digits {
  const [a0, a1, a2, a3, a4, a5] = halves(a);
  const [b0, b1, b2, b3, b4, b5] = halves(b);
  const column5 = a0 * b5 + a1 * b4 + a2 * b3 + a3 * b2 + a4 * b1 + a5 * b0;
  const column3 = a0 * b3 + a1 * b2 + a2 * b1 + a3 * b0;
  const column1 = a0 * b1 + a1 * b0;
  const bottom = a0 * b4 + a1 * b3 + a2 * b2 + a3 * b1 + a4 * b0 + (column5 >> 14) + ((column3 & HALF_WORD) << 14);
  const middle = a0 * b2 + a1 * b1 + a2 * b0 + (column3 >> 14) + ((column1 & HALF_WORD) << 14) + (bottom >> 28);
  return [a0 * b0 + (column1 >> 14) + (middle >> 28), middle & WORD, bottom & WORD];
}

/** By 0 to 28. */
export function nudgeLeft([top, middle, bottom]: Digits, count: number): Digits {
  const rest = 28 - count;
  return [(top << count) | (middle >> rest), ((middle << count) & WORD) | (bottom >> rest), (bottom << count) & WORD];
}

/** By 0 to 28. */
export function nudgeRight([top, middle, bottom]: Digits, count: number): Digits {
  const rest = 28 - count;
  return [top >> count, (middle >> count) | ((top << rest) & WORD), (bottom >> count) | ((middle << rest) & WORD)];
}

export function choose(condition: boolean, a: Digits, b: Digits): Digits {
  return [condition ? a[0] : b[0], condition ? a[1] : b[1], condition ? a[2] : b[2]];
}

/** By any count that is not negative. */
export function shiftRight(digits: Digits, count: number): Digits {
  const [top, middle] = digits;
  const moved = choose(count < 28, digits, choose(count < 56, [0, top, middle], [0, 0, top]));
  return nudgeRight(moved, count < 28 ? count : count < 56 ? count - 28 : Math.min(count - 56, 28));
}

export const toFloat = ([top]: Digits): f32 => Math.fround(top) * 2 ** -28;
export const fromFloat = (x: f32): Digits => [floatToInt(x * 2 ** 28), 0, 0];
