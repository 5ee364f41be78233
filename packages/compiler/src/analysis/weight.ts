/** A rough count of machine instructions, for passes that trade the size of code against its speed. */
import { FRACTION_FUNCTIONS } from '../../../format/src/tree/builtins.js';
import type { Block, Expr, Stmt } from '../ir/nodes.js';
import { blocksOf, exprsOf, operandsOf } from '../ir/walk.js';
import { isNative, isWide } from '../library/native.js';

const POLYNOMIALS: ReadonlySet<string> = new Set([...FRACTION_FUNCTIONS, 'pow', 'random']);

function ownWeight(expr: Expr): number {
  if (expr.kind === 'load') return 1;
  if (expr.kind === 'call') return 30;
  if (expr.kind !== 'op') return 0;
  if (isNative(expr, 'wgsl')) return 1;
  const single = POLYNOMIALS.has(expr.op) && expr.op !== 'sqrt' ? 30 : 3;
  return expr.type === 'f64' || isWide(expr.args[0].type) ? single * 10 : single;
}

function exprWeight(expr: Expr): number {
  return operandsOf(expr).reduce((sum, operand) => sum + exprWeight(operand), ownWeight(expr));
}

/** The size of the code, or, given how often each loop goes round, the work that it does. */
export function weightOf(block: Block, trips: (loop: Stmt) => number = () => 1): number {
  let total = 0;
  for (const stmt of block) {
    let weight = stmt.kind === 'let' || stmt.kind === 'assign' || stmt.kind === 'comment' ? 0 : 1;
    // A check's item is only computed when it fails.
    for (const expr of stmt.kind === 'check' ? [stmt.condition] : exprsOf(stmt)) weight += exprWeight(expr);
    for (const inner of blocksOf(stmt)) weight += weightOf(inner, trips);
    total += stmt.kind === 'loop' ? weight * trips(stmt) : weight;
  }
  return total;
}
