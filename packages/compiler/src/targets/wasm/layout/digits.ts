import { AffineAnalysis } from '../../../analysis/affine.js';
import { convert } from '../../../ir/build.js';
import type { Block, Dimension, Expr } from '../../../ir/nodes.js';
import { isInteger } from '../../../ir/types.js';
import { mapExprs, mapOperands, rewriteStmts } from '../../../ir/walk.js';

export interface Digit {
  readonly dimension: Dimension;
  readonly stride: number;
  readonly radix: number;
}

export function rewriteDigits(body: Block, map: (digit: Digit) => Expr | undefined): Block {
  const affine = new AffineAnalysis(body);
  function digitOf(source: Expr): Digit | undefined {
    const expr = affine.resolve(source);
    if (expr.kind === 'builtin')
      return expr.name === 'globalId' ? { dimension: expr.dimension, stride: 1, radix: Infinity } : undefined;
    if (expr.kind !== 'op' || !isInteger(expr.type)) return undefined;
    const [a, b] = expr.args;
    if (expr.op === 'convert') return digitOf(a);
    if (b?.kind !== 'const' || !['div', 'rem', 'shr', 'and'].includes(expr.op)) return undefined;
    const by = expr.op === 'shr' ? 2 ** (b.value & 31) : expr.op === 'and' ? b.value + 1 : b.value;
    const inner = digitOf(a);
    if (
      !inner ||
      by < 1 ||
      by * inner.stride > 2 ** 30 ||
      (expr.op === 'and' && (by & (by - 1)) !== 0) ||
      (inner.radix < Infinity && inner.radix % by !== 0)
    )
      return undefined;
    return expr.op === 'div' || expr.op === 'shr'
      ? { ...inner, stride: inner.stride * by, radix: inner.radix / by }
      : { ...inner, radix: by };
  }
  function visit(expr: Expr): Expr {
    const digit = expr.kind !== 'variable' && digitOf(expr);
    if (!digit) return mapOperands(expr, visit);
    return convert(map(digit) ?? expr, expr.type);
  }
  return rewriteStmts(body, (stmt) => mapExprs(stmt, visit));
}
