/** Making arrays, and `fill`, `set`, `copyWithin` and `subarray`. */
import type { Label } from '../../../ir/nodes.js';
import { createList } from '../../features.js';
import { isLiteral, type Cell, type FlatArray } from '../../flat.js';
import { LIMITS } from '../../limits.js';
import {
  allocateOnce,
  arrayAt,
  contentOf,
  type Element,
  forEachOption,
  lengthOfArray,
  overlap,
  privateDetails,
  storeAt,
  storeElement,
} from './array-access.js';
import { capacityOf, hostDistance } from './capacities.js';
import { keepAsWords, viewOfBuffer } from './casts.js';
import type { Expansion } from '../expansion.js';
import { depthOf, lengthOfFrames } from '../functions/frames.js';
import { tableValue } from '../inputs.js';
import { createObject, getElement, lengthOf, setElement } from '../objects/members.js';
import { chooseFree, referencesTo } from '../objects/references.js';
import { compute, toNumber, toScalar, unwrap } from '../scalars.js';
import { meetScalar } from '../slots.js';
import {
  ifPresent,
  isTuple,
  LONGEST_TUPLE,
  NOTHING,
  UNDEFINED,
  wholeArray,
  type ArrayValue,
  type Key,
  type ObjectValue,
  type Value,
  type View,
} from '../values.js';

/** A longer literal of constants is copied from a table, since drivers take seconds over thousands of stores. */
const MOST_STORED_ONE_BY_ONE = 128;

/** `for (let i = from; i < to; i++) body(i)`. A function for `to` is asked at each iteration. */
export function countUp(
  x: Expansion,
  from: Cell,
  to: Cell | (() => Cell),
  body: (index: Cell, label: Label) => void,
): void {
  const label = { name: 'each' };
  const counter = x.define('merge', [], { name: 'index' });
  x.assign(counter, from);
  const iterate = (): void => {
    const index = x.define('copy', [counter]);
    x.branch(
      compute(x, '<', index, typeof to === 'function' ? to() : to),
      () => {},
      () => x.emit({ kind: 'break', label }),
    );
    body(index, label);
  };
  x.repeat(label, iterate, () => x.assign(counter, compute(x, '+', x.define('copy', [counter]), x.literal(1))));
}

/** Like `countUp`, but unrolled over a tuple, whose elements are separate variables. */
function eachIndex(x: Expansion, unroll: boolean, from: Cell, to: Cell, body: (index: Cell) => void): void {
  if (!unroll || !isLiteral(from) || !isLiteral(to)) return countUp(x, from, to, body);
  for (let i = from.value; i < to.value; i++) body(x.literal(i));
}

/** An array that outlives its iteration is one of several, which take turns. Each is cleared as it is taken. */
function takeCopy(x: Expansion, key: Key, copies: readonly FlatArray[], view?: View): ArrayValue {
  const references = referencesTo(x, copies[0]);
  if (references.length >= copies.length) {
    x.facts.copies.set(key, references.length + 1);
    x.stale = true;
  }
  const tag = chooseFree(
    x,
    copies.map((copy) => x.literal(copy.tag)),
    references,
  );
  return cleared(x, { kind: 'array', options: copies, tag, view });
}

function cleared(x: Expansion, value: ArrayValue): ArrayValue {
  const [first] = value.options;
  const boolean = first.elements.length === 0 && contentOf(x, first).boolean;
  forEachOption(x, value, (copy) => {
    if (boolean) contentOf(x, copy, { boolean });
    const { view } = value;
    countUp(x, x.literal(0), lengthOfArray(x, { ...wholeArray(copy), view }), (index) =>
      storeAt(
        x,
        copy.filled ?? copy,
        view ? x.define('offset', [view.offset, index]) : index,
        x.literal(boolean && !copy.filled ? false : 0),
      ),
    );
  });
  return value;
}

function arrayOfHostSize(x: Expansion, key: Key, length: Cell, element?: Element, holes = false): Value {
  if (isLiteral(length) && length.value > LIMITS.privateArrayLength) {
    return x.refuse('too-large', `A private array holds at most ${LIMITS.privateArrayLength} elements.`);
  }
  if (isLiteral(length) && !(Number.isInteger(length.value) && length.value >= 0)) {
    return x.refuse('bad-argument', `${length.value} is not the length of an array.`);
  }
  const copies = Array.from({ length: x.facts.copies.get(key) ?? 1 }, (_, copy) => {
    const place = copy === 0 ? key : x.facts.key(key, `copy.${copy}`);
    const array = arrayAt(x, place, privateDetails(element));
    x.recursion?.made.add(array);
    if (x.facts.framed.has(arrayAt(x, key, array))) x.facts.framed.add(array);
    array.length = x.facts.framed.has(array) ? lengthOfFrames(x, length) : length;
    if (holes) {
      array.filled = arrayAt(x, x.facts.key(place, 'filled'), {
        name: 'filled',
        space: 'private',
        elements: ['i32'],
      });
      array.filled.length = array.length;
      if (x.facts.framed.has(array)) x.facts.framed.add(array.filled);
    }
    if (x.facts.cast.has(array)) keepAsWords(x, place, array);
    allocateOnce(x, array);
    return array;
  });
  const [array] = copies;
  if (!isLiteral(length)) {
    const what = `a private array's length is not a whole number from 0 to ${LIMITS.privateArrayLength}. Check the fields that give it.`;
    x.emit({ kind: 'require', condition: compute(x, '===', length, x.cell('length', [], { array })), what });
  }
  const view = x.facts.framed.has(array) ? { offset: compute(x, '*', depthOf(x), length), length } : undefined;
  if (x.allocated.get(array) === x.loop) return view ? cleared(x, { ...wholeArray(array), view }) : wholeArray(array);
  if (copies.length > 1) return takeCopy(x, key, copies, view);
  x.facts.copies.set(key, 2);
  x.stale = true;
  return wholeArray(array);
}

export function privateArray(x: Expansion, key: Key, length: Cell, element?: Element, holes = false): Value {
  const capacity = capacityOf(x, length);
  if (!capacity) return x.refuse('dynamic-allocation');
  const array = arrayOfHostSize(x, key, capacity, element, holes);
  if (capacity === length || array.kind !== 'array') return array;
  const what = 'a slice is longer than the difference of its ends. Compute the ends before the call.';
  x.require(compute(x, '<=', length, capacity), what);
  return { ...array, view: { offset: array.view?.offset ?? x.literal(0), length } };
}

export function createArrayLiteral(x: Expansion, key: Key, items: readonly Value[], host?: boolean): Value {
  const form = x.facts.literals.get(key);
  if (form === 'list') return createList(x, key, items);
  const numbers = items.every((item) => item.kind === 'scalar' && !item.cell.boolean);
  if (host || !numbers || (items.length <= LONGEST_TUPLE && !form)) {
    return createObject(x, key, new Map(items.map((value, i) => [String(i), { value }])), { tuple: true, host });
  }
  const array = privateArray(x, key, x.literal(items.length));
  if (array.kind !== 'array') return array;
  const cells = items.map((item) => toNumber(x, item));
  const values = cells.flatMap((cell) =>
    isLiteral(cell) && Number.isFinite(cell.value) && !Object.is(cell.value, -0) ? cell.value : [],
  );
  if (values.length < cells.length || values.length <= MOST_STORED_ONE_BY_ONE) {
    cells.forEach((cell, i) => storeElement(x, array, x.literal(i), cell));
  } else {
    const table = tableValue(x, { kind: 'table', name: 'literal', values });
    countUp(x, x.literal(0), x.literal(values.length), (i) =>
      storeElement(x, array, i, toNumber(x, getElement(x, table, i, key))),
    );
  }
  return array;
}

/** For two values whose shapes do not join: makes arrays of the tuples in them. Returns whether it changed any. */
export function learnArrays(x: Expansion, first: Value, second: Value): boolean {
  const [a, b] = [first, second].map(ifPresent);
  if (a.kind === 'object' && b.kind === 'object' && (!a.tuple || a.fields.size === b.fields.size))
    return [...a.fields].some(([key, { value }]) => learnArrays(x, value, b.fields.get(key)?.value ?? NOTHING));
  const tuples = [a, b].filter((each) => each.kind === 'object');
  const holdsNumbers = ({ tuple, host, fields }: ObjectValue): boolean =>
    tuple && !host && fields.size > 0 && [...fields.values()].every(({ value }) => value.kind === 'scalar');
  if (!tuples.every(holdsNumbers) || [a, b].some(({ kind }) => kind !== 'object' && kind !== 'array')) return false;
  const [{ groups, copied }, { literals }] = [x.aliasing, x.facts];
  const known = literals.size;
  for (const { key } of tuples) {
    for (const each of [key, ...copied])
      if (groups.find(each) === groups.find(key) && !literals.has(each)) literals.set(each, 'array');
  }
  return literals.size > known && (x.dropsShapes = x.stale = true);
}

/** Whether an array of this length may hold objects, arrays or `undefined`. If not, it has been refused. */
export function mayHoldObjects(x: Expansion, length: Cell): length is Cell & { value: number } {
  if (isLiteral(length) && length.value <= LIMITS.objectArrayLength) return true;
  const most = `a constant length of at most ${LIMITS.objectArrayLength}`;
  x.refuse('too-large', `A private array of anything but numbers, or new rows of them, needs ${most}.`);
  return false;
}

/** `new Array(n).fill(item)`, for an item that is not a number. */
export function repeated(x: Expansion, key: Key, array: Value, item: Value): Value {
  const length = item.kind === 'nothing' ? undefined : lengthOf(x, array);
  if (!length || !mayHoldObjects(x, length)) return NOTHING;
  return createArrayLiteral(x, key, new Array<Value>(length.value).fill(item));
}

export function copyElements(x: Expansion, key: Key, target: Value, source: Value, offset: Cell, length: Cell): void {
  eachIndex(x, isTuple(source), x.literal(0), length, (index) => {
    setElement(x, target, compute(x, '+', index, offset), getElement(x, source, index, key));
  });
}

/** `new Float32Array(from)`, or `new Array(from)`, which has holes unless it `isFilled` at once. */
export function allocate(x: Expansion, key: Key, from: Value, element?: Element, isFilled = false): Value {
  if (from.kind === 'nothing') return from;
  if (!element && (from.kind !== 'scalar' || from.cell.boolean)) return createArrayLiteral(x, key, [from]);
  if (from.kind === 'buffer' && element) return viewOfBuffer(x, key, from.owner, element);
  const length = lengthOf(x, from);
  const array = privateArray(x, key, length ?? toNumber(x, from), element, !element && !isFilled);
  if (length) copyElements(x, x.facts.key(key, 'copy'), array, from, x.literal(0), length);
  return array;
}

/** An argument of `fill` or `subarray`, where a negative one counts from the end. */
export function position(x: Expansion, value: Value | undefined, length: Cell, missing: Cell): Cell {
  if (!value || value.kind === 'undefined') return missing;
  const given = compute(x, 'trunc', toNumber(x, value));
  const fromEnd = (): Cell => compute(x, 'max', compute(x, '+', length, given), x.literal(0));
  const fromStart = (): Cell => compute(x, 'min', given, length);
  if (isLiteral(given)) return given.value < 0 ? fromEnd() : given.value > 0 ? fromStart() : x.literal(0);
  const chosen = meetScalar(x, false, (give) =>
    x.branch(
      compute(x, '<', given, x.literal(0)),
      () => give(fromEnd()),
      () => give(fromStart()),
    ),
  );
  return x.define('copy', [chosen], { annotation: 'i32' });
}

function fill(x: Expansion, array: Value, length: Cell, [value = UNDEFINED, start, end]: readonly Value[]): Value {
  const [from, to] = [position(x, start, length, x.literal(0)), position(x, end, length, length)];
  if (array.kind === 'array') {
    const cell = toScalar(x, value);
    // The choice of array is made once, and not for each element.
    const fillOption = (option: FlatArray): void => {
      // The first use of `new Array(n)` settles whether it holds booleans.
      if (option.space === 'private' && option.elements.length === 0) contentOf(x, option, { boolean: cell.boolean });
      const one: ArrayValue = { kind: 'array', options: [option], view: array.view };
      countUp(x, from, to, (index) => storeElement(x, one, index, cell));
    };
    forEachOption(x, array, fillOption);
    return array;
  }
  eachIndex(x, isTuple(array), from, to, (index) => setElement(x, array, index, value));
  return array;
}

function set(x: Expansion, key: Key, array: Value, [from = UNDEFINED, at]: readonly Value[]): Value {
  const source = unwrap(x, from);
  const length = lengthOf(x, source);
  if (!length) return source.kind === 'nothing' ? source : x.refuse('bad-argument', '`set` takes an array.');
  if (
    array.kind === 'bigints' ||
    (array.kind === 'array' &&
      source.kind === 'array' &&
      [...array.options, ...source.options].some(({ words }) => words))
  )
    return x.refuse('bad-argument', 'Copy these elements in a loop.');
  const offset = at && at.kind !== 'undefined' ? compute(x, 'trunc', toNumber(x, at)) : x.literal(0);
  if (array.kind !== 'array' || source.kind !== 'array' || !overlap(x, array, source))
    copyElements(x, key, array, source, offset, length);
  else move(x, key, array, source, [offset, x.literal(0)], length);
  return UNDEFINED;
}

/** The index that lies as far from the end as this one does from the start. */
export const mirrorOf = (x: Expansion, length: Cell, index: Cell): Cell =>
  compute(x, '-', compute(x, '-', length, x.literal(1)), index);

/** Copies between parts of what may be one array, in the order that reads each element before it is overwritten. */
function move(x: Expansion, key: Key, target: Value, source: Value, [to, from]: readonly Cell[], count: Cell): void {
  const startOf = (array: Value, start: Cell): Cell =>
    array.kind === 'array' && array.view ? compute(x, '+', array.view.offset, start) : start;
  const copy = (indexAfter: (done: Cell) => Cell) => (): void =>
    eachIndex(x, isTuple(source), x.literal(0), count, (done) => {
      const index = indexAfter(done);
      setElement(x, target, compute(x, '+', index, to), getElement(x, source, compute(x, '+', index, from), key));
    });
  x.branch(
    compute(x, '<=', startOf(target, to), startOf(source, from)),
    copy((done) => done),
    copy((done) => mirrorOf(x, count, done)),
  );
}

function copyWithin(x: Expansion, key: Key, array: Value, length: Cell, [target, ...part]: readonly Value[]): Value {
  const to = position(x, target, length, x.literal(0));
  const { from, count } = partOf(x, length, part);
  move(x, key, array, array, [to, from], compute(x, 'min', count, compute(x, '-', length, to)));
  return array;
}

/** Where the part that `slice` or `subarray` names starts, and how long it is. */
export function partOf(x: Expansion, length: Cell, [start, end]: readonly Value[]): { from: Cell; count: Cell } {
  if (!start) return { from: x.literal(0), count: length };
  const [from, to] = [position(x, start, length, x.literal(0)), position(x, end, length, length)];
  const count = compute(x, 'max', compute(x, '-', to, from), x.literal(0));
  const distance =
    start.kind === 'scalar' && end?.kind === 'scalar' ? hostDistance(x, start.cell, end.cell) : undefined;
  // A field's own length is no fair bound: it would give each item a copy of that size.
  const capacity = distance ?? (length.array?.space === 'global' ? undefined : capacityOf(x, length));
  if (capacity) x.capacities.set(count, capacity);
  return { from, count };
}

function subarray(x: Expansion, array: Value, length: Cell, args: readonly Value[]): Value {
  if (array.kind !== 'array') return x.refuse('bad-argument', 'Only a typed array has `subarray`.');
  const { from, count } = partOf(x, length, args);
  const offset = array.view ? compute(x, 'offset', array.view.offset, from) : from;
  return { ...array, view: { offset, length: count, part: {} } };
}

export function callArrayMethod(
  x: Expansion,
  key: Key,
  name: string,
  [receiver = NOTHING, ...args]: readonly Value[],
): Value {
  const array = unwrap(x, receiver);
  const length = lengthOf(x, array);
  if (!length) return array.kind === 'nothing' ? array : x.refuse('unknown-property', name);
  if (name === 'copyWithin') return copyWithin(x, key, array, length, args);
  if (name === 'fill') return fill(x, array, length, args);
  return name === 'set' ? set(x, key, array, args) : subarray(x, array, length, args);
}
