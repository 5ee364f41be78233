/** Properties and elements of every sort of value. */
import { HIDDEN } from '../../../../../format/src/tree/columns.js';
import type { Annotation } from '../../../../../format/src/tree/nodes.js';
import {
  bufferOf,
  callMember,
  characterAt,
  createPooled,
  getColumnMember,
  getRecord,
  hasCode,
  lengthOfBigInts,
  lengthOfRecords,
  lengthOfText,
  loadBigInt,
  newIdentity,
  readPooled,
  rowOfTable,
  setColumnMember,
  setRecord,
  setRowOfTable,
  storeBigInt,
  writePooled,
} from '../../features.js';
import { isLiteral, type Cell } from '../../flat.js';
import * as arrays from '../arrays/array-access.js';
import type { Expansion } from '../expansion.js';
import { decoded } from '../inputs.js';
import { compute, toScalar, unwrap } from '../scalars.js';
import { createSlot, meet, readSlot, writeSlot } from '../slots.js';
import {
  describe,
  isPublic,
  isTuple,
  type Key,
  keysOf,
  mapValues,
  type RowsValue,
  scalar,
  SERIAL,
  type Slot,
  UNDEFINED,
  type Value,
} from '../values.js';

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
  const pool = x.facts.pools.get(key);
  if (pool)
    return createPooled(
      x,
      pool,
      mapValues(properties, ({ value }) => value),
      tuple,
    );
  const fields = mapValues(properties, ({ value, annotation, absence }, name) =>
    createSlot(
      x,
      { key: x.facts.key(key, name), name: '', annotation, absence, isHidden: name.startsWith(HIDDEN) },
      value,
    ),
  );
  if (x.facts.identified.has(key))
    fields.set(SERIAL, createSlot(x, { key: x.facts.key(key, SERIAL), name: '' }, scalar(newIdentity(x))));
  x.aliasing.create(key);
  return { kind: 'object', key, fields, tuple, host, inputs };
}

export function lengthOf(x: Expansion, value: Value): Cell | undefined {
  if (isTuple(value)) return x.literal(keysOf(value).length);
  if (value.kind === 'array') return arrays.lengthOfArray(x, value);
  if (value.kind === 'rows') return compute(x, '>>', arrays.lengthOfArray(x, value.bounds), x.literal(1));
  if (value.kind === 'bigints') return lengthOfBigInts(x, value);
  if (value.kind === 'text') return lengthOfText(x, value);
  if (value.kind === 'list') return value.length();
  return value.kind === 'records' ? lengthOfRecords(x, value) : undefined;
}

/** A property, or what its getter gives. `node` is the tree's, which tells this read from others. */
export function getMember(x: Expansion, owner: Value, key: string, node: object): Value {
  const value = unwrap(x, owner);
  const otherwise = (): Value => getData(x, value, key, x.key(node));
  return hasCode(x, value, key) ? callMember(x, value, key, { role: 'get', node, args: [], otherwise }) : otherwise();
}

export function getData(x: Expansion, value: Value, key: string, place: Key): Value {
  const length = key === 'length' ? lengthOf(x, value) : undefined;
  if (length) return scalar(length);
  if (value.kind === 'nothing') return value;
  if (value.kind === 'array' && key === 'buffer') return bufferOf(x, value);
  if (value.kind === 'function') return value.own?.functions.get(key) ?? x.refuse('unknown-property', key);
  if (value.kind === 'object') {
    const slot = value.fields.get(key);
    if (slot) return readSlot(x, slot);
    if (key in (value.tuple ? Array : Object).prototype) return x.refuse('unknown-property', key);
    if (isPublic(key)) x.expect(value.inputs, key, 'absent');
    return UNDEFINED;
  }
  if (value.kind !== 'record') return x.refuse('unknown-property', key);
  if (value.deep?.keys.includes(key)) return readPooled(x, value, key);
  return getColumnMember(x, value, key, place) ?? x.refuse('unknown-property', key);
}

export function setMember(x: Expansion, owner: Value, key: string, member: Value, node: object): void {
  const value = unwrap(x, owner);
  const otherwise = (): Value => (setData(x, value, key, member), UNDEFINED);
  if (hasCode(x, value, key)) callMember(x, value, key, { role: 'set', node, args: [member], otherwise });
  else otherwise();
}

function setData(x: Expansion, value: Value, key: string, member: Value): void {
  const slot = value.kind === 'object' && value.fields.get(key);
  if (slot) {
    if (value.host) return void x.refuse('writes-host', value.tuple ? 'a constant array' : key);
    if (slot.absence === 'missing' && (member.kind === 'optional' || member.kind === 'undefined'))
      return void x.refuse('mixed-values', `a missing \`${key}\` and an undefined one`);
    x.aliasing.change(value.key, x.site);
    // A change through a copy only counts until the object has its pool.
    if (!x.aliasing.copied.has(value.key)) writeSlot(x, slot, member);
  } else if (value.kind === 'record' && value.deep?.keys.includes(key)) {
    writePooled(x, value, key, member);
  } else if (value.kind === 'list' && key === 'length') {
    value.shorten(toScalar(x, member));
  } else if (value.kind === 'function') {
    // A kernel can only read the functions that a factory gives it for good, so other properties do not matter.
    if (member.kind === 'function' && value.own?.steps === x.steps) value.own.functions.set(key, member);
    else value.own?.functions.delete(key);
  } else if (value.kind !== 'nothing' && !(value.kind === 'record' && setColumnMember(x, value, key, member))) {
    x.refuse('unknown-property', key);
  }
}

const isPrivate = ({ bounds }: RowsValue): boolean => bounds.options.every(({ space }) => space === 'private');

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
    if (isLiteral(index) && keys.includes(String(index.value))) return getData(x, value, String(index.value), key);
    return meet(x, key, (give) => {
      // No index is inside an empty array, so this value is never used.
      if (keys.length === 0) give(scalar(x.literal(0)));
      selectElement(x, keys, index, (each) => give(getData(x, value, each, x.facts.key(key, each))));
    });
  }
  switch (value.kind) {
    case 'array':
      return arrays.elementOrHole(x, value, index);
    case 'bigints':
      return loadBigInt(x, value, index);
    case 'list':
      return value.get(index);
    case 'text':
      return characterAt(x, value, index);
    case 'records':
      return getRecord(x, value, index, key);
    case 'rows': {
      const row = arrays.checkedIndex(x, index, lengthOf(x, value)!, value.name);
      if (isPrivate(value)) return rowOfTable(x, value, row);
      return decoded(x, { ...value.data, view: arrays.loadView(x, value.bounds, row) });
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
    if (keys.length === 0) x.refuse('growing-array', 'This array is empty, and only `push` makes one longer.');
    else if (isLiteral(index) && keys.includes(String(index.value))) setData(x, value, String(index.value), element);
    else selectElement(x, keys, index, (key) => setData(x, value, key, element));
  } else if (arrays.hasHoles(value) && (element.kind === 'array' || element.kind === 'object')) {
    x.refuse('too-large', 'An array from `new Array(n)` has room for numbers only.');
  } else if (value.kind === 'array') {
    arrays.storeElement(x, value, index, toScalar(x, element));
  } else if (value.kind === 'bigints') {
    storeBigInt(x, value, index, element);
  } else if (value.kind === 'list') {
    value.set(index, element);
  } else if (value.kind === 'records') {
    setRecord(x, value, index, element);
  } else if (value.kind === 'rows') {
    if (isPrivate(value)) setRowOfTable(x, value, index, element);
    else x.refuse('replaces-record', `${value.name}[…]`);
  } else if (value.kind !== 'nothing') {
    x.refuse('not-an-array', describe(value));
  }
}

/** The elements of an array whose length is known at build time. */
export function spreadElements(x: Expansion, owner: Value, key: Key): Value[] {
  const value = unwrap(x, owner);
  const length = lengthOf(x, value);
  if (length && isLiteral(length) && value.kind !== 'text')
    return Array.from({ length: length.value }, (_, i) => getElement(x, value, x.literal(i), x.facts.key(key, i)));
  if (value.kind !== 'nothing') x.refuse('bad-argument', 'Only an array whose length is a constant can be spread.');
  return [];
}
