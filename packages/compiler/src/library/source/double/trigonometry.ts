import type { f64 } from '../../intrinsics.js';
import { BIAS, biasedExponent, signedLike, signOf } from '../shared/double-bits.js';
import {
  ARC_TANGENT_TAIL,
  COSINE_TAIL,
  HALF_PI_1,
  HALF_PI_2,
  HALF_PI_3,
  SINE_TAIL,
  TWO_OVER_PI_DIGITS,
} from './fitted.js';
import { either, head, negated, orderedSum, over, plus, rootOf, sum, times, total, type Pair } from './pairs.js';
import { nearestWhole, polynomial, scale, twoTo } from './steps.js';

type Reduced = readonly [quarters: number, rest: Pair];

/** Below this, each odd function here is its argument. */
const SMALL = 2 ** -28;

/**
 * Payne and Hanek's method: multiplies the two halves of x by nine groups of the digits of 2/π, and drops whole
 * turns from each product, which is exact. Earlier groups would give only whole turns.
 */
function reduceByDigits(x: f64): Reduced {
  const first = (Math.max(biasedExponent(x) - BIAS - 54, 0) / 24) | 0;
  let quarters = 0;
  let fraction: Pair = [0, 0];
  const shifted = x * twoTo(-24 * first);
  for (let step = 0; step < 18; step++) {
    const half = step & 1 ? shifted - head(shifted) : head(shifted);
    const term = half * TWO_OVER_PI_DIGITS[first + (step >> 1)] * twoTo(-24 * (step >> 1) - 24);
    const [lead, trail] = sum(fraction[0], term - 4 * Math.trunc(term * 0.25));
    const [whole, count] = nearestWhole(lead);
    quarters = (quarters + count) | 0;
    fraction = sum(lead - whole, trail + fraction[1]);
  }
  return [quarters, orderedSum(...times(fraction, [HALF_PI_1, HALF_PI_2]))];
}

/** Up to this many quarter turns, the products with the first two parts of π/2 are exact. */
const SHORT_COUNT = 2 ** 20;

/**
 * Takes whole quarter turns out of x, a long count of them in two halves. Three parts of π/2 leave an error of 2^-120 of x,
 * which is too much only where x cancels far better than a rounded multiple of π usually does.
 */
function reduce(x: f64): Reduced {
  const [count, quarters] = nearestWhole(x * (2 / Math.PI));
  let [low, left] = [count, x - count * HALF_PI_1];
  if (Math.abs(x) > SHORT_COUNT) {
    const high = nearestWhole(count / SHORT_COUNT)[0] * SHORT_COUNT;
    low = count - high;
    left = x - high * HALF_PI_1 - low * HALF_PI_1 - high * HALF_PI_2;
  }
  const [lead, trail] = sum(left, low * -HALF_PI_2);
  let reduced: Reduced = [quarters, orderedSum(lead, trail - count * HALF_PI_3)];
  if (Math.abs(x) > SHORT_COUNT ** 2 || Math.abs(lead) < Math.abs(x) * 2 ** -62) reduced = reduceByDigits(x);
  return reduced;
}

function sineOf([lead, trail]: Pair): Pair {
  const square = lead * lead;
  return orderedSum(lead, trail + square * (lead * polynomial(SINE_TAIL, square) - 0.5 * trail));
}

function cosineOf(angle: Pair): Pair {
  const square = times(angle, angle);
  const z = total(square);
  const [lead, trail] = orderedSum(1, -0.5 * square[0]);
  return orderedSum(lead, trail - 0.5 * square[1] + z * z * polynomial(COSINE_TAIL, z));
}

function wave(x: f64, phase: number): f64 {
  const [quarters, rest] = reduce(x);
  const value = (quarters + phase) & 1 ? cosineOf(rest)[0] : sineOf(rest)[0];
  return (quarters + phase) & 2 ? -value : value;
}

export function sinF64(x: f64): f64 {
  return Math.abs(x) < SMALL ? x : wave(x, 0);
}

export function cosF64(x: f64): f64 {
  return wave(x, 1);
}

export function tanF64(x: f64): f64 {
  const [quarters, rest] = reduce(x);
  const sine = sineOf(rest);
  const cosine = cosineOf(rest);
  const odd = (quarters & 1) !== 0;
  const result = total(over(either(odd, negated(cosine), sine), either(odd, sine, cosine)));
  return Math.abs(x) < SMALL ? x : result;
}

/** The angle, from 0 to π, of a point with `rise` and `run` of moderate size, on the left if `backwards`. */
function angleOf(rise: Pair, run: Pair, backwards: boolean): f64 {
  const steep = rise[0] > run[0];
  const short = either(steep, run, rise);
  const long = either(steep, rise, run);
  // Near the diagonal, measure from it.
  const diagonal = short[0] > 0.4143 * long[0];
  const slope = over(either(diagonal, plus(short, negated(long)), short), either(diagonal, plus(short, long), long));
  const t = total(slope);
  const arc = orderedSum(slope[0], slope[1] + t * t * t * polynomial(ARC_TANGENT_TAIL, t * t));

  const inQuadrant = diagonal ? 1 : steep ? 2 : 0;
  const eighths: f64 = backwards ? 4 - inQuadrant : inQuadrant;
  const base: Pair = [eighths * (HALF_PI_1 / 2), eighths * (HALF_PI_2 / 2)];
  return plus(base, either(steep === backwards, arc, negated(arc)))[0];
}

/** √(1 − x²). */
const otherSide = (x: f64): Pair => rootOf(times(sum(1, -x), sum(1, x)));

export function asinF64(x: f64): f64 {
  return Math.abs(x) < SMALL ? x : signedLike(angleOf([Math.abs(x), 0], otherSide(x), false), x);
}

export function acosF64(x: f64): f64 {
  return angleOf(otherSide(x), [Math.abs(x), 0], x < 0);
}

export function atanF64(x: f64): f64 {
  return Math.abs(x) < SMALL ? x : signedLike(angleOf([Math.min(Math.abs(x), 2 ** 60), 0], [1, 0], false), x);
}

export function atan2F64(y: f64, x: f64): f64 {
  const exponent = Math.max(biasedExponent(x), biasedExponent(y)) - BIAS;
  const side = (z: f64): f64 => (Math.abs(z) === Infinity ? 2 ** 100 : scale(Math.abs(z), -exponent));
  const rise = side(y);
  const run = x === 0 && y === 0 ? 1 : side(x);
  const backwards = signOf(x) !== 0;
  const shallow = !backwards && rise < SMALL * run;
  return signedLike(shallow ? (y === 0 ? 0 : Math.abs(y / x)) : angleOf([rise, 0], [run, 0], backwards), y);
}
