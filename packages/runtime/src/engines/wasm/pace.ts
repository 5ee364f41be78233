/** Predicts how long one thread needs for a call, from the kernel's cost formulas and from its earlier calls. */
import { evaluateFormulas } from '../../../../format/src/formula.js';
import { itemCount } from '../../call/launch.js';
import type { Call } from '../engine.js';

const OPERATIONS_PER_FUNCTION = 20;
/** Vector code on a current processor, until a call has been timed. */
const FIRST_MS_PER_OPERATION = 1.5e-7;
/** Shorter timings say more about the clock and the call than about the work. */
const SHORTEST_TIMING_MS = 0.004;

/** Simple operations in all the passes of a call. */
export function operationsOf({ descriptor, values, launch }: Call): number {
  const { cost } = descriptor.summary;
  const counts = evaluateFormulas(cost.steps, values, launch);
  const simple = counts[cost.arithmetic] + 2 * counts[cost.doubleArithmetic] + counts[cost.accesses];
  const slow = counts[cost.functions] + 2 * counts[cost.doubleFunctions] + counts[cost.atomics] / 4;
  return Math.max(1, simple + OPERATIONS_PER_FUNCTION * slow || 1) * itemCount(launch) * launch.passes;
}

export class Pace {
  #msPerOperation = FIRST_MS_PER_OPERATION;

  predict(operations: number): number {
    return operations * this.#msPerOperation;
  }

  /** One slow call may be an interrupted one, so the rate follows a rise more slowly than a fall. */
  record(operations: number, ms: number): void {
    if (ms < SHORTEST_TIMING_MS) return;
    const measured = ms / operations;
    this.#msPerOperation = Math.min(measured, Math.sqrt(measured * this.#msPerOperation));
  }
}

const paces = new WeakMap<object, Pace>();

export function paceOf(descriptor: Call['descriptor']): Pace {
  if (!paces.has(descriptor)) paces.set(descriptor, new Pace());
  return paces.get(descriptor)!;
}
