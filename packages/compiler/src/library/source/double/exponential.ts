import type { f64 } from '../../intrinsics.js';
import { signedLike } from '../shared/double-bits.js';
import { over, plus, scaled, sum, total, type Pair } from './pairs.js';
import { expOfPair, scale, splitExp, twoTo } from './steps.js';

/** Below this, each odd function here is its argument. */
const TINY = 2 ** -54;

/** `expm1(x)` as `2 ** exponent * excess`, beside the growth that `splitExp` gives. */
function splitExpm1(x: f64): [exponent: number, excess: Pair, growth: Pair] {
  const [exponent, growth] = splitExp([x, 0]);
  return [exponent, plus(sum(1, -twoTo(-exponent | 0)), growth), growth];
}

export function expF64(x: f64): f64 {
  return expOfPair([x, 0], x);
}

export function expm1F64(x: f64): f64 {
  const [exponent, excess] = splitExpm1(x);
  const result = scale(total(excess), exponent);
  return Math.abs(x) < TINY ? x : x < -40 ? -1 : x > 710 ? Infinity : result;
}

/** With E = expm1 |x|, twice the result is E + E / (E + 1), which has no cancellation. */
export function sinhF64(x: f64): f64 {
  const size = Math.abs(x);
  const [exponent, excess, growth] = splitExpm1(size);
  const other = scaled(over(excess, plus([1, 0], growth)), twoTo(-exponent | 0));
  const result = scale(total(plus(excess, other)), (exponent - 1) | 0);
  return size < TINY ? x : signedLike(size > 711 ? Infinity : result, x);
}

export function coshF64(x: f64): f64 {
  const size = Math.abs(x);
  const [exponent, growth] = splitExp([size, 0]);
  const rising = plus([1, 0], growth);
  const falling = over([twoTo((-2 * exponent) | 0), 0], rising);
  const result = scale(total(plus(rising, falling)), (exponent - 1) | 0);
  return size > 711 ? Infinity : result;
}

/** With E = expm1 |2x|, the result is E / (E + 2). */
export function tanhF64(x: f64): f64 {
  const size = Math.abs(x);
  const [exponent, excess] = splitExpm1(2 * size);
  const result = total(over(excess, plus(excess, [twoTo((1 - exponent) | 0), 0])));
  return size < TINY ? x : signedLike(size > 20 ? 1 : result, x);
}
