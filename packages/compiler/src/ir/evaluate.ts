/** The value of an expression, if `leaf` knows all that it is made of. */
import type { Expr } from './nodes.js';
import { evaluate } from './operations.js';
export function evaluateWith(expr: Expr, leaf: (expr: Expr) => number | undefined): number | undefined {
  if (expr.kind === 'const') return expr.value;
  if (expr.kind !== 'op') return leaf(expr);
  const args = expr.args.map((arg) => evaluateWith(arg, leaf));
  return args.every((arg) => arg !== undefined) ? evaluate(expr.op, args, expr.type, expr.args[0].type) : undefined;
}
