/**
 * Bit casts through the `buffer` of a private array. The array and all its views then keep their elements in one array of
 * words, so no float's NaN or subnormal number can change the bits on the way.
 */
import type { IntrinsicName } from '../../../ir/intrinsics.js';
import { isLiteral, type Cell, type FlatArray, type FlatOp } from '../../flat.js';
import { allocateOnce, arrayAt, type Element, loadAt, privateDetails, storeAt } from './array-access.js';
import { privateArray } from './array-methods.js';
import type { Expansion } from '../expansion.js';
import { compute, toNumber } from '../scalars.js';
import { wholeArray, type ArrayValue, type Key, type Value } from '../values.js';

const bitsOf = (element: Element): number => parseInt(element.slice(1));

export function keepAsWords(x: Expansion, key: Key, array: FlatArray): void {
  array.words = arrayAt(x, x.facts.key(key, 'words'), { name: 'words', space: 'private', elements: ['u32'] });
  array.words.length = x.literal(Math.ceil((array.length!.value! * bitsOf(array.elements[0])) / 32));
}

export function bufferOf(x: Expansion, { options, view }: ArrayValue): Value {
  const [array] = options;
  const isPlain =
    options.length === 1 &&
    !view &&
    array.space === 'private' &&
    array.elements.length === 1 &&
    array.elements[0] !== 'u8c';
  if (!isPlain || !isLiteral(array.length!))
    return x.refuse(
      'bad-argument',
      'Only a private typed array of a constant length, made where it is used, has a `buffer`.',
    );
  const owner = array.owner ?? array;
  if (!x.facts.cast.has(owner)) x.stale = true;
  x.facts.cast.add(owner);
  return { kind: 'buffer', owner };
}

export function newBuffer(x: Expansion, key: Key, size: Value): Value {
  const bytes = privateArray(x, key, toNumber(x, size), 'u8');
  return bytes.kind === 'array' ? bufferOf(x, bytes) : bytes;
}

export function viewOfBuffer(x: Expansion, key: Key, owner: FlatArray, element: Element): Value {
  const length = (owner.length!.value! * bitsOf(owner.elements[0])) / bitsOf(element);
  if (!Number.isInteger(length) || element === 'u8c')
    return x.refuse('bad-argument', 'This buffer cannot hold an array of that type.');
  const view = arrayAt(x, x.facts.key(key, 'cast'), privateDetails(element));
  // The first attempt has not made the words yet.
  Object.assign(view, { length: x.literal(length), owner, words: owner.words });
  allocateOnce(x, view);
  return wholeArray(view);
}

export function operations(x: Expansion) {
  const cellOf = (operand: Cell | number): Cell => (typeof operand === 'number' ? x.literal(operand) : operand);
  return {
    op: (name: FlatOp, a: Cell | number, b: Cell | number): Cell => compute(x, name, cellOf(a), cellOf(b)),
    cast: (intrinsic: IntrinsicName, ...args: Cell[]): Cell => x.define('intrinsic', args, { intrinsic }),
  };
}

/** For elements smaller than a word: the word's place, and the element's lowest bit in it. */
function partOfWord(x: Expansion, bits: number, index: Cell): [word: Cell, shift: Cell] {
  const { op } = operations(x);
  return [op('>>', index, bits === 8 ? 2 : 1), op('&', op('*', index, bits), 31)];
}

export function loadCast(x: Expansion, { words, elements: [element] }: FlatArray, index: Cell): Cell {
  const { op, cast } = operations(x);
  const [bits, word] = [bitsOf(element), (place: Cell): Cell => loadAt(x, words!, place)];
  if (bits === 64) return cast('doubleFromWords', word(op('+', op('*', index, 2), 1)), word(op('*', index, 2)));
  if (element === 'f32') return cast('floatFromBits', word(index));
  if (bits === 32) return element === 'i32' ? op('|', word(index), 0) : word(index);
  const [place, shift] = partOfWord(x, bits, index);
  return op(element[0] === 'i' ? '>>' : '>>>', op('<<', word(place), op('-', 32 - bits, shift)), 32 - bits);
}

export function storeCast(x: Expansion, { words, elements: [element] }: FlatArray, index: Cell, value: Cell): void {
  const { op, cast } = operations(x);
  const bits = bitsOf(element);
  if (bits === 64) {
    const double = x.define('copy', [value], { annotation: 'f64' });
    storeAt(x, words!, op('*', index, 2), cast('doubleLow', double));
    storeAt(x, words!, op('+', op('*', index, 2), 1), cast('doubleHigh', double));
  } else if (bits === 32) {
    storeAt(x, words!, index, element === 'f32' ? cast('floatBits', x.define('fround', [value])) : value);
  } else {
    const [place, shift] = partOfWord(x, bits, index);
    const mask = op('<<', 2 ** bits - 1, shift);
    storeAt(
      x,
      words!,
      place,
      op('|', op('&', loadAt(x, words!, place), compute(x, '~', mask)), op('&', op('<<', value, shift), mask)),
    );
  }
}
