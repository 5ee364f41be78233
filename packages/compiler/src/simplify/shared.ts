import { pushTo } from '../../../format/src/maps.js';
import type { Block, Expr, Stmt, Variable } from '../ir/nodes.js';
import { exprsOf, isJump, visitExpr, visitStmts } from '../ir/walk.js';

export interface Settings {
  readonly keepNames: boolean;
  /** The most operations that one side of a branch may hold, if it is to run whichever side is taken. */
  readonly selectBudget: number;
  /** A source's variable that is read once goes too. That reads worse, so it is for code that no one reads. */
  readonly inlinesNames?: boolean;
}

export function isKept(variable: Variable, { keepNames }: Pick<Settings, 'keepNames'>): boolean {
  return keepNames && variable.name !== '';
}

export function alwaysJumps(block: Block): boolean {
  const last = block.at(-1);
  return !!last && (isJump(last) || (last.kind === 'if' && alwaysJumps(last.then) && alwaysJumps(last.else)));
}

export function visitReads(stmt: Stmt, visit: (variable: Variable) => void): void {
  for (const root of exprsOf(stmt)) {
    visitExpr(root, (expr) => {
      if (expr.kind === 'variable') visit(expr.variable);
    });
  }
}

export function countReads(block: Block): Map<Variable, number> {
  const counts = new Map<Variable, number>();
  const count = (variable: Variable): unknown => counts.set(variable, (counts.get(variable) ?? 0) + 1);
  visitStmts(block, (stmt) => visitReads(stmt, count));
  return counts;
}

/** The values that the block assigns to each variable. */
export function assignmentsIn(block: Block): Map<Variable, Expr[]> {
  const values = new Map<Variable, Expr[]>();
  visitStmts(block, (stmt) => {
    if (stmt.kind === 'assign') pushTo(values, stmt.variable, stmt.value);
  });
  return values;
}
