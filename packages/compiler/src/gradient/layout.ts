/** Where the values that items keep for a later kernel lie. */
import type { Block, Dimension, Expr } from '../ir/nodes.js';
import { visitAccesses, writes } from '../ir/walk.js';
import {
  axesOf,
  axisForm,
  constantForm,
  exprOf,
  extentOf,
  shifted,
  strideOf,
  sumOf,
  type Axis,
  type Form,
} from './forms.js';
import type { Indexes } from './indexes.js';

/** In one array. More are computed again. */
export const MOST_KEPT_ELEMENTS = 2 ** 25;

/** An element for each value of some axes, of which the first runs fastest. The count may be infinite. */
export function layoutOf(axes: readonly Axis[]): { form: Form; index: Expr; count: number } {
  let [form, count] = [constantForm(0), 1];
  for (const axis of axes) {
    form = sumOf(form, shifted(axisForm(axis), -axis.low), count);
    count *= Math.max(1, extentOf(axis));
  }
  return { form, index: exprOf(count < Infinity ? form : constantForm(0)), count };
}

/** The dimensions, the one along which a kernel's own elements run first. */
export function itemOrder(body: Block, indexes: Indexes): Dimension[] {
  const dimensions = [...indexes.ids.keys()];
  let best = { score: -1, strides: [] as number[] };
  visitAccesses(body, (access) => {
    const form = dimensions.length > 1 && access.array.space === 'global' && indexes.formOf(access.index);
    if (!form) return;
    const strides = dimensions.map((d) =>
      Math.min(...axesOf(indexes.digits.get(d)!).map((axis) => Math.abs(strideOf(form, axis)) || Infinity)),
    );
    const score = 2 * strides.filter(Number.isFinite).length + Number(writes(access));
    if (score > best.score) best = { score, strides };
  });
  // Where no access has two ids, as in a kernel that only sums, the longest dimension runs first.
  if (dimensions.length > 1 && best.score < 4)
    return dimensions.toSorted((a, b) => extentOf(indexes.ids.get(b)!) - extentOf(indexes.ids.get(a)!) || 0);
  const strideAt = (d: Dimension): number => Math.min(best.strides[dimensions.indexOf(d)] ?? 0, 2 ** 32);
  return dimensions.toSorted((a, b) => strideAt(a) - strideAt(b));
}
