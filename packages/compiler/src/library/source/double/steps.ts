/** Steps that the functions of doubles share. */
import { doubleFromWords, doubleHigh, doubleLow, type f64 } from '../../intrinsics.js';
import { BIAS, biasedExponent } from '../shared/double-bits.js';
import { LN2_1, LN2_2, ATANH_TAIL, EXP_TAIL, THIRD_1, THIRD_2 } from './fitted.js';
import { orderedSum, over, plus, scaled, sum, times, total, type Pair } from './pairs.js';

export function polynomial(coefficients: Float64Array, x: f64): f64 {
  let result = coefficients[0];
  for (let i = 1; i < coefficients.length; i++) result = result * x + coefficients[i];
  return result;
}

/** For n up to 1023. Gives 0 below 2^-1022. */
export const twoTo = (n: number): f64 => doubleFromWords((Math.max((n + BIAS) | 0, 0) << 20) >>> 0, 0);

/** `x * 2 ** n`, for n within ±2044. */
export const scale = (x: f64, n: number): f64 => x * twoTo(n >> 1) * twoTo((n - (n >> 1)) | 0);

/** The whole number nearest to x, which is below 2^51, as a double and as an integer that wraps. */
export function nearestWhole(x: f64): [whole: f64, integer: number] {
  const ROUNDER = 1.5 * 2 ** 52;
  const shifted = x + ROUNDER;
  return [shifted - ROUNDER, doubleLow(shifted) | 0];
}

/** A finite x above zero as `fraction * 2 ** exponent`. The fraction's high word is at least `lowest`, and under twice that. */
export function fractionAndExponent(x: f64, lowest = BIAS << 20): [fraction: f64, exponent: number] {
  const subnormal = biasedExponent(x) === 0;
  const normal = subnormal ? x * 2 ** 54 : x;
  const exponent = (doubleHigh(normal) - lowest) >> 20;
  const fraction = doubleFromWords((doubleHigh(normal) - (exponent << 20)) >>> 0, doubleLow(normal));
  return [fraction, subnormal ? exponent - 54 : exponent];
}

/** `exp(x)` as `2 ** exponent * (1 + growth)`, for |x| up to 1000. */
export function splitExp([lead, trail]: Pair): [exponent: number, growth: Pair] {
  const [count, exponent] = nearestWhole((lead + trail) * Math.LOG2E);
  const reduced = sum(lead - count * LN2_1, trail - count * LN2_2);
  const r = reduced[0];
  const [halfSquare, halfSquareTrail] = scaled(times(reduced, reduced), 0.5);
  const [first, rest] = orderedSum(r, halfSquare);
  return [exponent, orderedSum(first, rest + reduced[1] + halfSquareTrail + r * r * r * polynomial(EXP_TAIL, r))];
}

/** `exp(x)`. `rough` is near x, and unlike a pair it survives an overflow. */
export function expOfPair(x: Pair, rough: f64): f64 {
  const [exponent, growth] = splitExp(x);
  const [lead, trail] = orderedSum(1, growth[0]);
  const result = scale(lead + (trail + growth[1]), exponent);
  return Math.abs(rough) > 800 ? (rough < 0 ? 0 : Infinity) : result;
}

export const ROOT_HALF_HIGH_WORD = 0x3fe6a09e;

/** `log(x) + extraTwos * ln 2` to about 2^-64 of itself, for a finite x above zero, from the series of atanh. */
export function preciseLog([lead, trail]: Pair, extraTwos = 0): Pair {
  const [fraction, exponent] = fractionAndExponent(lead, ROOT_HALF_HIGH_WORD);
  const offset = sum(fraction - 1, trail * twoTo(Math.min(-exponent, BIAS)));
  const ratio = over(offset, plus([2, 0], offset));
  const square = times(ratio, ratio);
  const z = total(square);
  const series = orderedSum(THIRD_1, THIRD_2 + z * polynomial(ATANH_TAIL, z));
  const half = plus(ratio, times(times(ratio, square), series));
  const twos: f64 = (exponent + extraTwos) | 0;
  return plus([twos * LN2_1, twos * LN2_2], scaled(half, 2));
}
