/** Making arrays, and `fill`, `set` and `subarray`. */
import type { Label } from '../../ir/nodes.js';
import type { ElementType } from '../../tree/nodes.js';
import { isLiteral, type Cell } from '../flat.js';
import { isHostSize } from '../host-size.js';
import { LIMITS } from '../limits.js';
import { allocateOnce, arrayAt, contentOf, storeElement } from './array-access.js';
import type { Expansion } from './expansion.js';
import { createObject, getElement, lengthOf, setElement } from './members.js';
import { compute, toNumber, toScalar, unwrap } from './scalars.js';
import { meetScalar } from './slots.js';
import { isTuple, NOTHING, UNDEFINED, wholeArray, type Key, type Value } from './values.js';

/** A longer literal of numbers is an array in memory, since a computed index into a tuple tests each element. */
export const LONGEST_TUPLE = 16;

/** `for (let i = from; i < to; i++) body(i)`. */
export function countUp(x: Expansion, from: Cell, to: Cell, body: (index: Cell, label: Label) => void): void {
  const label = { name: 'each' };
  const counter = x.define('merge', [], { name: 'index' });
  x.assign(counter, from);
  const iterate = (): void => {
    const index = x.define('copy', [counter]);
    x.branch(
      compute(x, '<', index, to),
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

export function privateArray(x: Expansion, key: Key, length: Cell, element?: ElementType): Value {
  if (!isHostSize(length)) return x.refuse('dynamic-allocation');
  if (isLiteral(length) && length.value > LIMITS.privateArrayLength) {
    return x.refuse('too-large', `A private array holds at most ${LIMITS.privateArrayLength} elements.`);
  }
  if (isLiteral(length) && !(Number.isInteger(length.value) && length.value >= 0)) {
    return x.refuse('bad-argument', `${length.value} is not the length of an array.`);
  }
  const array = arrayAt(x, key, { name: '', space: 'private', elements: element && [element] });
  array.length = length;
  allocateOnce(x, array);
  if (x.allocated.get(array) !== x.loop) return x.refuse('escaping-array');
  if (!isLiteral(length)) {
    const what = `a private array's length is not a whole number from 0 to ${LIMITS.privateArrayLength}`;
    x.emit({ kind: 'require', condition: compute(x, '===', length, x.cell('length', [], { array })), what });
  }
  return wholeArray(array);
}

export function createArrayLiteral(x: Expansion, key: Key, items: readonly Value[], host?: boolean): Value {
  const numbers = items.every((item) => item.kind === 'scalar' && !item.cell.boolean);
  if (host || !numbers || items.length <= LONGEST_TUPLE) {
    return createObject(x, key, new Map(items.map((value, i) => [String(i), { value }])), { tuple: true, host });
  }
  const array = privateArray(x, key, x.literal(items.length));
  if (array.kind === 'array') items.forEach((item, i) => storeElement(x, array, x.literal(i), toNumber(x, item)));
  return array;
}

function copyElements(x: Expansion, key: Key, target: Value, source: Value, offset: Cell, length: Cell): void {
  eachIndex(x, isTuple(source), x.literal(0), length, (index) => {
    setElement(x, target, compute(x, '+', index, offset), getElement(x, source, index, key));
  });
}

/** `new Float32Array(from)`, or `new Array(from)`. */
export function allocate(x: Expansion, key: Key, from: Value, element?: ElementType): Value {
  if (from.kind === 'nothing') return from;
  const length = lengthOf(x, from);
  const array = privateArray(x, key, length ?? toNumber(x, from), element);
  if (length) copyElements(x, x.lessons.key(key, 'copy'), array, from, x.literal(0), length);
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
  const cell = toScalar(x, value);
  const [first] = array.kind === 'array' ? array.options : [];
  // The first use of `new Array(n)` settles whether it holds booleans.
  if (first?.space === 'private' && first.elements.length === 0) contentOf(x, first, { boolean: cell.boolean });
  const [from, to] = [position(x, start, length, x.literal(0)), position(x, end, length, length)];
  eachIndex(x, isTuple(array), from, to, (index) => setElement(x, array, index, value));
  return array;
}

/** Whether two arrays may share memory. Any two fields might, but a kernel that sets one from the other copies between items. */
function overlap(a: Value, b: Value): boolean {
  return a.kind === 'array' && b.kind === 'array' && a.options.some((option) => b.options.includes(option));
}

function set(x: Expansion, key: Key, array: Value, [from = UNDEFINED, at]: readonly Value[]): Value {
  const source = unwrap(x, from);
  const length = lengthOf(x, source);
  if (!length) return source.kind === 'nothing' ? source : x.refuse('bad-argument', '`set` takes an array.');
  const offset = at && at.kind !== 'undefined' ? compute(x, 'trunc', toNumber(x, at)) : x.literal(0);
  const forwards = (): void => copyElements(x, key, array, source, offset, length);
  if (array.kind !== 'array' || source.kind !== 'array' || !overlap(array, source)) {
    forwards();
    return UNDEFINED;
  }
  const targetStart = compute(x, '+', array.view?.offset ?? x.literal(0), offset);
  x.branch(compute(x, '<=', targetStart, source.view?.offset ?? x.literal(0)), forwards, () =>
    countUp(x, x.literal(0), length, (done) => {
      const index = compute(x, '-', compute(x, '-', length, x.literal(1)), done);
      setElement(x, array, compute(x, '+', index, offset), getElement(x, source, index, key));
    }),
  );
  return UNDEFINED;
}

function subarray(x: Expansion, array: Value, length: Cell, [start, end]: readonly Value[]): Value {
  if (array.kind !== 'array') return x.refuse('bad-argument', 'Only a typed array has `subarray`.');
  const [from, to] = [position(x, start, length, x.literal(0)), position(x, end, length, length)];
  const offset = array.view ? compute(x, 'offset', array.view.offset, from) : from;
  return { ...array, view: { offset, length: compute(x, 'max', compute(x, '-', to, from), x.literal(0)) } };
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
  if (name === 'fill') return fill(x, array, length, args);
  return name === 'set' ? set(x, key, array, args) : subarray(x, array, length, args);
}
