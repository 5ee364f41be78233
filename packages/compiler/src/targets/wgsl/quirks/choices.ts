/**
 * NVIDIA's driver turns `x > 1 ? 1 : x`, and an `if` that does the same, into the hardware's `min`, which
 * drops a NaN. This hides an operand of each comparison of floats that chooses one of its own operands.
 */
import { constant, op } from '../../../ir/build.js';
import type { Block, Expr } from '../../../ir/nodes.js';
import type { Operation } from '../../../ir/operations.js';
import { sameExpr } from '../../../ir/same.js';
import { rewriteExprs, rewriteStmts } from '../../../ir/walk.js';

const ORDERS: readonly Operation[] = ['lt', 'le', 'gt', 'ge'];

function hidden(condition: Expr, choices: readonly Expr[]): Expr {
  if (condition.kind !== 'op') return condition;
  const [a, b] = condition.args;
  if (condition.op === 'not') return { ...condition, args: [hidden(a, choices)] };
  if (!ORDERS.includes(condition.op) || a.type !== 'f32') return condition;
  if (!choices.some((choice) => sameExpr(choice, a) || sameExpr(choice, b))) return condition;
  // Hiding a constant or a parameter is loop-invariant, and so free. Anything else is multiplied by a
  // hidden 1, which keeps the work off the units that compare and select.
  const isFixed = b.kind === 'const' || b.kind === 'param';
  return { ...condition, args: isFixed ? [a, op('opaque', b)] : [op('mul', a, op('opaque', constant('f32', 1))), b] };
}

export function keepChoices(body: Block): Block {
  const selects = rewriteExprs(body, (expr) => {
    if (expr.kind !== 'op' || expr.op !== 'select' || expr.type !== 'f32') return expr;
    const [condition, ...choices] = expr.args;
    return { ...expr, args: [hidden(condition, choices), ...choices] };
  });
  return rewriteStmts(selects, (stmt) => {
    if (stmt.kind !== 'if') return stmt;
    const choices = [...stmt.then, ...stmt.else].flatMap((inner) =>
      inner.kind === 'assign' || inner.kind === 'store' ? [inner.value] : [],
    );
    return { ...stmt, condition: hidden(stmt.condition, choices) };
  });
}
