/** Rewrites that change no value, and make an item's code cheaper to reverse. */
import { reductionsOf } from '../analysis/reductions.js';
import { assign, declare, op, read, variable } from '../ir/build.js';
import { carriedBy, constantTrips } from '../ir/loops.js';
import type { Access, Block, Expr, IrArray, Label, Loop, Stmt } from '../ir/nodes.js';
import { isFloat } from '../ir/types.js';
import { accessesIn, arraysOf, mapBlocks, rewriteStmts, someExpr, visitStmts } from '../ir/walk.js';
import { scalarise } from '../loops/scalarise.js';
import { unroll } from '../loops/unroll.js';
import { simplifyBlock } from '../simplify/index.js';
import { distanceOf, axisForm } from './forms.js';
import type { Indexes } from './indexes.js';
import { rewriteAccesses } from './places.js';
import { exitOf } from './reverse/jumps.js';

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

/** `k < a.length / n` is a counted loop's test once it is known that `n` is not 0. */
export function withSettledTests(body: Block, indexes: Indexes): Block {
  const settled = rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'loop' || stmt.condition.kind !== 'op' || stmt.condition.op !== 'select') return stmt;
    const [test, then, otherwise] = stmt.condition.args;
    const holds = indexes.numberOf(test);
    return holds === undefined ? stmt : { ...stmt, condition: holds ? then : otherwise };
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
  return typeof scalar === 'string' ? unrolled : simplifyBlock(scalar.body);
}

/** Whether a statement is a loop that stores to each element of an array in turn, and reads none before that. */
export function fills(stmt: Stmt | undefined, array: IrArray, indexes: Indexes): boolean {
  const axis = stmt?.kind === 'loop' && stmt.count?.step === 1 && !exitOf(stmt) && indexes.axisOf(stmt);
  if (!axis) return false;
  const accesses = accessesIn([stmt]).filter((access) => access.array === array);
  const isOwn = ({ index }: Access): boolean => {
    const form = indexes.exactForm(index);
    return !!form && distanceOf(form, axisForm(axis)) === 0;
  };
  if (!stmt.body.some((each) => each === accesses[0] && each.kind === 'store') || !accesses.every(isOwn)) return false;
  const [from, to, length] = [stmt.count!.from, stmt.count!.to, array.length!].map((each) => indexes.numberOf(each));
  return from === 0 && to !== undefined && to === length;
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
    if (!fills(user.body[position], stmt.array, indexes)) continue;
    const moved: Loop = { ...user, body: user.body.toSpliced(position, 0, stmt) };
    out[out.indexOf(user)] = moved;
    out.splice(out.indexOf(stmt), 1);
  }
  return out.map((stmt) => mapBlocks(stmt, (inner) => withLateArrays(inner, indexes)));
}
