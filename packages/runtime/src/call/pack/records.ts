/** Tables of records, as one column for each property that the kernel uses. */
import { describe } from '../../describe.js';
import { haveSameItems } from '../capture.js';
import { checkAliases } from './aliases.js';
import { packDerived } from './derived.js';
import { Numbers } from './numbers.js';
import type { Packing } from './packing.js';
import { Replacements } from './replacements.js';
import type { Fields, Table } from './tables.js';

export interface Column {
  readonly key: string;
  readonly table: Table;
  /** Several, if several fields hold the same records. */
  readonly inputs: number[];
  /** Whether the kernel changes the property in these objects, and does not only put others in their places. */
  changes: boolean;
  /** Once it is packed: writes the value at an index to an object, if the kernel has changed it or `always`. */
  copyTo?(record: Fields, index: number, always?: boolean): void;
}

function columnsOf(packing: Packing, replacements: Replacements): Column[] {
  const columns: Column[] = [];
  for (const nested of packing.nested((input) => input.shape === 'list' && input.key !== undefined)) {
    const { key } = packing.input(nested.input) as { key: string };
    const table = packing.table(nested);
    const isShared = (other: Table): boolean =>
      !replacements.replacedIn(other) && !replacements.replacedIn(table) && haveSameItems(other.items, table.items);
    const known = columns.find((column) => column.key === key && isShared(column.table));
    if (known) known.inputs.push(nested.input);
    else columns.push({ key, table, inputs: [nested.input], changes: false });
  }
  return columns;
}

/** Gives false at the first record that has no number there. */
function copyColumn(records: readonly (Fields | undefined)[], key: string, data: Float64Array): boolean {
  for (let i = 0; i < records.length; i++) {
    const record = records[i];
    const value = typeof record === 'object' && record?.[key];
    if (typeof value !== 'number') return false;
    data[i] = value;
  }
  return true;
}

function packColumn(packing: Packing, column: Column, replacements: Replacements): void {
  const began = performance.now();
  const { key, table, inputs } = column;
  const records = table.items as Fields[];
  const numbers = new Numbers(packing, inputs);
  const data = packing.spares.array(`data ${inputs[0]}`, Float64Array, records.length);
  const nameOf = (i: number): string => `${table.name(i)}.${key}`;
  const isOptional = inputs.every((input) => 'optional' in packing.input(input));
  const isCopied = numbers.arePlain && copyColumn(records, key, data);
  if (isCopied) numbers.noteAll(data);
  for (let i = 0; i < records.length && !isCopied; i++) {
    const record = records[i];
    if (typeof record !== 'object' || record === null)
      throw packing.error(table.name(i), `must be an object, not ${describe(record)}.`);
    const value = record[key];
    data[i] = isOptional && (value === undefined || value === null) ? numbers.absent : numbers.take(value, i, nameOf);
  }
  numbers.setKinds();
  for (const input of inputs) packing.values[input] = data;
  // The host may change other records meanwhile, so only the values that the kernel changes go back.
  const sent = numbers.isWritten ? packing.spares.copyOf(`sent ${inputs[0]}`, Float64Array, data) : data;
  const copyTo = (record: Fields, i: number, always = false): void => {
    if (always || !Object.is(data[i], sent[i])) numbers.store(record, key, data[i]);
  };
  column.copyTo = copyTo;
  column.changes = numbers.isWritten && !replacements.leavesUnchanged(table);
  packing.copied(inputs, began, data.byteLength, () => {
    const isReplaced = replacements.replacedIn(table);
    if (column.changes) records.forEach((record, i) => isReplaced?.(i) || copyTo(record, i));
  });
}

export function packRecords(packing: Packing): void {
  const ids = new Map<unknown, number>();
  const replacements = new Replacements(packing, packDerived(packing, ids), ids);
  const columns = columnsOf(packing, replacements);
  for (const column of columns) packColumn(packing, column, replacements);
  const isAccessed = (input: number): boolean => packing.use(input).read || packing.use(input).written;
  checkAliases(
    packing,
    columns.filter(({ inputs }) => inputs.some(isAccessed)),
  );
  replacements.prepare(columns);
}
