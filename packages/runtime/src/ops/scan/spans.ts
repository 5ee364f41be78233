import { Kernel } from '../../kernel.js';

/** Short enough that a GPU's items still share cache lines, and long enough that the spans' totals are few. */
export const SPAN = 16;

export function spanCount(length: number): number {
  return Math.ceil(length / SPAN);
}

/** A kernel in which each item works through a few consecutive elements. */
export abstract class SpanKernel extends Kernel {
  protected visitSpan(length: number, visit: (i: number) => void): void {
    const start = this.getGlobalId() * SPAN;
    // A loop of constant length is unrolled, and its accesses become vectors.
    if (start + SPAN <= length) for (let k = 0; k < SPAN; k++) visit(start + k);
    else for (let i = start; i < length; i++) visit(i);
  }
}
