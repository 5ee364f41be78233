/** BigInts. Their work is done by functions in the tree, so a kernel without them carries none of it. */
import type { BinaryOperator, WideArray } from '../../../../format/src/tree/nodes.js';
import type { Cell } from '../flat.js';
import { checkedIndex, fromEachOption, forEachOption, lengthOfArray, loadAt, storeAt } from './array-access.js';
import { privateArray } from './array-methods.js';
import { callFunction } from './calls.js';
import type { Expansion } from './expansion.js';
import { getData } from './members.js';
import { compute, toCondition, toNumber, unwrap } from './scalars.js';
import { isBigInt, scalar, UNDEFINED, type BigIntsValue, type Key, type Value } from './values.js';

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

/** Stands for a call that has no node in the tree: the same in every attempt, since they all make these calls in order. */
function nodeFor(x: Expansion, name: string): object {
  const { line, column } = x.site;
  const place = x.key(`${name} ${line} ${column}`);
  const count = x.bigIntCalls.get(place) ?? 0;
  x.bigIntCalls.set(place, count + 1);
  const key = x.lessons.key(place, count);
  if (!x.lessons.nodes.has(key)) x.lessons.nodes.set(key, {});
  return x.lessons.nodes.get(key)!;
}

export function callOnBigInts(x: Expansion, name: string, ...args: Value[]): Value {
  const id = x.source.tree.bigints![name];
  const given = args.map((each) => unwrap(x, each));
  return (
    given.find(({ kind }) => kind === 'nothing') ??
    callFunction(x, nodeFor(x, name), { kind: 'function', id, scope: { slots: new Map() } }, given)
  );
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
  x.emit({ kind: 'require', condition: toCondition(x, first), what: second.kind === 'text' ? second.known! : '' });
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

export function allocateBigInts(x: Expansion, key: Key, length: Value, type: WideArray): Value {
  const words = privateArray(x, key, compute(x, '*', toNumber(x, length), x.literal(2)), 'u32');
  return words.kind === 'array' ? { kind: 'bigints', words, type } : words;
}
