/** 8-bit and 16-bit elements, packed in `u32` words as they are on the host. Positions count elements. */
import { isBitwise, updatedValue } from '../../../ir/atomics.js';
import {
  assign,
  atomic,
  convert,
  declare,
  int,
  isConstant,
  load,
  named,
  op,
  read,
  store,
  variable,
  when,
} from '../../../ir/build.js';
import type { Atomic, Block, ElementType, Expr, IrArray, Stmt } from '../../../ir/nodes.js';
import { ELEMENT_BYTES, rangeOf } from '../../../ir/types.js';
import { leave } from './control.js';
import { retry } from './retry.js';
import { uint } from '../../../ir/bits.js';

const maskOf = (bytes: number): Expr => uint(2 ** (8 * bytes) - 1);
const shifted = (name: 'shl' | 'shr', value: Expr, count: Expr): Expr =>
  isConstant(count, 0) ? value : op(name, value, count);

/** The word that holds an element, and the bit at which it starts there. */
export function laneAt(position: Expr, bytes: number): { word: Expr; shift: Expr } {
  const index = convert(position, 'u32');
  const lanes = 4 / bytes;
  return { word: op('div', index, uint(lanes)), shift: op('mul', op('rem', index, uint(lanes)), uint(8 * bytes)) };
}

/** The element that starts at bit `shift` of a word, as an `i32`. */
export function widen(word: Expr, shift: Expr, element: ElementType): Expr {
  const bytes = ELEMENT_BYTES[element];
  const low = shifted('shr', convert(word, 'u32'), shift);
  if (rangeOf(element)[0] === 0) return convert(op('and', low, maskOf(bytes)), 'i32');
  const spare = 32 - 8 * bytes;
  return op('shr', convert(op('shl', low, uint(spare)), 'i32'), int(spare));
}

/** The four elements from a position that is a multiple of 4. */
export function lanesOf(storage: IrArray, element: ElementType, position: Expr): { head: Block; values: Expr[] } {
  const bytes = ELEMENT_BYTES[element];
  const { word } = laneAt(position, bytes);
  const words = Array.from({ length: bytes }, () => variable('word', 'u32'));
  return {
    head: words.map((target, i) => declare(target, load(storage, i === 0 ? word : op('add', word, uint(i))))),
    values: [0, 1, 2, 3].map((i) => widen(read(words[(i * bytes) >> 2]), uint((8 * i * bytes) % 32), element)),
  };
}

/** Stores one element anywhere, or four at a multiple of 4. */
export function storeLanes(storage: IrArray, bytes: number, position: Expr, values: readonly Expr[]): Block {
  const { word, shift } = laneAt(position, bytes);
  const lanes = values.map((value) => op('and', convert(value, 'u32'), maskOf(bytes)));
  const index = variable('word', 'u32');
  if (values.length === 4) {
    const perWord = 4 / bytes;
    const words = Array.from({ length: bytes }, () => variable('packed', 'u32'));
    const pack = (i: number): Expr =>
      lanes
        .slice(i * perWord, (i + 1) * perWord)
        .map((lane, j) => shifted('shl', lane, uint(8 * bytes * j)))
        .reduce((a, b) => op('or', a, b));
    return [
      declare(index, word),
      ...words.map((target, i) => declare(target, pack(i))),
      ...words.map((source, i) =>
        store(storage, i === 0 ? read(index) : op('add', read(index), uint(i)), read(source)),
      ),
    ];
  }

  // Other threads may store the word's other lanes. Only bits that change are touched, so a reader
  // never sees a store of the value that is already there.
  const [start, bits] = [variable('shift', 'u32'), variable('bits', 'u32')];
  const cell = { array: storage, index: read(index) };
  return [
    declare(index, word),
    declare(start, shift),
    declare(bits, op('shl', lanes[0], read(start))),
    atomic('and', cell, [op('or', read(bits), op('not', op('shl', maskOf(bytes), read(start))))]),
    atomic('or', cell, [read(bits)]),
  ];
}

/** An atomic on one element, and its old value. With `onlyAdds`, nothing else touches the storage until the dispatch ends. */
export function updateLane(
  stmt: Atomic,
  storage: IrArray,
  position: Expr,
  onlyAdds: boolean,
): { work: Block; old: Expr } {
  const { element } = stmt.array;
  const bytes = ELEMENT_BYTES[element];
  const work: Stmt[] = [];
  const lane = laneAt(named('', position, work), bytes);
  const [cell, shift] = [{ array: storage, index: named('word', lane.word, work) }, named('shift', lane.shift, work)];
  const operands = stmt.operands.map((operand) => named('', operand, work));
  const placed = (value: Expr): Expr => op('shl', op('and', convert(value, 'u32'), maskOf(bytes)), shift);
  const others = op('not', op('shl', maskOf(bytes), shift));
  const word = variable('old', 'u32', true);
  if (onlyAdds && element !== 'u8c') {
    work.push(...addToLanes(cell, bytes, placed(stmt.op === 'sub' ? op('sub', int(0), operands[0]) : operands[0])));
  } else if (isBitwise(stmt.op) && element !== 'u8c') {
    work.push(
      atomic(stmt.op, cell, [stmt.op === 'and' ? op('or', placed(operands[0]), others) : placed(operands[0])], word),
    );
  } else {
    const next = (bits: Expr): Expr => placed(updatedValue(stmt.op, element, widen(bits, shift, element), operands));
    work.push(
      ...retry(cell, word, (bits) => (stmt.op === 'load' ? bits : op('or', op('and', bits, others), next(bits)))),
    );
  }
  return { work, old: widen(read(word), shift, element) };
}

/** Adds to the whole word, and then takes back what was carried into higher lanes, so that no thread waits for another. */
function addToLanes(cell: { array: IrArray; index: Expr }, bytes: number, lanes: Expr): Block {
  const [amount, before, carried] = [
    variable('amount', 'u32', true),
    variable('before', 'u32'),
    variable('carried', 'u32'),
  ];
  const lowestBits = uint(bytes === 1 ? 0x01010100 : 0x00010000);
  const carries = op('xor', op('xor', op('add', read(before), read(amount)), read(before)), read(amount));
  const body = [
    atomic('add', cell, [read(amount)], before),
    declare(carried, op('and', carries, lowestBits)),
    assign(amount, op('mul', read(carried), maskOf(bytes))),
  ];
  return [
    declare(amount, lanes),
    { kind: 'loop', label: { name: 'carry' }, condition: op('ne', read(amount), uint(0)), body, update: [] },
  ];
}

/**
 * Stores one element that other threads may store too, which `storeLanes` would mix with theirs. If another's
 * comes between, this one counts as having come just before it.
 */
export function storeLaneWhole(storage: IrArray, bytes: number, position: Expr, value: Expr): Block {
  const head: Stmt[] = [];
  const { word, shift } = laneAt(named('', position, head), bytes);
  const cell = { array: storage, index: named('word', word, head) };
  const mask = named('mask', op('shl', maskOf(bytes), shift), head);
  const bits = named('bits', op('and', op('shl', convert(value, 'u32'), shift), mask), head);
  const [first, old, found] = [variable('first', 'u32'), variable('old', 'u32', true), variable('found', 'u32')];
  const label = { name: 'retry' };
  const moved = op('xor', read(found), read(old));
  const body = [
    atomic('compareExchange', cell, [read(old), op('or', op('and', read(old), op('not', mask)), bits)], found),
    when(op('or', op('eq', moved, uint(0)), op('ne', op('and', moved, mask), uint(0))), [leave(label)]),
    assign(old, read(found)),
  ];
  const condition = op('ne', op('and', read(old), mask), bits);
  return [
    ...head,
    atomic('load', cell, [], first),
    declare(old, read(first)),
    { kind: 'loop', label, condition, body, update: [] },
  ];
}
