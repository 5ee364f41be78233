import { read } from './build.js';
import type { Block, Expr, IrArray, Label, Stmt, Variable } from './nodes.js';
import { mapBlocks, mapExprs, rewriteExpr, rewriteExprs, rewriteStmts } from './walk.js';

/** The same code, in which no node stands twice. A node can then serve as the key for its place. */
export function withDistinctNodes(block: Block): Block {
  return rewriteStmts(
    rewriteExprs(block, (expr) => ({ ...expr })),
    (stmt) => ({ ...stmt }),
  );
}

/**
 * Copies a block with fresh variables, private arrays and labels for all that it declares, so the copy
 * can stand beside the original. `replace` sees each expression of the copy, leaves first.
 * `variables` maps outer variables to stand-ins, and gains the copy's own.
 */
export function cloneBlock(
  block: Block,
  replace: (expr: Expr) => Expr = (expr) => expr,
  variables = new Map<Variable, Variable>(),
): Block {
  const arrays = new Map<IrArray, IrArray>();
  const labels = new Map<Label, Label>();

  function fresh<T extends object>(copies: Map<T, T>, original: T): T {
    const copy = { ...original };
    copies.set(original, copy);
    return copy;
  }

  function renameExpr(expr: Expr): Expr {
    if (expr.kind === 'variable') return read(variables.get(expr.variable) ?? expr.variable);
    return expr.kind === 'load' ? { ...expr, array: arrays.get(expr.array) ?? expr.array } : expr;
  }

  function renameStmt(stmt: Stmt): Stmt {
    switch (stmt.kind) {
      case 'let':
        return { ...stmt, variable: fresh(variables, stmt.variable) };
      case 'assign':
        return { ...stmt, variable: variables.get(stmt.variable) ?? stmt.variable };
      case 'allocate':
        return { ...stmt, array: fresh(arrays, stmt.array) };
      case 'store':
        return { ...stmt, array: arrays.get(stmt.array) ?? stmt.array };
      case 'atomic':
        return { ...stmt, result: stmt.result && fresh(variables, stmt.result) };
      case 'subgroup':
      case 'vote':
        return { ...stmt, result: fresh(variables, stmt.result) };
      case 'loadVector':
        return { ...stmt, results: stmt.results.map((result) => fresh(variables, result)) };
      case 'loop':
      case 'block':
        return { ...stmt, label: fresh(labels, stmt.label) };
      case 'break':
      case 'continue':
        return { ...stmt, label: labels.get(stmt.label) ?? stmt.label };
      default:
        return stmt;
    }
  }

  const copyExpr = (root: Expr): Expr => rewriteExpr(root, (expr) => replace(renameExpr(expr)));
  const copy = (source: Block): Block => source.map((stmt) => mapBlocks(renameStmt(mapExprs(stmt, copyExpr)), copy));
  return copy(block);
}
