/**
 * Between doubles and their unpacked form: a biased exponent, and a significand whose leading bit is bit 63.
 * The 11 bits below the 53 that are kept decide the rounding.
 */
import { doubleLow, type f64 } from '../../intrinsics.js';
import { biasedExponent, DOUBLE_INFINITY, magnitudeOf } from '../shared/double-bits.js';
import { add, choose, leadingZeros, shiftLeft, shiftRight, SIGN, withSticky, type Words } from '../shared/words.js';

export type Unpacked = readonly [exponent: number, significand: Words];

/** As it is stored: a subnormal has the exponent 1 and no leading bit, and the leading bit is bit 52. */
export function storedFields(x: f64): Unpacked {
  const exponent = Math.max(biasedExponent(x), 1);
  return [exponent, [(magnitudeOf(x) - ((exponent - 1) << 20)) >>> 0, doubleLow(x)]];
}

/** Moves the leading bit to bit 63. */
export function normalise(exponent: number, significand: Words): Unpacked {
  const zeros = leadingZeros(significand);
  return [exponent - zeros, shiftLeft(significand, zeros)];
}

/** For a finite x that is not zero. A subnormal gets an exponent below 1. The leading bit is bit 52. */
export function unpack(x: f64): Unpacked {
  const [exponent, significand] = storedFields(x);
  const shift = leadingZeros(significand) - 11;
  return [exponent - shift, shiftLeft(significand, shift)];
}

/** The bits of the nearest double, ties to even, for an exponent of at least 1. A carry runs into the exponent. */
export function round(exponent: number, [high, low]: Words): Words {
  const kept = ((high << 21) | (low >>> 11)) >>> 0;
  const up = ((low << 21) | (kept & 1)) >>> 0 > SIGN ? 1 : 0;
  return add([(((exponent - 1) << 20) + (high >>> 11)) >>> 0, kept], [0, up]);
}

/** As `round`, for any exponent. */
export function pack(exponent: number, significand: Words): Words {
  let aligned = significand;
  if (exponent < 1) aligned = withSticky(...shiftRight(significand, Math.min(1 - exponent, 63)));
  return choose(exponent > 2046, [DOUBLE_INFINITY, 0], round(Math.max(exponent, 1), aligned));
}
