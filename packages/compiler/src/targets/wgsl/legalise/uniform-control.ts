/** WGSL wants to see that a whole group reaches each barrier. What shows that must not move into other control flow. */
import { jumpsOutOf } from '../../../ir/loops.js';
import type { Block, Expr, IrArray, Label, Stmt, Variable } from '../../../ir/nodes.js';
import { blocksOf, declaredBy, exprsOf, operandsOf, someExpr } from '../../../ir/walk.js';
import { GROUP_OR } from './context.js';

const isGroupOr = (expr: Expr): boolean => expr.kind === 'call' && expr.callee === GROUP_OR;

/** The statements that a group runs together, those around them, and all that their conditions depend on. */
export function fixedStatements(body: Block): Set<Stmt> {
  const fixed = new Set<Stmt>();
  const steering = new Set<Variable | IrArray | Label>();

  function addReads(expr: Expr): void {
    if (expr.kind === 'variable') steering.add(expr.variable);
    if (expr.kind === 'load' && expr.array.space === 'private') steering.add(expr.array);
    // Its result is uniform whatever it is given.
    if (!isGroupOr(expr)) operandsOf(expr).forEach(addReads);
  }

  function visit(stmt: Stmt): boolean {
    const hasFixed = blocksOf(stmt).flat().filter(visit).length > 0;
    const changed = stmt.kind === 'assign' ? [stmt.variable] : 'array' in stmt ? [stmt.array] : [];
    const steers = [...changed, ...declaredBy(stmt), ...jumpsOutOf([stmt]).map(({ label }) => label)].some((each) =>
      steering.has(each),
    );
    if (hasFixed && 'label' in stmt) steering.add(stmt.label);
    if (hasFixed || steers) exprsOf(stmt).forEach(addReads);
    const cooperates = stmt.kind === 'barrier' || stmt.kind === 'subgroup';
    if (hasFixed || steers || cooperates || exprsOf(stmt).some((root) => someExpr(root, isGroupOr))) fixed.add(stmt);
    return fixed.has(stmt);
  }

  for (let known = -1; known < steering.size; body.forEach(visit)) known = steering.size;
  return fixed;
}
