import { doubleHigh, floatToInt, nativeInverseSqrt, type f64 } from '../../intrinsics.js';
import {
  BIAS,
  DOUBLE_INFINITY,
  isFiniteDouble,
  isNaNDouble,
  isZeroDouble,
  signOf,
  withSign,
} from '../shared/double-bits.js';
import {
  add,
  approximate,
  isBelow,
  JUST_UNDER_ONE,
  multiply,
  nudgeLeft,
  shiftLeft,
  subtract,
  withSticky,
  type Words,
} from '../shared/words.js';
import { appendDigit, DIGIT_BITS, divisionStep, HEADROOM, inverseOf } from './long-division.js';
import { pack, round, unpack, type Unpacked } from './packing.js';

function quotient([aExponent, aBits]: Unpacked, [bExponent, bBits]: Unpacked): Unpacked {
  const divisor = nudgeLeft(bBits, HEADROOM);
  const inverse = inverseOf(divisor);
  const [first, afterFirst] = divisionStep(nudgeLeft(aBits, HEADROOM), divisor, inverse, DIGIT_BITS);
  const [second, afterSecond] = divisionStep(afterFirst, divisor, inverse, DIGIT_BITS);
  const [third, rest] = divisionStep(afterSecond, divisor, inverse, DIGIT_BITS);
  const short = !isBelow(rest, divisor);
  const digits = appendDigit(appendDigit([0, first], second), (third + (short ? 1 : 0)) >>> 0);
  const lost = short ? (rest[0] ^ divisor[0]) | (rest[1] ^ divisor[1]) : rest[0] | rest[1];

  // The quotient has 54 or 55 bits.
  const zeros = Math.clz32(digits[0]);
  return [aExponent - bExponent + BIAS + 9 - zeros, withSticky(nudgeLeft(digits, zeros), lost)];
}

export function divF64(a: f64, b: f64): f64 {
  const sign = signOf(a) ^ signOf(b);
  let result = withSign(sign, pack(...quotient(unpack(a), unpack(b))));
  const infinite = !isFiniteDouble(a) || isZeroDouble(b);
  const zero = isZeroDouble(a) || !isFiniteDouble(b);
  if (infinite || zero) {
    const invalid = (infinite && zero) || isNaNDouble(a) || isNaNDouble(b);
    result = invalid ? NaN : withSign(sign, [infinite ? DOUBLE_INFINITY : 0, 0]);
  }
  return result;
}

/** The root of `square * 2 ** 54`, for a square of 53 or 54 bits, in three digits that each fall short. */
function root(square: Words): Words {
  const estimate = approximate(square);
  const inverse = nativeInverseSqrt(estimate) * JUST_UNDER_ONE;
  const digit = (rest: Words): number => floatToInt(approximate(rest) * inverse * 2 ** 8) >>> 0;
  const squared = (words: Words): Words => multiply(words, words);

  const first: Words = [0, floatToInt(estimate * inverse * 2 ** -9) >>> 0];
  const second = appendDigit(first, digit(subtract(square, nudgeLeft(squared(first), DIGIT_BITS))));
  let result = appendDigit(second, digit(subtract(nudgeLeft(square, DIGIT_BITS), squared(second))));
  let rest = subtract(shiftLeft(square, 3 * DIGIT_BITS), squared(result));
  while (isBelow(nudgeLeft(result, 1), rest)) {
    rest = subtract(rest, add(nudgeLeft(result, 1), [0, 1]));
    result = add(result, [0, 1]);
  }
  return withSticky(nudgeLeft(result, 10), rest[0] | rest[1]);
}

export function sqrtF64(x: f64): f64 {
  let result = x;
  if (!isZeroDouble(x)) {
    if (signOf(x) !== 0) result = NaN;
    else if (doubleHigh(x) < DOUBLE_INFINITY) {
      const [exponent, significand] = unpack(x);
      result = withSign(0, round((exponent + BIAS) >> 1, root(nudgeLeft(significand, ~exponent & 1))));
    }
  }
  return result;
}
