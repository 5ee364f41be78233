import type { Expr, Op, Type } from '../../ir/nodes.js';
import type { Operation } from '../../ir/operations.js';

/** Makes nodes that are folded in their turn. */
export interface Builder {
  op(name: Operation, ...args: Expr[]): Expr;
  convert(value: Expr, type: Type): Expr;
}

/** Gives a simpler expression with the same value for all operands, or nothing. Not all operands are constants. */
export type Rule = (node: Op, make: Builder) => Expr | false | undefined;

export type Rules = readonly (readonly [readonly Operation[], Rule])[];

/** The operands, if the expression is this operation. */
export function argsOf(expr: Expr, name: Operation): readonly Expr[] | undefined {
  return expr.kind === 'op' && expr.op === name ? expr.args : undefined;
}

/** Tells 0 from −0. */
export function is(expr: Expr, value: number): boolean {
  return expr.kind === 'const' && Object.is(expr.value, value);
}

/** Reads `x + 2` and `x - 2` as a base and an offset. */
export function offsetOf(expr: Expr): [Expr, number] | undefined {
  if (expr.kind !== 'op' || (expr.op !== 'add' && expr.op !== 'sub')) return undefined;
  const [base, offset] = expr.args;
  return offset.kind === 'const' ? [base, expr.op === 'add' ? offset.value : -offset.value] : undefined;
}
