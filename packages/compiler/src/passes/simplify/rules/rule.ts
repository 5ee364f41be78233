import type { Expr, Type } from '../../../ir/nodes.js';
import type { Operation } from '../../../ir/operations.js';
import type { Op } from '../shared.js';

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

export function sameExpr(a: Expr, b: Expr): boolean {
  if (a === b) return true;
  if (a.type !== b.type) return false;
  switch (a.kind) {
    case 'const':
      return is(b, a.value);
    case 'variable':
      return b.kind === a.kind && a.variable === b.variable;
    case 'param':
      return b.kind === a.kind && a.input === b.input && a.name === b.name;
    case 'builtin':
      return b.kind === a.kind && a.name === b.name && a.dimension === b.dimension;
    case 'length':
      return b.kind === a.kind && a.array === b.array;
    case 'load':
      return b.kind === a.kind && a.array === b.array && sameExpr(a.index, b.index);
    case 'op':
      return b.kind === a.kind && a.op === b.op && a.args.every((arg, i) => sameExpr(arg, b.args[i]));
    default:
      return false;
  }
}
