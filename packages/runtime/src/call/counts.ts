/** What one item does in one pass, from the formulas in the descriptor. */
import { COSTS, MEASURES, type Measure } from '../../../format/src/costs.js';
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { evaluateFormulas, type InputValue, type Launch } from '../../../format/src/formula.js';
import { itemCount } from './launch.js';

export type Counts = Readonly<Record<Measure, number>>;

/** For a simple operation on `js`, on a usual machine. */
export const JS_OPERATION_MS = 5e-7;

export const MOST_COUNTED = 2 ** 40;

export function countsOf(
  { summary: { cost } }: ConvertedDescriptor,
  values: readonly InputValue[],
  launch: Launch,
): Counts {
  const steps = evaluateFormulas(cost.steps, values, launch);
  const counts = {} as Record<Measure, number>;
  // A formula gives NaN for an infinite bound. Where data may end a loop, that is how such a one ends.
  const ofEndless = cost.dataDependent ? 0 : MOST_COUNTED;
  for (const measure of MEASURES) {
    const count = steps[cost[measure]];
    counts[measure] = count >= 0 ? Math.min(count, MOST_COUNTED) : count < 0 ? 0 : ofEndless;
  }
  return counts;
}

/** The simple operations that one item is worth on a processor. */
export function operationsOn(processor: keyof typeof COSTS, counts: Counts): number {
  return MEASURES.reduce((sum, measure) => sum + COSTS[processor][measure] * counts[measure], 1);
}

/** In all the items and passes of a launch. */
export function totalOperations(
  processor: keyof typeof COSTS,
  { descriptor, values, launch }: { descriptor: ConvertedDescriptor; values: readonly InputValue[]; launch: Launch },
): number {
  return operationsOn(processor, countsOf(descriptor, values, launch)) * itemCount(launch) * launch.passes;
}
