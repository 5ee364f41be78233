/** The passes that give a kernel another range than the user's, and the item passes between them. */
import { type PassName, shapeOf } from '../../../format/src/contracts/schedule.js';
import type { Launch } from '../../../format/src/formula.js';
import { chooseAxes } from '../analysis/axes.js';
import { hasLoops } from '../ir/loops.js';
import type { Block } from '../ir/nodes.js';
import { align } from '../loops/align.js';
import { itemOfWalker, lift } from '../loops/lift.js';
import { regroup, type Reshaped } from '../loops/regroup.js';
import type { GpuContext } from './context.js';
import { improveItem } from './item.js';
import { launchOver } from './launch.js';
import type { PassLog } from './pass-log.js';

/** One item's code, and the range that it runs in. */
export interface Ranged {
  readonly item: Block;
  readonly context: GpuContext;
  /** Set where that is not the call's own. */
  readonly launch?: Launch;
}

export interface Ranges {
  /** For the schedules in which one thread runs an item. */
  readonly alone: Ranged;
  /** For those in which threads share it: its loops are as the source has them. Unset if its loops have become the range. */
  readonly shared?: Ranged;
}

const withAxes = (ranged: Ranged): Ranged => ({
  ...ranged,
  context: { ...ranged.context, axes: chooseAxes(ranged.item, ranged.context.shape) },
});

/** `straight` is `source` after the pass `straighten`. */
export function rangesFor(source: Block, straight: Block, context: GpuContext, passes: PassLog): Ranges {
  function reshape(
    pass: PassName,
    ranged: Ranged,
    rewrite: (body: Block, context: GpuContext) => Reshaped | string,
  ): Ranged & { isOrdered?: boolean } {
    let reshaped: Reshaped | undefined;
    const item = passes.run(pass, ranged.item, (body) => {
      const outcome = rewrite(body, ranged.context);
      if (typeof outcome !== 'string') reshaped = outcome;
      return outcome;
    });
    if (!reshaped) return { ...ranged, isOrdered: false };
    const launch = launchOver(reshaped.size);
    return {
      item,
      launch,
      context: { ...ranged.context, shape: shapeOf(launch, true) },
      isOrdered: reshaped.isOrdered,
    };
  }

  function improved(ranged: Ranged): Ranged {
    const own = { ...ranged, item: improveItem(ranged.item, ranged.context, passes) };
    // Beside a long loop, the stores do not count.
    return hasLoops(own.item) ? own : reshape('align', own, align);
  }

  const lifted = reshape('lift', { item: straight, context }, lift);
  if (lifted.isOrdered) return { alone: improved(lifted) };
  const walkers = lifted.launch && { ...lifted, context: { ...lifted.context, itemOf: itemOfWalker } };
  const regrouped = reshape('unflatten', walkers ?? lifted, regroup);
  return {
    alone: improved(regrouped.isOrdered ? regrouped : withAxes(regrouped)),
    shared: withAxes(walkers ?? { item: source, context }),
  };
}
