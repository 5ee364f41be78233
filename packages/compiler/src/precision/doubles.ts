/** Where a kernel uses doubles. It is apart from the short cuts, so that other kernels never load them. */
import type { Block, Expr, Variable } from '../ir/nodes.js';
import { ELEMENTARY } from '../ir/operations.js';
import { hasExpr, operandsOf } from '../ir/walk.js';

export const isDouble = ({ type }: { type: string }): boolean => type === 'f64';

/** Whether the node itself gives or takes a double. */
export const isOnDoubles = (expr: Expr): boolean =>
  (expr.kind === 'op' || expr.kind === 'call') && (isDouble(expr) || operandsOf(expr).some(isDouble));

export const isFunction = (expr: Expr): boolean => expr.kind === 'op' && isDouble(expr) && ELEMENTARY.includes(expr.op);

export function computesDoubles(block: Block): boolean {
  return hasExpr(block, isOnDoubles);
}

export function variablesIn(root: Expr): Variable[] {
  return root.kind === 'variable' ? [root.variable] : operandsOf(root).flatMap(variablesIn);
}
