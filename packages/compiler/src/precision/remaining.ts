/** For estimates of cost: how much of a kernel's work on doubles the short cuts leave. */
import type { Block, Expr, IrKernel } from '../ir/nodes.js';
import { constantTrips } from '../ir/loops.js';
import { blocksOf, exprsOf, visitExpr } from '../ir/walk.js';
import { computesDoubles, isDouble, isFunction, isOnDoubles } from './doubles.js';
import { usualPathOnGpu } from './short-cuts.js';

/** Only the ratio of two counts matters. */
const UNKNOWN_TRIPS = 16;

export interface Shares {
  readonly arithmetic: number;
  readonly functions: number;
}

function countIn(block: Block, counts: (expr: Expr) => boolean): number {
  let total = 0;
  for (const stmt of block) {
    let own = blocksOf(stmt).reduce((sum, inner) => sum + countIn(inner, counts), 0);
    for (const root of exprsOf(stmt)) visitExpr(root, (expr) => (own += Number(counts(expr))));
    total += stmt.kind === 'loop' ? own * ((stmt.count && constantTrips(stmt.count)) ?? UNKNOWN_TRIPS) : own;
  }
  return total;
}

/** Reading a double's words is no work. */
const isArithmetic = (expr: Expr): boolean =>
  isOnDoubles(expr) && !isFunction(expr) && (isDouble(expr) || !(expr.kind === 'op' && expr.op.endsWith('Word')));

export function remainingDoubles(kernel: IrKernel): Shares {
  if (!computesDoubles(kernel.body)) return { arithmetic: 1, functions: 1 };
  const usual = usualPathOnGpu(kernel);
  const shareOf = (counts: (expr: Expr) => boolean): number =>
    Math.min(1, countIn(usual, counts) / Math.max(1, countIn(kernel.body, counts)));
  return { arithmetic: shareOf(isArithmetic), functions: shareOf(isFunction) };
}
