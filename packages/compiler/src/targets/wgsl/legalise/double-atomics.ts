/**
 * WGSL has no 64-bit atomic, so a double is its own lock: a thread takes the high word, and leaves a NaN
 * that no arithmetic gives. The holder releases it in the same round of the loop, so threads in lockstep cannot starve it.
 */
import {
  assign,
  atomic,
  constant,
  declare,
  FALSE,
  op,
  read,
  TRUE,
  typedOp,
  variable,
  when,
} from '../../../ir/build.js';
import type { Access, AtomicOperation, Block, Expr, IrArray, Stmt, Store, Variable } from '../../../ir/nodes.js';
import { mapExprs, rewriteExpr, rewriteStmts } from '../../../ir/walk.js';
import { leave } from './control.js';
import type { Update, WordAtomic } from './retry.js';
import { uint } from '../../../ir/bits.js';

const LOCKED = uint(0x7ff7dead);

/** Replaces a cell's value by `update` of it, and declares `old` as the value that was replaced. */
export function withLock(cell: Access, old: Variable, update: Update): Block {
  const [high, low, replaced] = ['high', 'low', 'replaced'].map((name) => variable(name, 'u32'));
  const [next, waiting] = [variable('next', 'f64'), variable('waiting', 'bool', true)];
  const onWord = (half: 0 | 1, name: AtomicOperation, operands: Expr[], result?: Variable): Stmt =>
    ({ ...atomic(name, cell, operands, result), half }) as WordAtomic;
  const computing: Stmt[] = [];
  computing.push(declare(next, update(read(old), computing)));
  const body = [
    onWord(1, 'exchange', [LOCKED], high),
    when(op('ne', read(high), LOCKED), [
      onWord(0, 'load', [], low),
      assign(old, typedOp('fromWords', 'f64', read(high), read(low))),
      ...computing,
      onWord(0, 'exchange', [op('lowWord', read(next))], replaced),
      // Atomics promise no order, so the release waits for a result that is always zero.
      onWord(1, 'store', [op('or', op('highWord', read(next)), op('xor', read(replaced), read(low)))]),
      assign(waiting, FALSE),
    ]),
  ];
  return [
    declare(old, constant('f64', 0)),
    declare(waiting, TRUE),
    { kind: 'loop', label: { name: 'lock' }, condition: read(waiting), body, update: [] },
  ];
}

export function storeWhole({ array, index, value, inBounds }: Store): Block {
  const [cell, whole] = [variable('cell', 'i32'), variable('', 'f64')];
  const storing = withLock({ array, index: read(cell), inBounds }, variable('old', 'f64', true), () => read(whole));
  return [declare(cell, index), declare(whole, value), ...storing];
}

/** Makes the loads of some arrays take the lock, so that they never see it in place of a number. */
export function lockLoads(body: Block, isLocked: (array: IrArray) => boolean): Block {
  return rewriteStmts(body, (source) => {
    const head: Stmt[] = [];
    const hoisted = (expr: Expr): Expr => {
      if (expr.kind !== 'load' || !isLocked(expr.array)) return expr;
      const [index, value] = [variable('cell', 'i32'), variable(expr.array.name, 'f64', true)];
      head.push(declare(index, expr.index), ...withLock({ ...expr, index: read(index) }, value, (old) => old));
      return read(value);
    };
    const stmt = mapExprs(source, (root) => rewriteExpr(root, hoisted));
    if (head.length === 0 || stmt.kind !== 'loop') return [...head, stmt];
    const { label, at, update } = stmt;
    const test = when(op('not', stmt.condition), [leave(label)]);
    return { kind: 'loop', label, at, condition: TRUE, body: [...head, test, ...stmt.body], update };
  });
}
