/**
 * A scan totals each part of the array, scans the totals in the same way, and then scans each part from its
 * start. A part is a short span for one item of a CPU, or a tile for one group of a GPU.
 */
import type { RangeLike } from '../../call/range.js';
import type { Kernel } from '../../kernel.js';
import type { NumberArray } from '../../types.js';

export interface ScanForm {
  readonly part: number;
  range(parts: number): RangeLike;
  readonly Totals: new (x: NumberArray, totals: NumberArray) => Kernel;
  readonly Scan: new (x: NumberArray, totals: NumberArray, out: NumberArray, exclusive: boolean) => Kernel;
}

/** The sum of all earlier parts, given the running totals of the parts. */
export function before(totals: NumberArray, part: number): number {
  return part === 0 ? 0 : totals[part - 1];
}
