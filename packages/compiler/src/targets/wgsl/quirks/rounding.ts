/**
 * Drivers treat floats as real numbers: `(x + 1e9) - 1e9` becomes `x`, and a compensated sum loses its
 * correction. This hides a sum from the driver wherever the next one could cancel a term or merge constants.
 */
import { op } from '../../../ir/build.js';
import type { Block, Expr, Variable } from '../../../ir/nodes.js';
import { mapBlocks, mapExprs, rewriteExpr } from '../../../ir/walk.js';

/** A variable or a parameter's input with its sign, or a constant, whose sign does not matter. */
type Term = readonly [what: Variable | number | 'constant', sign: number];

const MAX_DEPTH = 3;

export function keepRounding(body: Block): Block {
  const latest = new Map<Variable, Expr>();

  function termsOf(expr: Expr, sign: number, depth: number): Term[] {
    if (expr.kind === 'const') return expr.value === 0 ? [] : [['constant', 0]];
    if (expr.kind === 'param') return [[expr.input, sign]];
    if (expr.kind === 'variable') {
      const value = depth > 0 && latest.get(expr.variable);
      return [[expr.variable, sign], ...(value ? termsOf(value, sign, depth - 1) : [])];
    }
    if (!isSum(expr) || depth < 0) return [];
    const [a, b] = expr.args;
    return [...termsOf(a, sign, depth - 1), ...termsOf(b, expr.op === 'sub' ? -sign : sign, depth - 1)];
  }

  function protect(expr: Expr): Expr {
    if (!isSum(expr)) return expr;
    const holdsSum = (arg: Expr): boolean => isSum(arg) || (arg.kind === 'variable' && latest.has(arg.variable));
    if (!expr.args.some(holdsSum)) return expr;
    const left = termsOf(expr.args[0], 1, MAX_DEPTH);
    const right = termsOf(expr.args[1], expr.op === 'sub' ? -1 : 1, MAX_DEPTH);
    const cancels = left.some(([a, sign]) => right.some(([b, other]) => a === b && sign + other === 0));
    return cancels ? { ...expr, args: expr.args.map((arg) => (holdsSum(arg) ? op('opaque', arg) : arg)) } : expr;
  }

  function visit(block: Block): Block {
    return block.map((source) => {
      const stmt = mapBlocks(
        mapExprs(source, (root) => rewriteExpr(root, protect)),
        visit,
      );
      if (stmt.kind !== 'let' && stmt.kind !== 'assign') return stmt;
      if (isSum(stmt.value)) latest.set(stmt.variable, stmt.value);
      else latest.delete(stmt.variable);
      return stmt;
    });
  }
  return visit(body);
}

function isSum(expr: Expr): expr is Extract<Expr, { kind: 'op' }> & { op: 'add' | 'sub' } {
  return expr.kind === 'op' && expr.type === 'f32' && (expr.op === 'add' || expr.op === 'sub');
}
