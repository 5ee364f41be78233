import { doubleFromWords, doubleHigh, doubleLow, floatBits, type f64 } from '../../intrinsics.js';
import { DOUBLE_INFINITY, isFiniteDouble, isNaNDouble, magnitudeOf, signOf, withSign } from '../shared/double-bits.js';
import {
  add,
  isZero,
  leadingZeros,
  negateWhere,
  nudgeLeft,
  shiftLeft,
  shiftRight,
  SIGN,
  withSticky,
  type Words,
} from '../shared/words.js';
import { round, storedFields } from './packing.js';

const LEADING_BIT = 0x100000;
/** From this exponent on, a sum with a bit in its top word is a normal number. */
const LEAST_EXPONENT = 21;

/**
 * Adds in three words, the lowest of which holds what lies below the larger operand's last place. That is exact while the
 * exponents are within 31 of each other. Shifts to the left are products, which a GPU makes on an otherwise idle unit.
 */
export function addF64(a: f64, b: f64): f64 {
  // The high words settle the order. Where they tie, the difference may come out negative.
  const swap = magnitudeOf(b) > magnitudeOf(a);
  const large = swap ? b : a;
  const small = swap ? a : b;
  const largeHigh = Math.max(magnitudeOf(a), magnitudeOf(b));
  const smallHigh = Math.min(magnitudeOf(a), magnitudeOf(b));
  let exponent = largeHigh >> 20;
  let distance = exponent - (smallHigh >> 20);
  let largeTop = ((largeHigh & 0xfffff) | LEADING_BIT) >>> 0;
  let smallBits: Words = [((smallHigh & 0xfffff) | LEADING_BIT) >>> 0, doubleLow(small)];
  if (distance > 31 || smallHigh < LEADING_BIT) {
    const [largeExponent, largeBits] = storedFields(large);
    const [smallExponent, bits] = storedFields(small);
    exponent = largeExponent;
    largeTop = largeBits[0];
    distance = Math.min(largeExponent - smallExponent, 31);
    smallBits = withSticky(...shiftRight(bits, Math.min(largeExponent - smallExponent - distance, 63)));
  }

  const opposite = (doubleHigh(a) ^ doubleHigh(b)) >> 31;
  const [high, low] = negateWhere(smallBits, opposite);
  const spill = 2 << ~distance;
  const aligned: Words = [(high >> distance) >>> 0, ((low >>> distance) + Math.imul(high, spill)) >>> 0];
  const [top, middle] = add([largeTop, doubleLow(large)], aligned);
  const bottom = Math.imul(low, spill) >>> 0;

  // The top word converts exactly, so the float's exponent counts its bits.
  const width = (floatBits(Math.fround(top | 0)) >>> 23) - 126;
  const scale = 1 << (32 - width);
  const significand: Words = [
    (Math.imul(top, scale) + (middle >>> width)) >>> 0,
    (Math.imul(middle, scale) + (bottom >>> width)) >>> 0,
  ];
  let result = withSign(signOf(large), round(exponent + width - 21, withSticky(significand, Math.imul(bottom, scale))));

  if ((top | 0) <= 0 || (exponent - LEAST_EXPONENT) >>> 0 >= 2046 - LEAST_EXPONENT) {
    const [upper, lower] = nudgeLeft([top, middle], 9);
    const total = negateWhere(withSticky([upper, (lower | (bottom >>> 23)) >>> 0], bottom << 9), top >> 31);
    const shift = Math.min(leadingZeros(total), exponent + 1, 63);
    const sign = (isZero(total) ? signOf(a) & signOf(b) : signOf(large) ^ (top & SIGN)) >>> 0;
    const rounded = round(isZero(total) ? 1 : exponent + 2 - shift, shiftLeft(total, shift));
    result = withSign(sign, rounded);
    if (Math.max(rounded[0], largeHigh) >= DOUBLE_INFINITY) {
      const invalid = isNaNDouble(a) || isNaNDouble(b) || (opposite < 0 && !isFiniteDouble(small));
      result = invalid ? NaN : withSign(sign, [DOUBLE_INFINITY, 0]);
    }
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
