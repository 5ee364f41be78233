/** The host's tables: records, and the objects, arrays, strings and references inside them. */
import {
  BIGINT,
  BOUNDS,
  DATA,
  FUNCTION,
  INDEX,
  INTO_OBJECT,
  ITEM,
  PRESENT,
  selfKey,
  tableKey,
  TEXT,
} from '../../../../../format/src/tree/columns.js';
import type { Derivation } from '../../../../../format/src/tree/nodes.js';
import { loadBigIntColumn, storeBigIntColumn } from '../../features.js';
import type { Cell } from '../../flat.js';
import { checkedIndex, lengthOfArray, loadColumn, loadView, storeColumn } from '../arrays/array-access.js';
import type { Expansion } from '../expansion.js';
import { decoded } from '../inputs.js';
import { asRead, checkCurrent, noteMutation, replaceRecord } from './replacing.js';
import { compute, toScalar } from '../scalars.js';
import { innerRecord, NOTHING, scalar } from '../values.js';
import type { ArrayValue, Key, RecordsValue, RecordValue, Value } from '../values.js';

export function lengthOfRecords(x: Expansion, { columns, view }: RecordsValue): Cell {
  const [first] = columns.values();
  return view?.length ?? lengthOfArray(x, first);
}

/** The columns under a key. Where they refer to the record's own table, one more level of it is spelled out. */
function columnsUnder(record: RecordValue, key: string): RecordValue | undefined {
  const inner = innerRecord(record, key);
  const table = [...record.columns.keys()].find((name) => name.startsWith(tableKey('')));
  if (!inner || !table) return inner;
  const self = selfKey(table.slice(tableKey('').length));
  const columns = [...inner.columns].flatMap(([name, column]): [string, ArrayValue][] => {
    if (!name.endsWith(self)) return [[name, column]];
    const path = name.slice(0, -self.length);
    const items = [...record.columns].map(([own, each]): [string, ArrayValue] => [
      path + ITEM + INTO_OBJECT + own,
      each,
    ]);
    return [[path + INDEX, column], ...items];
  });
  return { ...inner, columns: new Map(columns) };
}

function loadFunction(x: Expansion, record: RecordValue): Value {
  const ids = new Set<number>();
  for (const { input } of record.columns.get(FUNCTION)!.options) {
    const { linked } = x.source.inputs[input!] as Extract<Derivation, { gives: 'function' }>;
    x.isOpen ||= !linked;
    if (!linked) return NOTHING;
    for (const id of linked.ids) ids.add(id);
  }
  const tag = loadColumn(x, record, FUNCTION);
  const value: Value = { kind: 'functions', ids: [...ids], tag };
  return { kind: 'optional', present: compute(x, '>=', tag, x.literal(0)), value };
}

function valueOf(x: Expansion, inner: RecordValue, name: string, key: Key): Value {
  const { columns, index } = inner;
  if (columns.has(INDEX)) {
    const place = loadColumn(x, inner, INDEX);
    // The table has a first entry even if it is empty.
    const target = { ...inner, index: compute(x, 'max', place, x.literal(0)) };
    const value = valueOf(x, columnsUnder(target, ITEM)!, name, key);
    return { kind: 'optional', present: compute(x, '>=', place, x.literal(0)), value };
  }
  if (columns.has(BIGINT)) return loadBigIntColumn(x, inner);
  if (columns.has(FUNCTION)) return loadFunction(x, inner);
  if (!columns.has(BOUNDS)) return asRead(x, inner, key);
  const view = loadView(x, columns.get(BOUNDS)!, index);
  if (columns.has(DATA)) return decoded(x, { ...columns.get(DATA)!, view });
  if (columns.has(TEXT)) return { kind: 'text', units: { ...columns.get(TEXT)!, view } };
  return { kind: 'records', name, columns: new Map([...columns].filter(([each]) => each !== BOUNDS)), view };
}

/** `node` names the place of the read. Gives nothing for a key that has no columns. */
export function getColumnMember(x: Expansion, record: RecordValue, key: string, node: Key): Value | undefined {
  checkCurrent(x, record);
  if (!record.columns.has(key)) {
    const inner = columnsUnder(record, key);
    return inner && valueOf(x, inner, key, node);
  }
  const value = scalar(loadColumn(x, record, key));
  const presence = key + INTO_OBJECT + PRESENT;
  if (!record.columns.has(presence)) return value;
  return { kind: 'optional', present: compute(x, 'truthy', loadColumn(x, record, presence)), value };
}

export function storeNumber(x: Expansion, record: RecordValue, key: string, value: Value): void {
  storeColumn(x, record, key, toScalar(x, value));
  const presence = key + INTO_OBJECT + PRESENT;
  if (record.columns.has(presence)) storeColumn(x, record, presence, x.literal(1));
}

function replace(x: Expansion, target: RecordValue, value: Value, name: string): void {
  if (!target.columns.has(BIGINT)) return replaceRecord(x, target, value, name);
  noteMutation(x, target.columns.get(BIGINT)!);
  storeBigIntColumn(x, target, value);
}

/** Gives whether the key has columns. */
export function setColumnMember(x: Expansion, record: RecordValue, key: string, value: Value): boolean {
  checkCurrent(x, record);
  if (record.columns.has(key)) {
    noteMutation(x, record.columns.get(key)!);
    storeNumber(x, record, key, value);
    return true;
  }
  const inner = columnsUnder(record, key);
  if (inner) replace(x, inner, value, key);
  return !!inner;
}

function elementColumns(x: Expansion, records: RecordsValue, index: Cell): RecordValue {
  const { columns, name, view } = records;
  const checked = checkedIndex(x, index, lengthOfRecords(x, records), name);
  const record: RecordValue = {
    kind: 'record',
    columns,
    index: view ? x.define('offset', [view.offset, checked]) : checked,
    tuple: false,
  };
  return innerRecord(record, ITEM) ?? record;
}

export function getRecord(x: Expansion, records: RecordsValue, index: Cell, node: Key): Value {
  return valueOf(x, elementColumns(x, records, index), `${records.name}[…]`, node);
}

export function setRecord(x: Expansion, records: RecordsValue, index: Cell, value: Value): void {
  replace(x, elementColumns(x, records, index), value, `${records.name}[…]`);
}
