import { doubleFromWords, doubleHigh, doubleLow, type f64 } from '../../intrinsics.js';
import { DOUBLE_INFINITY, isFiniteDouble, isNaNDouble, magnitudeOf, signOf, withSign } from '../shared/double-bits.js';
import { add, flip, isZero, negateWhere, nudgeLeft, shiftRight, SIGN, withSticky } from '../shared/words.js';
import { round, storedFields } from './packing.js';

/** Bits below the significand. With them a sum reaches bit 62 at most, which leaves bit 63 for a sign. */
const GUARD = 9;

/** Subnormals need no path of their own. Only deep cancellation and results that are not finite branch. */
export function addF64(a: f64, b: f64): f64 {
  // The high words settle the order. Where they tie, the difference may come out negative.
  const swap = magnitudeOf(b) > magnitudeOf(a);
  const large = swap ? b : a;
  const small = swap ? a : b;
  const [largeExponent, largeBits] = storedFields(large);
  const [smallExponent, smallBits] = storedFields(small);
  const aligned = withSticky(...shiftRight(nudgeLeft(smallBits, GUARD), Math.min(largeExponent - smallExponent, 63)));

  // x − y is ~(~x + y).
  const opposite = (doubleHigh(a) ^ doubleHigh(b)) >> 31;
  let total = flip(add(flip(nudgeLeft(largeBits, GUARD), opposite), aligned), opposite);
  let sign = signOf(large);
  let exponent = largeExponent;
  if ((total[0] | 0) <= 0) {
    sign = (isZero(total) ? signOf(a) & signOf(b) : sign ^ (total[0] & SIGN)) >>> 0;
    total = negateWhere(total, total[0] >> 31);
    const lift = total[0] === 0 ? Math.min(exponent - 1, 31) : 0;
    exponent = isZero(total) ? 1 : (exponent - lift) | 0;
    total = nudgeLeft(total, lift);
  }

  const shift = Math.min(Math.clz32(total[0]), exponent + 1);
  const rounded = round(exponent + 2 - shift, nudgeLeft(total, shift));
  let result = withSign(sign, rounded);
  if (Math.max(rounded[0], magnitudeOf(large)) >= DOUBLE_INFINITY) {
    const invalid = isNaNDouble(a) || isNaNDouble(b) || (opposite < 0 && !isFiniteDouble(small));
    result = invalid ? NaN : withSign(sign, [DOUBLE_INFINITY, 0]);
  }
  return result;
}

export function negF64(x: f64): f64 {
  return doubleFromWords((doubleHigh(x) ^ SIGN) >>> 0, doubleLow(x));
}

export function absF64(x: f64): f64 {
  return doubleFromWords(magnitudeOf(x), doubleLow(x));
}

export function subF64(a: f64, b: f64): f64 {
  return addF64(a, negF64(b));
}
