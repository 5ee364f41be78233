import type { Triple } from '../../../format/src/formula.js';
import { describe } from '../describe.js';
import { KernelError } from '../errors.js';
import type { RangeLike } from './range.js';

const MAX_SIZE = 2 ** 31 - 1;
const MAX_ITEMS = 2 ** 32;
const DIMENSIONS = ['width', 'height', 'depth'];

/** A valid range, with all three dimensions. */
export interface Shape {
  readonly size: Triple;
  /** Absent if the user gave none. */
  readonly localSize?: Triple;
}

export type Sizes = readonly (number | undefined)[];

/** Where a `Range` keeps its shape. A program that makes none does not load that class. */
export const SHAPE = Symbol();

export interface HasShape {
  [SHAPE]?: Shape;
}

/** Stands for a `Range` of a shape that is known to be valid. */
export function rangeWith({ size, localSize }: Shape): RangeLike {
  return { [SHAPE]: { size, localSize } } as unknown as RangeLike;
}

export function checkCount(value: unknown, what: string, low: number, high: number): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= low && value <= high) return value || 0;
  throw new KernelError(
    'bad-range',
    `The range's ${what} must be a whole number from ${low} to ${high}, not ${describe(value)}.`,
  );
}

export function checkProduct([x, y = 1, z = 1]: readonly number[], what: string, limit: number): Triple {
  if (x * y * z <= limit) return [x, y, z];
  throw new KernelError('bad-range', `${what} of ${x} × ${y} × ${z} is past the limit of ${limit} items.`);
}

export function checkSize(size: Sizes): Triple {
  const counts = size.map((each, d) => checkCount(each, size.length > 1 ? DIMENSIONS[d] : 'size', 0, MAX_SIZE));
  return checkProduct(counts, 'A range', MAX_ITEMS);
}

/** Throws `bad-range` for anything but a valid range. */
export function shapeOf(range: RangeLike): Shape {
  if (typeof range === 'number') return { size: [checkCount(range, 'size', 0, MAX_SIZE), 1, 1] };
  const shape = (range as HasShape | undefined)?.[SHAPE];
  if (shape) return shape;
  if (Array.isArray(range) && range.length >= 1 && range.length <= 3) {
    const [width, height = 1, depth = 1] = range;
    return { size: checkSize([width, height, depth]) };
  }
  const expected = 'a number, an array of one to three numbers, or a Range';
  throw new KernelError('bad-range', `A range is ${expected}, not ${describe(range)}.`);
}
