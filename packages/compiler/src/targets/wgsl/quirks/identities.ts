/**
 * Drivers apply the identities of real numbers: `0 * x` and `x - x` become 0, `0 + x` becomes `x`, and `x <= x`
 * becomes true. NaN, Infinity and −0 break them, so this hides the operand that would set one off.
 */
import { isRead, op } from '../../../ir/build.js';
import { mostTrips } from '../../../ir/loops.js';
import type { Block, Expr, Stmt, StmtOf, Variable } from '../../../ir/nodes.js';
import type { Operation } from '../../../ir/operations.js';
import { sameExpr } from '../../../ir/same.js';
import { blocksOf, rewriteExprs, rewriteStmts, someExpr } from '../../../ir/walk.js';

const FOLDED_WITH_ZERO: readonly Operation[] = ['add', 'sub', 'mul', 'div', 'divExact'];
const FOLDED_WITH_ITSELF: readonly Operation[] = ['sub', 'div', 'divExact', 'le', 'ge'];
/** A driver may write out loops of this many iterations in all. */
const UNROLLED_TRIPS = 128;

/** A literal zero, or a mask such as `inside ? 1 : 0`. */
function showsZero(expr: Expr): boolean {
  if (expr.kind !== 'op') return expr.kind === 'const' && expr.value === 0;
  if (expr.op === 'convert') return expr.args[0].type === 'bool' || showsZero(expr.args[0]);
  return expr.op === 'select' && expr.args.slice(1).some(showsZero);
}

const isUpdate = ({ variable, value }: StmtOf<'assign'>): boolean => someExpr(value, (each) => isRead(each, variable));

/** Hides the zero that a sum starts from, if a driver could carry it to the first term. */
function hideStarts(body: Block): Block {
  /** For each such variable until its first update: how many statements lie around its declaration. */
  const depths = new Map<Variable, number>();
  const exposed = new Set<Variable>();
  function visit(stmt: Stmt, around: readonly Stmt[]): void {
    if (stmt.kind === 'let' && stmt.value.kind === 'const' && Object.is(stmt.value.value, 0))
      depths.set(stmt.variable, around.length);
    if (stmt.kind === 'assign' && stmt.variable.type === 'f32' && depths.has(stmt.variable) && isUpdate(stmt)) {
      const trips = around.slice(depths.get(stmt.variable)).reduce((all, outer) => all * mostTrips(outer), 1);
      if (trips <= UNROLLED_TRIPS) exposed.add(stmt.variable);
      depths.delete(stmt.variable);
    }
    for (const inner of blocksOf(stmt).flat()) visit(inner, [...around, stmt]);
  }
  for (const stmt of body) visit(stmt, []);
  return rewriteStmts(body, (stmt) =>
    stmt.kind === 'let' && exposed.has(stmt.variable) ? { ...stmt, value: op('opaque', stmt.value) } : stmt,
  );
}

export function hideIdentities(body: Block): Block {
  return rewriteExprs(hideStarts(body), (expr) => {
    if (expr.kind !== 'op' || expr.args[0].type !== 'f32') return expr;
    const [a, b] = expr.args;
    if (FOLDED_WITH_ITSELF.includes(expr.op) && sameExpr(a, b)) return { ...expr, args: [a, op('opaque', b)] };
    if (!FOLDED_WITH_ZERO.includes(expr.op) || !expr.args.some(showsZero)) return expr;
    return { ...expr, args: expr.args.map((arg) => (showsZero(arg) ? op('opaque', arg) : arg)) };
  });
}
