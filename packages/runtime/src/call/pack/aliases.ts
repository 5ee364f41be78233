/**
 * A column is a copy of one property of each record. Where the kernel writes it, no other way may lead to that property:
 * not a second place in a list, a field that holds the same object, or a getter. Such a call is refused.
 */
import type { Request } from '../call.js';
import { accessorOf, READS_ELEMENTS } from '../getters.js';
import { listsOf, nestedLists } from './lists.js';
import type { Packing } from './packing.js';
import type { Column } from './records.js';
import type { Fields } from './tables.js';

const PROPERTY = /#?[\p{ID_Continue}$]+/gu;
/** A property of anything but `this` and `Math`, or a pattern that takes some. */
const READS_OTHERS = /(?<!\bthis|\bMath|\b\d+)\.|\}\s*=/;
/** Captures the property behind an accessor that does nothing else. */
const PLAIN_GETTER = /\{\s*return this\.(#?[\w$]+);?\s*\}$/;
const PLAIN_SETTER = /\(([\w$]+)\)\s*\{\s*this\.(#?[\w$]+)\s*=\s*\1;?\s*\}$/;

/** The names that a getter reads, also through the holder's other getters. */
function namesBehind(holder: unknown, key: string): Set<string> {
  const names = new Set<string>();
  const follow = (each: string): void => {
    const source = accessorOf(holder, each) ?? '';
    for (const name of source.slice(source.indexOf(')')).match(PROPERTY) ?? []) names.add(name);
  };
  follow(key);
  for (const name of names) follow(name);
  return names;
}

/** One record of each class or literal that has an accessor for the column, by its index. */
function withAccessors({ table: { items: records }, key }: Column, checksAll: boolean): number[] {
  const lookup = (Object.prototype as Fields).__lookupGetter__ as (this: unknown, key: string) => unknown;
  const found = new Map<unknown, number>();
  for (let i = 0; i < (checksAll ? records.length : Math.min(records.length, 1)); i++) {
    const getter = lookup.call(records[i], key);
    if (getter && !found.has(getter)) found.set(getter, i);
  }
  return [...found.values()];
}

/** Gives the names of all that the kernel's stores change. */
function checkAccessors(packing: Packing, columns: readonly Column[]): Set<string> {
  const written = columns.filter(({ changes }) => changes);
  const changed = new Set(written.map(({ key }) => key));
  const refuse = ({ table: { name }, key }: Column, index: number): never => {
    throw packing.refusal(
      `${name(index)}.${key}`,
      'is a getter or a setter, and depends on what the kernel may change.',
    );
  };
  for (const column of written) {
    for (const index of withAccessors(column, true)) {
      const [record, { key }] = [column.table.items[index], column];
      const getter = accessorOf(record, key);
      if (!getter) continue;
      const behind = PLAIN_GETTER.exec(getter)?.[1];
      const isPlain = behind && behind === PLAIN_SETTER.exec(accessorOf(record, key, '__lookupSetter__') ?? '')?.[2];
      if (!isPlain || columns.some((other) => other.key === behind)) refuse(column, index);
      changed.add(behind!);
    }
  }
  for (const column of columns.filter((each) => !written.includes(each))) {
    for (const index of withAccessors(column, written.length > 0)) {
      const [record, { key }] = [column.table.items[index], column];
      const names = [key, ...namesBehind(record, key)];
      const readsElements = names.some((name) => READS_ELEMENTS.test(accessorOf(record, name) ?? ''));
      if (readsElements || names.slice(1).some((name) => changed.has(name))) refuse(column, index);
    }
  }
  return changed;
}

/** Each step of the path to each of the other inputs. */
export function forEachSetting(
  { descriptor, capture }: Request,
  visit: (name: string, holder: unknown, key: string) => void,
): void {
  descriptor.inputs.forEach(({ name, shape, root, path = [] }, input) => {
    if (!descriptor.summary.uses[input].used && shape !== 'object') return;
    let holder = capture.roots[root];
    for (const key of path) {
      visit(name, holder, key);
      holder = (holder as Fields | undefined)?.[key];
    }
  });
}

function checkOnlyWay(packing: Packing, column: Column, columns: readonly Column[]): void {
  const { key, changes: isWritten } = column;
  const { items: records, name } = column.table;
  const lists = /^\d+$/.test(key)
    ? nestedLists(packing).filter(({ input }) => isWritten || packing.use(input).written)
    : [];
  if (!isWritten && lists.length === 0) return;
  const places = new Map<unknown, number>();
  const check = (holder: unknown, other: () => string): void => {
    if (!places.has(holder)) return;
    const problem = `and \`${other()}\` are one object, whose \`${key}\` the kernel writes. Give each its own, or reach it through an index.`;
    throw packing.refusal(name(places.get(holder)!), problem);
  };
  records.forEach((record, i) => {
    if (isWritten) check(record, () => name(i));
    if (isWritten && Object.isFrozen(record)) throw packing.error(name(i), 'is frozen, and the kernel writes it.');
    places.set(record, i);
  });
  for (const nested of lists)
    for (const list of listsOf(packing, nested)) check(list, () => packing.input(nested.input).name);
  if (!isWritten) return;
  for (const other of columns) {
    if (other !== column && other.key === key)
      other.table.items.forEach((record, i) => check(record, () => other.table.name(i)));
  }
  forEachSetting(
    packing.request,
    (other, holder, each) => each === key && check(holder, () => other.slice(0, -key.length - 1)),
  );
}

/** `columns` are those whose values the kernel reads or writes. */
export function checkAliases(packing: Packing, columns: readonly Column[]): void {
  for (const column of columns) checkOnlyWay(packing, column, columns);
  const changed = checkAccessors(packing, columns);
  if (changed.size === 0) return;
  forEachSetting(packing.request, (name, holder, key) => {
    const names = [...namesBehind(holder, key)];
    if (!names.some((each) => changed.has(each))) return;
    const readsOthers = [key, ...names].some((each) =>
      READS_OTHERS.test(accessorOf(holder, each)?.replace(/^[^)]*/, '') ?? ''),
    );
    if (!readsOthers && !columns.some(({ changes, table }) => changes && table.places.has(holder))) return;
    throw packing.refusal(name, 'has a getter that reads what the kernel may change.');
  });
}
