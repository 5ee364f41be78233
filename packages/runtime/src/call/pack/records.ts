/** Arrays of records, as one column for each property that the kernel uses. */
import { describe } from '../../describe.js';
import type { Nested } from '../capture.js';
import { Numbers } from './numbers.js';
import type { Packing } from './packing.js';

type Fields = Record<string, unknown>;

interface Column {
  readonly key: string;
  readonly records: Fields[];
  /** Several, if several fields hold the same records. */
  readonly inputs: number[];
  readonly name: (index: number) => string;
}

function areSame(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a === b || (a.length === b.length && a.every((each, i) => each === b[i]));
}

function columnsOf(packing: Packing, all: readonly Nested[]): Column[] {
  const columns: Column[] = [];
  for (const { input, items } of all) {
    const { key, name, within = [] } = packing.input(input) as { key: string; name: string; within?: string[] };
    const inner = (item: unknown): unknown => within.reduce((holder, each) => (holder as Fields | null)?.[each], item);
    const records = (within.length > 0 ? items.map(inner) : [...items]) as Fields[];
    const known = columns.find((column) => column.key === key && areSame(column.records, records));
    const nameOf = (i: number): string => [`${name.split('[]')[0]}[${i}]`, ...within].join('.');
    if (known) known.inputs.push(input);
    else columns.push({ key, records, inputs: [input], name: nameOf });
  }
  return columns;
}

/** A record in two places would be two copies, and a write to one would not show in the other. */
function checkDistinct(packing: Packing, written: Column, columns: readonly Column[]): void {
  const places = new Map<Fields, number>();
  const refuse = (index: number, other: string): never => {
    const problem = `and \`${other}\` are one object, whose \`${written.key}\` the kernel writes. Give each its own, or reach it through an index.`;
    throw packing.error(written.name(index), problem);
  };
  written.records.forEach((record, i) => {
    if (places.has(record)) refuse(places.get(record)!, written.name(i));
    if (Object.isFrozen(record)) throw packing.error(written.name(i), 'is frozen, and the kernel writes it.');
    places.set(record, i);
  });
  for (const other of columns) {
    if (other === written || other.key !== written.key) continue;
    other.records.forEach((record, i) => places.has(record) && refuse(places.get(record)!, other.name(i)));
  }
}

function packColumn(packing: Packing, column: Column, columns: readonly Column[]): void {
  const began = performance.now();
  const { key, records, inputs, name } = column;
  const numbers = new Numbers(packing, inputs);
  const data = new Float64Array(records.length);
  const nameOf = (i: number): string => `${name(i)}.${key}`;
  for (let i = 0; i < records.length; i++) {
    const record = records[i];
    if (typeof record !== 'object' || record === null)
      throw packing.error(name(i), `must be an object, not ${describe(record)}.`);
    data[i] = numbers.take(record[key], i, nameOf);
  }
  if (numbers.isWritten) checkDistinct(packing, column, columns);
  numbers.setKinds();
  for (const input of inputs) packing.values[input] = data;
  packing.copied(inputs, began, data.byteLength, () =>
    records.forEach((record, i) => numbers.store(record, key, data[i])),
  );
}

export function packRecords(packing: Packing): void {
  const all = packing.nested((input) => input.shape === 'list' && input.key !== undefined);
  const columns = columnsOf(packing, all);
  for (const column of columns) packColumn(packing, column, columns);
}
