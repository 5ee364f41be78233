/** Unsigned quotients by constants, from which the digits of a fused id or a collapsed counter are made. */
import { constant, convert, int, op, times, unsigned } from '../ir/build.js';
import type { Block, Expr } from '../ir/nodes.js';
import { hasExpr, mapExprs, rewriteExpr, rewriteExprs, rewriteStmts } from '../ir/walk.js';
import { AffineAnalysis, formToExpr } from './affine.js';

export function asQuotient(expr: Expr): { dividend: Expr; divisor: number } | undefined {
  if (expr.kind !== 'op' || expr.op !== 'div' || expr.type !== 'u32') return undefined;
  const [dividend, divisor] = expr.args;
  return divisor.kind === 'const' && divisor.value > 0 ? { dividend, divisor: divisor.value } : undefined;
}

export const isQuotient = (expr: Expr): boolean => asQuotient(expr) !== undefined;

/**
 * The digits of `index` for these sizes, lowest first. They are spelled without remainders, so where an address puts
 * them together again, as `3 * ky + kx` does, the quotients cancel in its affine form.
 */
export function digitsByQuotients(index: Expr, sizes: readonly number[]): Expr[] {
  let stride = 1;
  return sizes.map((size, i) => {
    const own = unsigned('div', index, int(stride));
    stride *= size;
    return i === sizes.length - 1 ? own : op('sub', own, times(unsigned('div', index, int(stride)), size));
  });
}

/** Spells each global index as its affine form, so that what cancels there is not computed. */
export function withPlainIndexes(body: Block): Block {
  const affine = new AffineAnalysis(body);
  const plain = (index: Expr): Expr => formToExpr(affine.formOf(index));
  const inLoad = (expr: Expr): Expr =>
    expr.kind === 'load' && expr.array.space === 'global' ? { ...expr, index: plain(expr.index) } : expr;
  return rewriteStmts(body, (source) => {
    const stmt = mapExprs(source, (root) => rewriteExpr(root, inLoad));
    return stmt.kind === 'store' && stmt.array.space === 'global' ? { ...stmt, index: plain(stmt.index) } : stmt;
  });
}

/** Writes `(4 * a + 3) / 8` as `4 * a / 8`, which shows that a thread's neighbouring items have one quotient. */
export function shareQuotients(body: Block): Block {
  if (!hasExpr(body, isQuotient)) return body;
  const affine = new AffineAnalysis(body);
  return rewriteExprs(body, (expr) => {
    const quotient = asQuotient(expr);
    if (!quotient) return expr;
    const { dividend, divisor } = quotient;
    const form = affine.formOf(dividend);
    const bits = form.terms.reduce((all, { coefficient }) => all | coefficient, divisor);
    const lost = form.constant & ((bits & -bits) - 1);
    const source = affine.resolve(dividend);
    if (lost === 0 || source.kind !== 'op' || source.op !== 'convert' || source.args[0].type !== 'i32') return expr;
    return op('div', convert(op('sub', source.args[0], int(lost)), 'u32'), constant('u32', divisor));
  });
}
