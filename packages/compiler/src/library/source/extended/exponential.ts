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
  either,
  estimate,
  fromDouble,
  fromInteger,
  negated,
  over,
  plus,
  polynomial,
  powerOfTwo,
  rootOf,
  scaled,
  times,
  toDouble,
  type Extended,
} from './arithmetic.js';
import { ATANH_SERIES, EXP_SERIES, ln2, log10OfE, log2OfE, oneThird } from './fitted.js';

const plusOne = (x: Extended): Extended => plus(x, powerOfTwo(0));
const minusOne = (x: Extended): Extended => plus(x, negated(powerOfTwo(0)));
const sizeOf = (x: f64): Extended => absolute(fromDouble(x));

/** `exp(x)` as `2 ** twos * (1 + growth)`. From 1024 on, the size of x makes no difference to a double. */
function splitExp({ negative, exponent, digits }: Extended): [twos: number, growth: Extended] {
  const x = { negative, exponent: Math.min(exponent, 11), digits };
  const count = floatToInt(estimate(x) * Math.LOG2E + 0.5);
  const twos = negative ? -count : count;
  const rest = plus(x, times(fromInteger(-twos), ln2()));
  return [twos, times(rest, polynomial(EXP_SERIES, rest))];
}

function exp(x: Extended): Extended {
  const [twos, growth] = splitExp(x);
  return scaled(plusOne(growth), twos);
}

/** `expm1(x)` and `exp(x)`. */
function expm1(x: Extended): [Extended, Extended] {
  const [twos, growth] = splitExp(x);
  const whole = scaled(plusOne(growth), twos);
  return [either(twos === 0, growth, minusOne(whole)), whole];
}

/** The leading word of √½. */
const ROOT_HALF = 0xb504f33;

/** `log(x)`, from the series of atanh. `nearOne` may know `x - 1` better than a subtraction does. */
function log(x: Extended, nearOne = (offset: Extended): Extended => offset): Extended {
  const twos = x.digits[0] < ROOT_HALF ? x.exponent - 1 : x.exponent;
  const rough = minusOne(scaled(x, -twos));
  const offset = either(twos === 0, nearOne(rough), rough);
  const ratio = over(offset, plus(offset, powerOfTwo(1)));
  return plus(scaled(times(ratio, polynomial(ATANH_SERIES, times(ratio, ratio))), 1), times(fromInteger(twos), ln2()));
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
