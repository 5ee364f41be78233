/** Rewrites a body with what has been proven for a dispatch: see `Subject`. */
import { PREDICATES, type Subject } from '../analysis/proofs.js';
import { constant, convert, read, TRUE } from '../ir/build.js';
import type { Block, Expr, Stmt, Type, Variable } from '../ir/nodes.js';
import { mapBlocks, mapExprs, mapOperands } from '../ir/walk.js';

/** For an `i64` that is known to fit. */
function narrowed(expr: Expr): Expr {
  if (expr.type !== 'i64') return expr;
  if (expr.kind === 'const') return constant('i32', expr.value);
  const isWidened = expr.kind === 'op' && expr.op === 'convert' && expr.args[0].type === 'i32';
  return isWidened ? expr.args[0] : convert(expr, 'i32');
}

const narrowType = (type: Type): Type => (type === 'i64' ? 'i32' : type);

/** `constants` are the scalar inputs to compile in. */
export function applyProofs(
  body: Block,
  isProven: (subject: Subject) => boolean,
  constants?: ReadonlyMap<number, number>,
): Block {
  const narrowVariables = new Map<Variable, Variable>();

  function rewriteExpr(original: Expr): Expr {
    const proven = isProven(original);
    if (proven && original.kind === 'op' && PREDICATES.has(original.op)) return TRUE;
    const expr = mapOperands(original, rewriteExpr);
    switch (expr.kind) {
      case 'param': {
        const value = constants?.get(expr.input);
        return value === undefined ? expr : constant(expr.type, value);
      }
      case 'variable':
        return convert(read(narrowVariables.get(expr.variable) ?? expr.variable), expr.type);
      case 'load':
        return proven ? { ...expr, inBounds: true } : expr;
      case 'op': {
        if (!proven) return expr;
        const args = expr.args.map(narrowed);
        return convert(expr.op === 'convert' ? args[0] : { ...expr, type: narrowType(expr.type), args }, expr.type);
      }
      default:
        return expr;
    }
  }

  function rewriteStmt(original: Stmt): Stmt[] {
    const proven = isProven(original);
    if (proven && original.kind === 'check') return [];
    const stmt = mapBlocks(mapExprs(original, rewriteExpr), (block) => block.flatMap(rewriteStmt));
    if (stmt.kind === 'let' && isProven(stmt.variable))
      narrowVariables.set(stmt.variable, { ...stmt.variable, type: 'i32' });
    if (stmt.kind === 'let' || stmt.kind === 'assign') {
      const variable = narrowVariables.get(stmt.variable);
      return [variable ? { ...stmt, variable, value: narrowed(stmt.value) } : stmt];
    }
    return [proven && (stmt.kind === 'store' || stmt.kind === 'atomic') ? { ...stmt, inBounds: true } : stmt];
  }

  return body.flatMap(rewriteStmt);
}
