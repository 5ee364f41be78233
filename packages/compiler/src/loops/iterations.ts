/** What the passes that reshape loops share. */
import { declare, isRead, read, variable } from '../ir/build.js';
import { cloneBlock } from '../ir/clone.js';
import type { Block, Count, Expr, Label, Loop, Stmt, Variable } from '../ir/nodes.js';
import { rewriteStmts, visitStmts } from '../ir/walk.js';

/** A loop whose counter is an `i32`, as those that the passes reshape are. */
export interface Counted extends Count {
  readonly loop: Loop;
}

export function asCounted(stmt: Stmt): Counted | undefined {
  return stmt.kind === 'loop' && stmt.count?.counter.type === 'i32' ? { ...stmt.count, loop: stmt } : undefined;
}

/** The counted loops of a block, at any depth, by label. */
export function countedLoops(block: Block): Map<Label, Counted> {
  const found = new Map<Label, Counted>();
  visitStmts(block, (stmt) => {
    const counted = asCounted(stmt);
    if (counted) found.set(counted.loop.label, counted);
  });
  return found;
}

/** Replaces counted loops, innermost first. The counter's declaration stays. */
export function rewriteCounted(block: Block, map: (counted: Counted) => Block | undefined): Block {
  return rewriteStmts(block, (stmt) => {
    const counted = asCounted(stmt);
    return (counted && map(counted)) || stmt;
  });
}

/** A fresh copy of a loop's body for one value of its counter. */
export function iteration(body: Block, counter: Variable, value: Expr): Block {
  const own = variable(counter.name, counter.type);
  const standIn = value.kind === 'const' ? value : read(own);
  const copy = cloneBlock(body, (expr) => (isRead(expr, counter) ? standIn : expr));
  return value.kind === 'const' ? copy : [declare(own, value), ...copy];
}
