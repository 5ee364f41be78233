/** BigInts. Their work is done by functions in the tree, so a kernel without them carries none of it. */
import { BIGINT, BIGINT_FLAGS } from '../../../../format/src/tree/columns.js';
import type { BinaryOperator, EncodedArray } from '../../../../format/src/tree/nodes.js';
import type { Cell } from '../flat.js';
import {
  checkedIndex,
  forEachOption,
  fromEachOption,
  lengthOfArray,
  loadAt,
  loadColumn,
  storeAt,
  storeColumn,
} from './arrays/array-access.js';
import { copyElements, privateArray } from './arrays/array-methods.js';
import { callFunction } from './functions/calls.js';
import type { Expansion } from './expansion.js';
import { getData, lengthOf } from './objects/members.js';
import { compute, toCondition, toNumber, unwrap } from './scalars.js';
import {
  freeFunction,
  isBigInt,
  scalar,
  UNDEFINED,
  type BigIntsValue,
  type Key,
  type RecordValue,
  type Value,
} from './values.js';

const OPERATORS: Partial<Record<BinaryOperator, string>> = {
  '+': 'add',
  '-': 'subtract',
  '*': 'multiply',
  '/': 'divide',
  '%': 'remainder',
  '**': 'power',
  '&': 'and',
  '|': 'or',
  '^': 'xor',
  '<<': 'shiftLeft',
  '>>': 'shiftRight',
};

/** A stand-in for the call's node. It is the same in every attempt, since all attempts make these calls in one order. */
function nodeFor(x: Expansion, name: string): object {
  const { line, column } = x.site;
  const place = x.key(`${name} ${line} ${column}`);
  const count = x.bigIntCalls.get(place) ?? 0;
  x.bigIntCalls.set(place, count + 1);
  return x.facts.node(x.facts.key(place, count));
}

export function callOnBigInts(x: Expansion, name: string, ...args: Value[]): Value {
  const id = x.source.tree.bigints![name];
  const given = args.map((each) => unwrap(x, each));
  return given.find(({ kind }) => kind === 'nothing') ?? callFunction(x, nodeFor(x, name), freeFunction(id), given);
}

export function compareBigInts(x: Expansion, operator: BinaryOperator, left: Value, right: Value): Cell {
  const [a, b] = [left, right].map((side) =>
    isBigInt(side) ? side : callOnBigInts(x, 'compared', scalar(toNumber(x, side))),
  );
  return compute(x, operator, toNumber(x, callOnBigInts(x, 'compare', a, b)), x.literal(0));
}

function refuseMixed(x: Expansion): Value {
  return x.refuse('bad-argument', 'A BigInt cannot meet a number here. Convert one with BigInt() or Number().');
}

export function binaryOnBigInts(x: Expansion, operator: BinaryOperator, left: Value, right: Value): Value {
  if (/^[<>]=?$/.test(operator)) return scalar(compareBigInts(x, operator, left, right));
  if (left.kind === 'nothing' || right.kind === 'nothing') return left.kind === 'nothing' ? left : right;
  const name = OPERATORS[operator];
  return name && isBigInt(left) && isBigInt(right) ? callOnBigInts(x, name, left, right) : refuseMixed(x);
}

export function oneAsBigInt(x: Expansion): Value {
  return callOnBigInts(x, 'make', ...[0, 1, false, true].map((each) => scalar(x.literal(each))));
}

export function callBigIntBuiltin(x: Expansion, name: string, args: readonly Value[]): Value {
  const [first = UNDEFINED, second = UNDEFINED] = args;
  if (name === 'of') return isBigInt(first) ? first : callOnBigInts(x, 'fromNumber', scalar(toNumber(x, first)));
  if (name === 'make') return callOnBigInts(x, name, ...args);
  if (name !== 'require')
    return isBigInt(second) || second.kind === 'nothing' ? callOnBigInts(x, name, first, second) : refuseMixed(x);
  x.require(toCondition(x, first), second.kind === 'text' ? second.known! : '');
  return UNDEFINED;
}

export const lengthOfBigInts = (x: Expansion, { words }: BigIntsValue): Cell =>
  compute(x, '>>', lengthOfArray(x, words), x.literal(1));

/** The places of an element's high and low word. */
function wordsAt(x: Expansion, array: BigIntsValue, index: Cell): Cell[] {
  const checked = checkedIndex(x, index, lengthOfBigInts(x, array), array.words.options[0].name || 'a private array');
  const own = x.define('offset', [checked, checked]);
  const low = array.words.view ? x.define('offset', [array.words.view.offset, own]) : own;
  return [x.define('offset', [low, x.literal(1)]), low];
}

export function loadBigInt(x: Expansion, array: BigIntsValue, index: Cell): Value {
  const words = wordsAt(x, array, index).map((place) =>
    scalar(fromEachOption(x, array.words, (option) => loadAt(x, option, place))),
  );
  return callOnBigInts(x, 'load', ...words, scalar(x.literal(array.type === 'BigInt64Array')));
}

/** A store keeps the low 64 bits, as JavaScript's does. */
export function storeBigInt(x: Expansion, array: BigIntsValue, index: Cell, element: Value): void {
  const value = unwrap(x, element);
  if (value.kind !== 'object' || !isBigInt(value)) return void (value.kind === 'nothing' || refuseMixed(x));
  wordsAt(x, array, index).forEach((place, i) => {
    const word = toNumber(x, getData(x, value, i === 0 ? 'high' : 'low', value.key));
    forEachOption(x, array.words, (option) => storeAt(x, option, place, word));
  });
}

export function allocateBigInts(x: Expansion, key: Key, from: Value, type: EncodedArray): Value {
  const length = lengthOf(x, from);
  const words = privateArray(x, key, compute(x, '*', length ?? toNumber(x, from), x.literal(2)), 'u32');
  if (words.kind !== 'array') return words;
  const array: Value = { kind: 'bigints', words, type };
  if (length) copyElements(x, x.facts.key(key, 'copy'), array, from, x.literal(0), length);
  return array;
}

function placesInColumn(x: Expansion, { index }: RecordValue): Cell[] {
  const first = x.define('offset', [x.define('offset', [index, index]), index]);
  return [first, x.define('offset', [first, x.literal(1)]), x.define('offset', [first, x.literal(2)])];
}

/** A BigInt in one of the host's lists or records. */
export function loadBigIntColumn(x: Expansion, record: RecordValue): Value {
  const [high, low, flags] = placesInColumn(x, record).map((index) => loadColumn(x, { ...record, index }, BIGINT));
  const has = (flag: number): Cell => compute(x, 'truthy', compute(x, '&', flags, x.literal(flag)));
  const parts = [high, low, has(BIGINT_FLAGS.negative), compute(x, '!', has(BIGINT_FLAGS.inexact))];
  return callOnBigInts(x, 'make', ...parts.map(scalar));
}

/** Unlike an array of BigInts, a list keeps all the bits. So they must be known. */
export function storeBigIntColumn(x: Expansion, record: RecordValue, given: Value): void {
  const value = isBigInt(given) ? callOnBigInts(x, 'whole', given) : given.kind === 'nothing' ? given : refuseMixed(x);
  if (value.kind !== 'object') return;
  const words = ['high', 'low', 'negative'].map((key) => toNumber(x, getData(x, value, key, value.key)));
  placesInColumn(x, record).forEach((index, i) => storeColumn(x, { ...record, index }, BIGINT, words[i]));
}
