import type { f64 } from '../../intrinsics.js';
import { isFiniteDouble, signedLike, signOf } from '../shared/double-bits.js';
import {
  absolute,
  aligned,
  either,
  estimate,
  fixed,
  fromDouble,
  fromInteger,
  negated,
  over,
  plus,
  powerOfTwo,
  rootOf,
  scaled,
  signed,
  times,
  toDouble,
  type Extended,
} from './arithmetic.js';
import { multiply, toFloat, type Halves } from './digits.js';
import { ATAN_SERIES, ATAN_SERIES_SPARE, quarterPi, WAVE_SERIES, WAVE_SERIES_SPARE } from './fitted.js';
import { reduce, type Reduced } from './reduce-angle.js';
import { joined, series, variableOf } from './series.js';

/** Enough that the reduced angle adds little to the result's error. */
const reduced = (x: f64): Reduced => reduce(absolute(fromDouble(x)), 58);

function negatedSquare(x: Extended): Halves {
  const size = fixed(x);
  return variableOf(true, multiply(size, size));
}

/** The sine of `quarters · π/2 + rest · π/4`. */
function wave(quarters: number, rest: Extended): Extended {
  const length = WAVE_SERIES.length >> 1;
  const half = series(WAVE_SERIES, WAVE_SERIES_SPARE, negatedSquare(rest), (quarters & 1) * length, length);
  const factor = either((quarters & 1) === 0, rest, powerOfTwo(0));
  const negative = factor.negative !== ((quarters & 2) !== 0);
  return aligned(negative, factor.exponent + 1, multiply(joined(half), factor.digits));
}

function odd(x: f64, value: Extended): f64 {
  const result = toDouble(signed(value.negative !== (signOf(x) !== 0), value));
  return isFiniteDouble(x) ? result : NaN;
}

export function sinF64(x: f64): f64 {
  return odd(x, wave(...reduced(x)));
}

export function cosF64(x: f64): f64 {
  const [quarters, rest] = reduced(x);
  return odd(Math.abs(x), wave(quarters + 1, rest));
}

export function tanF64(x: f64): f64 {
  const [quarters, rest] = reduced(x);
  return odd(x, over(wave(quarters, rest), wave(quarters + 1, rest)));
}

/** The angle of a point above the x axis, from 0 to π. It is measured from the nearest axis or diagonal. */
function angleOf(rise: Extended, across: Extended): f64 {
  const run = absolute(across);
  const steep = rise.exponent > run.exponent || (rise.exponent === run.exponent && rise.digits[0] > run.digits[0]);
  const [short, long] = [either(steep, run, rise), either(steep, rise, run)];
  const diagonal = estimate(scaled(short, -long.exponent)) > 0.4143 * toFloat(long.digits);
  const slope = over(either(diagonal, plus(short, negated(long)), short), either(diagonal, plus(short, long), long));
  const arc = times(slope, aligned(false, 1, joined(series(ATAN_SERIES, ATAN_SERIES_SPARE, negatedSquare(slope)))));

  const inQuadrant = diagonal ? 1 : steep ? 2 : 0;
  const base = times(fromInteger(across.negative ? 4 - inQuadrant : inQuadrant), quarterPi());
  return toDouble(plus(base, either(steep === across.negative, arc, negated(arc))));
}

/** √(1 − x²). */
function otherSide(x: Extended): Extended {
  return rootOf(times(plus(powerOfTwo(0), negated(x)), plus(powerOfTwo(0), x)));
}

export function asinF64(x: f64): f64 {
  const size = absolute(fromDouble(x));
  const result = signedLike(angleOf(size, otherSide(size)), x);
  return Math.abs(x) <= 1 ? result : NaN;
}

export function acosF64(x: f64): f64 {
  const run = fromDouble(x);
  const result = angleOf(otherSide(run), run);
  return Math.abs(x) <= 1 ? result : NaN;
}

export function atanF64(x: f64): f64 {
  const result = signedLike(angleOf(absolute(fromDouble(x)), powerOfTwo(0)), x);
  return Number.isNaN(x) ? x : result;
}

export function atan2F64(y: f64, x: f64): f64 {
  const result = signedLike(angleOf(absolute(fromDouble(y)), fromDouble(x)), y);
  return Number.isNaN(x) || Number.isNaN(y) ? NaN : result;
}
