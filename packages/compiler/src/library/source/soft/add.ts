import { doubleFromWords, doubleHigh, doubleLow, floatBits, type f64 } from '../../intrinsics.js';
import { DOUBLE_INFINITY, isFiniteDouble, isNaNDouble, magnitudeOf, signOf, withSign } from '../shared/double-bits.js';
import { add, negateWhere, shiftLeft, shiftRight, SIGN, withSticky, type Words } from '../shared/words.js';
import { round } from './packing.js';

const LEADING_BIT = 0x100000;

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
    // A subnormal has the exponent 1, and no leading bit.
    exponent = Math.max(exponent, 1);
    largeTop = Math.min(largeTop, largeHigh) >>> 0;
    const whole = exponent - Math.max(smallHigh >> 20, 1);
    distance = Math.min(whole, 31);
    const bits: Words = [Math.min(smallBits[0], smallHigh) >>> 0, smallBits[1]];
    smallBits = withSticky(...shiftRight(bits, Math.min(whole - distance, 63)));
  }

  const opposite = (doubleHigh(a) ^ doubleHigh(b)) >> 31;
  const [high, low] = negateWhere(smallBits, opposite);
  const spill = 2 << ~distance;
  const aligned: Words = [(high >> distance) >>> 0, ((low >>> distance) + Math.imul(high, spill)) >>> 0];
  let [top, middle] = add([largeTop, doubleLow(large)], aligned);
  let bottom = Math.imul(low, spill) >>> 0;
  let sign = signOf(large);
  if ((top | 0) <= 0) {
    // Cancellation has left at most a word and a bit. They move up until the top word has some, or the exponent runs out.
    const rest = (top === 0 ? middle : -middle) >>> 0;
    const isZero = (rest | bottom) === 0;
    const lift = Math.min(Math.clz32(rest) + 1, exponent);
    sign = (isZero ? signOf(a) & signOf(b) : sign ^ (top & SIGN)) >>> 0;
    exponent = isZero ? 0 : (exponent - lift) | 0;
    [top, middle] = shiftLeft([rest >>> 31, ((rest << 1) | (bottom >>> 31)) >>> 0], lift - 1);
    bottom = 0;
  }

  // The top word converts exactly, so the float's exponent counts its bits. A subnormal counts as having more.
  const counted = (floatBits(Math.fround(top | 0)) >>> 23) - 126;
  const finalExponent = Math.max((exponent + counted - 21) | 0, 1);
  const width = (finalExponent - exponent + 21) | 0;
  const scale = 1 << (32 - width);
  const significand: Words = [
    (Math.imul(top, scale) + (middle >>> width)) >>> 0,
    (Math.imul(middle, scale) + (bottom >>> width)) >>> 0,
  ];
  const rounded = round(finalExponent, withSticky(significand, Math.imul(bottom, scale)));
  let result = withSign(sign, rounded);
  if (Math.max(rounded[0], largeHigh) >= DOUBLE_INFINITY) {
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
