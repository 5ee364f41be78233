import { doubleHigh, doubleLow, type f64 } from '../../intrinsics.js';
import { BIAS, isFiniteDouble, isNaNDouble, isZeroDouble, signOf, withSign, wordsOf } from '../shared/double-bits.js';
import { flip, isLess } from '../shared/words.js';

const unordered = (a: f64, b: f64): boolean => isNaNDouble(a) || isNaNDouble(b);
const bothZero = (a: f64, b: f64): boolean => isZeroDouble(a) && isZeroDouble(b);

/** The order of numbers, with −0 before 0. Two negative numbers have their bits in the reverse order. */
function precedes(a: f64, b: f64): boolean {
  const bothNegative = (doubleHigh(a) & doubleHigh(b)) >> 31;
  return isLess(flip(wordsOf(a), bothNegative), flip(wordsOf(b), bothNegative));
}

export function isNaNF64(x: f64): boolean {
  return isNaNDouble(x);
}

export function isFiniteF64(x: f64): boolean {
  return isFiniteDouble(x);
}

export function eqF64(a: f64, b: f64): boolean {
  return (doubleHigh(a) === doubleHigh(b) && doubleLow(a) === doubleLow(b) && !isNaNDouble(a)) || bothZero(a, b);
}

export function ltF64(a: f64, b: f64): boolean {
  return precedes(a, b) && !bothZero(a, b) && !unordered(a, b);
}

export function leF64(a: f64, b: f64): boolean {
  return (!precedes(b, a) || bothZero(a, b)) && !unordered(a, b);
}

export function minF64(a: f64, b: f64): f64 {
  return unordered(a, b) ? NaN : precedes(b, a) ? b : a;
}

export function maxF64(a: f64, b: f64): f64 {
  return unordered(a, b) ? NaN : precedes(a, b) ? b : a;
}

export function signF64(x: f64): f64 {
  return isZeroDouble(x) || isNaNDouble(x) ? x : withSign(signOf(x), [BIAS << 20, 0]);
}
