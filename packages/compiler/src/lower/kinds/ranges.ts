/** The values that an operation on integers can give, whatever the inputs hold. */
import type { Type } from '../../ir/nodes.js';
import { contains, hull, INTEGER_RANGES, type Interval } from '../../ir/types.js';
import type { FlatOp } from '../flat.js';

const { i32: I32, u32: U32, i64: SAFE } = INTEGER_RANGES;

/** Every whole number in it is exact as a float32. */
export const FLOAT_EXACT: Interval = [-(2 ** 24), 2 ** 24];

export const includes = (range: Interval, value: number): boolean => contains(range, [value, value]);

export function clamp([low, high]: Interval, limit: Interval): Interval {
  const into = (value: number): number => Math.min(Math.max(value, limit[0]), limit[1]);
  return [into(low), into(high)];
}

/** The narrowest type that holds a range. */
export function typeHolding(range: Interval): Type {
  return contains(I32, range) ? 'i32' : contains(U32, range) ? 'u32' : 'i64';
}

const STEPS = [0, 1, 255, 2 ** 16 - 1, 2 ** 24, I32[1], U32[1], SAFE[1], Infinity];

/** Moves each end that grows on to the next of a few steps, so that a loop's range settles. */
export function widen(old: Interval, [low, high]: Interval): Interval {
  const lowStep = [0, -1, FLOAT_EXACT[0], I32[0], SAFE[0], -Infinity].find((step) => step <= low)!;
  return [low < old[0] ? lowStep : old[0], high > old[1] ? STEPS.find((step) => step >= high)! : old[1]];
}

export const magnitude = ([low, high]: Interval): number => Math.max(-low, high);
const asType = (range: Interval, type: Interval): Interval => (contains(type, range) ? range : type);
const shiftCounts = (range: Interval): Interval => asType(range, [0, 31]);

function corners(a: Interval, b: Interval, combine: (x: number, y: number) => number): Interval {
  const values = a.flatMap((x) => b.map((y) => combine(x, y) || 0));
  return [Math.min(...values), Math.max(...values)];
}

function bitRange(op: '&' | '|' | '^', a: Interval, b: Interval): Interval {
  const positive = [asType(a, I32), asType(b, I32)].filter(([low]) => low >= 0).map(([, high]) => high);
  if (op === '&') return positive.length > 0 ? [0, Math.min(...positive)] : I32;
  return positive.length === 2 ? [0, 2 ** (32 - Math.clz32(Math.max(...positive))) - 1] : I32;
}

/** A quotient after any rounding. It includes the 0 that a cut makes of a division by zero. */
export function quotientRange(dividend: Interval, divisor: Interval): Interval {
  if (divisor[0] < 0) return [-magnitude(dividend), magnitude(dividend)];
  const least = Math.max(divisor[0], 1);
  return hull([0, 0], [Math.floor(dividend[0] / least), Math.ceil(dividend[1] / least)]);
}

export function rangeOfOperation(op: FlatOp, [a, b]: readonly Interval[]): Interval {
  switch (op) {
    case '+':
      return [a[0] + b[0], a[1] + b[1]];
    case '-':
      return [a[0] - b[1], a[1] - b[0]];
    case '*':
      return corners(a, b, (x, y) => x * y);
    case '%': {
      const most = Math.max(magnitude(b) - 1, 0);
      return hull([0, 0], clamp(a, [-most, most]));
    }
    case '**':
      return [a[0] < 0 ? -Infinity : 0, Infinity];
    case 'neg':
      return [0 - a[1], 0 - a[0]];
    case 'abs':
      return [Math.max(a[0], -a[1], 0), magnitude(a)];
    case 'sign':
      return [Math.sign(a[0]), Math.sign(a[1])];
    case 'min':
    case 'max':
      return [Math[op](a[0], b[0]), Math[op](a[1], b[1])];
    case '&':
    case '|':
    case '^':
      return bitRange(op, a, b);
    case '<<':
      return asType(
        corners(asType(a, I32), shiftCounts(b), (x, count) => x * 2 ** count),
        I32,
      );
    case '>>':
    case '>>>':
      return corners(asType(a, op === '>>' ? I32 : U32), shiftCounts(b), (x, count) => Math.floor(x / 2 ** count));
    case '~':
      return [~asType(a, I32)[1], ~asType(a, I32)[0]];
    case 'imul':
      return I32;
    case 'clz32':
      return [0, 32];
    default:
      return a;
  }
}
