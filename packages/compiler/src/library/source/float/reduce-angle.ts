/** Takes whole quarter turns out of an angle that is not negative, and leaves at most 0.8 either way. */
import { doubleLow, floatToInt, fma, mulHigh, opaque, type f32, type f64 } from '../../intrinsics.js';
import { exponentOf, magnitudeBits, significandOf } from '../shared/float-bits.js';
import { add, multiply, nudgeLeft } from '../shared/words.js';
import {
  HALF_PI_1,
  HALF_PI_2,
  HALF_PI_3,
  HALF_PI_4,
  TURN_DIGITS_1,
  TURN_DIGITS_2,
  TURN_DIGITS_3,
  TURN_DIGITS_4,
  TURN_DIGITS_5,
  TURN_DIGITS_6,
  TURN_DIGITS_7,
  TWO_OVER_PI_1,
  TWO_OVER_PI_2,
  TWO_OVER_PI_3,
} from './fitted.js';
import { head, nearestWhole } from './steps.js';

export type Reduced = readonly [quarters: number, rest: f32];

const BITS_OF_2_TO_12 = (127 + 12) << 23;

/** Cody and Waite's method. Below 2^12, the count of quarters times each short part of π/2 is exact. */
function reduceSmall(x: f32): Reduced {
  const [count, quarters] = nearestWhole(x, 2 / Math.PI);
  const first = opaque(fma(count, -HALF_PI_1, x));
  const second = opaque(fma(count, -HALF_PI_2, first));
  const third = opaque(fma(count, -HALF_PI_3, second));
  return [quarters, fma(count, -HALF_PI_4, third)];
}

/** Payne and Hanek's method, from 2^12 up: only 96 digits of 1/2π, picked by the exponent, affect the fraction of a turn. */
export function reduceByIntegers(x: f32): Reduced {
  const position = exponentOf(x) - 12;
  const pick = (a: number, b: number, c: number, d: number): number =>
    (position < 64 ? (position < 32 ? a : b) : position < 96 ? c : d) >>> 0;
  const first = pick(TURN_DIGITS_1, TURN_DIGITS_2, TURN_DIGITS_3, TURN_DIGITS_4);
  const second = pick(TURN_DIGITS_2, TURN_DIGITS_3, TURN_DIGITS_4, TURN_DIGITS_5);
  const third = pick(TURN_DIGITS_3, TURN_DIGITS_4, TURN_DIGITS_5, TURN_DIGITS_6);
  const fourth = pick(TURN_DIGITS_4, TURN_DIGITS_5, TURN_DIGITS_6, TURN_DIGITS_7);
  const word = (high: number, low: number): number => nudgeLeft([high, low], position & 31)[0];

  const significand = significandOf(x);
  const upper = multiply([0, significand], [word(first, second), word(second, third)]);
  const [high, low] = add(upper, [0, mulHigh(significand, word(third, fourth))]);

  // With both words signed, a tiny angle has no cancellation between them. The unit is 2^-30 of a quarter.
  const turn = (high + (low >>> 31)) | 0;
  const units = (turn << 2) >> 2;
  const lead = head(Math.fround(units));
  const trail = fma(Math.fround(low | 0), 2 ** -32, Math.fround((units - floatToInt(lead)) | 0));
  const small = opaque(fma(trail, Math.PI / 2, lead * (Math.PI / 2 - HALF_PI_1)));
  const rest = opaque(fma(lead, HALF_PI_1, small)) * 2 ** -30;
  return [(turn - units) >> 30, Number.isFinite(x) ? rest : NaN];
}

/** Up to 2^46, the first two products are exact in doubles, and the count of quarters fits in one. */
export function reduceByDoubles(x: f32): Reduced {
  const ROUNDER = 1.5 * 2 ** 52;
  const angle: f64 = x;
  const first = angle * TWO_OVER_PI_1;
  const second = angle * TWO_OVER_PI_2;
  const shifted = first + second + ROUNDER;
  const fraction = first - (shifted - ROUNDER) + second + angle * TWO_OVER_PI_3;
  let reduced: Reduced = [doubleLow(shifted) | 0, Math.fround(fraction * (Math.PI / 2))];
  if (x > 2 ** 46) reduced = reduceByIntegers(x);
  return reduced;
}

export function reduceAngle(x: f32, reduceLarge: (x: f32) => Reduced): Reduced {
  let reduced = reduceSmall(x);
  if (magnitudeBits(x) >= BITS_OF_2_TO_12) reduced = reduceLarge(x);
  return reduced;
}
