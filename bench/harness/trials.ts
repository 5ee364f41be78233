/** Trials that most suites need. */
import { get, put, release, type ExecuteOptions, type Kernel, type NumberArray, type RangeLike } from 'runwide';
import type { Trial } from './suite.js';

/** Calls a kernel on plain arrays, and waits for each call. */
export function kernelTrial<Result>(
  kernel: Kernel,
  range: RangeLike,
  backend: ExecuteOptions['backend'],
  result: Result,
): Trial<Result> {
  const options = { backend };
  return { run: () => kernel.execute(range, options), result: () => result, dispose: () => kernel.dispose() };
}

interface ResidentWork<Result> {
  /** Made resident for the trial. */
  readonly arrays: readonly NumberArray[];
  call(): Promise<unknown>;
  /** An array to read back, or a function for anything else. */
  readonly result: Result | (() => Result | Promise<Result>);
  /** Calls in one run. */
  readonly repeats?: number;
  readonly warmUp?: number;
}

/** Queues several calls on resident arrays and waits once, so that the time is the work's and not a round trip's. */
export function residentTrial<Result>({
  arrays,
  call,
  result,
  repeats = 20,
  warmUp,
}: ResidentWork<Result>): Trial<Result> {
  for (const array of arrays) put(array);
  return {
    repeats,
    warmUp,
    run: () => Promise.all(Array.from({ length: repeats }, call)),
    result: () => (result instanceof Function ? result() : (get(result as NumberArray) as Promise<Result>)),
    dispose: () => arrays.forEach((array) => release(array)),
  };
}

/**
 * A plain loop at its best. V8 optimises a function that is called many times on short stretches
 * far better than one long loop, so `body` gets the range in chunks.
 */
export function loopTrial<Result>(
  length: number,
  body: (start: number, end: number) => void,
  result: Result,
  chunk = 16384,
): Trial<Result> {
  return {
    run() {
      for (let start = 0; start < length; start += chunk) body(start, Math.min(start + chunk, length));
    },
    result: () => result,
  };
}
