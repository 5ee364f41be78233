/** What the passes that reshape loops share. */
import { countedLoop } from '../analysis/loops.js';
import { constant, convert, declare, int, isRead, op, read, variable } from '../ir/build.js';
import { cloneBlock } from '../ir/clone.js';
import type { Block, Expr, Label, Stmt, Variable } from '../ir/nodes.js';
import { blocksOf, jumpsTo, rewriteStmts, someStmt, visitStmts } from '../ir/walk.js';

export type Loop = Extract<Stmt, { kind: 'loop' }>;

/** A loop whose `i32` counter goes from `from` to, but not including, `to`. */
export interface Counted {
  readonly loop: Loop;
  readonly counter: Variable;
  readonly from: Expr;
  readonly to: Expr;
  readonly step: number;
}

/** The counted loops of a block, at any depth, by label. */
export function countedLoops(block: Block, found = new Map<Label, Counted>()): Map<Label, Counted> {
  block.forEach((stmt, position) => {
    const bounds = stmt.kind === 'loop' && countedLoop(block, position);
    if (bounds && bounds.counter.type === 'i32') found.set(stmt.label, { ...bounds, loop: stmt });
    for (const inner of blocksOf(stmt)) countedLoops(inner, found);
  });
  return found;
}

/** Replaces counted loops, innermost first. The counter's declaration stays. */
export function rewriteCounted(block: Block, map: (counted: Counted) => Block | undefined): Block {
  const loops = countedLoops(block);
  return rewriteStmts(block, (stmt) => {
    const counted = stmt.kind === 'loop' && loops.get(stmt.label);
    return (counted && map({ ...counted, loop: stmt })) || stmt;
  });
}

export function constantTrips({ from, to, step }: Counted): number | undefined {
  if (from.kind !== 'const' || to.kind !== 'const') return undefined;
  return Math.max(0, Math.ceil((to.value - from.value) / step));
}

export function isEntered({ from, to, step }: Counted): Expr {
  return op(step > 0 ? 'lt' : 'gt', from, to);
}

export function tripCount(counted: Counted): Expr {
  const trips = constantTrips(counted);
  if (trips !== undefined) return int(trips);
  const { from, to, step } = counted;
  const distance = step > 0 ? op('sub', to, from) : op('sub', from, to);
  const lastOffset = convert(op('sub', distance, int(1)), 'u32');
  const count = op('add', convert(op('div', lastOffset, constant('u32', Math.abs(step))), 'i32'), int(1));
  return op('select', isEntered(counted), Math.abs(step) === 1 ? distance : count, int(0));
}

/** The counter's value in an iteration, counted from 0. */
export function counterAt({ from, step }: Counted, iteration: Expr): Expr {
  return op('add', from, op('mul', iteration, int(step)));
}

export function hasLoops(block: Block): boolean {
  return someStmt(block, (stmt) => stmt.kind === 'loop');
}

/** Whether a jump in the block goes to a label outside it, other than by continuing `except`. */
export function jumpsOut(block: Block, except?: Label): boolean {
  const inside = new Set<Label>();
  visitStmts(block, (stmt) => {
    if (stmt.kind === 'loop' || stmt.kind === 'block') inside.add(stmt.label);
  });
  return someStmt(
    block,
    (stmt) => (stmt.kind === 'break' || (stmt.kind === 'continue' && stmt.label !== except)) && !inside.has(stmt.label),
  );
}

/** Whether every iteration that the bounds promise begins. */
export function runsToEnd(loop: Loop): boolean {
  return !jumpsOut([...loop.body, ...loop.update], loop.label);
}

/** The loop's body, in which `continue` has become the `break` of a block. */
export function bodyWithoutContinue({ body, label }: Loop): Block {
  if (!jumpsTo(body, label, 'continue')) return body;
  const end: Label = { name: 'next' };
  const inner = rewriteStmts(body, (stmt) =>
    stmt.kind === 'continue' && stmt.label === label ? { kind: 'break', label: end } : stmt,
  );
  return [{ kind: 'block', label: end, body: inner }];
}

/** A fresh copy of a loop's body for one value of its counter. */
export function iteration(body: Block, counter: Variable, value: Expr): Block {
  const own = variable(counter.name, counter.type);
  const standIn = value.kind === 'const' ? value : read(own);
  const copy = cloneBlock(body, (expr) => (isRead(expr, counter) ? standIn : expr));
  return value.kind === 'const' ? copy : [declare(own, value), ...copy];
}
