/** Finds the getters that the build could not see. */
import type { Input } from '../../../format/src/tree/nodes.js';
import { Refusal } from './refusal.js';

export interface Holder {
  [key: string]: unknown;
  __lookupGetter__(key: string): (() => unknown) | undefined;
  __lookupSetter__(key: string): ((value: unknown) => void) | undefined;
}

/** The source of a property's getter or setter, unless it has none or a native one. */
export function accessorOf(
  holder: unknown,
  key: string,
  lookup: '__lookupGetter__' | '__lookupSetter__' = '__lookupGetter__',
): string | undefined {
  const accessor = (Object.prototype as Holder)[lookup].call(Object(holder), key);
  const source = accessor && String(accessor);
  return source?.includes('[native code]') ? undefined : source;
}

/** An index of anything but `this`. */
export const READS_ELEMENTS = /(?<!this)\[/;

/** A getter is read once, so it would miss the kernel's own stores. Those that the build could see were compiled. */
export function checkGetters(kernel: string, { name, root, path = [] }: Input, roots: readonly unknown[]): void {
  let holder = roots[root];
  for (const key of path) {
    if (READS_ELEMENTS.test(accessorOf(holder, key) ?? '')) {
      throw new Refusal(kernel, `\`${name}\` has a getter that reads an array, and that its type does not show.`, name);
    }
    holder = (holder as Record<string, unknown> | undefined)?.[key];
  }
}
