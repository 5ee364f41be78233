/**
 * Rewrites mutable integers and flags so that affine analysis can see through them. It changes no value.
 *
 * - `let x = i - 1; if (x < 0) x = 0` becomes a chain of constants and selects.
 * - `offset += stride`, once in each iteration of a counted loop, becomes a function of the counter.
 */
import { hasLoads, usesVariable } from '../analysis/survey.js';
import { weightOf } from '../analysis/weight.js';
import { assign, declare, int, isRead, op, read, variable } from '../ir/build.js';
import { definedIn, jumpsOut } from '../ir/loops.js';
import type { Block, Expr, Stmt, Variable } from '../ir/nodes.js';
import { assignedIn, mapBlocks, mapExprs, rewriteExpr, rewriteStmts, visitStmts } from '../ir/walk.js';
import { plural, type Outcome } from './context.js';
import { type Counted, rewriteCounted } from './iterations.js';

type Assign = Extract<Stmt, { kind: 'assign' }>;

const MAX_SELECTED_WEIGHT = 16;

const isIndexOrFlag = ({ type }: Variable): boolean => type === 'i32' || type === 'bool';

/** What `v = v + increment` adds. */
function incrementOf({ variable: target, value }: Assign): Expr | undefined {
  if (value.kind !== 'op' || value.type !== 'i32' || (value.op !== 'add' && value.op !== 'sub')) return undefined;
  const [left, right] = value.args;
  if (!isRead(left, target)) return undefined;
  if (value.op === 'add') return right;
  return right.kind === 'const' ? int(-right.value) : op('neg', right);
}

function substituteInductions({ loop, counter, from, step }: Counted): Block | undefined {
  if (jumpsOut(loop.body)) return undefined;
  const changed = definedIn([loop]);
  const before: Stmt[] = [];
  const resets: Stmt[] = [];
  for (const stmt of loop.body) {
    const increment = stmt.kind === 'assign' && incrementOf(stmt);
    if (!increment || hasLoads(increment) || usesVariable(increment, (used) => changed.has(used))) continue;
    const others = loop.body.filter((other) => other !== stmt);
    if (definedIn([...others, ...loop.update]).has(stmt.variable)) continue;
    const first = variable(stmt.variable.name, 'i32');
    const done = op('div', op('sub', read(counter), from), int(step));
    before.push(declare(first, read(stmt.variable)));
    resets.push(assign(stmt.variable, op('add', read(first), op('mul', done, increment))));
  }
  return resets.length === 0 ? undefined : [...before, { ...loop, body: [...resets, ...loop.body] }];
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

export function straighten(body: Block): Outcome {
  const counters = new Set<Variable>();
  visitStmts(body, (stmt) => {
    if (stmt.kind === 'loop') assignedIn(stmt.update).forEach((counter) => counters.add(counter));
  });
  const others = [...assignedIn(body)].filter((assigned) => isIndexOrFlag(assigned) && !counters.has(assigned));
  if (others.length === 0) return 'the only mutable integers are loop counters';
  const selected = rewriteStmts(rewriteCounted(body, substituteInductions), asSelects);
  return {
    body: nameValues(selected, new Map(), counters),
    text: `named the values of ${plural(others.length, 'variable')}`,
  };
}
