import type { f64 } from '../../intrinsics.js';
import { isFiniteDouble, signedLike, signOf } from '../shared/double-bits.js';
import {
  absolute,
  aligned,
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
  signed,
  times,
  toDouble,
  type Extended,
} from './arithmetic.js';
import { choose, HALF_WORD, nudgeRight, toFloat, WORD, type Digits } from './digits.js';
import { ATAN_SERIES, quarterPi, TWO_OVER_PI_DIGITS, WAVE_SERIES } from './fitted.js';

/** The sum of the three products of words, and a carry, as a word and the next carry. */
function column(a: Digits, b: Digits, carry: number): [word: number, carry: number] {
  const sum = (term: (x: number, y: number) => number): number =>
    term(a[0], b[0]) + term(a[1], b[1]) + term(a[2], b[2]);
  const cross = sum((x, y) => (x >> 14) * (y & HALF_WORD) + (x & HALF_WORD) * (y >> 14));
  const low = sum((x, y) => (x & HALF_WORD) * (y & HALF_WORD)) + ((cross & HALF_WORD) << 14) + carry;
  return [low & WORD, sum((x, y) => (x >> 14) * (y >> 14)) + (cross >> 14) + (low >> 28)];
}

/**
 * Takes whole quarter turns out of an angle by Payne and Hanek's method: of its product with 2/π, only
 * one word before the point and five after it matter. At most 61 bits cancel.
 */
function reduce(angle: Extended): [quarters: number, rest: Extended] {
  const exponent = Math.min(Math.max(angle.exponent, 0), 1024);
  const words = ((exponent + 27) / 28) | 0;
  const digits = nudgeRight(angle.digits, 28 * words - exponent);
  let [whole, first, second, third, fourth, fifth, carry] = [0, 0, 0, 0, 0, 0, 0];
  for (let at = words + 6; at >= words; at--) {
    [fifth, fourth, third, second, first] = [fourth, third, second, first, whole];
    [whole, carry] = column(
      digits,
      [TWO_OVER_PI_DIGITS[at + 2], TWO_OVER_PI_DIGITS[at + 1], TWO_OVER_PI_DIGITS[at]],
      carry,
    );
  }

  const up = first >> 27;
  const [a, b, c, d, e] = [
    first ^ (up * WORD),
    second ^ (up * WORD),
    third ^ (up * WORD),
    fourth ^ (up * WORD),
    fifth ^ (up * WORD),
  ];
  const leading = choose(a !== 0, [a, b, c], choose(b !== 0, [b, c, d], [c, d, e]));
  const rest = times(aligned(up === 1, a !== 0 ? 1 : b !== 0 ? -27 : -55, leading), quarterPi());
  const small = angle.exponent < 0;
  return [small ? 0 : whole + up, either(small, angle, rest)];
}

/** The sine of `quarters · π/2 + rest`. */
function wave(quarters: number, rest: Extended): Extended {
  const length = WAVE_SERIES.length >> 1;
  const series = polynomial(WAVE_SERIES, negated(times(rest, rest)), (quarters & 1) * length, length);
  const value = either((quarters & 1) === 0, times(series, rest), series);
  return signed(value.negative !== ((quarters & 2) !== 0), value);
}

function odd(x: f64, value: Extended): f64 {
  const result = toDouble(signed(value.negative !== (signOf(x) !== 0), value));
  return isFiniteDouble(x) ? result : NaN;
}

export function sinF64(x: f64): f64 {
  return odd(x, wave(...reduce(absolute(fromDouble(x)))));
}

export function cosF64(x: f64): f64 {
  const [quarters, rest] = reduce(absolute(fromDouble(x)));
  return odd(Math.abs(x), wave(quarters + 1, rest));
}

export function tanF64(x: f64): f64 {
  const [quarters, rest] = reduce(absolute(fromDouble(x)));
  return odd(x, over(wave(quarters, rest), wave(quarters + 1, rest)));
}

/** The angle of a point above the x axis, from 0 to π. It is measured from the nearest axis or diagonal. */
function angleOf(rise: Extended, across: Extended): f64 {
  const run = absolute(across);
  const steep = rise.exponent > run.exponent || (rise.exponent === run.exponent && rise.digits[0] > run.digits[0]);
  const [short, long] = [either(steep, run, rise), either(steep, rise, run)];
  const diagonal = estimate(scaled(short, -long.exponent)) > 0.4143 * toFloat(long.digits);
  const slope = over(either(diagonal, plus(short, negated(long)), short), either(diagonal, plus(short, long), long));
  const arc = times(slope, polynomial(ATAN_SERIES, negated(times(slope, slope))));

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
