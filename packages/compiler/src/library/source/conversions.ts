/** Conversions to and from `f64` and `i64`, for WGSL. A `number[]` may be stored as doubles, so most uses need only these. */
import {
  doubleHigh,
  doubleLow,
  floatBits,
  floatFromBits,
  wideFromWords,
  wideLow,
  type f32,
  type f64,
  type i32,
  type i64,
  type u32,
} from '../intrinsics.js';
import {
  BIAS,
  biasedExponent,
  isNaNDouble,
  magnitudeOf,
  signOf,
  significandOf,
  withSign,
} from './shared/double-bits.js';
import { FLOAT_INFINITY, twoTo, wholePart, withoutSubnormals } from './shared/float-bits.js';
import { magnitudeOfWide, signMask, signedWide } from './shared/wide-bits.js';
import { isZero, leadingZeros, nudgeLeft, shiftLeft, shiftRight, SIGN, withSticky } from './shared/words.js';

/** How much larger a double's biased exponent is than a float's. */
const REBIAS = BIAS - 127;

function wordToDouble(sign: number, size: number): f64 {
  const zeros = Math.clz32(size);
  const top = size << zeros;
  return withSign(sign, [size === 0 ? 0 : ((BIAS + 30 - zeros) << 20) + (top >>> 11), (top << 21) >>> 0]);
}

export function u32ToF64(x: u32): f64 {
  return wordToDouble(0, x);
}

export function i32ToF64(x: i32): f64 {
  return wordToDouble(x & SIGN, (x < 0 ? -x | 0 : x) >>> 0);
}

export function i64ToF64(x: i64): f64 {
  const size = magnitudeOfWide(x);
  const shift = leadingZeros(size) - 11;
  const [high, low] = shiftLeft(size, shift);
  return withSign(signMask(x) & SIGN, [isZero(size) ? 0 : (((BIAS + 51 - shift) << 20) + high) >>> 0, low]);
}

export function f32ToF64(x: f32): f64 {
  const [normal, exponent] = withoutSubnormals(x);
  const bits = floatBits(normal);
  const rebias = bits >= FLOAT_INFINITY ? 2 * REBIAS : bits === 0 ? 0 : REBIAS + exponent;
  return withSign(floatBits(x) & SIGN, [(bits >>> 3) + (rebias << 20), (bits << 29) >>> 0]);
}

/** Adds one if the bits that follow make more than a half, or a half after an odd number. */
const roundedUp = (kept: number, rest: number): number => (kept + ((rest | (kept & 1)) >>> 0 > SIGN ? 1 : 0)) >>> 0;

export function f64ToF32(x: f64): f32 {
  const field = biasedExponent(x) - REBIAS;
  let bits = roundedUp(((magnitudeOf(x) - (REBIAS << 20)) << 3) | (doubleLow(x) >>> 29), doubleLow(x) << 3);
  if (field > 254) bits = isNaNDouble(x) ? FLOAT_INFINITY | 0x400000 : FLOAT_INFINITY;
  else if (field < -23) bits = 0;
  else if (field < 1) {
    const [[kept, rest], lost] = shiftRight(nudgeLeft(significandOf(x), 2), -field);
    bits = roundedUp(kept, rest | Math.min(lost, 1));
  }
  return floatFromBits((bits | signOf(x)) >>> 0);
}

export function i64ToF32(x: i64): f32 {
  const size = magnitudeOfWide(x);
  const excess = Math.max(33 - leadingZeros(size), 0);
  const [top, lost] = shiftRight(size, excess);
  const rounded = Math.fround(withSticky(top, lost)[1] | 0) * twoTo(excess);
  return signMask(x) < 0 ? -rounded : rounded;
}

export function cutF64(x: f64): i32 {
  const shift = biasedExponent(x) - BIAS - 52;
  const [[, below]] = shiftRight(significandOf(x), Math.min(-shift, 63));
  const size = shift <= 0 ? below | 0 : shift < 32 ? doubleLow(x) << shift : 0;
  return doubleHigh(x) < SIGN ? size : -size | 0;
}

export function f64ToI32(x: f64): i32 {
  return cutF64(x);
}

export function f64ToU32(x: f64): u32 {
  return cutF64(x) >>> 0;
}

export function f64ToI64(x: f64): i64 {
  const [size] = shiftRight(significandOf(x), Math.min(BIAS + 52 - biasedExponent(x), 63));
  return signedWide(size, doubleHigh(x) >> 31);
}

export function f32ToI64(x: f32): i64 {
  return signedWide(wholePart(x), floatBits(x) >> 31);
}

export function i32ToI64(x: i32): i64 {
  return wideFromWords((x >> 31) >>> 0, x >>> 0);
}

export function u32ToI64(x: u32): i64 {
  return wideFromWords(0, x);
}

export function i64ToI32(x: i64): i32 {
  return wideLow(x) | 0;
}

export function i64ToU32(x: i64): u32 {
  return wideLow(x);
}
