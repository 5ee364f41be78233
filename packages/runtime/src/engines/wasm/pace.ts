/** Predicts how long one thread needs for a call, from the kernel's cost formulas and from its earlier calls. */
import { itemCount } from '../../call/launch.js';
import { countsOf, operationsOn } from '../../call/counts.js';
import { Samples } from '../../profile/samples.js';
import type { Call } from '../engine.js';

/** Vector code on a current processor, until a call has been timed. */
const FIRST_MS_PER_OPERATION = 1.2e-7;
/** Shorter timings say more about the clock and the call than about the work. */
export const SHORTEST_TIMING_MS = 0.004;

/** Simple operations in all the passes of a call. */
export function operationsOf({ descriptor, values, launch }: Call): number {
  return operationsOn('wasm', countsOf(descriptor, values, launch)) * itemCount(launch) * launch.passes;
}

const paces = new WeakMap<object, Samples>();

/** A kernel's milliseconds for one operation. */
export function paceOf(descriptor: Call['descriptor']): Samples {
  if (!paces.has(descriptor)) paces.set(descriptor, new Samples(FIRST_MS_PER_OPERATION));
  return paces.get(descriptor)!;
}
