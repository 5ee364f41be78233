/**
 * A loop runs the same operation on the same arrays again and again. The runtime repeats a kernel object's
 * call several times faster than it starts a new object's, so operations reuse theirs.
 */
import type { Kernel } from '../kernel.js';
import { sinceRelease } from '../memory/registry.js';
import { WeakCache } from '../memory/weak-cache.js';

const kept = /* @__PURE__ */ new WeakCache<{ readonly key: readonly unknown[]; readonly kernel: Kernel }>();

/** Typed arrays count by identity, and settings by their contents. */
function addToKey(key: unknown[], values: readonly unknown[]): void {
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== 'object' || !value) key.push(value);
    else if (ArrayBuffer.isView(value)) key.push(value, value.byteLength);
    else addToKey(key, Object.values(value));
  }
}

function isSame(a: readonly unknown[], b: readonly unknown[]): boolean {
  for (let i = 0; i < a.length; i++) if (!Object.is(a[i], b[i])) return false;
  return a.length === b.length;
}

/** As `new Class(...args)`, for a kernel that never changes its fields. */
export function kernelOf<Args extends unknown[]>(Class: new (...args: Args) => Kernel, args: Args): Kernel {
  const key: unknown[] = [sinceRelease, Class];
  addToKey(key, args);
  const known = kept.get(key).findLast((each) => isSame(each.key, key));
  return (known ?? kept.add(key, { key, kernel: new Class(...args) })).kernel;
}
