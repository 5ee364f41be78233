/** A few operations on integers and constants, such as `i / n`, need no double on their way to a float32. */
import { constant, convert, op } from '../ir/build.js';
import type { Block, Expr } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import { ELEMENT_BYTES, isFloat } from '../ir/types.js';
import { mapExprs, mapOperands, mayChange, operandsOf, rewriteStmts, valuesIn } from '../ir/walk.js';
import { ALLOWANCE, roundingsIn } from './roundings.js';
import { tidy } from './tidy.js';

/** A float32 whose size is zero or within `2 ** ±range`. Its error counts the last rounding. */
interface Direct {
  readonly expr: Expr;
  readonly error: number;
  readonly range: number;
}

/** Within this, nothing overflows or underflows. */
const WIDEST_RANGE = 120;
const OPERATIONS: readonly Operation[] = ['mul', 'div', 'add', 'sub', 'neg', 'abs'];

function ofConstant(value: number): Direct {
  const error = Math.abs(Math.fround(value) / value - 1) * 2 ** 24 || 0;
  return { expr: constant('f32', value), error, range: value === 0 ? 0 : Math.abs(Math.log2(Math.abs(value))) };
}

function ofInteger(source: Expr): Direct {
  const isShort = source.kind === 'load' && ELEMENT_BYTES[source.array.element] < 4;
  return { expr: convert(source, 'f32'), error: isShort ? 0 : 1, range: source.type === 'i64' ? 53 : 32 };
}

/** An integer that is small enough to cancel a small constant is exact, as in `x + 0.5`. */
function isOffset({ expr: whole }: Direct, offset: Direct): boolean {
  const isSmall = offset.expr.kind === 'const' && offset.error === 0 && offset.range < 12;
  return isSmall && whole.kind === 'op' && whole.op === 'convert';
}

function combine(name: Operation, a: Direct, b: Direct): Direct | undefined {
  const range = a.range + b.range;
  if (name === 'mul' || name === 'div') {
    return { expr: op(name === 'mul' ? name : 'divExact', a.expr, b.expr), error: a.error + b.error + 1, range };
  }
  const cannotCancel = isOffset(a, b) || isOffset(b, a);
  return cannotCancel ? { expr: op(name, a.expr, b.expr), error: 2.001, range: Math.max(range + 1, 36) } : undefined;
}

export function roundDirectly(body: Block): Block {
  const values = valuesIn(body);
  const roundings = roundingsIn(body, values);

  /** `isMoved` is for a variable's definition, which will be evaluated later than it was. */
  function directOf(expr: Expr, isMoved: boolean): Direct | undefined {
    if (expr.kind === 'const') return ofConstant(expr.value);
    const definition = expr.kind === 'variable' && !expr.variable.mutable && values.get(expr.variable)?.[0];
    if (definition) return directOf(definition, true);
    if (expr.kind !== 'op') return undefined;
    const [first, second] = expr.args;
    if (expr.op === 'convert')
      return isFloat(first.type) || (isMoved && mayChange(first)) ? undefined : ofInteger(first);
    const a = OPERATIONS.includes(expr.op) ? usable(directOf(first, isMoved)) : undefined;
    if (!a || expr.args.length === 1) return a && { ...a, expr: op(expr.op, a.expr) };
    const b = usable(directOf(second, isMoved));
    return b && combine(expr.op, a, b);
  }

  function rewrite(expr: Expr): Expr {
    const direct = roundings.has(expr) ? usable(directOf(operandsOf(expr)[0], false)) : undefined;
    return direct?.expr ?? mapOperands(expr, rewrite);
  }

  const result = roundings.size > 0 ? rewriteStmts(body, (stmt) => mapExprs(stmt, rewrite)) : body;
  return result === body ? body : tidy(result);
}

function usable(direct: Direct | undefined): Direct | undefined {
  return direct && direct.range < WIDEST_RANGE && direct.error <= ALLOWANCE + 1 ? direct : undefined;
}
