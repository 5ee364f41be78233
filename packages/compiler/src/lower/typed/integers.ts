/** Arithmetic on integers, with the checks that keep it exact. */
import { assign, constant, convert, int, op, read, typedOp, when } from '../../ir/build.js';
import type { Expr, Type } from '../../ir/nodes.js';
import type { Operation } from '../../ir/operations.js';
import { contains, hull, rangeOf } from '../../ir/types.js';
import { isRingOp, isRounding, type Cell, type Rounding } from '../flat.js';
import { Need } from '../kinds/needs.js';
import { precisionOf } from '../kinds/origins.js';
import { typeHolding } from '../kinds/ranges.js';
import type { Division, Operand } from './division.js';
import { recomputeIfLarge } from './large-integers.js';
import type { KnownRules } from './known-rules.js';
import { operationOf } from './rules.js';
import { bitsOf, overflow, within, type Writer } from './writer.js';

const FITS: Readonly<Record<string, readonly [Operation, string]>> = {
  add: ['addFits', 'sum'],
  sub: ['subFits', 'difference'],
  mul: ['mulFits', 'product'],
};

function checked(rules: KnownRules, operation: Operation, a: Expr, b: Expr, noun = FITS[operation][1]): Expr {
  rules.writer.check(op(FITS[operation][0], a, b), overflow(`a ${noun} does not fit in ${bitsOf(a.type)}`));
  return op(operation, a, b);
}

/** A float has low bits to give only if it is finite and whole. */
function lowBits(rules: KnownRules, cell: Cell): Expr {
  const value = rules.value(cell);
  if (rules.typing.isInteger(cell)) return convert(value, 'i32');
  const whole = op('and', op('isFinite', value), op('eq', op('trunc', value), value));
  rules.writer.check(whole, overflow('a value in integer arithmetic is not a whole number'));
  return rules.cut(cell);
}

function ringOperation(rules: KnownRules, cell: Cell, type: Type): Expr {
  const { widths } = rules.typing;
  const operation = cell.op === 'neg' ? 'sub' : operationOf(cell);
  const onlyCut = widths.need(cell) <= Need.cut;
  if (rules.totals.has(cell)) rules.totals.update(cell, cell.args);
  const fits =
    rules.typing.recomputable.has(cell) || widths.wraps(cell) || contains(rangeOf(type), widths.naturalRange(cell));
  const operands = cell.args.map((arg) => {
    if (onlyCut) return convert(lowBits(rules, arg), type);
    return fits ? convert(rules.operand(arg).value, type) : rules.writer.keep(rules.whole(arg, type));
  });
  const [a, b] = cell.op === 'neg' ? [constant(type, 0), operands[0]] : operands;
  return fits ? op(operation, a, b) : checked(rules, operation, a, b);
}

/** `2 ** exponent` as a double, from its bits. Outside the normal range it takes a product of two. */
export function powerOfTwo(writer: Writer, { value, range }: Operand): Expr {
  const normal = (exponent: Expr): Expr =>
    typedOp('fromWords', 'f64', convert(op('shl', op('add', exponent, int(1023)), int(20)), 'u32'), constant('u32', 0));
  if (contains([-1022, 1023], range)) return normal(value);
  const exponent = writer.keep(op('min', op('max', value, int(-2000)), int(2000)));
  const half = writer.keep(op('shr', exponent, int(1)));
  return op('mul', normal(half), normal(op('sub', exponent, half)));
}

/** By repeated squaring. */
function power(rules: KnownRules, cell: Cell, type: Type): Expr {
  const { writer, typing } = rules;
  const wraps = typing.widths.wraps(cell);
  const multiply = (a: Expr, b: Expr): Expr => (wraps ? op('mul', a, b) : checked(rules, 'mul', a, b, 'power'));
  const base = writer.declare('base', wraps ? lowBits(rules, cell.args[0]) : rules.whole(cell.args[0], type), true);
  const exponent = writer.declare('exponent', rules.whole(cell.args[1], 'i32'), true);
  writer.check(within(read(exponent), [0, Infinity]), overflow('a power that must be whole has a negative exponent'));
  const result = writer.declare('power', constant(type, 1), true);
  const remains = op('gt', read(exponent), int(0));
  const body = writer.nested(() => {
    const odd = op('ne', op('and', read(exponent), int(1)), int(0));
    writer.emit(
      when(
        odd,
        writer.nested(() => writer.emit(assign(result, multiply(read(result), read(base))))),
      ),
    );
    writer.emit(assign(exponent, op('shr', read(exponent), int(1))));
    writer.emit(
      when(
        remains,
        writer.nested(() => writer.emit(assign(base, multiply(read(base), read(base))))),
      ),
    );
  });
  writer.emit({ kind: 'loop', label: { name: 'power' }, condition: remains, body, update: [] });
  return read(result);
}

function remainder(rules: KnownRules, { args: [dividend, divisor] }: Cell, parts: Division): Expr {
  const usual = parts.remainder();
  return recomputeIfLarge(rules, [dividend], usual, (double) =>
    rules.writer.toInteger(parts.orZero(op('rem', double, rules.float(divisor, 'f64'))), usual.type),
  );
}

function division(rules: KnownRules, cell: Cell): Expr {
  const need = rules.typing.widths.need(cell);
  const parts = rules.division(cell.op === '%' ? cell : cell.args[0]);
  if (need > Need.cutAtOnce) parts.checkDivisor();
  if (need > Need.cut && cell.op !== '%') parts.checkQuotient();
  if (cell.op === 'round' && precisionOf(rules.writer.program) === 'default') parts.checkHalves();
  const result = cell.op === '%' ? remainder(rules, cell, parts) : parts.quotient(cell.op as Rounding);
  return need > Need.cutAtOnce ? result : parts.orZero(result);
}

/** The operations that are done in a type that holds their operands. */
function onOperands(rules: KnownRules, cell: Cell): Expr {
  const operands = cell.args.map((arg) => rules.operand(arg));
  const range = operands.map((operand) => operand.range).reduce(hull);
  const type = typeHolding(range);
  const [a, b] = operands.map(({ value }) => convert(value, type));
  const number = (value: number): Expr => constant(type, value);
  if (cell.op === 'min' || cell.op === 'max') return op(cell.op, a, b);
  if (cell.op === 'sign') return op('min', range[0] < 0 ? op('max', a, number(-1)) : a, number(1));
  if (range[0] >= 0) return a;
  return type === 'i32' && range[0] === rangeOf(type)[0] ? convert(op('abs', a), 'u32') : op('abs', a);
}

export function computeInteger(rules: KnownRules, cell: Cell): Expr {
  const { widths } = rules.typing;
  const type = widths.type(cell);
  if (isRingOp(cell)) return ringOperation(rules, cell, type);
  if (cell.op === '**') return power(rules, cell, type);
  if (isRounding(cell) && cell.args[0].op !== '/') return rules.hold(cell.args[0], cell);
  const result = isRounding(cell) || cell.op === '%' ? division(rules, cell) : onOperands(rules, cell);
  return widths.wraps(cell) ? convert(result, type) : rules.writer.toInteger(result, type, widths.naturalRange(cell));
}
