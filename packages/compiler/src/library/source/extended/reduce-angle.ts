/** Takes whole quarter turns out of an angle. */
import { aligned, times, type Extended } from './arithmetic.js';
import { choose, HALF_WORD, nudgeLeft, nudgeRight, WORD, type Digits } from './digits.js';
import { eighthsPerRadian, TWO_OVER_PI_DIGITS } from './fitted.js';

/** The rest is in eighths of a turn, and its size is below 1. */
export type Reduced = readonly [quarters: number, rest: Extended];

/** The sum of the three products of words, and a carry, as a word and the next carry. */
function column(a: Digits, b: Digits, carry: number): [word: number, carry: number] {
  const sum = (term: (x: number, y: number) => number): number =>
    term(a[0], b[0]) + term(a[1], b[1]) + term(a[2], b[2]);
  const cross = sum((x, y) => (x >> 14) * (y & HALF_WORD) + (x & HALF_WORD) * (y >> 14));
  const low = sum((x, y) => (x & HALF_WORD) * (y & HALF_WORD)) + ((cross & HALF_WORD) << 14) + carry;
  return [low & WORD, sum((x, y) => (x >> 14) * (y >> 14)) + (cross >> 14) + (low >> 28)];
}

/**
 * Payne and Hanek's method, for an angle of at least a half: of its product with 2/π, only
 * one word before the point and five after it matter. At most 61 bits cancel.
 */
function reduceFully(angle: Extended): Reduced {
  const exponent = Math.min(angle.exponent, 1024);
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
  return [whole + up, aligned(up === 1, a !== 0 ? 1 : b !== 0 ? -27 : -55, leading)];
}

/** For an angle that is not negative. One product serves, unless too few of its bits are left to give `bits` good ones. */
export function reduce(angle: Extended, bits: number): Reduced {
  const { exponent, digits } = times(angle, eighthsPerRadian());
  const places = Math.min(Math.max(exponent, 0), 28);
  const eighths = digits[0] >> (28 - places);
  const [top, middle, bottom] = nudgeLeft(digits, places);
  const flip = (eighths & 1) * WORD;
  const rest = aligned(flip !== 0, Math.min(exponent, 0), [(top & WORD) ^ flip, middle ^ flip, bottom ^ flip]);
  let reduced: Reduced = [(eighths + 1) >> 1, rest];
  if (exponent > 0 && (exponent > 28 || exponent - rest.exponent > 79 - bits)) reduced = reduceFully(angle);
  return reduced;
}
