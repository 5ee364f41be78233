/** Checks what compiled code takes for granted of the host's objects. */
import type { Expectation, Expected } from '../../../format/src/descriptor.js';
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

/** The language's methods of arrays are on the last prototype before `Object`'s, in any realm. */
function isStandard(array: Holder, key: string): boolean {
  const { getPrototypeOf } = Object;
  let root: unknown = getPrototypeOf(array);
  while (getPrototypeOf(getPrototypeOf(root))) root = getPrototypeOf(root);
  return array[key] === (root as Holder)[key];
}

function holds(value: Holder, key: string, is: Expected): boolean {
  if (is === 'absent') return value[key] === undefined;
  if (is === 'own') return !(key in value) || Object.prototype.propertyIsEnumerable.call(value, key);
  if (is === 'defined') return !(key in value) || (value[key] ?? undefined) !== undefined;
  if (is !== 'buffer' && isStandard(value, key)) return true;
  const { Buffer } = globalThis as { Buffer?: { prototype: Holder } };
  return is !== 'standard' && value[key] === Buffer?.prototype[key];
}

const PROBLEMS: Partial<Record<Expected, string>> = {
  absent: 'is there, and its type does not give it a form that a kernel can read',
  own: 'is inherited, so a spread does not copy it',
  defined: 'is spread, and holds no value',
};

/** Throws a `Refusal`. A value that is no object is left to the checks of its type. */
export function checkExpectation(kernel: string, name: string, value: unknown, [, key, is]: Expectation): void {
  if (typeof value !== 'object' || !value || holds(value as Holder, key, is)) return;
  throw new Refusal(kernel, `\`${name}.${key}\` ${PROBLEMS[is] ?? 'is not the method that its type promises'}.`, name);
}
