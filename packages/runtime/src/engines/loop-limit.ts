/** The limit at which a loop stops by itself, in a call that may be aborted. `limited-tries.ts` runs such calls. */
import { LOOP_LIMIT } from '../../../format/src/contracts/values.js';
import { GUESSED_TRIPS } from '../../../format/src/trips.js';
import { countsOf, operationsOn } from '../call/counts.js';
import type { Call } from './engine.js';

/** A GPU's thread takes some tens of milliseconds over this many. */
const OPERATIONS_IN_FIRST_TRY = 2 ** 25;

/** A power of four, which is lower where each iteration does much. */
export function firstLoopLimit({ descriptor, values, launch }: Call, processor: 'gpu' | 'wasm'): number {
  const each = operationsOn(processor, countsOf(descriptor, values, launch)) / GUESSED_TRIPS.open;
  return 4 ** Math.max(1, Math.min(8, Math.floor(Math.log2(OPERATIONS_IN_FIRST_TRY / each) / 2)));
}

export function isLoopLimit(error: unknown): boolean {
  return error instanceof Error && error.message.includes(LOOP_LIMIT.split('. ')[0]);
}
