/** Finds the doubles that are only rounded to float32, and that may so come out within 4 steps of JavaScript's. */
import type { Block, Expr, Op, Variable } from '../ir/nodes.js';
import { exprsOf, operandsOf, visitExprs, visitStmts } from '../ir/walk.js';
import { isDouble } from './doubles.js';

/** Relative errors are in units of 2^-24, which is at most one step. The last rounding is apart from this allowance. */
export const ALLOWANCE = 3.5;

const isRounding = (expr: Expr): expr is Op =>
  expr.kind === 'op' && expr.op === 'convert' && expr.type === 'f32' && isDouble(expr.args[0]);

/**
 * The roundings that the allowance covers: those that are stored as float32, or meet float32 data. Any other may
 * be a `Math.fround`, whose bits a kernel can see.
 */
export function roundingsIn(body: Block, values: ReadonlyMap<Variable, readonly Expr[]>): Set<Expr> {
  const isFloatOp = (expr: Expr): expr is Op =>
    expr.kind === 'op' && operandsOf(expr).some(({ type }) => type === 'f32');
  const fromData = new Set<Variable>();
  const isData = (expr: Expr): boolean =>
    expr.type === 'f32' &&
    (expr.kind === 'variable' ? fromData.has(expr.variable) : expr.kind === 'load' || operandsOf(expr).some(isData));
  for (let before = -1; fromData.size > before;) {
    before = fromData.size;
    for (const [target, given] of values) if (given.some(isData)) fromData.add(target);
  }

  const [covered, seen] = [new Set<Expr>(), new Set<Expr>()];
  const note = (use: Expr, isCovered: boolean): void => {
    const source = use.kind === 'variable' && !use.variable.mutable ? values.get(use.variable)?.[0] : use;
    if (source && isRounding(source)) (isCovered ? covered : seen).add(source);
  };
  visitStmts(body, (stmt) => {
    if (stmt.kind === 'let' && !stmt.variable.mutable) return;
    const isStored = stmt.kind === 'store' && stmt.array.space === 'global';
    for (const root of exprsOf(stmt)) note(root, isStored || ('variable' in stmt && fromData.has(stmt.variable)));
  });
  visitExprs(body, (expr) => {
    for (const operand of operandsOf(expr)) note(operand, isFloatOp(expr) && isData(expr));
  });
  return new Set([...covered].filter((rounding) => !seen.has(rounding)));
}
