import type { Triple } from '../../../format/src/formula.js';
import { checkCount, checkProduct, checkSize, SHAPE, type HasShape, type Sizes } from './shape.js';

const MAX_GROUP_ITEMS = 1024;
const LOCAL_DIMENSIONS = ['local width', 'local height', 'local depth'];

export type RangeLike = number | readonly [width: number, height?: number, depth?: number] | Range;

function checkLocalSize(size: Sizes): Triple {
  const counts = size.map((each = 1, d) =>
    checkCount(each, size.length > 1 ? LOCAL_DIMENSIONS[d] : 'local size', 1, MAX_GROUP_ITEMS),
  );
  return checkProduct(counts, 'A group', MAX_GROUP_ITEMS);
}

/** The items that a kernel runs, and optionally how they form groups. */
export class Range {
  /** No other object passes for one. */
  declare private readonly isRange: true;

  private constructor(size: Sizes, localSize: Sizes) {
    const grouped = localSize.some((each) => each !== undefined);
    (this as HasShape)[SHAPE] = { size: checkSize(size), localSize: grouped ? checkLocalSize(localSize) : undefined };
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
