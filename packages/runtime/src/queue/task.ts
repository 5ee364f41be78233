/** What the queue runs: a call, a `put`, a `get` and the like. */
import type { Resident } from '../memory/resident.js';

/** A typed array, which stands for its bytes, or a list. */
export type Memory = object;

export type Outcome = { value: unknown } | { error: unknown };

export interface Task<T = unknown> {
  /** Does the work, and gives a promise only if it could not finish at once. */
  run(): T | Promise<T>;
  /**
   * When it may start, if not after all earlier tasks. An `unordered` task waits only for those that share memory with
   * it. So does a `silent` one, which no caller waits for, once an unordered task needs it.
   */
  readonly order?: 'unordered' | 'silent';
  /** Rejects it at once, if it has not started. */
  readonly signal?: AbortSignal;
  /** Whether to hold the task back until the caller's turn ends, so that its next calls can join it. */
  waitsForOthers?(): boolean;
  /**
   * Runs this task together with as many of the next as it can `take`, and gives the outcome of each
   * that it came to. The others wait again.
   * Gives `undefined`, having taken none, if it is to `run` alone.
   */
  runWith?(take: (accepts: (next: Task) => boolean) => boolean): Promise<Outcome[]> | undefined;
  /** The call that it has given to an engine. */
  readonly call?: object;
  /**
   * Whether all that `run` would do now is read on the GPU, at once. It then need not wait for the
   * running tasks to end, but only for `markSubmitted`.
   */
  canFollowSubmit?(): boolean;
  /** Called when a task that gave a promise, or had to wait, is over: also if it never ran. */
  close?(): void;
  /** It fails if an earlier task that failed was to write any of this. */
  reads?(): Memory[];
  writes?(): Memory[];
  /** The user's own arrays that it writes, as opposed to their resident copies. */
  plainWrites?(): ArrayBufferView[];
  /** The residents that hold its arrays. Each moves between processors whole, so it is shared whole. */
  residents?(): [resident: Resident, isWritten: boolean][];
  /** It may use memory that it does not name. That also holds for a task with neither `reads` nor `writes`. */
  readonly reachesAnything?: boolean;
}

export function outcomeOf(result: Promise<unknown>): Promise<Outcome[]> {
  return result.then(
    (value) => [{ value }],
    (error: unknown) => [{ error }],
  );
}
