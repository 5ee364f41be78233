/** The array methods that visit each element, such as `map` and `indexOf`. */
import { isLiteral, type Cell } from '../../flat.js';
import { LIMITS } from '../../limits.js';
import { type Element, elementsOf, hasHoles } from './array-access.js';
import {
  countUp,
  createArrayLiteral,
  mayHoldObjects,
  mirrorOf,
  partOf,
  position,
  privateArray,
} from './array-methods.js';
import { callValue } from '../functions/calls.js';
import type { Expansion } from '../expansion.js';
import { mayBeList } from './host-methods.js';
import { getData, getElement, lengthOf, setElement } from '../objects/members.js';
import { createTable, mayBeTable, type RowType, rowTypeOf } from './private-tables.js';
import { areEqual, compute, toCondition, toNumber, unwrap } from '../scalars.js';
import { createSlot, either, meet, meetScalar, readSlot, writeSlot } from '../slots.js';
import { callTextMethod } from '../texts.js';
import { isTuple, LONGEST_TUPLE, NOTHING, scalar, UNDEFINED, type Key, type Value } from '../values.js';

/** One call of a method. */
interface Visit {
  readonly x: Expansion;
  readonly key: Key;
  readonly array: Value;
  readonly length: Cell;
  readonly args: readonly Value[];
  readonly backwards?: boolean;
}

/** Stands for the call of a callback, which has no node in the tree. */
const CALLBACK = {};

function invoke(x: Expansion, callback: Value = UNDEFINED, ...args: Value[]): Value {
  return callValue(x, CALLBACK, callback, args);
}

function elementAt({ x, array }: Visit, index: Cell): Value {
  return getElement(x, array, index, x.key('element'));
}

function callbackAt(visit: Visit, index: Cell, element = elementAt(visit, index)): Value {
  return invoke(visit.x, visit.args[0], element, scalar(index), visit.array);
}

/** Most methods pass over the holes of `new Array(n)`. */
function unlessHole({ x, array }: Visit, element: Value, use: (element: Value) => void): void {
  if (!hasHoles(array) || element.kind !== 'optional') return use(element);
  x.branch(element.present, () => use(element.value));
}

/** The test of a method that passes over holes. */
function filledAnd(visit: Visit, test: (element: Value, index: Cell) => Cell): typeof test {
  const { x, array } = visit;
  if (!hasHoles(array)) return test;
  return (element, index) =>
    meetScalar(x, true, (give) => {
      give(x.literal(false));
      unlessHole(visit, element, (present) => give(test(present, index)));
    });
}

/** For a method whose result would have holes too. */
function filledElementAt(visit: Visit, index: Cell): Value {
  const element = elementAt(visit, index);
  return hasHoles(visit.array) ? unwrap(visit.x, element) : element;
}

/** Each unrolled step, or the loop's one body, is a place of its own. */
function eachIndex(
  { x, key, array, length, backwards }: Visit,
  from: number,
  body: (index: Cell) => void,
  unroll = isTuple(array),
): void {
  const { place } = x.frame;
  const step = (name: number | 'loop', index: Cell): void => {
    x.frame.place = x.facts.key(key, name);
    body(backwards ? mirrorOf(x, length, index) : index);
  };
  if (unroll) for (let i = from; i < length.value!; i++) step(i, x.literal(i));
  else countUp(x, x.literal(from), length, (index) => step('loop', index));
  x.frame.place = place;
}

/** `found` for the first element that passes the test, or else `missing`. */
function search(
  visit: Visit,
  test: (element: Value, index: Cell) => Cell,
  found: (element: Value, index: Cell) => Value,
  missing: Value,
): Value {
  const { x, key } = visit;
  const label = { name: 'search' };
  return meet(x, key, (give) => {
    give(missing);
    const step = (index: Cell): void => {
      const element = elementAt(visit, index);
      x.branch(test(element, index), () => {
        give(found(element, index));
        x.emit({ kind: 'break', label });
      });
    };
    x.emit({ kind: 'block', label, body: x.nested(() => eachIndex(visit, 0, step)) });
  });
}

function passes(visit: Visit): (element: Value, index: Cell) => Cell {
  return (element, index) => toCondition(visit.x, callbackAt(visit, index, element));
}

function anyOf(visit: Visit, test: (element: Value, index: Cell) => Cell, answer = true): Value {
  const { x } = visit;
  return search(visit, test, () => scalar(x.literal(answer)), scalar(x.literal(!answer)));
}

function indexWhere(visit: Visit, test: (element: Value, index: Cell) => Cell): Value {
  return search(visit, test, (_, index) => scalar(index), scalar(visit.x.literal(-1)));
}

/** The test of `indexOf`, or with `findsNaN` of `includes`. */
function isSought(
  { x, length, args: [sought = UNDEFINED, from] }: Visit,
  findsNaN: boolean,
): (element: Value, index: Cell) => Cell {
  const first = position(x, from, length, x.literal(0));
  const isNaN = (value: Value): Cell => compute(x, '!', areEqual(x, value, value));
  return (element, index) => {
    const equal = areEqual(x, element, sought);
    const same = findsNaN ? compute(x, 'or', equal, compute(x, 'and', isNaN(element), isNaN(sought))) : equal;
    return from ? compute(x, 'and', compute(x, '>=', index, first), same) : same;
  };
}

function reduce(visit: Visit): Value {
  const { x, key, array, args } = visit;
  const from = args.length > 1 ? 0 : 1;
  const first = visit.backwards ? mirrorOf(x, visit.length, x.literal(0)) : x.literal(0);
  let result = args.length > 1 ? args[1] : filledElementAt(visit, first);
  const next = (sum: Value, index: Cell, element = elementAt(visit, index)): Value =>
    invoke(x, args[0], sum, element, scalar(index), array);
  if (isTuple(array)) {
    eachIndex(visit, from, (index) => void (result = next(result, index)));
    return result;
  }
  const slot = createSlot(x, { key, name: 'reduced', reassigned: true }, result);
  eachIndex(visit, from, (index) =>
    unlessHole(visit, elementAt(visit, index), (element) =>
      writeSlot(x, slot, next(readSlot(x, slot), index, element)),
    ),
  );
  return readSlot(x, slot);
}

function isShort(length: Cell): boolean {
  return isLiteral(length) && Number.isInteger(length.value) && length.value >= 0 && length.value <= LONGEST_TUPLE;
}

/** A new array of the visit's length. A short plain one is a tuple, so it can hold any values. */
function collect(visit: Visit, element: Element | undefined, make: (index: Cell) => Value): Value {
  const { x, key, array, length } = visit;
  const unroll = isTuple(array) || isShort(length) || x.facts.unrolled.has(key);
  if (unroll && isLiteral(length) && !element) {
    const items: Value[] = [];
    eachIndex(visit, 0, (index) => void items.push(make(index)), true);
    return createArrayLiteral(x, key, items);
  }
  if (x.facts.rows.has(key))
    return createTable(x, key, length, (take) => eachIndex(visit, 0, (index) => take(index, make(index)), false));
  const result = privateArray(x, key, length, element);
  let holdsNumbers = true;
  let row: RowType | undefined;
  const fillIn = (index: Cell): void => {
    const item = make(index);
    holdsNumbers =
      item.kind === 'scalar' || item.kind === 'optional' || item.kind === 'nothing' || item.kind === 'undefined';
    if (holdsNumbers || element) setElement(x, result, index, item);
    else row = rowTypeOf(x, item);
  };
  eachIndex(visit, 0, fillIn, false);
  if (holdsNumbers || element) return result;
  const areFew = isLiteral(length) && length.value <= LIMITS.objectArrayLength;
  if (row && !areFew && mayBeTable(x, length)) x.facts.rows.set(key, row);
  else if (mayHoldObjects(x, length)) x.facts.unrolled.add(key);
  else return NOTHING;
  x.stale = true;
  return NOTHING;
}

/** `map` and `slice` give an array of their receiver's type. */
function collectAlike(visit: Visit, make: (index: Cell) => Value): Value {
  const options = visit.array.kind === 'array' ? visit.array.options : [];
  const types = new Set(
    options.flatMap<Element | undefined>((option) => (option.elements.length > 0 ? elementsOf(option) : [undefined])),
  );
  if (types.size > 1 || visit.array.kind === 'bigints')
    return visit.x.refuse('bad-argument', 'Only an array of one known type can be copied.');
  return collect(visit, [...types][0], make);
}

function slice(visit: Visit): Value {
  const { x, length, args } = visit;
  const { from, count } = partOf(x, length, args);
  return collectAlike({ ...visit, length: count }, (index) => filledElementAt(visit, compute(x, '+', from, index)));
}

function at(visit: Visit): Value {
  const { x, key, length, args } = visit;
  const given = compute(x, 'trunc', toNumber(x, args[0] ?? UNDEFINED));
  const isNegative = compute(x, '<', given, x.literal(0));
  const index = compute(x, '+', given, compute(x, '*', toNumber(x, scalar(isNegative)), length));
  const exists = compute(x, 'and', compute(x, '>=', index, x.literal(0)), compute(x, '<', index, length));
  if (isLiteral(exists)) return exists.value ? elementAt(visit, index) : UNDEFINED;
  return either(
    x,
    key,
    exists,
    () => elementAt(visit, index),
    () => UNDEFINED,
  );
}

function reverse(visit: Visit): Value {
  const { x, array, length } = visit;
  eachIndex({ ...visit, length: compute(x, '>>', length, x.literal(1)) }, 0, (index) => {
    const mirror = mirrorOf(x, length, index);
    const [low, high] = [elementAt(visit, index), elementAt(visit, mirror)];
    setElement(x, array, index, high);
    setElement(x, array, mirror, low);
  });
  return array;
}

/** A typed array's own order: by value, with −0 before 0, and NaN last. */
function isAfter(x: Expansion, first: Cell, second: Cell): Cell {
  const isNaN = (cell: Cell): Cell => compute(x, 'isNaN', cell);
  const inverse = (cell: Cell): Cell => compute(x, '/', x.literal(1), cell);
  const nanFirst = compute(x, 'and', isNaN(first), compute(x, '!', isNaN(second)));
  const zeros = compute(x, 'and', compute(x, '===', first, second), compute(x, '>', inverse(first), inverse(second)));
  return compute(x, 'or', compute(x, '>', first, second), compute(x, 'or', nanFirst, zeros));
}

/** An insertion sort, which is stable. Unrolled, it is a network of swaps with constant indexes. */
function sort(visit: Visit): Value {
  const { x, key, array, length, args } = visit;
  const [compare = UNDEFINED] = args;
  const types =
    array.kind === 'array' ? array.options.map((option) => (mayBeList(x, option) ? [] : elementsOf(option))) : [[]];
  if (compare.kind === 'undefined' && types.some((elements) => elements.length === 0)) {
    return x.refuse('bad-argument', 'Without a comparison, a plain array is sorted as text. Pass (a, b) => a - b.');
  }
  const mayHoldFloats = types.flat().some((element) => element.startsWith('f'));
  const isOutOfOrder = (first: Value, second: Value): Cell => {
    if (compare.kind !== 'undefined')
      return compute(x, '>', toNumber(x, invoke(x, compare, first, second)), x.literal(0));
    const [a, b] = [toNumber(x, first), toNumber(x, second)];
    return mayHoldFloats ? isAfter(x, a, b) : compute(x, '>', a, b);
  };
  const unroll = isTuple(array) || isShort(length);
  const label = { name: 'insert' };
  function insert(end: Cell): void {
    const steps = { ...visit, key: x.key(key), length: end };
    const step = (done: Cell): void => {
      const high = compute(x, '-', end, done);
      const low = compute(x, '-', high, x.literal(1));
      const [first, second] = [elementAt(visit, low), getElement(x, array, high, x.key('next'))];
      const swap = (): void => {
        setElement(x, array, low, second);
        setElement(x, array, high, first);
      };
      x.branch(isOutOfOrder(first, second), swap, () => unroll || x.emit({ kind: 'break', label }));
    };
    if (unroll) eachIndex(steps, 0, step, true);
    else x.emit({ kind: 'block', label, body: x.nested(() => eachIndex(steps, 0, step, false)) });
  }
  eachIndex(visit, 1, insert, unroll);
  return array;
}

function onCopy(visit: Visit, change: (visit: Visit) => Value): Value {
  const { x, key } = visit;
  const array = slice({ ...visit, args: [] });
  return array.kind === 'nothing' ? array : change({ ...visit, array, key: x.facts.key(key, 'change') });
}

/** `Array.from(array or { length }, map?)`. */
function from(visit: Visit): Value {
  const { x, array, args } = visit;
  const hasElements = array.kind !== 'object' || array.tuple;
  return collect(visit, undefined, (index) => {
    const element = hasElements ? elementAt(visit, index) : UNDEFINED;
    return args.length > 0 ? invoke(x, args[0], element, scalar(index)) : element;
  });
}

const VISITS: Readonly<Record<string, (visit: Visit) => Value>> = {
  forEach(visit) {
    eachIndex(visit, 0, (index) =>
      unlessHole(visit, elementAt(visit, index), (element) => callbackAt(visit, index, element)),
    );
    return UNDEFINED;
  },
  map: (visit) => collectAlike(visit, (index) => callbackAt(visit, index, filledElementAt(visit, index))),
  some: (visit) => anyOf(visit, filledAnd(visit, passes(visit))),
  every: (visit) =>
    anyOf(
      visit,
      filledAnd(visit, (element, index) => compute(visit.x, '!', passes(visit)(element, index))),
      false,
    ),
  find: (visit) => search(visit, passes(visit), (element) => element, UNDEFINED),
  findIndex: (visit) => indexWhere(visit, passes(visit)),
  indexOf: (visit) => indexWhere(visit, filledAnd(visit, isSought(visit, false))),
  includes: (visit) => anyOf(visit, isSought(visit, true)),
  lastIndexOf: (visit) =>
    visit.args.length > 1
      ? visit.x.refuse('bad-argument', 'In a kernel, `lastIndexOf` takes one argument.')
      : VISITS.indexOf({ ...visit, backwards: true }),
  findLast: (visit) => VISITS.find({ ...visit, backwards: true }),
  findLastIndex: (visit) => VISITS.findIndex({ ...visit, backwards: true }),
  reduceRight: (visit) => reduce({ ...visit, backwards: true }),
  toSorted: (visit) => onCopy(visit, sort),
  toReversed: (visit) => onCopy(visit, reverse),
  entries: ({ x }) => x.refuse('bad-argument', 'In a kernel, `entries()` must stand directly in a `for…of`.'),
  reduce,
  slice,
  at,
  reverse,
  sort,
  from,
};

export function isVisit(name: string): boolean {
  return Object.hasOwn(VISITS, name);
}

export function visitArray(
  x: Expansion,
  key: Key,
  name: string,
  [receiver = NOTHING, ...args]: readonly Value[],
): Value {
  const array = unwrap(x, receiver);
  if (array.kind === 'nothing') return array;
  if (array.kind === 'text') return callTextMethod(x, key, array, name, args);
  const isLengthOnly = name === 'from' && array.kind === 'object' && !array.tuple && array.fields.size === 1;
  const length = isLengthOnly ? toNumber(x, getData(x, array, 'length', key)) : lengthOf(x, array);
  return length ? VISITS[name]({ x, key, array, length, args }) : x.refuse('unknown-property', name);
}
