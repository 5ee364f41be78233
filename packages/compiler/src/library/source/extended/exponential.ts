/** Exponentials, logarithms, hyperbolic functions, powers and roots. */
import { doubleHigh, floatToInt, type f64 } from '../../intrinsics.js';
import {
  DOUBLE_INFINITY,
  isFiniteDouble,
  isOrdinaryPower,
  isZeroDouble,
  signedLike,
  signOf,
} from '../shared/double-bits.js';
import { powerAtEdges } from '../shared/power-edges.js';
import {
  absolute,
  aligned,
  either,
  estimate,
  fixed,
  fromDouble,
  negated,
  normalised,
  over,
  plus,
  powerOfTwo,
  rootOf,
  scaled,
  times,
  toDouble,
  type Extended,
} from './arithmetic.js';
import { addMultiple, addTimes, choose, magnitude, multiply, nudgeLeft, nudgeRight, type Digits } from './digits.js';
import {
  EXP_SERIES,
  EXP_SERIES_SPARE,
  log10OfE,
  log2OfE,
  LOG_SERIES,
  LOG_SERIES_SPARE,
  LOG_STEPS,
  oneThird,
  smallLn2,
} from './fitted.js';
import { joined, series, step, variableOf } from './series.js';

const plusOne = (x: Extended): Extended => plus(x, powerOfTwo(0));
const minusOne = (x: Extended): Extended => plus(x, negated(powerOfTwo(0)));
const sizeOf = (x: f64): Extended => absolute(fromDouble(x));

/** Sums with a multiple of ln 2 are in fixed point, with this many places before the point. */
const WHOLE_PLACES = 11;

/** `exp(x)`, whether x was near 0, and `(exp(r) - 1) / 2r` for the r that was left of it. */
function splitExp({ negative, exponent, digits }: Extended): [whole: Extended, isSmall: boolean, slope: Digits] {
  // From 1024 on, the size of x makes no difference to a double.
  const x = { negative, exponent: Math.min(exponent, WHOLE_PLACES), digits };
  const count = floatToInt(estimate(x) * Math.LOG2E + 0.5);
  const excess = addMultiple(fixed(x, WHOLE_PLACES), -count, smallLn2());
  const rest = variableOf(negative !== excess[0] < 0, nudgeLeft(magnitude(excess), WHOLE_PLACES));
  const slope = series(EXP_SERIES, EXP_SERIES_SPARE, rest);
  return [
    aligned(false, (negative ? -count : count) + 1, joined(step(slope, rest, [1 << 27, 0, 0]))),
    count === 0,
    joined(slope),
  ];
}

const exp = (x: Extended): Extended => splitExp(x)[0];

/** `expm1(x)` and `exp(x)`. */
function expm1(x: Extended): [Extended, Extended] {
  const [whole, isSmall, slope] = splitExp(x);
  return [either(isSmall, times(x, aligned(false, 1, slope)), minusOne(whole)), whole];
}

/**
 * `log(x)`. A factor from a table takes x to `1 + offset`, exactly if x is a double. Near 1 the factor is 1, and
 * `nearOne` may know the offset better than a subtraction does.
 */
function log(x: Extended, nearOne = (offset: Extended): Extended => offset): Extended {
  const nearest = Math.max((x.digits[0] + (1 << 20)) >> 21, 64);
  const at = 4 * (nearest - 64);
  const quarter = addTimes(multiply(x.digits, [LOG_STEPS[at] << 14, 0, 0]), -1, [1 << 26, 0, 0]);
  const [isBelow, size] = [quarter[0] < 0, nudgeLeft(magnitude(quarter), 2)];
  const slope = joined(series(LOG_SERIES, LOG_SERIES_SPARE, variableOf(!isBelow, size)));

  const twos = nearest < 91 ? x.exponent - 1 : x.exponent;
  const isNearOne = twos === 0 && (nearest & 63) === 0;
  const offset = nearOne(normalised(isBelow, 0, size));
  const part = multiply(choose(isNearOne, offset.digits, nudgeRight(size, WHOLE_PLACES - 1)), slope);
  const base = addMultiple([LOG_STEPS[at + 1], LOG_STEPS[at + 2], LOG_STEPS[at + 3]], twos, smallLn2());
  const sum = addTimes(base, (isNearOne ? offset.negative : isBelow) ? -1 : 1, part);
  return aligned(sum[0] < 0, isNearOne ? offset.exponent + 1 : WHOLE_PLACES, magnitude(sum));
}

const log1p = (x: Extended): Extended => log(plusOne(x), () => x);

/** Gives an odd function's value the sign of x, or keeps a NaN. */
const odd = (x: f64, size: Extended): f64 => (Number.isNaN(x) ? x : signedLike(toDouble(size), x));

/** Passes zeros, infinities and NaN through. */
const unbounded = (x: f64, size: Extended): f64 =>
  isZeroDouble(x) || !isFiniteDouble(x) ? x : signedLike(toDouble(size), x);

function logarithm(x: f64, value: Extended): f64 {
  const result = toDouble(value);
  return isZeroDouble(x) ? -Infinity : doubleHigh(x) < DOUBLE_INFINITY ? result : signOf(x) === 0 ? x : NaN;
}

export function expF64(x: f64): f64 {
  return Number.isNaN(x) ? x : toDouble(exp(fromDouble(x)));
}

export function expm1F64(x: f64): f64 {
  return odd(x, absolute(expm1(fromDouble(x))[0]));
}

export function sinhF64(x: f64): f64 {
  const [excess, whole] = expm1(sizeOf(x));
  return odd(x, scaled(plus(excess, over(excess, whole)), -1));
}

export function coshF64(x: f64): f64 {
  const whole = exp(sizeOf(x));
  return Number.isNaN(x) ? x : toDouble(scaled(plus(whole, over(powerOfTwo(0), whole)), -1));
}

export function tanhF64(x: f64): f64 {
  const [excess, whole] = expm1(scaled(sizeOf(x), 1));
  return odd(x, over(excess, plusOne(whole)));
}

export function logF64(x: f64): f64 {
  return logarithm(x, log(sizeOf(x)));
}

export function log2F64(x: f64): f64 {
  return logarithm(x, times(log(sizeOf(x)), log2OfE()));
}

export function log10F64(x: f64): f64 {
  return logarithm(x, times(log(sizeOf(x)), log10OfE()));
}

export function log1pF64(x: f64): f64 {
  const result = unbounded(x, log1p(fromDouble(x)));
  return x < -1 ? NaN : x === -1 ? -Infinity : result;
}

export function asinhF64(x: f64): f64 {
  const size = sizeOf(x);
  const square = times(size, size);
  return unbounded(x, log1p(plus(size, over(square, plusOne(rootOf(plusOne(square)))))));
}

export function acoshF64(x: f64): f64 {
  const excess = minusOne(sizeOf(x));
  const result = unbounded(x, log1p(plus(excess, rootOf(times(excess, plus(excess, powerOfTwo(1)))))));
  return x < 1 ? NaN : result;
}

export function atanhF64(x: f64): f64 {
  const size = sizeOf(x);
  const result = odd(x, scaled(log1p(over(scaled(size, 1), plusOne(negated(size)))), -1));
  return Math.abs(x) > 1 ? NaN : Math.abs(x) === 1 ? signedLike(Infinity, x) : result;
}

export function powF64(x: f64, y: f64): f64 {
  const power = toDouble(exp(times(fromDouble(y), log(sizeOf(x)))));
  return isOrdinaryPower(x, y) ? power : powerAtEdges(x, y, signOf(x) !== 0, power);
}

export function cbrtF64(x: f64): f64 {
  return unbounded(x, exp(times(log(sizeOf(x)), oneThird())));
}

export function hypotF64(x: f64, y: f64): f64 {
  const [a, b] = [sizeOf(x), sizeOf(y)];
  const result = toDouble(rootOf(plus(times(a, a), times(b, b))));
  const infinite = Math.abs(x) === Infinity || Math.abs(y) === Infinity;
  return !infinite && (Number.isNaN(x) || Number.isNaN(y)) ? NaN : result;
}
