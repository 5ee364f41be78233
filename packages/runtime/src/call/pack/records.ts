/** Arrays of records, as one column for each property that the kernel uses. */
import { describe } from '../../describe.js';
import type { Nested } from '../capture.js';
import { checkExpectation } from '../expectations.js';
import { checkAliases } from './aliases.js';
import { Numbers } from './numbers.js';
import type { Packing } from './packing.js';

export type Fields = Record<string, unknown>;

export interface Column {
  readonly key: string;
  readonly records: Fields[];
  /** Several, if several fields hold the same records. */
  readonly inputs: number[];
  readonly name: (index: number) => string;
}

function areSame(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a === b || (a.length === b.length && a.every((each, i) => each === b[i]));
}

function recordsOf(packing: Packing, { input, items }: Nested): Pick<Column, 'records' | 'name'> {
  const { name, within = [] } = packing.input(input) as { name: string; within?: string[] };
  const inner = (item: unknown): unknown => within.reduce((holder, each) => (holder as Fields | null)?.[each], item);
  const records = (within.length > 0 ? items.map(inner) : [...items]) as Fields[];
  return { records, name: (i) => [`${name.split('[]')[0]}[${i}]`, ...within].join('.') };
}

function columnsOf(packing: Packing, all: readonly Nested[]): Column[] {
  const columns: Column[] = [];
  for (const nested of all) {
    const { key } = packing.input(nested.input) as { key: string };
    const { records, name } = recordsOf(packing, nested);
    const known = columns.find((column) => column.key === key && areSame(column.records, records));
    if (known) known.inputs.push(nested.input);
    else columns.push({ key, records, inputs: [nested.input], name });
  }
  return columns;
}

function packColumn(packing: Packing, { key, records, inputs, name }: Column): void {
  const began = performance.now();
  const numbers = new Numbers(packing, inputs);
  const data = new Float64Array(records.length);
  const nameOf = (i: number): string => `${name(i)}.${key}`;
  for (let i = 0; i < records.length; i++) {
    const record = records[i];
    if (typeof record !== 'object' || record === null)
      throw packing.error(name(i), `must be an object, not ${describe(record)}.`);
    data[i] = numbers.take(record[key], i, nameOf);
  }
  numbers.setKinds();
  for (const input of inputs) packing.values[input] = data;
  // The host may change other records meanwhile, so only the values that the kernel changes go back.
  const sent = numbers.isWritten ? data.slice() : data;
  packing.copied(inputs, began, data.byteLength, () =>
    records.forEach((record, i) => Object.is(data[i], sent[i]) || numbers.store(record, key, data[i])),
  );
}

function packIdentities(packing: Packing): void {
  const { name: kernel, summary } = packing.request.descriptor;
  const ids = new Map<unknown, number>();
  for (const nested of packing.nested(({ shape }) => shape === 'identities')) {
    const { records, name } = recordsOf(packing, nested);
    for (const expectation of summary.expects?.filter(([input]) => input === nested.input) ?? []) {
      records.forEach((record, i) => checkExpectation(kernel, name(i), record, expectation));
    }
    if (!packing.use(nested.input).used) continue;
    packing.values[nested.input] = Int32Array.from(
      records,
      (record) => ids.get(record) ?? ids.set(record, ids.size).size - 1,
    );
  }
}

export function packRecords(packing: Packing): void {
  const columns = columnsOf(
    packing,
    packing.nested((input) => input.shape === 'list' && input.key !== undefined),
  );
  for (const column of columns) packColumn(packing, column);
  const isAccessed = (input: number): boolean => packing.use(input).read || packing.use(input).written;
  checkAliases(
    packing,
    columns.filter(({ inputs }) => inputs.some(isAccessed)),
  );
  packIdentities(packing);
}
