/** Checks what compiled code takes for granted of the host's objects. */
import type { Expectation, Expected } from '../../../format/src/descriptor.js';
import type { ClassMark, Input } from '../../../format/src/tree/nodes.js';
import type { Holder } from './getters.js';

/** The language's methods of arrays are on the last prototype before `Object`'s, in any realm. */
function isStandard(array: Holder, key: string): boolean {
  const { getPrototypeOf } = Object;
  let root: unknown = getPrototypeOf(array);
  while (getPrototypeOf(getPrototypeOf(root))) root = getPrototypeOf(root);
  return array[key] === (root as Holder)[key];
}

export function isOfClass(value: unknown, mark: ClassMark, roots: readonly unknown[]): boolean {
  if (typeof mark === 'number') return Object.prototype.isPrototypeOf.call(roots[mark], value as object);
  return (value as { constructor?: Holder } | undefined)?.constructor?.[mark] === true;
}

function holds(value: Holder, key: string, is: Expected, roots: readonly unknown[]): boolean {
  if (typeof is === 'object') {
    const [mark, stamp] = is.classes.find((each) => isOfClass(value, each[0], roots)) ?? [];
    const memberOf = (holder: Holder): unknown =>
      is.role === 'method' ? holder[key] : holder[is.role === 'get' ? '__lookupGetter__' : '__lookupSetter__'](key);
    if (stamp) return (memberOf(value) as Holder | undefined)?.[stamp] === true;
    if (typeof mark === 'number') return memberOf(value) === memberOf(roots[mark] as Holder);
    return mark !== undefined && (key !== 'constructor' || Object.hasOwn(value[key], mark));
  }
  if (is === 'made' || is === 'unchanged') return true;
  if (is === 'absent') return value[key] === undefined;
  if (is === 'own') return !(key in value) || Object.prototype.propertyIsEnumerable.call(value, key);
  if (is === 'defined') return !(key in value) || (value[key] ?? undefined) !== undefined;
  if (is !== 'buffer' && isStandard(value, key)) return true;
  const { Buffer } = globalThis as { Buffer?: { prototype: Holder } };
  return is !== 'standard' && value[key] === Buffer?.prototype[key];
}

const PROBLEMS: Partial<Record<Extract<Expected, string>, string>> = {
  absent: 'is there, and its type does not give it a form that a kernel can read',
  own: 'is inherited, so a spread does not copy it',
  defined: 'is spread, and holds no value',
};

/** A value that is no object is left to the checks of its type. */
export function isAsExpected(value: unknown, [, key, is]: Expectation, roots: readonly unknown[]): boolean {
  return typeof value !== 'object' || !value || holds(value as Holder, key, is, roots);
}

export function whyUnexpected(name: string, [, key, is]: Expectation): string {
  return `\`${name}.${key}\` ${PROBLEMS[is as 'own'] ?? 'is not the method that its type promises'}.`;
}

export function whyNotApart(a: Input, b: Input): string {
  return `\`${a.name}\` overlaps \`${b.name}\`, and the kernel compares them or sets one from the other.`;
}
