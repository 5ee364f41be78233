/**
 * Lets a tool watch every call of a program that it did not write. The observer lives on `globalThis`,
 * because the program's bundle holds its own copy of the runtime.
 */
import type { Triple } from '../../../format/src/formula.js';
import type { Options } from '../call/options.js';
import type { RangeLike } from '../call/range.js';
import type { Verification } from '../explain/verify.js';
import type { Backend, ExecuteOptions, Explanation, Report } from '../types.js';

export interface Observer {
  /** Every call and operation runs here, whatever it names. Set it before the program starts. */
  backend?: Backend;
  onProgress?: (kernel: string, done: number, total: number) => void;
  onReport?: (kernel: string, report: Report) => void;
  /** Gets one explanation for each kernel and size, ahead of its first call. */
  onExplanation?: (kernel: string, explanation: Explanation) => void;
  /** Gets a comparison with the source ahead of each kernel's first, second, fourth, eighth call and so on, at each size. */
  onVerification?: (kernel: string, verification: Verification) => void;
}

interface Observed {
  readonly name: string;
  explain(range: RangeLike, options: ExecuteOptions): Promise<Explanation>;
  verify(range: RangeLike, options: Options, report: (verification: Verification) => void): void;
}

/** The tool supplies `observe` too, so that programs need not bundle it. */
type Installed = Observer & { readonly observe: typeof observe };

const KEY = Symbol.for('runwide.observer');
const host = globalThis as { [KEY]?: Installed };
/** By kernel and size. */
const callCounts = new Map<string, number>();

/** `undefined` ends it. */
export function observeCalls(next: Observer | undefined): void {
  host[KEY] = next && { ...next, observe };
  callCounts.clear();
}

export function observer(): Installed | undefined {
  return host[KEY];
}

/** Tells the observer of a call that is about to be queued, and gives the options to queue it with. */
function observe(kernel: Observed, range: RangeLike, size: Triple, options: Options): Options {
  const { onProgress, onExplanation, onVerification } = observer()!;
  const { name } = kernel;
  const key = (onExplanation ?? onVerification) && `${name} ${size.join()}`;
  const earlier = key ? (callCounts.get(key) ?? 0) : 0;
  if (key) callCounts.set(key, earlier + 1);
  if (onVerification && (earlier & (earlier + 1)) === 0) {
    kernel.verify(range, options, (verification) => onVerification(name, verification));
  }
  if (onExplanation && earlier === 0) {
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
