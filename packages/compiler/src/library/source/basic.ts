/** Short operations on 32-bit values that WGSL lacks, or defines otherwise than JavaScript. */
import {
  floatBits,
  floatFromBits,
  floatToInt,
  fma,
  nativeInverseSqrt,
  nativeMin,
  nativeSqrt,
  opaque,
  roundToEven,
  type f32,
  type f64,
  type i32,
  type u32,
} from '../intrinsics.js';
import {
  exponentOf,
  FLOAT_INFINITY,
  isPositiveNormal,
  magnitudeBits,
  signedLike,
  significandOf,
} from './shared/float-bits.js';
import { SIGN } from './shared/words.js';

export function mulHighU32(a: u32, b: u32): u32 {
  const [aHigh, aLow, bHigh, bLow] = [a >>> 16, a & 0xffff, b >>> 16, b & 0xffff];
  const first = (Math.imul(aHigh, bLow) + (Math.imul(aLow, bLow) >>> 16)) >>> 0;
  const second = (Math.imul(aLow, bHigh) + (first & 0xffff)) >>> 0;
  return (Math.imul(aHigh, bHigh) + (first >>> 16) + (second >>> 16)) >>> 0;
}

/**
 * Dawn makes twenty instructions of WGSL's own function. A float's exponent gives the same, once the bit
 * after the leading one is cleared, so that rounding cannot carry.
 */
export function clzU32(x: u32): u32 {
  return Math.min(158 - (floatBits(Math.fround((x & ~(x >>> 1)) >>> 0)) >> 23), 32) >>> 0;
}

export function clzI32(x: i32): i32 {
  return clzU32(x >>> 0) | 0;
}

/** NVIDIA's driver reads WGSL's own as `max(x, -x)`, and may then drop the minus. */
export function absI32(x: i32): i32 {
  return x < 0 ? -x | 0 : x;
}

export function addFitsI32(a: i32, b: i32): boolean {
  const sum = (a + b) | 0;
  return ((sum ^ a) & (sum ^ b)) >= 0;
}

export function subFitsI32(a: i32, b: i32): boolean {
  return ((a ^ b) & (a ^ (a - b))) >= 0;
}

/** A product that wrapped is at least 2^32 from the true one, which even floats can see. */
export function mulFitsI32(a: i32, b: i32): boolean {
  return Math.abs(Math.fround(a) * Math.fround(b) - Math.fround(Math.imul(a, b))) < 2 ** 30;
}

export function isNaNF32(x: f32): boolean {
  return magnitudeBits(x) > FLOAT_INFINITY;
}

export function isFiniteF32(x: f32): boolean {
  return magnitudeBits(x) < FLOAT_INFINITY;
}

/** Where neither is less, they are equal or one is NaN: merging their bits keeps a NaN, and prefers −0. */
export function minF32(a: f32, b: f32): f32 {
  return floatFromBits(((b < a ? 0 : floatBits(a)) | (a < b ? 0 : floatBits(b))) >>> 0);
}

export function maxF32(a: f32, b: f32): f32 {
  const merged = (b > a ? 0 : floatBits(a) ^ SIGN) | (a > b ? 0 : floatBits(b) ^ SIGN);
  return floatFromBits((merged ^ SIGN) >>> 0);
}

/** The limit is neither NaN nor −0. A driver that saw one limit in both places would use its own `min`, which drops a NaN. */
export function minConstantF32(x: f32, limit: f32): f32 {
  return x > opaque(limit) ? limit : x;
}

export function maxConstantF32(x: f32, limit: f32): f32 {
  return x <= opaque(limit) ? limit : x;
}

export function signF32(x: f32): f32 {
  return (magnitudeBits(x) - 1) >>> 0 < FLOAT_INFINITY ? signedLike(1, x) : x;
}

export function roundF32(x: f32): f32 {
  const below = Math.floor(x);
  return signedLike(x - below >= 0.5 ? below + 1 : below, x);
}

export function cutF32(x: f32): i32 {
  const exponent = exponentOf(x);
  let result = floatToInt(x);
  if (exponent > 30) {
    const low = exponent < 55 ? significandOf(x) << (exponent - 23) : 0;
    result = floatBits(x) < SIGN ? low : -low | 0;
  }
  return result;
}

export function clampToByteF32(x: f32): i32 {
  return floatBits(x) <= FLOAT_INFINITY ? floatToInt(roundToEven(nativeMin(x, 255))) : 0;
}

export function divF32(a: f32, b: f32): f32 {
  const scale = Math.abs(b) > 2 ** 126 ? 0.25 : 1;
  return (a * scale) / (b * scale);
}

/** Corrects the hardware's quotient by its remainder, which integers hold exactly. */
export function divExactF32(a: f32, b: f32): f32 {
  const divisor = significandOf(b);
  const carry = significandOf(a) < divisor ? 1 : 0;
  const dividend = significandOf(a) << carry;
  const inverse = 1 / Math.fround(divisor);
  const estimate = floatToInt(Math.fround(dividend) * 2 ** 23 * inverse);
  const remainder = ((dividend << 23) - Math.imul(estimate, divisor)) | 0;
  const nearest = estimate + floatToInt(roundToEven(Math.fround(remainder) * inverse));
  const field = exponentOf(a) - exponentOf(b) - carry + 126;
  let result = floatFromBits((((field << 23) + nearest) | ((floatBits(a) ^ floatBits(b)) & SIGN)) >>> 0);
  if (!(isPositiveNormal(Math.abs(a)) && isPositiveNormal(Math.abs(b)) && field >>> 0 < 254)) result = divF32(a, b);
  return result;
}

/** One Newton step makes the root of a square exact, whether or not the hardware fuses. */
export function sqrtF32(x: f32): f32 {
  const inverse = nativeInverseSqrt(x);
  const estimate = opaque(x * inverse);
  let root = fma(fma(-estimate, estimate, x), 0.5 * inverse, estimate);
  // Outside 2^-100 to 2^127, the residual would underflow or the square overflow.
  if ((floatBits(x) - 0x0d800000) >>> 0 >= 0x71800000) root = nativeSqrt(x);
  return root;
}

/** The divisor is ±2^n, with n at least 0, so every step is exact. */
export function remPowerOfTwoF32(x: f32, divisor: f32): f32 {
  const rest = Math.abs(x - Math.trunc(x * (1 / divisor)) * divisor);
  return signedLike(Number.isFinite(x) ? rest : NaN, x);
}

export function squareF32(x: f32): f32 {
  return x * x;
}

export function squareF64(x: f64): f64 {
  return x * x;
}

export function cubeF32(x: f32): f32 {
  return x * x * x;
}

export function fourthPowerF32(x: f32): f32 {
  const square = x * x;
  return square * square;
}

/** The root of −0 must be 0, and a driver that ignores the sign of zero would drop a plain test for it. */
export function halfPowerF32(x: f32): f32 {
  return x === -Infinity ? Infinity : Math.abs(opaque(Math.sqrt(x)));
}

export function threeHalvesPowerF32(x: f32): f32 {
  return Math.abs(x) * halfPowerF32(x);
}

export function inverseHalfPowerF32(x: f32): f32 {
  return 1 / halfPowerF32(x);
}

/** The scale keeps the divisor normal wherever the quotient is finite, and finite wherever it is not zero. */
export function inverseThreeHalvesPowerF32(x: f32): f32 {
  const scale = x < 1 ? 2 ** 32 : 2 ** -32;
  return scale / (opaque(Math.abs(x) * scale) * halfPowerF32(x));
}

export function halfPowerF64(x: f64): f64 {
  return x === -Infinity ? Infinity : Math.sqrt(x === 0 ? 0 : x);
}
