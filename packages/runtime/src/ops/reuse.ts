/**
 * A loop queues the same operation on the same arrays again and again. The runtime repeats a kernel object's
 * call several times faster than it starts a new object's, so operations reuse theirs.
 */
import type { Kernel } from '../kernel.js';

const KEPT_OF_A_CLASS = 8;

const kept = new Map<object, { readonly args: readonly unknown[]; readonly kernel: Kernel }[]>();
let unfinished = 0;

/** Typed arrays are compared by identity, and lists and settings by their contents. */
function isSame(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || ArrayBuffer.isView(a) || ArrayBuffer.isView(b)) return false;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((each, i) => isSame(each, b[i]));
  return isSame(Object.values(a!), Object.values(b!));
}

/** As `new Class(...args)`, for a kernel that never changes its fields. */
export function kernelOf<Args extends unknown[]>(Class: new (...args: Args) => Kernel, ...args: Args): Kernel {
  const known = kept.get(Class) ?? [];
  const found = known.find((each) => isSame(each.args, args));
  if (found) return found.kernel;
  const kernel = new Class(...args);
  kept.set(Class, [{ args, kernel }, ...known.slice(0, KEPT_OF_A_CLASS - 1)]);
  return kernel;
}

export function beginOperation(): void {
  unfinished++;
}

/** Kernels hold their arrays, so none is kept past the last operation. */
export function endOperation(): void {
  if (--unfinished === 0) kept.clear();
}
