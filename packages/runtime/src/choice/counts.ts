/** What one item does in one pass, from the formulas in the descriptor. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { evaluateFormulas, type InputValue, type Launch } from '../../../format/src/formula.js';

export interface Counts {
  /** Simple operations on 32-bit values, with loads and stores. */
  readonly operations: number;
  readonly functions: number;
  readonly doubleOperations: number;
  readonly doubleFunctions: number;
  readonly accesses: number;
  readonly atomics: number;
}

export function countsOf({ summary }: ConvertedDescriptor, values: readonly InputValue[], launch: Launch): Counts {
  const { cost } = summary;
  const steps = evaluateFormulas(cost.steps, values, launch);
  // A bound that is NaN or negative runs no iteration, and an infinite one ends by a `break`.
  const count = (step: number): number => (steps[step] > 0 ? Math.min(steps[step], 2 ** 40) : 0);
  return {
    operations: 1 + count(cost.arithmetic) + count(cost.accesses),
    functions: count(cost.functions),
    doubleOperations: count(cost.doubleArithmetic),
    doubleFunctions: count(cost.doubleFunctions),
    accesses: count(cost.accesses),
    atomics: count(cost.atomics),
  };
}

/** Milliseconds for one item on `js`, on a usual machine. */
export function roughTime(counts: Counts): number {
  const simple = counts.operations + counts.doubleOperations + counts.atomics;
  return 0.5e-6 * simple + 18e-6 * (counts.functions + counts.doubleFunctions);
}
