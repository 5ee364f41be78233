/** Atomic updates that WGSL has no instruction for. */
import { assign, op, read, TRUE, variable, declare, when } from '../../../ir/build.js';
import type { Access, Block, Expr, Stmt, Variable } from '../../../ir/nodes.js';
import { atomic } from './context.js';
import { leave } from './control.js';

export type Atomic = Extract<Stmt, { kind: 'atomic' }>;

export function isFloatAtomic(stmt: Stmt): stmt is Atomic & { op: 'add' | 'min' | 'max' } {
  return stmt.kind === 'atomic' && stmt.array.element === 'f32' && ['add', 'min', 'max'].includes(stmt.op);
}

/** Replaces a cell's value by `update` of it, and declares `old` as the value that was replaced. */
export function retry(cell: Access, old: Variable, update: (old: Expr) => Expr): Block {
  const [first, next, found] = ['first', 'next', 'found'].map((name) => variable(name, old.type));
  const label = { name: 'retry' };
  const body = [
    declare(next, update(read(old))),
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
