/**
 * Lets a tool watch every call of a program that it did not write. The observer lives on `globalThis`,
 * because the program's bundle holds its own copy of the runtime.
 */
import type { Options } from '../call/options.js';
import { shapeOf, type RangeLike } from '../call/range.js';
import type { Backend, ExecuteOptions, Explanation, Report } from '../types.js';

export interface Observer {
  /** Every call and operation runs here, whatever it names. Set it before the program starts. */
  backend?: Backend;
  onProgress?: (kernel: string, done: number, total: number) => void;
  onReport?: (kernel: string, report: Report) => void;
  /** Gets one explanation for each kernel and size, ahead of its first call. */
  onExplanation?: (kernel: string, explanation: Explanation) => void;
}

interface Observed {
  readonly name: string;
  explain(range: RangeLike, options: ExecuteOptions): Promise<Explanation>;
}

const KEY = Symbol.for('runwide.observer');
const host = globalThis as { [KEY]?: Observer };
const explained = new Set<string>();

/** `undefined` ends it. */
export function observeCalls(next: Observer | undefined): void {
  host[KEY] = next;
}

export function observer(): Observer | undefined {
  return host[KEY];
}

/** Tells the observer of a call that is about to be queued, and gives the options to queue it with. */
export function observe(kernel: Observed, range: RangeLike, options: Options): Options {
  const { onProgress, onExplanation } = observer()!;
  const { name } = kernel;
  const key = onExplanation && `${name} ${shapeOf(range).size.join()}`;
  if (key && !explained.has(key)) {
    explained.add(key);
    // Whatever is wrong with the call, the call itself reports.
    const explaining = kernel.explain(range, { passes: options.passes, swap: options.swap, backend: 'auto' });
    explaining.then((explanation) => onExplanation(name, explanation)).catch(() => {});
  }
  if (!onProgress) return options;
  const both = (done: number, total: number): void => {
    onProgress(name, done, total);
    options.onProgress?.(done, total);
  };
  return { ...options, onProgress: both };
}
