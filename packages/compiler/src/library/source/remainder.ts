/** JavaScript's exact `%`, by long division of the significands. */
import { doubleLow, floatToInt, type f32, type f64 } from '../intrinsics.js';
import { head } from './double/pairs.js';
import { isFiniteDouble, isNaNDouble, isZeroDouble, magnitudeOf, signOf, withSign } from './shared/double-bits.js';
import { fractionAndExponent, magnitudeBits, scale, signedLike, significandOf, twoTo } from './shared/float-bits.js';
import { choose, isBelow, isZero, JUST_UNDER_ONE, nudgeLeft, subtract } from './shared/words.js';
import { DIGIT_BITS, divisionStep, HEADROOM, inverseOf } from './soft/long-division.js';
import { normalise, pack, unpack } from './soft/packing.js';

export function remF64(a: f64, b: f64): f64 {
  let result = a;
  if (!isFiniteDouble(a) || isZeroDouble(b) || isNaNDouble(b)) result = NaN;
  else if (!isBelow([magnitudeOf(a), doubleLow(a)], [magnitudeOf(b), doubleLow(b)])) {
    const [aExponent, aBits] = unpack(a);
    const [bExponent, bBits] = unpack(b);
    const divisor = nudgeLeft(bBits, HEADROOM);
    const inverse = inverseOf(divisor);
    let rest = nudgeLeft(aBits, HEADROOM);
    for (let left = aExponent - bExponent; left > 0; left -= DIGIT_BITS) {
      rest = divisionStep(rest, divisor, inverse, Math.min(left, DIGIT_BITS))[1];
    }
    rest = choose(isBelow(rest, divisor), rest, subtract(rest, divisor));
    result = withSign(signOf(a), choose(isZero(rest), rest, pack(...normalise(bExponent + 11 - HEADROOM, rest))));
  }
  return result;
}

export function remF32(a: f32, b: f32): f32 {
  let result = a;
  if (!Number.isFinite(a) || magnitudeBits(b) === 0 || Number.isNaN(b)) result = NaN;
  else if (magnitudeBits(a) >= magnitudeBits(b)) {
    const [aFraction, aExponent] = fractionAndExponent(a);
    const [bFraction, bExponent] = fractionAndExponent(b);
    const divisor = significandOf(bFraction);
    const inverse = JUST_UNDER_ONE / Math.fround(divisor);
    let rest = significandOf(aFraction);
    for (let left = aExponent - bExponent; left > 0; left -= DIGIT_BITS) {
      const bits = Math.min(left, DIGIT_BITS);
      rest = ((rest << bits) - Math.imul(floatToInt(Math.fround(rest) * inverse * twoTo(bits)), divisor)) | 0;
    }
    result = signedLike(scale(Math.fround(rest < divisor ? rest : (rest - divisor) | 0), bExponent - 23), a);
  }
  return result;
}

/** While the quotient is below 2^28, every step is exact in doubles. */
export function remF32ByDoubles(a: f32, b: f32): f32 {
  const dividend: f64 = Math.abs(a);
  const divisor: f64 = Math.abs(b);
  const quotient = dividend / divisor;
  let rest = dividend - Math.trunc(quotient) * divisor;
  if (!(quotient < 2 ** 28 && divisor < Infinity)) rest = remF64(dividend, divisor);
  return signedLike(Math.fround(rest), a);
}

/**
 * The quotient times each half of the divisor is exact if the quotient is short or the operands are
 * safe integers. A quotient that was rounded up leaves a negative rest.
 */
export function remF64ByDoubles(a: f64, b: f64): f64 {
  const [dividend, divisor] = [Math.abs(a), Math.abs(b)];
  const quotient = Math.trunc(dividend / divisor);
  const difference = dividend - quotient * head(divisor) - quotient * (divisor - head(divisor));
  let rest = difference < 0 ? difference + divisor : difference;
  const whole = dividend < 2 ** 53 && Math.trunc(dividend) === dividend && Math.trunc(divisor) === divisor;
  // Operands that are not finite, and a zero divisor, have made a NaN.
  if (!((quotient < 2 ** 26 || whole) && Math.abs(difference) < Infinity)) rest = remF64(dividend, divisor);
  return withSign(signOf(a), [magnitudeOf(rest), doubleLow(rest)]);
}
