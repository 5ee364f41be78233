/** Simplifies one node whose operands are already simple. */
import { pushTo } from '../../../format/src/maps.js';
import { constant, convert, op } from '../ir/build.js';
import type { Expr, Type } from '../ir/nodes.js';
import { evaluate, type Operation } from '../ir/operations.js';
import { ARITHMETIC_RULES } from './rules/arithmetic.js';
import { COMPARISON_RULES } from './rules/comparisons.js';
import { CONVERSION_RULES } from './rules/conversions.js';
import { LOGIC_RULES } from './rules/logic.js';
import type { Builder, Rule } from './rules/rule.js';

const RULES = new Map<Operation, Rule[]>();
for (const [ops, rule] of [...CONVERSION_RULES, ...ARITHMETIC_RULES, ...LOGIC_RULES, ...COMPARISON_RULES]) {
  for (const name of ops) pushTo(RULES, name, rule);
}

export const converted = (value: Expr, type: Type): Expr => (value.type === type ? value : fold(convert(value, type)));

const builder: Builder = { op: (name, ...args) => fold(op(name, ...args)), convert: converted };

export function fold(expr: Expr): Expr {
  if (expr.kind === 'load') {
    const value =
      expr.index.kind === 'const' && expr.array.space === 'constant'
        ? expr.array.values?.[expr.index.value]
        : undefined;
    return value === undefined ? expr : constant(expr.type, value);
  }
  if (expr.kind !== 'op' || expr.op === 'opaque') return expr;
  if (expr.args.every((arg) => arg.kind === 'const')) {
    const value = evaluate(
      expr.op,
      expr.args.map((arg) => arg.value),
      expr.type,
      expr.args[0].type,
    );
    return value === undefined ? expr : constant(expr.type, value);
  }
  for (const rule of RULES.get(expr.op) ?? []) {
    const simpler = rule(expr, builder);
    if (simpler) return simpler;
  }
  return expr;
}
