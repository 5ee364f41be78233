/** The passes that improve one item's code, before items are dealt to threads. */
import { ItemAnalysis } from '../loops/item-analysis.js';
import { constantOf, linearIn } from '../analysis/affine.js';
import { likelyTrips } from '../analysis/weight.js';
import { isRead } from '../ir/build.js';
import type { Block, IrArray } from '../ir/nodes.js';
import { accessesIn, arraysOf, type AccessNode } from '../ir/walk.js';
import { asCounted, type Counted } from '../loops/iterations.js';
import { variationIn } from '../loops/parallel/independence.js';
import { bound } from '../loops/bound.js';
import { isOverChannels } from '../loops/channels.js';
import type { GpuContext } from './context.js';
import { type Outcome, plural } from '../loops/context.js';
import { hasTooManySites } from '../loops/deferral/index.js';
import { extremes } from '../loops/extremes.js';
import { unrollAndJam } from '../loops/unroll-and-jam.js';
import { hoist } from '../loops/hoist.js';
import type { PassLog } from './pass-log.js';
import { narrow } from '../loops/narrow.js';
import { cancelTerms, normaliseLoops } from '../loops/normalise.js';
import { peel } from '../loops/peel.js';
import { promote } from '../loops/promote.js';
import { intoRegisters } from '../loops/registers.js';
import { unbranch } from '../loops/unbranch.js';
import { unroll } from '../loops/unroll.js';
import { simplifyBlock } from '../simplify/index.js';
import { collapseProducts } from './staging/nests.js';
import { sharesByLine, tileableLoops } from './staging/shared-loads.js';

const UNROLL_LIMITS = { trips: 64, weight: 640 };
const MIN_REREADS = 16;

/** The loops that load the same row in each round of the loop around them. Written out, they leave it in registers. */
function rereadingLoops({ loops, affine }: ItemAnalysis, { memory }: GpuContext): Counted[] {
  return [...loops.values()].flatMap(({ loop: outer }) => {
    if (likelyTrips(outer) < MIN_REREADS) return [];
    const varies = variationIn(outer, affine, memory);
    return outer.body.flatMap((stmt) => {
      const inner = asCounted(stmt);
      const isReread = ({ array, index }: AccessNode): boolean => {
        const line = linearIn(affine.formOf(index), (expr) => isRead(expr, inner!.counter), varies);
        return array.space === 'global' && memory.isFixed(array) && !!line && !!constantOf(line.coefficient);
      };
      return inner && accessesIn(inner.loop.body).some(isReread) ? inner : [];
    });
  });
}

const isPrivate = ({ space }: IrArray): boolean => space === 'private';

/** `unroll` would write out such an outer loop for its array's sake, and leave nothing to fuse. */
function fillsPrivateArray(outer: Counted, inner: Counted): boolean {
  const fills = outer.loop.body.some((stmt) => stmt.kind === 'store' && isPrivate(stmt.array));
  return fills && likelyTrips(inner.loop) > UNROLL_LIMITS.trips;
}

function unrollShortLoops(source: Block, context: GpuContext): Outcome {
  const body = normaliseLoops(source, context);
  const tiles = context.enabled('tile') && !context.userGroups;
  const analysis = new ItemAnalysis(body, context);
  const tileable = tiles ? tileableLoops(analysis, context).filter(sharesByLine) : [];
  const kept = new Set(tileable.map(({ loop }) => loop.label));
  const overChannels = [...analysis.loops.values()].filter((counted) => isOverChannels(counted, analysis));
  const favoured = new Set([...overChannels, ...rereadingLoops(analysis, context)].map(({ loop }) => loop.label));
  const unrolled = unroll(body, {
    ...UNROLL_LIMITS,
    keep: (loop) => kept.has(loop.label) || hasTooManySites(loop),
    favour: ({ label }) => favoured.has(label),
  });
  if (unrolled.count > 0)
    return { body: cancelTerms(unrolled.body), text: `${plural(unrolled.count, 'short loop')} written out` };
  return body === source ? 'no loop is short, light and of constant length' : { body, text: 'loops count from 0' };
}

export function improveItem(item: Block, context: GpuContext, passes: PassLog): Block {
  let body = passes.run('promote', item, (each) => promote(each, context));
  body = passes.run('narrow', simplifyBlock(body), narrow);
  body = passes.run('bound', body, bound);
  body = passes.run('extremes', body, (each) => extremes(each, context));
  body = passes.run('unbranch', body, (each) => unbranch(each, context));
  if (!context.userGroups)
    body = passes.run('collapse', simplifyBlock(body), (each) => collapseProducts(each, context));
  if (!context.userGroups && arraysOf(body).some(isPrivate))
    body = passes.run('fuse', body, (each) => unrollAndJam(each, context, fillsPrivateArray));
  body = passes.run('unroll', simplifyBlock(body), (each) => unrollShortLoops(each, context));
  body = passes.run('scalarise', simplifyBlock(body), intoRegisters);
  if (!context.userGroups) body = passes.run('fuse', simplifyBlock(body), (each) => unrollAndJam(each, context));
  body = passes.run('hoist', body, (each) => hoist(each, context));
  if (!context.userGroups) body = passes.run('peel', body, (each) => peel(each, context));
  return simplifyBlock(body);
}
