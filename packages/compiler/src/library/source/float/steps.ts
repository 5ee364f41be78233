/**
 * Steps that the float functions share. A driver may fuse a multiply and an add, or not, and may regroup
 * sums. So a product that must be exact has factors of 12 bits, and a sum that must stay apart is `opaque`.
 */
import { floatBits, floatFromBits, fma, opaque, type f32 } from '../../intrinsics.js';

/** Adding this leaves no bits for a fraction. */
const ROUNDER = 1.5 * 2 ** 23;
const ROUNDER_BITS = 0x4b400000;

/** The whole number nearest to `x * factor`, which is below 2^22, as a float and as an integer. */
export function nearestWhole(x: f32, factor: f32): [whole: f32, integer: number] {
  const shifted = opaque(fma(x, factor, ROUNDER));
  return [shifted - ROUNDER, (floatBits(shifted) - ROUNDER_BITS) | 0];
}

/** The leading 12 bits. */
export const head = (x: f32): f32 => floatFromBits((floatBits(x) & 0xfffff000) >>> 0);

/** Within one step, where the hardware's `/` may be 2.5 off. The quotient is finite, and the divisor moderate. */
export function quotient(a: f32, b: f32): f32 {
  const inverse = 1 / b;
  const estimate = opaque(a * inverse);
  return fma(fma(-estimate, b, a), inverse, estimate);
}

/** `x + x³ · tail(x²)`. */
export function oddSeries(x: f32, tail: (square: f32) => f32): f32 {
  const square = x * x;
  return fma(x * square, tail(square), x);
}

const ROOT_HALF_BITS = 0x3f3504f3;

/** A positive normal x as `(1 + offset) * 2 ** twos`, with 1 + offset from √½ to √2. */
export function aroundOne(x: f32): [offset: f32, twos: number] {
  const twos = (floatBits(x) - ROOT_HALF_BITS) >> 23;
  return [opaque(floatFromBits((floatBits(x) - (twos << 23)) >>> 0) - 1), twos];
}
