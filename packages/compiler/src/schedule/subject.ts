/** Makes an item's improved code ready for a schedule: it finds the atomics to combine, and the forms without guards. */
import { checkpoint } from '../ir/checkpoint.js';
import type { Block, IrKernel } from '../ir/nodes.js';
import { assumeInterior } from '../loops/interior.js';
import type { Subject } from './apply.js';
import { findTargets } from './atomics/reducible.js';
import type { GpuContext } from './context.js';
import { improveItem } from './item.js';
import type { PassLog } from './pass-log.js';
import { traitsOf } from './search/traits.js';
import { pad } from './staging/padding.js';
import type { Work } from './thread.js';

function describeWork(item: Block, context: GpuContext, passes: PassLog): Work {
  const plain = { item, traits: traitsOf(item, context) };
  if (plain.traits.tiles === 'line') {
    const padded = context.enabled('pad') && context.enabled('tile') ? pad(item, context) : 'nothing is staged';
    if (typeof padded !== 'string') return { item, padded, traits: traitsOf(checkpoint(padded.body), context) };
    passes.note('pad', false, padded);
    return plain;
  }
  if (!context.enabled('interior')) return plain;
  const first = assumeInterior(item, context);
  const isFound = first.assumptions.length > 0;
  passes.note('interior', false, isFound ? 'a thread has one item' : 'no guard or clamp depends on the ids alone');
  if (!isFound) return plain;
  // Without clamps, more loops have a constant length, and their indexes show in turn.
  const { body, assumptions } = assumeInterior(improveItem(first.body, context, passes), context);
  const traits = traitsOf(body, context);
  // A thread at an edge would run its long loops once for each item, while the whole device waits.
  const onlyGuards = plain.traits.hasUniformLoops && !plain.traits.divergent && traits.work > plain.traits.work * 0.9;
  return onlyGuards ? plain : { item, interior: { body, assumptions: [...first.assumptions, ...assumptions] }, traits };
}

export function subjectOf(kernel: IrKernel, item: Block, context: GpuContext, passes: PassLog): Subject {
  const found = context.enabled('reduce') ? findTargets(item, context) : '';
  if (typeof found === 'string') passes.note('reduce', false, found);
  const { body, targets } = typeof found === 'string' ? { body: item, targets: [] } : found;
  return { kernel, work: describeWork(body, context, passes), targets, context };
}
