/** Rewrites that change no value, and make an item's code cheaper to reverse. */
import { reductionsOf } from '../analysis/reductions.js';
import { assign, declare, int, op, read, variable } from '../ir/build.js';
import { carriedBy, constantTrips, jumpsOut } from '../ir/loops.js';
import type { Access, Block, Expr, IrArray, Label, Loop, Stmt } from '../ir/nodes.js';
import { isFloat } from '../ir/types.js';
import {
  accessesIn,
  arraysOf,
  mapBlocks,
  mapExprs,
  mapOperands,
  orUnchanged,
  rewriteAccesses,
  rewriteStmts,
  someExpr,
  visitStmts,
} from '../ir/walk.js';
import { scalarise } from '../loops/scalarise.js';
import { unroll } from '../loops/unroll.js';
import { simplifyBlock } from '../simplify/index.js';
import { distanceOf, axisForm } from './forms.js';
import { withForwardedStores } from './forwarding.js';
import type { Indexes } from './indexes.js';
import { loadedBy } from './places.js';

/** Enough for the coordinates of a point. */
export const SHORT_LOOP = 4;
const UNROLL_LIMITS = { trips: SHORT_LOOP, weight: 160 };

const REPORTS: ReadonlySet<Stmt['kind']> = new Set(['check', 'log', 'debugger', 'comment'] as const);

export const isReport = ({ kind }: Stmt): boolean => REPORTS.has(kind);

/** For code that has run once without a fault. If it was checked, its indexes are all in bounds. */
export function withoutReports(body: Block, wasChecked: boolean): Block {
  const quiet = rewriteStmts(body, (stmt) => (isReport(stmt) ? [] : stmt));
  return simplifyBlock(wasChecked ? rewriteAccesses(quiet, () => ({ inBounds: true })) : quiet);
}

/** Puts known numbers where a loop then has a count: in a step such as `t += width`, and for `n !== 0` in `k < a.length / n`. */
export function withCountedLoops(body: Block, indexes: Indexes): Block {
  const known = (expr: Expr): Expr => {
    const value = expr.type === 'i32' && expr.kind !== 'const' ? indexes.numberOf(expr) : undefined;
    return value === undefined ? mapOperands(expr, known) : int(value);
  };
  const settled = rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'loop' || stmt.count) return stmt;
    const { condition } = stmt;
    const update = orUnchanged(
      stmt.update,
      stmt.update.map((each) => mapExprs(each, known)),
    );
    const [test, then, otherwise] = condition.kind === 'op' && condition.op === 'select' ? condition.args : [];
    const holds = test && indexes.numberOf(test);
    if (holds !== undefined) return { ...stmt, update, condition: holds ? then : otherwise };
    return update === stmt.update ? stmt : { ...stmt, update };
  });
  return settled === body ? body : simplifyBlock(settled);
}

/** `if (x < 0) x = 0` as a choice, through which an index can be read. */
function asChoices(stmt: Stmt): Stmt | Block {
  const isIndex = (each: Stmt): boolean =>
    each.kind === 'assign' && !isFloat(each.variable.type) && !someExpr(each.value, ({ kind }) => kind === 'load');
  if (stmt.kind !== 'if' || ![...stmt.then, ...stmt.else].every(isIndex)) return stmt;
  const taken = variable('', 'bool');
  const choices = (side: Block, order: (values: Expr[]) => Expr[]): Block =>
    side.flatMap((each) =>
      each.kind === 'assign'
        ? assign(each.variable, op('select', read(taken), ...order([each.value, read(each.variable)])))
        : [],
    );
  return [
    declare(taken, stmt.condition),
    ...choices(stmt.then, (values) => values),
    ...choices(stmt.else, (values) => values.reverse()),
  ];
}

/** The inner loops of a long sum, as over a convolution's taps. Its gathers are products only while they stay loops. */
function levelsOfSums(body: Block): Set<Label> {
  const levels = new Set<Label>();
  visitStmts(body, (outer) => {
    if (outer.kind !== 'loop' || ((outer.count && constantTrips(outer.count)) ?? Infinity) <= SHORT_LOOP) return;
    const sums = reductionsOf(outer).flatMap((each) => (each.op === 'add' ? each.variable : []));
    visitStmts(outer.body, (inner) => {
      if (inner.kind !== 'loop' || arraysOf([inner]).some(({ space }) => space === 'private')) return;
      const carried = carriedBy(inner.body);
      if (carried.length > 0 && carried.every((each) => sums.includes(each))) levels.add(inner.label);
    });
  });
  return levels;
}

export function straightened(body: Block): Block {
  const levels = levelsOfSums(body);
  const keep = ({ label }: Loop): boolean => levels.has(label);
  const unrolled = unroll(rewriteStmts(body, asChoices), { ...UNROLL_LIMITS, keep }).body;
  const scalar = scalarise(unrolled);
  return withForwardedStores(typeof scalar === 'string' ? unrolled : simplifyBlock(scalar.body));
}

/** The elements, from one up to another, that a statement stores to in turn, reading none before that. */
function filledBy(stmt: Stmt, array: IrArray, indexes: Indexes): (number | undefined)[] {
  const accesses = accessesIn([stmt]).filter((access) => access.array === array);
  if (stmt.kind === 'store') {
    const index = accesses.length === 1 && stmt.array === array ? indexes.numberOf(stmt.index) : undefined;
    return index === undefined ? [] : [index, index + 1];
  }
  const axis = stmt.kind === 'loop' && stmt.count?.step === 1 && indexes.axisOf(stmt);
  if (!axis || jumpsOut(stmt.body)) return [];
  const isOwn = ({ index }: Access): boolean => {
    const form = indexes.exactForm(index);
    return !!form && distanceOf(form, axisForm(axis)) === 0;
  };
  const first = stmt.body.find((each) => arraysOf([each]).includes(array));
  const storesFirst = first?.kind === 'store' && first.array === array && !loadedBy([first]).has(array);
  return storesFirst && accesses.every(isOwn)
    ? [stmt.count!.from, stmt.count!.to].map((bound) => indexes.numberOf(bound))
    : [];
}

/** Whether a block stores to all of a private array before it does anything else with it. */
export function startsByFilling(block: Block, array: IrArray, indexes: Indexes): boolean {
  const parts: number[][] = [];
  for (const stmt of block.filter((each) => arraysOf([each]).includes(array))) {
    const [from, to] = filledBy(stmt, array, indexes);
    if (from === undefined || to === undefined) return false;
    parts.push([from, to]);
    const end = parts.sort(([a], [b]) => a - b).reduce((end, [from, to]) => (from <= end ? Math.max(end, to) : end), 0);
    if (end === indexes.numberOf(array.length!)) return true;
  }
  return false;
}

/** Moves a private array into the one loop that uses it, if each iteration starts by filling it. It is then no part of that loop's state. */
export function withLateArrays(block: Block, indexes: Indexes): Block {
  const out = [...block];
  for (const stmt of block) {
    if (stmt.kind !== 'allocate') continue;
    const usesIt = (each: Stmt): boolean => arraysOf([each]).includes(stmt.array);
    const [user, ...others] = out.filter(usesIt);
    if (user?.kind !== 'loop' || others.length > 0 || usesIt({ ...user, body: [] })) continue;
    const position = user.body.findIndex(usesIt);
    if (!startsByFilling(user.body, stmt.array, indexes)) continue;
    const moved: Loop = { ...user, body: user.body.toSpliced(position, 0, stmt) };
    out[out.indexOf(user)] = moved;
    out.splice(out.indexOf(stmt), 1);
  }
  return out.map((stmt) => mapBlocks(stmt, (inner) => withLateArrays(inner, indexes)));
}
