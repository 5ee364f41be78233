/**
 * Works a padded sum out again where it came out as NaN. That is rare, so a thread's items share one copy of the code,
 * and take turns in it.
 */
import { allOf, assign, countUp, int, load, op, read, store, when } from '../../ir/build.js';
import { replaceBuiltins } from '../../ir/ids.js';
import type { Block, Expr, IrArray, Stmt, Variable } from '../../ir/nodes.js';

export interface Repair {
  /** The sums that a loop has made from padded operands. */
  readonly parts: readonly Variable[];
  /** Declares `results`, the true value of each, and makes the checks that the loop left out. It reads no item's variable. */
  readonly exact: Block;
  readonly results: readonly Variable[];
}

/** The items of a thread, numbered in the order of their ids. */
export interface ThreadItems {
  readonly count: number;
  /** The number of the item whose code this stands in. */
  readonly own: Expr;
  idsOf(number: Expr, head: Stmt[]): Expr[];
}

/** Code for one item, of which interleaving copies only the lines that name its parts. It is for items that are `active`. */
export function repairing({ parts, exact, results }: Repair, active: Expr, items: ThreadItems): Block {
  const shared = (name: string, element: 'i32' | 'f32', length: number): IrArray => ({
    name,
    element,
    space: 'private',
    length: int(length),
    scratch: true,
  });
  const doubt = shared('doubt', 'i32', 1);
  const held = parts.map(({ name }) => shared(`${name}s`, 'f32', items.count));
  const someIsNaN = (values: readonly Expr[]): Expr =>
    values.map((value) => op('isNaN', value)).reduce((a, b) => op('or', a, b));

  const turns = countUp({ name: 'item', isRare: true, isShort: true }, int(0), int(items.count), (number) => {
    const head: Stmt[] = [];
    const globalId = items.idsOf(number, head);
    const isDue = allOf([active, someIsNaN(held.map((array) => load(array, number, true)))]);
    const kept = held.map((array, i) => store(array, number, read(results[i]), true));
    return [...head, ...replaceBuiltins([when(isDue, [...exact, ...kept])], { globalId })];
  });
  return [
    { kind: 'allocate', array: doubt },
    when(someIsNaN(parts.map(read)), [store(doubt, int(0), int(1), true)]),
    when(op('ne', load(doubt, int(0), true), int(0)), [
      ...held.map((array): Stmt => ({ kind: 'allocate', array })),
      ...parts.map((part, i) => store(held[i], items.own, read(part), true)),
      ...turns,
      ...parts.map((part, i) => assign(part, load(held[i], items.own, true))),
    ]),
  ];
}
