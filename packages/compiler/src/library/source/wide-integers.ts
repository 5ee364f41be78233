/** Arithmetic on `i64`, for WGSL. */
import { nativeMax, type i64 } from '../intrinsics.js';
import { wholePart } from './shared/float-bits.js';
import { magnitudeOfWide, signedWide, signMask, wide, wordsOfWide } from './shared/wide-bits.js';
import {
  add,
  approximate,
  isBelow,
  isLess,
  isZero,
  JUST_UNDER_ONE,
  multiply,
  subtract,
  type Words,
} from './shared/words.js';

const sum = (a: i64, b: i64): Words => add(wordsOfWide(a), wordsOfWide(b));
const difference = (a: i64, b: i64): Words => subtract(wordsOfWide(a), wordsOfWide(b));
const product = (a: i64, b: i64): Words => multiply(wordsOfWide(a), wordsOfWide(b));

/** Whether a number lies within ±(2^53 − 1). */
const isSafe = (words: Words): boolean => isBelow(add(words, [0x1fffff, 0xffffffff]), [0x3fffff, 0xffffffff]);

/** Each round takes away all but about 2^-19 of what is left, so three or four are enough. */
function divide(dividend: Words, divisor: Words): [quotient: Words, remainder: Words] {
  let quotient: Words = [0, 0];
  let rest = dividend;
  const inverse = JUST_UNDER_ONE / approximate(divisor);
  while (!isBelow(rest, divisor) && !isZero(divisor)) {
    const part = wholePart(nativeMax(approximate(rest) * inverse, 1));
    quotient = add(quotient, part);
    rest = subtract(rest, multiply(part, divisor));
  }
  return [quotient, rest];
}

export function addI64(a: i64, b: i64): i64 {
  return wide(sum(a, b));
}

export function subI64(a: i64, b: i64): i64 {
  return wide(difference(a, b));
}

export function mulI64(a: i64, b: i64): i64 {
  return wide(product(a, b));
}

export function divI64(a: i64, b: i64): i64 {
  return signedWide(divide(magnitudeOfWide(a), magnitudeOfWide(b))[0], signMask(a) ^ signMask(b));
}

export function remI64(a: i64, b: i64): i64 {
  return signedWide(divide(magnitudeOfWide(a), magnitudeOfWide(b))[1], signMask(a));
}

export function negI64(x: i64): i64 {
  return signedWide(wordsOfWide(x), -1);
}

export function absI64(x: i64): i64 {
  return wide(magnitudeOfWide(x));
}

export function eqI64(a: i64, b: i64): boolean {
  return isZero(difference(a, b));
}

export function ltI64(a: i64, b: i64): boolean {
  return isLess(wordsOfWide(a), wordsOfWide(b));
}

export function leI64(a: i64, b: i64): boolean {
  return !ltI64(b, a);
}

export function withinI64(x: i64, low: i64, high: i64): boolean {
  return !ltI64(x, low) && !ltI64(high, x);
}

export function minI64(a: i64, b: i64): i64 {
  return ltI64(b, a) ? b : a;
}

export function maxI64(a: i64, b: i64): i64 {
  return ltI64(a, b) ? b : a;
}

export function addFitsI64(a: i64, b: i64): boolean {
  return isSafe(sum(a, b));
}

export function subFitsI64(a: i64, b: i64): boolean {
  return isSafe(difference(a, b));
}

export function mulFitsI64(a: i64, b: i64): boolean {
  const wraps = approximate(magnitudeOfWide(a)) * approximate(magnitudeOfWide(b)) > 2 ** 60;
  // Worked out first, so that `&&` needs no branch: many of those make SwiftShader's compile time exponential.
  const fits = isSafe(product(a, b));
  return !wraps && fits;
}
