/**
 * Private lists that `push`, `pop` and `shift` change. One has a fixed capacity, and a column for each number of its
 * elements. These are copies, so they may be anything that a variable can hold without a private array or a pool.
 */
import { TOO_LONG } from '../../../../../format/src/contracts/values.js';
import type { Cell, FlatArray } from '../../flat.js';
import { LIMITS } from '../../limits.js';
import { arrayAt, checkedIndex, contentOf, loadAt, storeAt } from './array-access.js';
import { countUp } from './array-methods.js';
import { callValue } from '../functions/calls.js';
import type { Expansion } from '../expansion.js';
import { getData, getElement, lengthOf, spreadElements } from '../objects/members.js';
import { compute, toNumber, unwrap } from '../scalars.js';
import { createSlot, meet, readSlot, rebuild, writeSlot } from '../slots.js';
import { isTuple, NOTHING, scalar, UNDEFINED } from '../values.js';
import type { ArrayValue, Key, ListValue, Slot, Value } from '../values.js';

const isPrivate = ({ options }: ArrayValue): boolean => options.some(({ space }) => space === 'private');

/** Whether it refers to memory that is used again once no variable does. */
function isReusable(value: Value): boolean {
  if (value.kind === 'optional') return isReusable(value.value);
  if (value.kind === 'object') return [...value.fields.values()].some((slot) => isReusable(slot.value));
  if (value.kind === 'record') return !!value.deep || [...value.columns.values()].some(isPrivate);
  const array = value.kind === 'rows' ? value.data : value.kind === 'bigints' ? value.words : value;
  return array.kind === 'array' && isPrivate(array);
}

class List implements ListValue {
  readonly kind = 'list';
  private readonly capacity: number;
  private readonly count: Slot;
  /** Each element passes through it, which gives them all one shape. */
  private readonly element: Slot;

  constructor(
    private readonly x: Expansion,
    private readonly key: Key,
  ) {
    const { listLength } = x.source.options;
    x.mayOutgrow ||= !listLength;
    this.capacity = listLength ?? LIMITS.listLength;
    const count = {
      key: x.facts.key(key, 'list.count'),
      name: 'count',
      annotation: 'i32',
      reassigned: true,
    } as const;
    this.count = createSlot(x, count, scalar(x.literal(0)));
    this.element = createSlot(x, { key: x.facts.key(key, 'list.element'), name: 'element' }, NOTHING);
  }

  readonly length = (): Cell => {
    const { x } = this;
    const length = toNumber(x, readSlot(x, this.count));
    x.capacities.set(length, x.literal(this.capacity));
    return length;
  };

  private column(number: number, boolean: boolean): FlatArray {
    const { x } = this;
    const array = arrayAt(x, x.facts.key(this.key, `list.${number}.${boolean}`), { name: 'list', space: 'private' });
    if (!x.allocated.has(array)) {
      x.allocated.set(array, undefined);
      array.length = x.literal(this.capacity);
      contentOf(x, array, { boolean });
      x.prologue.push({ kind: 'allocate', array, at: x.site });
    }
    return array;
  }

  /** An element, from what `use` gives for each column and the cell that passes through it. */
  private mapColumns(use: (column: FlatArray, cell: Cell) => Cell): Value {
    let number = 0;
    return rebuild(this.x, this.element.value, '', (_, cell) => use(this.column(number++, cell!.boolean), cell!));
  }

  private checked(index: Cell): Cell {
    return checkedIndex(this.x, index, this.length(), 'a private list');
  }

  get(index: Cell): Value {
    const place = this.checked(index);
    return this.mapColumns((column) => loadAt(this.x, column, place));
  }

  set(index: Cell, element: Value): void {
    const { x } = this;
    if (isReusable(element))
      return void x.refuse(
        'growing-array',
        'A list that grows cannot hold a private array, or an object that changes once it is there.',
      );
    const place = this.checked(index);
    writeSlot(x, this.element, element);
    this.mapColumns((column, cell) => {
      storeAt(x, column, place, x.define('copy', [cell], { boolean: cell.boolean }));
      return cell;
    });
  }

  push(element: Value): void {
    const [{ x, capacity }, length] = [this, this.length()];
    const what = `${TOO_LONG} ${capacity} elements. Allow more with \`static options = { listLength: ${2 * capacity} }\`.`;
    x.require(compute(x, '<', length, x.literal(capacity)), what);
    writeSlot(x, this.count, scalar(compute(x, '+', length, x.literal(1))));
    this.set(length, element);
  }

  shorten(length: Cell): void {
    const { x } = this;
    const limit = compute(x, '+', this.length(), x.literal(1));
    const checked = checkedIndex(x, toNumber(x, scalar(length)), limit, 'the lengths of a private list');
    writeSlot(x, this.count, scalar(checked));
  }
}

export function createList(x: Expansion, key: Key, items: readonly Value[]): Value {
  if (x.recursion) return x.refuse('recursion', 'make a list that grows');
  const list = new List(x, key);
  for (const item of items) list.push(item);
  return list;
}

function pushAll(x: Expansion, key: Key, list: ListValue, given: Value): void {
  const source = unwrap(x, given);
  const length = isTuple(source) || source.kind === 'text' ? undefined : lengthOf(x, source);
  if (length) countUp(x, x.literal(0), length, (index) => list.push(getElement(x, source, index, key)));
  else for (const item of spreadElements(x, source, key)) list.push(item);
}

/** `pop`, or `shift`. */
function take(x: Expansion, key: Key, list: ListValue, isFirst: boolean): Value {
  const last = compute(x, '-', list.length(), x.literal(1));
  return meet(x, key, (give) =>
    x.branch(
      compute(x, '>=', last, x.literal(0)),
      () => {
        give(list.get(isFirst ? x.literal(0) : last));
        if (isFirst) countUp(x, x.literal(0), last, (i) => list.set(i, list.get(compute(x, '+', i, x.literal(1)))));
        list.shorten(last);
      },
      () => give(UNDEFINED),
    ),
  );
}

export function callOnList(x: Expansion, key: Key, name: string, [receiver, ...args]: readonly Value[]): Value {
  const list = unwrap(x, receiver);
  if (list.kind === 'nothing') return list;
  if (list.kind === 'list') {
    if (name === 'pop' || name === 'shift') return take(x, key, list, name === 'shift');
    if (name === 'pushAll') pushAll(x, key, list, args[0]);
    else for (const each of args) list.push(each);
    return scalar(list.length());
  }
  if (list.kind === 'object' && list.fields.has(name))
    return callValue(x, x.facts.node(key), getData(x, list, name, key), args);
  if (list.kind !== 'object' || !list.tuple || list.host || x.facts.literals.get(list.key) === 'list')
    return x.refuse(
      'growing-array',
      "Only an array literal of the item's own, which no variable is assigned, can change its length.",
    );
  x.facts.literals.set(list.key, 'list');
  x.dropsShapes = x.stale = true;
  return NOTHING;
}
