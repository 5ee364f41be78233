/** Floats with 84 bits and an exponent that never overflows. Results are cut short, and there is no NaN. */
import { nativeInverseSqrt, type f32, type f64 } from '../../intrinsics.js';
import { BIAS, isFiniteDouble, isZeroDouble, signOf, withSign } from '../shared/double-bits.js';
import { twoTo } from '../shared/float-bits.js';
import { SIGN } from '../shared/words.js';
import { pack, unpack } from '../soft/packing.js';
import {
  addTimes,
  choose,
  fromFloat,
  magnitude,
  multiply,
  nudgeLeft,
  nudgeRight,
  shiftRight,
  toFloat,
  WORD,
  type Digits,
} from './digits.js';

/** `±digits * 2 ** exponent`. The digits are at least a half, unless they are zero. */
export interface Extended {
  readonly negative: boolean;
  readonly exponent: number;
  readonly digits: Digits;
}

/** Zero and infinity are just numbers far outside the range of doubles. */
const FAR = 10_000;

export const powerOfTwo = (n: number): Extended => ({ negative: false, exponent: n + 1, digits: [1 << 27, 0, 0] });
export const signed = (negative: boolean, { exponent, digits }: Extended): Extended => ({ negative, exponent, digits });
export const negated = (x: Extended): Extended => signed(!x.negative, x);
export const absolute = (x: Extended): Extended => signed(false, x);

/** `x * 2 ** n`. */
export function scaled({ negative, exponent, digits }: Extended, n: number): Extended {
  return { negative, exponent: exponent + n, digits };
}

export function either(condition: boolean, a: Extended, b: Extended): Extended {
  return {
    negative: condition ? a.negative : b.negative,
    exponent: condition ? a.exponent : b.exponent,
    digits: choose(condition, a.digits, b.digits),
  };
}

export function fromDouble(x: f64): Extended {
  const [biased, [high, low]] = unpack(x);
  const exponent = isZeroDouble(x) ? -FAR : isFiniteDouble(x) ? biased - BIAS + 1 : FAR;
  return { negative: signOf(x) !== 0, exponent, digits: [(high << 7) | (low >>> 25), (low << 3) & WORD, 0] };
}

export function toDouble({ negative, exponent, digits: [top, middle, bottom] }: Extended): f64 {
  const bits = pack(exponent + BIAS - 1, [((top << 4) | (middle >> 24)) >>> 0, ((middle << 8) | (bottom >> 20)) >>> 0]);
  return withSign(negative ? SIGN : 0, bits);
}

/** The size of x, which is below 2^127, to within a float's step. Nothing comes out below 2^-101 but zero. */
export const estimate = (x: Extended): f32 => toFloat(x.digits) * twoTo(Math.max(x.exponent, -100));

/** For digits whose top word is zero only if all are. */
export function aligned(negative: boolean, exponent: number, digits: Digits): Extended {
  const shift = Math.clz32(digits[0]) - 4;
  const zero = digits[0] === 0;
  return { negative: negative && !zero, exponent: zero ? -FAR : exponent - shift, digits: nudgeLeft(digits, shift) };
}

/** As `aligned`, for any digits. */
export function normalised(negative: boolean, exponent: number, size: Digits): Extended {
  const [top, middle, bottom] = size;
  const digits = choose(top !== 0, size, choose(middle !== 0, [middle, bottom, 0], [bottom, 0, 0]));
  return aligned(negative, exponent - (top !== 0 ? 0 : middle !== 0 ? 28 : 56), digits);
}

/** The digits of `|x| * 2 ** -places`, which is below 1. */
export const fixed = (x: Extended, places = 0): Digits => shiftRight(x.digits, Math.max(places - x.exponent, 0));

export const fromInteger = (n: number): Extended => aligned(n < 0, 28, [Math.abs(n), 0, 0]);

export function plus(a: Extended, b: Extended): Extended {
  const large = either(a.exponent < b.exponent, b, a);
  const small = either(a.exponent < b.exponent, a, b);
  const addend = shiftRight(small.digits, large.exponent - small.exponent + 1);
  const sum = addTimes(nudgeRight(large.digits, 1), a.negative === b.negative ? 1 : -1, addend);
  return normalised(large.negative !== sum[0] < 0, large.exponent + 1, magnitude(sum));
}

export function times(a: Extended, b: Extended): Extended {
  return aligned(a.negative !== b.negative, a.exponent + b.exponent, multiply(a.digits, b.digits));
}

/** Two of Newton's steps take a float's estimate to full precision. They work on a quarter of the reciprocal. */
export function over(a: Extended, { negative, exponent, digits }: Extended): Extended {
  let quarter = fromFloat(0.25 / toFloat(digits));
  for (let step = 0; step < 2; step++) {
    quarter = nudgeLeft(multiply(quarter, addTimes([1 << 27, 0, 0], -1, multiply(digits, quarter))), 2);
  }
  return times(a, { negative, exponent: 2 - exponent, digits: quarter });
}

/** As `over`, on a quarter of the reciprocal of the root. */
export function rootOf({ exponent, digits }: Extended): Extended {
  const square = nudgeRight(digits, exponent & 1);
  let quarter = fromFloat(0.25 * nativeInverseSqrt(toFloat(square)));
  for (let step = 0; step < 2; step++) {
    const sixteenth = multiply(multiply(square, quarter), quarter);
    quarter = nudgeLeft(multiply(quarter, addTimes([3 << 24, 0, 0], -1, sixteenth)), 3);
  }
  return aligned(false, ((exponent + 1) >> 1) + 2, multiply(square, quarter));
}
