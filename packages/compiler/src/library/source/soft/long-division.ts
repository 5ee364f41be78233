/**
 * Long division of significands, up to 18 bits a step. A float estimate that is sure to fall short picks
 * each digit, and the remainder is exact, so no result depends on how the hardware rounds.
 */
import { floatToInt, type f32 } from '../../intrinsics.js';
import { twoTo } from '../shared/float-bits.js';
import { add, JUST_UNDER_ONE, multiply, nudgeLeft, subtract, type Words } from '../shared/words.js';

export const DIGIT_BITS = 18;

/** Operands are shifted by this, so that their high words alone give a good estimate. */
export const HEADROOM = 9;

export const inverseOf = ([high]: Words): f32 => JUST_UNDER_ONE / Math.fround(high | 0);

/** Keeps the remainder below twice the divisor. */
export function divisionStep(rest: Words, divisor: Words, inverse: f32, bits: number): [digit: number, rest: Words] {
  const digit = floatToInt(Math.fround(rest[0] | 0) * (inverse * twoTo(bits))) >>> 0;
  return [digit, subtract(nudgeLeft(rest, bits), multiply([0, digit], divisor))];
}

export const appendDigit = (digits: Words, digit: number): Words => add(nudgeLeft(digits, DIGIT_BITS), [0, digit]);
