/** Atomic updates that WGSL has no instruction for. */
import { isCombining, type Combining } from '../../../ir/atomics.js';
import { assign, atomic, declare, op, read, TRUE, variable, when } from '../../../ir/build.js';
import type { Access, Atomic, Block, Expr, Stmt, Variable } from '../../../ir/nodes.js';
import { isFloat } from '../../../ir/types.js';
import { leave } from './control.js';

/** An atomic on a double reaches the addresses as atomics on its words: 0 is the low one. */
export type WordAtomic = Atomic & { readonly half?: 0 | 1 };

export function isFloatAtomic(stmt: Stmt): stmt is Atomic & { op: Combining } {
  return stmt.kind === 'atomic' && isFloat(stmt.array.element) && isCombining(stmt.op);
}

/** Gives a cell's next value, after any statements that it adds. */
export type Update = (old: Expr, into: Stmt[]) => Expr;

/** Replaces a cell's value by `update` of it, and declares `old` as the value that was replaced. */
export function retry(cell: Access, old: Variable, update: Update): Block {
  const [first, next, found] = ['first', 'next', 'found'].map((name) => variable(name, old.type));
  const label = { name: 'retry' };
  const computing: Stmt[] = [];
  computing.push(declare(next, update(read(old), computing)));
  const body = [
    ...computing,
    when(op('eq', read(next), read(old)), [leave(label)]),
    atomic('compareExchange', cell, [read(old), read(next)], found),
    when(op('eq', read(found), read(old)), [leave(label)]),
    assign(old, read(found)),
  ];
  return [
    atomic('load', cell, [], first),
    declare(old, read(first)),
    { kind: 'loop', label, condition: TRUE, body, update: [] },
  ];
}
