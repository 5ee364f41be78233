/** For estimates of cost: how much of a kernel's work on doubles the short cuts leave. */
import { likelyTrips, totalOf } from '../analysis/weight.js';
import type { Block, Expr, IrKernel } from '../ir/nodes.js';
import { computesDoubles, isDouble, isFunction, isOnDoubles } from './doubles.js';
import { usualPathOnGpu } from './short-cuts.js';

export interface Shares {
  readonly arithmetic: number;
  readonly functions: number;
}

function countIn(block: Block, counts: (expr: Expr) => boolean): number {
  return totalOf(block, (expr) => Number(counts(expr)), likelyTrips);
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
