/**
 * Whole objects of the host's as values: `body.force = a.minus(b)`, or a swap of two records. The store fills the
 * object's columns, and its identity tells the runtime which object, or a new one, belongs in that place.
 *
 * A reference from before such a store must keep the old values. So where the kernel changes no object of a table, each
 * read takes a copy, which nothing can tell from the object. Where it does, a read stays a view of the columns, which
 * faults once it is out of date, and only objects that nothing else refers to may be stored.
 */
import {
  BOUNDS,
  classKey,
  IDENTITY,
  INDEX,
  INTO_OBJECT,
  MAKER,
  PRESENT,
  tableKey,
} from '../../../../../format/src/tree/columns.js';
import type { BuiltinName, Dimension } from '../../../ir/nodes.js';
import type { Cell, FlatArray } from '../../flat.js';
import { loadColumn, storeColumn } from '../arrays/array-access.js';
import { classesOf, markOf } from './classes.js';
import type { Expansion } from '../expansion.js';
import { createObject, getData } from './members.js';
import { getColumnMember, storeNumber } from './records.js';
import { compute, isPresent, toNumber, unwrap } from '../scalars.js';
import { eitherScalar } from '../slots.js';
import { ifPresent, innerRecord, inputsOf, keysOf, scalar, SERIAL } from '../values.js';
import type { ArrayValue, Key, ObjectValue, RecordValue, Value } from '../values.js';

function tablesOf({ columns }: RecordValue): readonly FlatArray[] {
  return columns.get(IDENTITY)?.options ?? [];
}

function isMutated(x: Expansion, { columns }: RecordValue): boolean {
  const { mutated, replaced } = x.tables;
  const changes = (array: FlatArray): boolean => mutated.has(array) || replaced.has(array);
  return [...columns].some(([name, { options }]) => name !== IDENTITY && options.some(changes));
}

const isRecursive = ({ columns }: RecordValue): boolean =>
  [...columns.keys()].some((name) => name.startsWith(tableKey('')));

export function noteMutation(x: Expansion, { options }: ArrayValue): void {
  for (const array of options) x.facts.mutated.add(array);
}

/** For values whose shapes do not join: has the host's records in them read as copies. Returns whether that is new. */
export function learnMixed(x: Expansion, values: readonly Value[]): boolean {
  const { mixed } = x.facts;
  const visit = (value: Value): boolean => {
    if (value.kind === 'optional') return visit(value.value);
    if (value.kind === 'object') return [...value.fields.values()].map((slot) => visit(slot.value)).includes(true);
    const tables = value.kind === 'record' ? tablesOf(value) : [];
    for (const table of tables) mixed.add(table);
    return tables.some((table) => !x.tables.mixed.has(table));
  };
  return values.map(visit).includes(true);
}

function copyOf(x: Expansion, record: RecordValue, key: Key): Value {
  const classes = classesOf(x, record);
  const hidden = record.tuple ? [] : isRefilled(x, record) ? [IDENTITY, MAKER] : [IDENTITY];
  const properties = [...keysOf(record), ...hidden].map((name) => {
    const place = x.facts.key(key, name);
    const inner = record.columns.has(name) ? undefined : innerRecord(record, name);
    const type = classes.find(({ id }) => classKey(id) === name);
    if (type) return [name, { value: scalar(type.test()) }] as const;
    const value = inner && isPlain(inner) ? copyOf(x, inner, place) : getColumnMember(x, record, name, place)!;
    return [name, { value }] as const;
  });
  return createObject(x, key, new Map(properties), { tuple: record.tuple, host: true, inputs: inputsOf(record) });
}

/** It is an object or a tuple, and no array, string or reference. */
function isPlain({ columns }: RecordValue): boolean {
  return columns.has(IDENTITY) && !columns.has(BOUNDS) && !columns.has(INDEX);
}

/** What a read of one of the host's objects gives. */
export function asRead(x: Expansion, record: RecordValue, key: Key): Value {
  const tables = tablesOf(record);
  const isReplaced = tables.some((table) => x.tables.replaced.has(table));
  if (!isReplaced && !tables.some((table) => x.tables.mixed.has(table))) return record;
  if (!isMutated(x, record) && !isRecursive(record)) return copyOf(x, record, x.facts.key(key, 'copy'));
  return isReplaced ? { ...record, version: loadColumn(x, record, IDENTITY) } : record;
}

export function checkCurrent(x: Expansion, record: RecordValue): void {
  if (!record.version) return;
  const what = 'an object is used after another has replaced it. Copy its numbers first.';
  x.require(compute(x, '===', record.version, loadColumn(x, record, IDENTITY)), what);
}

/** Whether it is from a table that may hold objects which the kernel made. */
function isRefilled(x: Expansion, value: ObjectValue | RecordValue): boolean {
  return [...x.tables.refilled].some(({ input }) => inputsOf(value)?.includes(input!));
}

/** The host's number for an object, where the kernel can tell one from another by it. */
export function identityOf(x: Expansion, value: ObjectValue | RecordValue): Cell | undefined {
  if (isRefilled(x, value)) return undefined;
  if (value.kind === 'record') return value.columns.has(IDENTITY) ? loadColumn(x, value, IDENTITY) : undefined;
  const identity = getData(x, value, IDENTITY, value.key);
  return identity.kind === 'scalar' ? identity.cell : undefined;
}

/** Settings objects only carry their identities in a kernel that needs them. */
export function askForIdentities(x: Expansion): void {
  if (x.facts.needsIdentities) return;
  x.facts.needsIdentities = x.dropsShapes = x.stale = true;
}

/** A negative number that this item has given no other object in this pass. */
export function newIdentity(x: Expansion): Cell {
  if (!x.serial) {
    x.serial = x.cell('merge', [x.literal(0)], { name: 'serial', annotation: 'i32' });
    x.prologue.push({ kind: 'define', cell: x.serial, at: x.site });
  }
  const next = compute(x, '|', compute(x, '-', x.define('copy', [x.serial]), x.literal(1)), x.literal(-(2 ** 31)));
  x.assign(x.serial, next);
  return next;
}

/** The number of this item among those of all passes. To read an id that the source does not would imply a dimension. */
function maker(x: Expansion): Cell {
  const read = (name: BuiltinName, dimension: Dimension): Cell =>
    x.define('builtin', [], { builtin: [name, dimension] });
  const step = (outer: Cell, d: Dimension): Cell =>
    compute(
      x,
      '|',
      compute(x, '+', compute(x, 'imul', outer, read('globalSize', d)), read('globalId', d)),
      x.literal(0),
    );
  return [...x.facts.dimensions].reduce(step, read('passId', 0));
}

function storeIdentity(x: Expansion, target: RecordValue, source: ObjectValue, isMade: boolean): void {
  const firstOf = ([key, ...others]: readonly string[], otherwise: () => Cell): Cell => {
    if (key === undefined) return otherwise();
    const value = getData(x, source, key, source.key);
    if (value.kind === 'scalar') return value.cell;
    if (value.kind !== 'optional') return firstOf(others, otherwise);
    return eitherScalar(
      x,
      false,
      value.present,
      () => toNumber(x, value.value),
      () => firstOf(others, otherwise),
    );
  };
  const identity = firstOf([IDENTITY, SERIAL], () => newIdentity(x));
  storeColumn(x, target, IDENTITY, identity);
  if (isMade)
    storeColumn(
      x,
      target,
      MAKER,
      firstOf([MAKER], () => maker(x)),
    );
}

/** Where objects also change, each has one place. A new one gets another identity, so that a stale view can fault. */
function storeVersion(x: Expansion, target: RecordValue): void {
  const last = compute(x, 'min', loadColumn(x, target, IDENTITY), x.literal(0));
  storeColumn(x, target, IDENTITY, compute(x, '-', last, x.literal(1)));
}

/** Notes an object of the kernel's that may be stored again. Gives false for a tuple that is, since it has no identity. */
function place(x: Expansion, { key, tuple }: ObjectValue): boolean {
  const { groups } = x.aliasing;
  const isFirst = x.placed.tuples.every((other) => groups.find(other) !== groups.find(key));
  x.placed[tuple ? 'tuples' : 'objects'].push(key);
  return !tuple || (isFirst && x.aliasing.isBornInLoop(key));
}

function storeClasses(x: Expansion, target: RecordValue, source: ObjectValue): boolean {
  const [wanted, given] = [classesOf(x, target), classesOf(x, source)];
  if (wanted.length > 0 !== given.length > 0 || given.some(({ id }) => !wanted.some((each) => each.id === id)))
    return false;
  for (const { id } of wanted) {
    const tests = given.filter((each) => each.id === id || each.type.ancestors.includes(id)).map(({ test }) => test());
    const isInstance = tests.reduce((any, each) => compute(x, 'or', any, each), x.literal(false));
    storeColumn(x, target, classKey(id), toNumber(x, scalar(isInstance)));
  }
  return true;
}

/** Gives whether the columns can hold the value. */
function store(x: Expansion, target: RecordValue, value: Value, changes: boolean): boolean {
  const source = unwrap(x, value);
  if (source.kind === 'nothing') return true;
  if (source.kind !== 'object' || !isPlain(target) || source.tuple !== target.tuple) return false;
  const identity = source.tuple ? source : getData(x, source, IDENTITY, source.key);
  const isMade = identity.kind !== 'scalar' || isRefilled(x, source);
  // A tuple has no room for an identity.
  if (source.host && identity.kind !== 'scalar' && identity.kind !== 'optional') return false;
  const isNew = x.aliasing.isBornAfter(source.key, x.assignedSince) && !x.aliasing.copied.has(source.key);
  if (changes && (source.host || identity.kind === 'optional' || !isNew)) return false;
  if (!isNew && identity.kind !== 'scalar' && !place(x, source)) return false;
  const isOptional = (key: string): boolean => target.columns.has(key + INTO_OBJECT + PRESENT);
  const isData = (key: string): boolean => !key.startsWith(classKey('')) && ![IDENTITY, MAKER, SERIAL].includes(key);
  const [wanted, given] = [keysOf(target).filter(isData), keysOf(source).filter(isData)];
  if (isMade && given.some((key) => !wanted.includes(key) || key.startsWith('#'))) return false;
  if (wanted.some((key) => !given.includes(key) && !isOptional(key)) || !storeClasses(x, target, source)) return false;
  // A later change would have to show in the columns. It gives the object a pool, which is refused above.
  x.aliasing.copied.add(source.key);
  if (!changes) x.expect(inputsOf(target), '', 'unchanged');
  if (isMade) {
    for (const table of tablesOf(target)) x.facts.refilled.add(table);
    const made = classesOf(x, source).filter(({ type }) => type.isMade);
    for (const mark of ['', ...made.map(({ type }) => String(markOf(type)))]) x.expect(inputsOf(target), mark, 'made');
  }
  if (changes) storeVersion(x, target);
  else storeIdentity(x, target, source, isMade);
  return wanted.every((key) => {
    const member = getData(x, source, key, x.facts.key(source.key, key));
    if (!target.columns.has(key)) return store(x, innerRecord(target, key)!, member, changes);
    if (!isOptional(key)) storeNumber(x, target, key, member);
    else {
      x.branch(
        isPresent(x, member),
        () => storeNumber(x, target, key, ifPresent(member)),
        () => storeColumn(x, target, key + INTO_OBJECT + PRESENT, x.literal(0)),
      );
    }
    return true;
  });
}

export function replaceRecord(x: Expansion, target: RecordValue, value: Value, name: string): void {
  askForIdentities(x);
  for (const table of tablesOf(target)) x.facts.replaced.add(table);
  learnMixed(x, [value]);
  if (isRecursive(target) || !store(x, target, value, isMutated(x, target))) x.refuse('replaces-record', name);
}
