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

/** Milliseconds of calls to queue at once, so that the round trip does not count. */
const BATCH_MS = 15;
const CALIBRATIONS = 6;

/** Runs of as many calls as fill `BATCH_MS`. */
export async function inBatches(call: () => Promise<unknown>): Promise<Pick<Trial, 'repeats' | 'run'>> {
  const batch = (count: number) => Promise.all(Array.from({ length: count }, call));
  async function callsThatFill(tried: number): Promise<number> {
    const start = performance.now();
    await batch(tried);
    return Math.ceil((tried * BATCH_MS) / (performance.now() - start));
  }
  await call();
  // One call's time is mostly its round trip, and any one batch may meet a pause or a compilation.
  let repeats = 1;
  for (let round = 0; round < CALIBRATIONS; round++) repeats = Math.max(repeats, await callsThatFill(repeats));
  return { repeats, run: () => batch(repeats) };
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
