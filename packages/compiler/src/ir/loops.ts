/** Questions about one loop, and the pieces from which rewrites build others. */
import { constant, convert, int, op } from './build.js';
import type { Block, Count, Expr, Jump, Label, Loop, Stmt, Variable } from './nodes.js';
import { assignedIn, declaredBy, declaredIn, isJump, jumpsTo, rewriteStmts, someStmt, visitStmts } from './walk.js';

/** For a pass that replaces a loop's condition or update. */
export function uncounted(loop: Loop): Loop {
  return { ...loop, count: undefined };
}

export function constantTrips({ from, to, step }: Count): number | undefined {
  if (from.kind !== 'const' || to.kind !== 'const') return undefined;
  return Math.max(0, Math.ceil((to.value - from.value) / step));
}

/** The most times that a statement runs its blocks. */
export function mostTrips(stmt: Stmt): number {
  return stmt.kind === 'loop' ? ((stmt.count && constantTrips(stmt.count)) ?? Infinity) : 1;
}

export function isEntered({ from, to, step }: Count): Expr {
  return op(step > 0 ? 'lt' : 'gt', from, to);
}

/** For an `i32` counter. */
export function tripCount(count: Count): Expr {
  const trips = constantTrips(count);
  if (trips !== undefined) return int(trips);
  const { from, to, step } = count;
  const distance = step > 0 ? op('sub', to, from) : op('sub', from, to);
  const lastOffset = convert(op('sub', distance, int(1)), 'u32');
  const steps = op('add', convert(op('div', lastOffset, constant('u32', Math.abs(step))), 'i32'), int(1));
  return op('select', isEntered(count), Math.abs(step) === 1 ? distance : steps, int(0));
}

/** The value of an `i32` counter in an iteration, counted from 0. */
export function counterAt({ from, step }: Count, iteration: Expr): Expr {
  return op('add', from, op('mul', iteration, int(step)));
}

export function hasLoops(block: Block): boolean {
  return someStmt(block, (stmt) => stmt.kind === 'loop');
}

/** The jumps whose targets lie outside the block. */
export function jumpsOutOf(block: Block): Jump[] {
  const inner = new Set<Label>();
  const jumps: Jump[] = [];
  visitStmts(block, (stmt) => {
    if (stmt.kind === 'loop' || stmt.kind === 'block') inner.add(stmt.label);
    else if (isJump(stmt) && !inner.has(stmt.label)) jumps.push(stmt);
  });
  return jumps;
}

export function jumpsOut(block: Block): boolean {
  return jumpsOutOf(block).length > 0;
}

/** Whether only the loop's condition can end it. */
export function runsToEnd({ label, body, update }: Loop): boolean {
  return jumpsOutOf([...body, ...update]).every((jump) => jump.kind === 'continue' && jump.label === label);
}

/** The loop's body, in which `continue` has become the `break` of a block. */
export function bodyWithoutContinue({ body, label }: Loop): Block {
  const first = body.findIndex((stmt) => jumpsTo([stmt], label, 'continue'));
  if (first < 0) return body;
  const end: Label = { name: 'next' };
  const rest = rewriteStmts(body.slice(first), (stmt) =>
    stmt.kind === 'continue' && stmt.label === label ? { kind: 'break', label: end } : stmt,
  );
  return [...body.slice(0, first), { kind: 'block', label: end, body: rest }];
}

/** The variables from outside that a block assigns. For a loop's body, these are the values that it carries. */
export function carriedBy(block: Block): Variable[] {
  const assigned = assignedIn(block);
  visitStmts(block, (stmt) => declaredBy(stmt).forEach((declared) => assigned.delete(declared)));
  return [...assigned];
}

/** The variables whose values may differ from one run of a block to the next. */
export function definedIn(block: Block): Set<Variable> {
  return new Set([...assignedIn(block), ...declaredIn(block)]);
}

const HARMLESS: ReadonlySet<Stmt['kind']> = new Set(['let', 'assign', 'if', 'block', 'break', 'continue', 'comment']);

/** Whether the code does nothing but compute and jump, with no loop. */
export function onlyComputes(block: Block): boolean {
  return !someStmt(block, ({ kind }) => !HARMLESS.has(kind));
}

export function hasChecks(block: Block): boolean {
  return someStmt(block, (stmt) => stmt.kind === 'check');
}
