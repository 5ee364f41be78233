/**
 * Makes expressions acceptable to WGSL, which evaluates constant ones itself and rejects overflow, zero
 * divisors and long shifts there, and which limits their depth. A part that is used twice gets a name.
 */
import { constant, declare, isConstant, op, read, TRUE, variable, when } from '../../../ir/build.js';
import { uncounted } from '../../../ir/loops.js';
import type { Block, Expr, Stmt } from '../../../ir/nodes.js';
import { evaluate } from '../../../ir/operations.js';
import { isInteger } from '../../../ir/types.js';
import { exprsOf, mapExprs, mapOperands, operandsOf, rewriteStmts } from '../../../ir/walk.js';
import { leave } from './control.js';

const MAX_DEPTH = 16;

export function legaliseExpressions(body: Block): Block {
  return rewriteStmts(body, (source) => {
    const head: Stmt[] = [];
    const stmt = mapExprs(source, legaliser(source, head));
    if (stmt.kind !== 'loop' || head.length === 0) return [...head, stmt];
    const test = when(op('not', stmt.condition), [leave(stmt.label)]);
    return { ...uncounted(stmt), condition: TRUE, body: [...head, test, ...stmt.body] };
  });
}

function legaliser(stmt: Stmt, head: Stmt[]): (expr: Expr) => Expr {
  const shared = sharedIn(stmt);
  const done = new Map<Expr, Expr>();
  const depths = new Map<Expr, number>();
  return function legalise(source: Expr): Expr {
    let expr = done.get(source);
    if (expr) return expr;
    expr = fold(mapOperands(source, legalise));
    const depth = Math.max(0, ...operandsOf(expr).map((operand) => 1 + (depths.get(operand) ?? 0)));
    if (depth >= (shared.has(source) ? 2 : MAX_DEPTH)) {
      const temporary = variable('', expr.type);
      head.push(declare(temporary, expr));
      expr = read(temporary);
    } else depths.set(expr, depth);
    done.set(source, expr);
    return expr;
  };
}

function sharedIn(stmt: Stmt): Set<Expr> {
  const [seen, shared] = [new Set<Expr>(), new Set<Expr>()];
  const visit = (expr: Expr): void => {
    if (seen.has(expr)) return void shared.add(expr);
    seen.add(expr);
    operandsOf(expr).forEach(visit);
  };
  exprsOf(stmt).forEach(visit);
  return shared;
}

function fold(expr: Expr): Expr {
  if (expr.kind === 'load' && expr.array.values && expr.index.kind === 'const') {
    return constant(expr.type, expr.array.values[expr.index.value]);
  }
  if (expr.kind !== 'op' || expr.op === 'opaque') return expr;
  const { type, args } = expr;
  const [a, b] = args;
  if ((expr.op === 'lowWord' || expr.op === 'highWord') && a.kind === 'op' && a.op === 'fromWords') {
    return a.args[expr.op === 'lowWord' ? 1 : 0];
  }
  if ((expr.op === 'div' || expr.op === 'rem') && isInteger(type) && isConstant(b, 0)) return constant(type, 0);
  if (expr.op !== 'fromWords' && args.every((arg) => arg.kind === 'const')) {
    const values = args.map((arg) => arg.value);
    return constant(type, evaluate(expr.op, values, type, a.type)!);
  }
  if (expr.op === 'add' && isInteger(type) && isConstant(b, 0)) return a;
  const shifts = expr.op === 'shl' || expr.op === 'shr';
  return shifts && b.kind === 'const' ? op(expr.op, a, constant('u32', b.value & 31)) : expr;
}
