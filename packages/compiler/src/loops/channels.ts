/** Recognises loops over the parts of a vector, such as a pixel's channels. Written out, their accesses can join. */
import { constantOf, linearIn, termsDivisibleBy } from '../analysis/affine.js';
import type { ItemAnalysis } from './item-analysis.js';
import { isRead } from '../ir/build.js';
import { visitAccesses } from '../ir/walk.js';
import { constantTrips } from '../ir/loops.js';
import type { Counted } from './iterations.js';

export function isOverChannels(counted: Counted, analysis: ItemAnalysis): boolean {
  if ((constantTrips(counted) ?? Infinity) > 4) return false;
  let found = false;
  visitAccesses(counted.loop.body, ({ array, index }) => {
    const form = analysis.affine.formOf(index);
    const line = linearIn(form, (expr) => isRead(expr, counted.counter));
    found ||=
      array.space === 'global' && !!line && constantOf(line.coefficient) === 1 && termsDivisibleBy(line.rest, 4);
  });
  return found;
}
