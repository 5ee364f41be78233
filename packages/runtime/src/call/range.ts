import type { Triple } from '../../../format/src/formula.js';
import { describe } from '../describe.js';
import { KernelError } from '../errors.js';

const MAX_SIZE = 2 ** 31 - 1;
const MAX_ITEMS = 2 ** 32;
const MAX_GROUP_ITEMS = 1024;
const DIMENSIONS = ['width', 'height', 'depth'];

export type RangeLike = number | readonly [width: number, height?: number, depth?: number] | Range;

/** A valid range, with all three dimensions. */
export interface Shape {
  readonly size: Triple;
  /** Absent if the user gave none. */
  readonly localSize?: Triple;
}

type Sizes = readonly (number | undefined)[];

let shapeOfRange: (range: Range) => Shape;

/** The items that a kernel runs, and optionally how they form groups. */
export class Range {
  readonly #shape: Shape;

  static {
    shapeOfRange = (range) => range.#shape;
  }

  private constructor(size: Sizes, localSize: Sizes) {
    const grouped = localSize.some((each) => each !== undefined);
    this.#shape = { size: checkSize(size), localSize: grouped ? checkLocalSize(localSize) : undefined };
  }

  static create(size: number, localSize?: number): Range {
    return new Range([size], [localSize]);
  }

  static create2D(width: number, height: number, localWidth?: number, localHeight?: number): Range {
    return new Range([width, height], [localWidth, localHeight]);
  }

  static create3D(
    width: number,
    height: number,
    depth: number,
    localWidth?: number,
    localHeight?: number,
    localDepth?: number,
  ): Range {
    return new Range([width, height, depth], [localWidth, localHeight, localDepth]);
  }
}

function checkCount(value: unknown, what: string, low: number, high: number): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= low && value <= high) return value || 0;
  throw new KernelError(
    'bad-range',
    `The range's ${what} must be a whole number from ${low} to ${high}, not ${describe(value)}.`,
  );
}

function checkProduct([x, y = 1, z = 1]: readonly number[], what: string, limit: number): Triple {
  if (x * y * z <= limit) return [x, y, z];
  throw new KernelError('bad-range', `${what} of ${x} × ${y} × ${z} is past the limit of ${limit} items.`);
}

function checkSize(size: Sizes): Triple {
  const counts = size.map((each, d) => checkCount(each, size.length > 1 ? DIMENSIONS[d] : 'size', 0, MAX_SIZE));
  return checkProduct(counts, 'A range', MAX_ITEMS);
}

function checkLocalSize(size: Sizes): Triple {
  const name = (d: number): string => `local ${size.length > 1 ? DIMENSIONS[d] : 'size'}`;
  const counts = size.map((each = 1, d) => checkCount(each, name(d), 1, MAX_GROUP_ITEMS));
  return checkProduct(counts, 'A group', MAX_GROUP_ITEMS);
}

/** Throws `bad-range` for anything but a valid range. */
export function shapeOf(range: RangeLike): Shape {
  if (typeof range === 'number') return { size: [checkCount(range, 'size', 0, MAX_SIZE), 1, 1] };
  if (range instanceof Range) return shapeOfRange(range);
  if (Array.isArray(range) && range.length >= 1 && range.length <= 3) {
    const [width, height = 1, depth = 1] = range;
    return { size: checkSize([width, height, depth]) };
  }
  const expected = 'a number, an array of one to three numbers, or a Range';
  throw new KernelError('bad-range', `A range is ${expected}, not ${describe(range)}.`);
}
