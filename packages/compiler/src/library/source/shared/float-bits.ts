/** The fields of a float. GPUs may mishandle NaN, infinities and subnormals, so they are told by their bits. */
import { floatBits, floatFromBits, opaque, type f32 } from '../../intrinsics.js';
import { SIGN, shiftLeft, type Words } from './words.js';

export const FLOAT_INFINITY = 0x7f800000;
export const SMALLEST_NORMAL = 0x00800000;
export const ONE_BITS = 0x3f800000;

export const magnitudeBits = (x: f32): number => floatBits(x) & 0x7fffffff;

/** Gives a value that is not negative the sign of another. */
export const signedLike = (size: f32, x: f32): f32 => floatFromBits((floatBits(size) | (floatBits(x) & SIGN)) >>> 0);

/** For n from −126 to 127. */
export const twoTo = (n: number): f32 => floatFromBits(((n + 127) << 23) >>> 0);

/** `x * 2 ** n`, for n from −252 to 254. */
export const scale = (x: f32, n: number): f32 => opaque(x * twoTo(n >> 1)) * twoTo(n - (n >> 1));

export function isPositiveNormal(x: f32): boolean {
  return (floatBits(x) - SMALLEST_NORMAL) >>> 0 < FLOAT_INFINITY - SMALLEST_NORMAL;
}

/** A normal |x| is `significandOf(x) * 2 ** (exponentOf(x) - 23)`. */
export const significandOf = (x: f32): number => (floatBits(x) & 0x7fffff) | SMALLEST_NORMAL;
export const exponentOf = (x: f32): number => (magnitudeBits(x) >>> 23) - 127;

/** A normal float and a power of two whose product is |x|, for a finite x that is not zero. */
export function withoutSubnormals(x: f32): [normal: f32, exponent: number] {
  const bits = magnitudeBits(x);
  const subnormal = bits < SMALLEST_NORMAL;
  return [subnormal ? Math.fround(bits) : floatFromBits(bits), subnormal ? -149 : 0];
}

/** |x| as `fraction * 2 ** exponent`, with a fraction from 1 to 2, for a finite x that is not zero. */
export function fractionAndExponent(x: f32): [fraction: f32, exponent: number] {
  const [normal, exponent] = withoutSubnormals(x);
  return [floatFromBits((floatBits(normal) & 0x7fffff) | ONE_BITS), exponentOf(normal) + exponent];
}

/** The whole part of |x|, which is below 2^64. */
export function wholePart(x: f32): Words {
  const shift = exponentOf(x) - 23;
  return shiftLeft([0, significandOf(x) >>> Math.min(Math.max(-shift, 0), 31)], Math.max(shift, 0));
}
