/** Conversions that lose nothing, and so can be moved or undone. */
import { constant } from '../ir/build.js';
import type { Expr, Type } from '../ir/nodes.js';
import { toType } from '../ir/types.js';

/** The operand of an exact conversion. */
export function unwidened(expr: Expr): Expr | undefined {
  if (expr.kind !== 'op' || expr.op !== 'convert') return undefined;
  const [source] = expr.args;
  if (source.type === 'bool' || source.type === expr.type) return undefined;
  return expr.type === 'f64' || (expr.type === 'i64' && (source.type === 'i32' || source.type === 'u32'))
    ? source
    : undefined;
}

/** The same value in a narrower type, if it is a constant that fits or was widened from there. */
function narrowTo(expr: Expr, type: Type): Expr | undefined {
  if (expr.kind === 'const')
    return Object.is(toType(expr.value, type), expr.value) ? constant(type, expr.value) : undefined;
  const source = unwidened(expr);
  return source?.type === type ? source : undefined;
}

/** The narrower integer type that holds all these values, one of which came from it. Never `f32`, whose subnormals a GPU flushes. */
export function commonSource(values: readonly Expr[]): Type | undefined {
  if (values[0].type !== 'i64' && values[0].type !== 'f64') return undefined;
  const type = values.map(unwidened).find((source) => source)?.type;
  return type && type !== 'f32' && values.every((value) => narrowTo(value, type)) ? type : undefined;
}

export function narrowAll(values: readonly Expr[]): Expr[] | undefined {
  const type = commonSource(values);
  return type && values.map((value) => narrowTo(value, type)!);
}
