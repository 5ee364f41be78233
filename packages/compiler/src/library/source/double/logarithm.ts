import type { f64 } from '../../intrinsics.js';
import { signedLike } from '../shared/double-bits.js';
import { ATANH_TAIL, LN2_1, LN2_2, LOG10_E_1, LOG10_E_2, LOG2_E_1, LOG2_E_2 } from './fitted.js';
import { either, over, plus, rootOf, sum, times, total, type Pair } from './pairs.js';
import { fractionAndExponent, polynomial, preciseLog, ROOT_HALF_HIGH_WORD } from './steps.js';

/** Below this, the inverse hyperbolic functions are their argument; above its inverse, they are `log(2x)`. */
const SMALL = 2 ** -28;

const withEdges = (x: f64, result: f64): f64 => (x === 0 ? -Infinity : x > 0 ? (x < Infinity ? result : x) : NaN);

/** Needs no pairs: the offset from 1 is exact, and all that is added to it is small. */
export function logF64(x: f64): f64 {
  const [fraction, exponent] = fractionAndExponent(x, ROOT_HALF_HIGH_WORD);
  const offset = fraction - 1;
  const twos: f64 = exponent;
  const ratio = offset / (2 + offset);
  const square = ratio * ratio;
  const tail = 2 * square * (1 / 3 + square * polynomial(ATANH_TAIL, square));
  const halfSquare = 0.5 * offset * offset;
  return withEdges(x, twos * LN2_1 + (offset - (halfSquare - (ratio * (halfSquare + tail) + twos * LN2_2))));
}

export function log2F64(x: f64): f64 {
  return withEdges(x, total(times(preciseLog([x, 0]), [LOG2_E_1, LOG2_E_2])));
}

export function log10F64(x: f64): f64 {
  return withEdges(x, total(times(preciseLog([x, 0]), [LOG10_E_1, LOG10_E_2])));
}

export function log1pF64(x: f64): f64 {
  const onePlus = sum(1, x);
  const result = withEdges(onePlus[0], total(preciseLog(onePlus)));
  return Math.abs(x) < 2 ** -54 ? x : result;
}

/** `log(x + √square)`, where the square is near x² if x is large. */
function area(x: f64, square: Pair): f64 {
  const large = x > 1 / SMALL;
  return total(preciseLog(either(large, [x, 0], plus([x, 0], rootOf(square))), large ? 1 : 0));
}

export function asinhF64(x: f64): f64 {
  const size = Math.abs(x);
  const result = signedLike(area(size, plus([1, 0], times([size, 0], [size, 0]))), x);
  return size < SMALL || !Number.isFinite(x) ? x : result;
}

export function acoshF64(x: f64): f64 {
  const result = area(x, times([x - 1, 0], sum(x, 1)));
  return x < 1 ? NaN : Number.isFinite(x) ? result : x;
}

export function atanhF64(x: f64): f64 {
  const size = Math.abs(x);
  const result = 0.5 * total(preciseLog(plus([1, 0], over([2 * size, 0], sum(1, -size)))));
  return size < SMALL ? x : signedLike(size < 1 ? result : size === 1 ? Infinity : NaN, x);
}
