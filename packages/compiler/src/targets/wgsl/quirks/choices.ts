/**
 * NVIDIA's driver turns `x > 1 ? 1 : x`, and an `if` that does the same, into the hardware's `min`, which
 * drops a NaN. This hides an operand of each comparison of floats that chooses one of its own operands.
 * The driver sees through names, so this does too.
 */
import { constant, op } from '../../../ir/build.js';
import type { Block, Expr } from '../../../ir/nodes.js';
import type { Operation } from '../../../ir/operations.js';
import { sameExpr } from '../../../ir/same.js';
import { constantsIn, mapExprs, mapOperands, rewriteStmts, visitExprs, visitStmts } from '../../../ir/walk.js';

const ORDERS: readonly Operation[] = ['lt', 'le', 'gt', 'ge'];

function choosingComparisons(body: Block): Set<Expr> {
  const definitions = constantsIn(body);
  const resolve = (expr: Expr): Expr =>
    expr.kind === 'variable' && definitions.has(expr.variable) ? resolve(definitions.get(expr.variable)!) : expr;

  const found = new Set<Expr>();
  function search(condition: Expr, choices: readonly Expr[]): void {
    // A set also visits what is added on the way, each node once.
    const tests = new Set([resolve(condition)]);
    for (const test of tests) {
      if (test.kind !== 'op') continue;
      const isChosen = (operand: Expr): boolean => choices.some((each) => sameExpr(resolve(each), resolve(operand)));
      if (ORDERS.includes(test.op) && test.args[0].type === 'f32' && test.args.some(isChosen)) found.add(test);
      for (const operand of test.args) if (operand.type === 'bool') tests.add(resolve(operand));
    }
  }
  visitExprs(body, (expr) => {
    if (expr.kind === 'op' && expr.op === 'select' && expr.type === 'f32') search(expr.args[0], expr.args.slice(1));
  });
  visitStmts(body, (stmt) => {
    if (stmt.kind !== 'if') return;
    const choices = [...stmt.then, ...stmt.else].flatMap((inner) =>
      (inner.kind === 'assign' || inner.kind === 'store') && inner.value.type === 'f32' ? [inner.value] : [],
    );
    if (choices.length > 0) search(stmt.condition, choices);
  });
  return found;
}

export function keepChoices(body: Block): Block {
  const comparisons = choosingComparisons(body);
  function hide(source: Expr): Expr {
    const expr = mapOperands(source, hide);
    if (expr.kind !== 'op' || !comparisons.has(source)) return expr;
    // Hiding a constant or a parameter is loop-invariant, and so free. Anything else is multiplied by a
    // hidden 1, which keeps the work off the units that compare and select.
    const [a, b] = expr.args;
    const isFixed = b.kind === 'const' || b.kind === 'param';
    return { ...expr, args: isFixed ? [a, op('opaque', b)] : [op('mul', a, op('opaque', constant('f32', 1))), b] };
  }
  return rewriteStmts(body, (stmt) => mapExprs(stmt, hide));
}
