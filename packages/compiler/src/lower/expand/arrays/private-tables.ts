/**
 * A private array of arrays with too many rows to keep each apart. The rows lie in one array, and trade places by their
 * bounds, as the host's rows would.
 */
import { isLiteral, type Cell } from '../../flat.js';
import { isHostSize } from '../../host-size.js';
import { checkedIndex, contentOf, type Element, elementsOf, loadView, storeElement } from './array-access.js';
import { countUp, privateArray } from './array-methods.js';
import type { Expansion } from '../expansion.js';
import { getElement, lengthOf, setElement } from '../objects/members.js';
import { compute, unwrap } from '../scalars.js';
import { NOTHING, type Key, type RowsValue, type Value } from '../values.js';

export interface RowType {
  /** From the attempt that learnt it. */
  readonly length: Cell;
  readonly element?: Element;
  readonly hasHoles?: boolean;
  readonly boolean?: boolean;
}

/** A length that the host knows, computed again where it is wanted. */
function recomputed(x: Expansion, cell: Cell): Cell {
  const { op, args, input, array, annotation } = cell;
  if (isLiteral(cell)) return x.literal(cell.value);
  if (op === 'copy' || array?.length) return recomputed(x, array?.length ?? args[0]);
  if (args.length === 0) return x.cell(op, [], { input, array, annotation });
  return compute(x, op, ...args.map((arg) => recomputed(x, arg)));
}

/** For an array of numbers that this iteration has made, and that nothing outside it holds. A copy can stand for that. */
export function rowTypeOf(x: Expansion, row: Value): RowType | undefined {
  if (row.kind === 'object') {
    const values = [...row.fields.values()].map(({ value }) => value);
    const isNew = row.tuple && !row.host && x.aliasing.isBornInLoop(row.key) && !x.aliasing.copied.has(row.key);
    const holds = (boolean: boolean): boolean =>
      values.every((value) => value.kind === 'scalar' && value.cell.boolean === boolean);
    return isNew && (holds(false) || holds(true))
      ? { length: x.literal(values.length), boolean: !holds(false) }
      : undefined;
  }
  if (row.kind !== 'array' || row.view || row.options.length > 1) return undefined;
  const [array] = row.options;
  if (array.space !== 'private' || array.words || x.allocated.get(array) !== x.loop) return undefined;
  const [element] = elementsOf(array);
  return { length: array.length!, element, hasHoles: !!array.filled, boolean: !element && contentOf(x, array).boolean };
}

export function mayBeTable(x: Expansion, count: Cell): boolean {
  return isHostSize(count) && !x.recursion;
}

/** `eachRow` gives every row in turn. */
export function createTable(
  x: Expansion,
  key: Key,
  count: Cell,
  eachRow: (take: (index: Cell, row: Value) => void) => void,
): Value {
  const { length, element, hasHoles, boolean } = x.facts.rows.get(key)!;
  const size = recomputed(x, length);
  const data = privateArray(x, x.facts.key(key, 'rows'), compute(x, '*', count, size), element, hasHoles);
  const bounds = privateArray(x, x.facts.key(key, 'bounds'), compute(x, '*', count, x.literal(2)), 'i32');
  if (data.kind !== 'array' || bounds.kind !== 'array') return NOTHING;
  for (const array of bounds.options) array.rowLength = size;
  if (!element) for (const array of data.options) contentOf(x, array, { boolean });
  const table: RowsValue = { kind: 'rows', name: 'a private array', data, bounds };
  eachRow((index, row) => {
    if (row.kind !== 'nothing' && !rowTypeOf(x, row)) refuseRow(x);
    const offset = compute(x, '*', index, size);
    setBounds(x, table, index, offset, size);
    countUp(x, x.literal(0), size, (column) => {
      const value = getElement(x, row, column, x.facts.key(key, 'element'));
      const store = (given: Value): void => setElement(x, data, compute(x, '+', offset, column), given);
      if (value.kind === 'optional') x.branch(value.present, () => store(value.value));
      else store(value);
    });
  });
  return table;
}

function refuseRow(x: Expansion): void {
  x.refuse('too-large', 'The rows of a private table this long can only be made with it, and trade places.');
}

function setBounds(x: Expansion, { bounds }: RowsValue, row: Cell, ...pair: [offset: Cell, length: Cell]): void {
  const first = compute(x, '*', row, x.literal(2));
  pair.forEach((value, i) => storeElement(x, bounds, compute(x, '+', first, x.literal(i)), value));
}

export function rowOfTable(x: Expansion, { data, bounds }: RowsValue, row: Cell): Value {
  const view = loadView(x, bounds, row);
  const size = bounds.options.length === 1 && bounds.options[0].rowLength;
  return { ...data, view: size ? { ...view, length: recomputed(x, size) } : view };
}

export function setRowOfTable(x: Expansion, table: RowsValue, index: Cell, given: Value): void {
  const row = unwrap(x, given);
  if (row.kind === 'nothing') return;
  const { options } = table.data;
  if (row.kind !== 'array' || !row.view || row.view.part || ![row.options, options].every(({ length }) => length === 1))
    return refuseRow(x);
  if (row.options[0] !== options[0]) return refuseRow(x);
  setBounds(x, table, checkedIndex(x, index, lengthOf(x, table)!, table.name), row.view.offset, row.view.length);
}
