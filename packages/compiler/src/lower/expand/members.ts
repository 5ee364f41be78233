/** Properties and elements of every sort of value. */
import type { Annotation } from '../../../../format/src/tree/nodes.js';
import { isLiteral, type Cell } from '../flat.js';
import * as arrays from './array-access.js';
import type { Expansion } from './expansion.js';
import { createPooled, readPooled, writePooled } from './pools.js';
import { compute, toScalar, unwrap } from './scalars.js';
import { createSlot, meet, readSlot, writeSlot } from './slots.js';
import {
  describe,
  innerRecord,
  isTuple,
  keysOf,
  mapValues,
  scalar,
  UNDEFINED,
  type Key,
  type Slot,
  type Value,
} from './values.js';

export interface Property {
  readonly value: Value;
  readonly annotation?: Annotation;
  readonly absence?: Slot['absence'];
}

export function createObject(
  x: Expansion,
  key: Key,
  properties: ReadonlyMap<string, Property>,
  { tuple, host, inputs }: { tuple: boolean; host?: boolean; inputs?: readonly number[] },
): Value {
  const pool = x.lessons.pools.get(key);
  if (pool)
    return createPooled(
      x,
      pool,
      mapValues(properties, ({ value }) => value),
      tuple,
    );
  const fields = mapValues(properties, ({ value, annotation, absence }, name) =>
    createSlot(x, { key: x.lessons.key(key, name), name: '', annotation, absence }, value),
  );
  x.aliasing.create(key);
  return { kind: 'object', key, fields, tuple, host, inputs };
}

export function lengthOf(x: Expansion, value: Value): Cell | undefined {
  if (isTuple(value)) return x.literal(keysOf(value).length);
  if (value.kind === 'array') return arrays.lengthOfArray(x, value);
  if (value.kind === 'rows') return compute(x, '>>', arrays.lengthOfArray(x, value.bounds), x.literal(1));
  if (value.kind !== 'records') return undefined;
  const [column] = value.columns.values();
  return column && arrays.lengthOfArray(x, column);
}

export function getMember(x: Expansion, owner: Value, key: string): Value {
  const value = unwrap(x, owner);
  const length = key === 'length' ? lengthOf(x, value) : undefined;
  if (length) return scalar(length);
  if (value.kind === 'nothing') return value;
  if (value.kind === 'object') {
    const slot = value.fields.get(key);
    if (slot) return readSlot(x, slot);
    if (key in (value.tuple ? Array : Object).prototype) return x.refuse('unknown-property', key);
    x.expect(value.inputs, key, 'absent');
    return UNDEFINED;
  }
  if (value.kind !== 'record') return x.refuse('unknown-property', key);
  if (value.deep?.keys.includes(key)) return readPooled(x, value, key);
  const column = value.columns.get(key);
  if (!column) return innerRecord(value, key) ?? x.refuse('unknown-property', key);
  return scalar(arrays.loadColumn(x, value, key));
}

export function setMember(x: Expansion, owner: Value, key: string, member: Value): void {
  const value = unwrap(x, owner);
  const slot = value.kind === 'object' && value.fields.get(key);
  const column = value.kind === 'record' && value.columns.get(key);
  if (slot) {
    if (value.host) return void x.refuse('writes-host', value.tuple ? 'a constant array' : key);
    if (slot.absence === 'missing' && (member.kind === 'optional' || member.kind === 'undefined'))
      return void x.refuse('mixed-values', `a missing \`${key}\` and an undefined one`);
    x.aliasing.change(value.key, x.site);
    // A change through a copy only counts until the object has its pool.
    if (!x.aliasing.copied.has(value.key)) writeSlot(x, slot, member);
  } else if (column) {
    const cell = toScalar(x, member);
    arrays.forEachOption(x, column, (array) => arrays.storeAt(x, array, value.index, cell));
  } else if (value.kind === 'record' && value.deep?.keys.includes(key)) {
    writePooled(x, value, key, member);
  } else if (value.kind === 'record' && innerRecord(value, key)) {
    x.refuse('replaces-record', key);
  } else if (value.kind !== 'nothing') {
    x.refuse('unknown-property', key);
  }
}

/** Runs `use` on the element of a tuple that the index selects. */
function selectElement(x: Expansion, keys: string[], index: Cell, use: (key: string) => void): void {
  const checked = arrays.checkedIndex(x, index, x.literal(keys.length), 'an array literal');
  if (keys.length > 0)
    for (const key of keys) x.branch(compute(x, '===', checked, x.literal(Number(key))), () => use(key));
}

/** `key` names the place, for when the element is chosen at run time. */
export function getElement(x: Expansion, owner: Value, index: Cell, key: Key): Value {
  const value = unwrap(x, owner);
  if (isTuple(value)) {
    const keys = keysOf(value);
    if (isLiteral(index) && keys.includes(String(index.value))) return getMember(x, value, String(index.value));
    return meet(x, key, (give) => {
      // No index is inside an empty array, so this value is never used.
      if (keys.length === 0) give(scalar(x.literal(0)));
      selectElement(x, keys, index, (each) => give(getMember(x, value, each)));
    });
  }
  switch (value.kind) {
    case 'array':
      return arrays.elementOrHole(x, value, index);
    case 'records': {
      const checked = arrays.checkedIndex(x, index, lengthOf(x, value) ?? x.literal(0), value.name);
      return { kind: 'record', columns: value.columns, index: checked, tuple: false };
    }
    case 'rows': {
      const row = arrays.checkedIndex(x, index, lengthOf(x, value)!, value.name);
      const first = x.define('offset', [row, row]);
      const bound = (at: Cell): Cell => arrays.fromEachOption(x, value.bounds, (array) => arrays.loadAt(x, array, at));
      return {
        ...value.data,
        view: { offset: bound(first), length: bound(x.define('offset', [first, x.literal(1)])) },
      };
    }
    case 'nothing':
      return value;
    default:
      return x.refuse('not-an-array', describe(value));
  }
}

export function setElement(x: Expansion, owner: Value, index: Cell, element: Value): void {
  const value = unwrap(x, owner);
  if (isTuple(value)) {
    const keys = keysOf(value);
    if (keys.length === 0) x.refuse('growing-array');
    else if (isLiteral(index) && keys.includes(String(index.value))) setMember(x, value, String(index.value), element);
    else selectElement(x, keys, index, (key) => setMember(x, value, key, element));
  } else if (value.kind === 'array') {
    arrays.storeElement(x, value, index, toScalar(x, element));
  } else if (value.kind === 'records' || value.kind === 'rows') {
    x.refuse('replaces-record', `${value.name}[…]`);
  } else if (value.kind !== 'nothing') {
    x.refuse('not-an-array', describe(value));
  }
}

/** The elements of an array whose length is known at build time. */
export function spreadElements(x: Expansion, owner: Value, key: Key): Value[] {
  const value = unwrap(x, owner);
  const length = lengthOf(x, value);
  if (length && isLiteral(length))
    return Array.from({ length: length.value }, (_, i) => getElement(x, value, x.literal(i), key));
  if (value.kind !== 'nothing') x.refuse('bad-argument', 'Only an array whose length is a constant can be spread.');
  return [];
}
