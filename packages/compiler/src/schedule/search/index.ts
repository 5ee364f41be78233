/** Proposes the schedules that are worth measuring for a kernel, the likeliest winner first. Nothing but speed rests on them. */
import type { Schedule } from '../../../../format/src/contracts/schedule.js';
import type { AtomicGroup } from '../atomics/reducible.js';
import type { GpuContext } from '../context.js';
import { DEFAULT_THREADS } from '../direct.js';
import { divergentLoops, uniformLoops } from './rules/loops.js';
import { products } from './rules/products.js';
import { withStagedRows } from './rules/rows.js';
import { straightCode } from './rules/straight.js';
import { forTotals } from './rules/totals.js';
import { type Rule, sketch, Space } from './space.js';
import type { Traits } from './traits.js';

/** The first that applies is taken. */
const RULES: readonly Rule[] = [divergentLoops, products, uniformLoops];

export function schedulesFor(traits: Traits, targets: readonly AtomicGroup[], context: GpuContext): Schedule[] {
  const space = new Space(traits, targets, context);
  const sketches =
    RULES.reduce<ReturnType<Rule>>((found, rule) => found ?? rule(space), undefined) ?? straightCode(space);
  // Where atomics can be combined, one item a thread may be hundreds of times slower.
  const all =
    targets.length > 0
      ? forTotals(sketches, space)
      : [...withStagedRows(sketches, space), sketch([32, DEFAULT_THREADS / 32], [1, 1])];
  const schedules = all.map((each) => space.scheduleOf(each));
  return [...new Map(schedules.map((each) => [JSON.stringify(each), each])).values()];
}
