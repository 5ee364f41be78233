/**
 * Drivers apply the identities of real numbers: `0 * x` and `x - x` become 0, `0 + x` becomes `x`, and `x <= x`
 * becomes true. NaN, Infinity and −0 break them, so this hides the operand that would set one off.
 */
import { op } from '../../../ir/build.js';
import type { Block, Expr } from '../../../ir/nodes.js';
import type { Operation } from '../../../ir/operations.js';
import { sameExpr } from '../../../ir/same.js';
import { rewriteExprs } from '../../../ir/walk.js';

const FOLDED_WITH_ZERO: readonly Operation[] = ['add', 'sub', 'mul', 'div', 'divExact'];
const FOLDED_WITH_ITSELF: readonly Operation[] = ['sub', 'div', 'divExact', 'le', 'ge'];

/** A literal zero, or a mask such as `inside ? 1 : 0`. */
function showsZero(expr: Expr): boolean {
  if (expr.kind !== 'op') return expr.kind === 'const' && expr.value === 0;
  if (expr.op === 'convert') return expr.args[0].type === 'bool' || showsZero(expr.args[0]);
  return expr.op === 'select' && expr.args.slice(1).some(showsZero);
}

export function hideIdentities(body: Block): Block {
  return rewriteExprs(body, (expr) => {
    if (expr.kind !== 'op' || expr.args[0].type !== 'f32') return expr;
    const [a, b] = expr.args;
    if (FOLDED_WITH_ITSELF.includes(expr.op) && sameExpr(a, b)) return { ...expr, args: [a, op('opaque', b)] };
    if (!FOLDED_WITH_ZERO.includes(expr.op) || !expr.args.some(showsZero)) return expr;
    return { ...expr, args: expr.args.map((arg) => (showsZero(arg) ? op('opaque', arg) : arg)) };
  });
}
