/**
 * Shifts the range so that each four neighbouring items store one whole vector, as they do not in a stencil that
 * skips its border with `x = id + 1`. Bytes gain most, since a lone byte takes two atomics to store.
 */
import { mapTriple } from '../../../format/src/contracts/schedule.js';
import { AffineAnalysis, constantOf, linearIn, termsDivisibleBy } from '../analysis/affine.js';
import { isGlobalId } from '../analysis/axes.js';
import { builtin, int, op, when } from '../ir/build.js';
import { DIMENSIONS, replaceBuiltins } from '../ir/ids.js';
import type { Block } from '../ir/nodes.js';
import { ELEMENT_BYTES } from '../ir/types.js';
import { visitAccesses, writes } from '../ir/walk.js';
import type { Context } from './context.js';
import type { Reshaped } from './regroup.js';

/** Shorter rows would be mostly edges. */
const MIN_WIDTH = 128;
const MIN_EAGER_WIDTH = 8;
const MAX_WIDTH = 2 ** 30;

export function align(body: Block, { shape, axes: [along], memory, eager }: Context): Reshaped | string {
  const { size, whole } = shape;
  if (!size || !whole || size[along] < (eager ? MIN_EAGER_WIDTH : MIN_WIDTH) || size[along] > MAX_WIDTH)
    return "the range's rows have no suitable constant length";
  const affine = new AffineAnalysis(body);
  const lanes = new Set<number | undefined>();
  visitAccesses(body, (access) => {
    const { kind, array, index } = access;
    if (array.space !== 'global' || !writes(access)) return;
    const line = linearIn(affine.formOf(index), (expr) => isGlobalId(expr, along));
    const isDense = kind === 'store' && line && constantOf(line.coefficient) === 1 && termsDivisibleBy(line.rest, 4);
    const joins = isDense && ELEMENT_BYTES[array.element] <= 4 && memory.factsOf(array)?.vectors;
    lanes.add(joins ? line.rest.constant & 3 : undefined);
  });
  const [shift] = lanes;
  if (lanes.size > 1 || !shift) return 'no shift would bring the stores in line with vectors';

  const id = builtin('globalId', along);
  const globalId = DIMENSIONS.map((d) => (d === along ? op('sub', id, int(shift)) : builtin('globalId', d)));
  return {
    body: [when(op('ge', id, int(shift)), replaceBuiltins(body, { globalId }))],
    text: `rows start ${shift} early, so that their stores fill vectors`,
    size: mapTriple((d) => size[d] + (d === along ? shift : 0)),
    isOrdered: false,
  };
}
