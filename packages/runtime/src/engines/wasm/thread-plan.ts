/** Decides how many threads a call is worth, and whether this one is among them. */
import type { Call } from '../engine.js';
import type { Placement } from './placement.js';
import type { Pool } from './pool.js';

export interface ThreadPlan {
  readonly workers: number;
  /** Whether this thread can run a unit and be sure to come back to the event loop soon. */
  readonly mayHelp: boolean;
  /** Whether this thread runs items too, between turns of the event loop. */
  readonly helps: boolean;
  /** The predicted time on one thread, for all the work and for one unit. */
  readonly ms: number;
  readonly unitMs: number;
}

/** The least work that pays for waking a thread, and for its wait at the end of each pass. */
const MS_PER_THREAD = 0.025;
const MS_PER_THREAD_AND_PASS = 0.004;
/** In calls that follow each other closely, a thread has not gone to sleep. */
const MS_PER_WAKEFUL_THREAD = 0.008;
const MS_PER_EARLY_WORKER = 4;
const COPIED_BYTES_PER_MS = 6e6;
/** Longer work is left to the workers, so that the event loop stays free. */
const LONGEST_HELP_MS = 10;
const LONGEST_HELPED_UNIT_MS = 4;

/** The kernels in whose loops this thread has run out of fuel. */
export const withLongItems = new WeakSet<Call['descriptor']>();

/** `ms` is the time on one thread. */
export function planThreads(
  { descriptor, launch: { passes } }: Call,
  { pace, operations, units, staging, canRestart }: Placement,
  { limit, wakeful }: Pick<Pool, 'limit' | 'wakeful'>,
  ms = pace.typical * operations,
): ThreadPlan {
  const unitMs = ms / (units.count * passes);
  // Only this thread can copy, and threads beyond those that keep up with it would only wait.
  const copyMs = staging.chunks > 1 ? staging.bytes / COPIED_BYTES_PER_MS : 0;
  const keepingUp = copyMs > 0 ? 1 + Math.round((2 * ms) / copyMs) : limit;
  const repaid = Math.max(ms / MS_PER_THREAD, Math.min(ms / MS_PER_WAKEFUL_THREAD, wakeful + 1));
  const worthwhile = Math.min(repaid, ms / passes / MS_PER_THREAD_AND_PASS, keepingUp, units.count, limit);
  const threads = Math.max(1, Math.floor(worthwhile));
  const isBusyCopying = copyMs > ms / threads / 4;
  // Where data decides how long a loop is, this thread may run out of fuel, and the workers must then begin again.
  const isBounded = !descriptor.summary.cost.dataDependent || (canRestart && !withLongItems.has(descriptor));
  const mayHelp = isBounded && unitMs <= LONGEST_HELPED_UNIT_MS;
  const helps = limit === 1 || (mayHelp && (isBusyCopying || ms / threads <= LONGEST_HELP_MS));
  return { workers: helps ? threads - 1 : threads, mayHelp, helps, ms, unitMs };
}

/** The workers that a call is sure to want, before anything is compiled. `ms` is the time on one thread. */
export function workersToStartEarly(ms: number, limit: number): number {
  return Math.min(Math.floor(ms / MS_PER_EARLY_WORKER), limit);
}
