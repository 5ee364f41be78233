/**
 * Rewrites mutable integers and flags so that affine analysis can see through them. It changes no value.
 *
 * - `let x = i - 1; if (x < 0) x = 0` becomes a chain of constants and selects.
 * - `offset += stride`, once in each iteration of a counted loop, becomes a function of the counter.
 */
import { weightOf } from '../analysis/weight.js';
import { assign, convert, declare, int, op, read, times, variable } from '../ir/build.js';
import { cloneBlock } from '../ir/clone.js';
import { carriedBy, constantTrips, runsToEnd } from '../ir/loops.js';
import type { Block, Expr, Stmt, Variable } from '../ir/nodes.js';
import { assignedIn, hasLoads, mapBlocks, mapExprs, rewriteExpr, rewriteStmts, visitStmts } from '../ir/walk.js';
import { incrementOf } from '../simplify/induction.js';
import { plural, type Outcome } from './context.js';
import { type Counted, rewriteCounted } from './iterations.js';

const MAX_SELECTED_WEIGHT = 16;

const isIndexOrFlag = ({ type }: Variable): boolean => type === 'i32' || type === 'bool';

/** The variables besides the counter that every iteration steps by one amount, and those amounts. */
function inductionsOf({ loop }: Counted, isWanted: (target: Variable) => boolean): [Variable, Expr][] {
  return carriedBy(loop.body).flatMap((target): [Variable, Expr][] => {
    const increment = isWanted(target) && incrementOf(loop, target);
    return increment ? [[target, increment]] : [];
  });
}

/** Starts each iteration by working out those variables afresh. */
export function substituteInductions(
  counted: Counted,
  isWanted = ({ type }: Variable) => type === 'i32',
): Block | undefined {
  const { loop, counter, from, step } = counted;
  const distance = op('sub', read(counter), from);
  const done = Math.abs(step) === 1 ? times(distance, step) : op('div', distance, int(step));
  const before: Stmt[] = [];
  const after: Stmt[] = [];
  const copies = new Map<Variable, Variable>();
  // With a known length the loop steps a copy, and the variable moves once, so it may be an induction of an outer loop too.
  const trips = runsToEnd(loop) ? constantTrips(counted) : undefined;
  const resets = inductionsOf(counted, isWanted).map(([target, increment]) => {
    const first = variable(target.name, target.type);
    before.push(declare(first, read(target)));
    const value = op('add', read(first), op('mul', convert(done, target.type), increment));
    if (trips === undefined || target.type !== 'i32') return assign(target, value);
    after.push(assign(target, op('add', read(target), times(increment, trips))));
    copies.set(target, { ...target });
    return declare(copies.get(target)!, value);
  });
  if (resets.length === 0) return undefined;
  const body = copies.size > 0 ? cloneBlock(loop.body, undefined, copies) : loop.body;
  return [...before, { ...loop, body: [...resets, ...body] }, ...after];
}

/** A short `if` that only works out indexes and flags, as selects. */
function asSelects(stmt: Stmt): Stmt | Block {
  if (stmt.kind !== 'if') return stmt;
  const arms = [...stmt.then, ...stmt.else];
  const isPlain = (each: Stmt): boolean =>
    (each.kind === 'let' || each.kind === 'assign') && isIndexOrFlag(each.variable) && !hasLoads(each.value);
  if (!arms.every(isPlain) || weightOf(arms) > MAX_SELECTED_WEIGHT) return stmt;
  const taken = variable('', 'bool');
  const under = (arm: Block, outcome: boolean): Block =>
    arm.map((each) => {
      if (each.kind !== 'assign') return each;
      const values = [each.value, read(each.variable)];
      return assign(each.variable, op('select', read(taken), ...(outcome ? values : values.reverse())));
    });
  return [declare(taken, stmt.condition), ...under(stmt.then, true), ...under(stmt.else, false)];
}

/** Gives each value of a mutable integer a constant of its own, and reads that for as long as it is current. */
function nameValues(block: Block, outer: ReadonlyMap<Variable, Variable>, counters: ReadonlySet<Variable>): Block {
  const current = new Map(outer);
  const rename = (root: Expr): Expr =>
    rewriteExpr(root, (expr) => (expr.kind === 'variable' ? read(current.get(expr.variable) ?? expr.variable) : expr));
  const forget = (stmt: Stmt): void => assignedIn([stmt]).forEach((assigned) => current.delete(assigned));

  return block.flatMap((source) => {
    if (source.kind === 'loop') forget(source);
    const stmt = mapBlocks(mapExprs(source, rename), (inner) => nameValues(inner, current, counters));
    forget(source);
    if (stmt.kind !== 'let' && stmt.kind !== 'assign') return stmt;
    const { variable: target } = stmt;
    if (!target.mutable || !isIndexOrFlag(target) || counters.has(target)) return stmt;
    const value = variable(target.name, target.type);
    current.set(target, value);
    return [declare(value, stmt.value), { ...stmt, value: read(value) }];
  });
}

function countersIn(body: Block): Set<Variable> {
  const counters = new Set<Variable>();
  visitStmts(body, (stmt) => {
    if (stmt.kind === 'loop') assignedIn(stmt.update).forEach((counter) => counters.add(counter));
  });
  return counters;
}

export function straighten(body: Block): Outcome {
  const counters = countersIn(body);
  const others = [...assignedIn(body)].filter((assigned) => isIndexOrFlag(assigned) && !counters.has(assigned));
  if (others.length === 0) return 'the only mutable integers are loop counters';
  const selected = rewriteStmts(rewriteCounted(body, substituteInductions), asSelects);
  return {
    body: nameValues(selected, new Map(), counters),
    text: `named the values of ${plural(others.length, 'variable')}`,
  };
}
