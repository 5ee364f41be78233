/** Rounding to whole numbers: each adds something to the bits of the fraction, and then clears them. */
import { doubleHigh, type f64, type i32 } from '../../intrinsics.js';
import {
  BIAS,
  biasedExponent,
  isNaNDouble,
  isZeroDouble,
  magnitudeOf,
  signOf,
  significandOf,
  withSign,
  wordsOf,
} from '../shared/double-bits.js';
import { add, choose, isBelow, shiftRight, SIGN, type Words } from '../shared/words.js';

const ONE = BIAS << 20;
const HALF = (BIAS - 1) << 20;

const isNegative = (x: f64): boolean => signOf(x) !== 0;

/** Ones in the bits below the point, for |x| ≥ 1. */
function fractionMask(x: f64): Words {
  return shiftRight([0xfffff, 0xffffffff], Math.min(biasedExponent(x) - BIAS, 63))[0];
}

/** `toOne` says whether an |x| below 1 goes to 1. */
function toWhole(x: f64, increment: Words, toOne: boolean): f64 {
  const [maskHigh, maskLow] = fractionMask(x);
  const [high, low] = add(wordsOf(x), increment);
  const cleared: Words = [(high & ~maskHigh) >>> 0, (low & ~maskLow) >>> 0];
  return withSign(signOf(x), choose(magnitudeOf(x) < ONE, [toOne ? ONE : 0, 0], cleared));
}

const directed = (x: f64, away: boolean): f64 =>
  toWhole(x, choose(away, fractionMask(x), [0, 0]), away && !isZeroDouble(x));

export function truncF64(x: f64): f64 {
  return directed(x, false);
}

export function floorF64(x: f64): f64 {
  return directed(x, isNegative(x));
}

export function ceilF64(x: f64): f64 {
  return directed(x, !isNegative(x));
}

/** Ties go up: away from zero for a positive number, and towards it for a negative one. */
export function roundF64(x: f64): f64 {
  const [half] = shiftRight(add(fractionMask(x), [0, isNegative(x) ? 0 : 1]), 1);
  return toWhole(x, half, isNegative(x) ? isBelow([(HALF | SIGN) >>> 0, 0], wordsOf(x)) : doubleHigh(x) >= HALF);
}

export function clampToByteF64(x: f64): i32 {
  // Eight bits of fraction, with the rest as a sticky bit.
  const [[, fixed], lost] = shiftRight(significandOf(x), Math.min(BIAS + 44 - biasedExponent(x), 63));
  const nearest = ((fixed | Math.min(lost, 1)) + 0x7f + ((fixed >>> 8) & 1)) >> 8;
  return isNegative(x) || isNaNDouble(x) ? 0 : biasedExponent(x) > BIAS + 7 ? 255 : Math.min(nearest, 255);
}
