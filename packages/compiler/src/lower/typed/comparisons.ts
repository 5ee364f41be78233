/** Comparisons and tests, exact between numbers of different types. */
import { constant, convert, FALSE, int, op, TRUE } from '../../ir/build.js';
import { MIRRORED } from '../../ir/comparisons.js';
import type { Expr } from '../../ir/nodes.js';
import type { Operation } from '../../ir/operations.js';
import { hull, rangeOf } from '../../ir/types.js';
import { isComparison, type Cell } from '../flat.js';
import { isTypeless } from '../kinds/origins.js';
import { FLOAT_EXACT, quotientRange, typeHolding } from '../kinds/ranges.js';
import { Sort } from '../kinds/sorts.js';
import type { Operand } from './division.js';
import { recomputeIfLarge } from './large-integers.js';
import type { KnownRules } from './known-rules.js';
import { operationOf } from './rules.js';
import { within } from './writer.js';

const mirror = (relation: Operation): Operation => MIRRORED[relation] ?? relation;

function compareIntegers(relation: Operation, a: Operand, b: Operand): Expr {
  const holding = typeHolding(hull(a.range, b.range));
  // In `k < x + 3` the sum is wide already. Left so, the counter stays in sight, and the proofs narrow both to `i32`.
  const types = [a.value.type, b.value.type];
  const type = holding === 'u32' && types.includes('i32') && types.includes('i64') ? 'i64' : holding;
  if (type !== 'i64' || a.value.type === 'i64' || b.value.type === 'i64') {
    return op(relation, convert(a.value, type), convert(b.value, type));
  }
  if (a.value.type === 'u32') return compareIntegers(mirror(relation), b, a);
  const unsigned = op(relation, convert(a.value, 'u32'), b.value);
  const holdsIfLess = relation === 'lt' || relation === 'le' || relation === 'ne';
  return op(holdsIfLess ? 'or' : 'and', op(holdsIfLess ? 'lt' : 'ge', a.value, int(0)), unsigned);
}

/** `a / b < c` is `floor(a / b) < c`, and so on, which also keeps a loop's bound an integer. */
function compareQuotient(rules: KnownRules, relation: Operation, quotient: Cell, other: Cell): Expr {
  const division = rules.division(quotient);
  const [dividend, divisor] = quotient.args.map((arg) => rules.typing.widths.range(arg));
  division.checkQuotient();
  const value = rules.writer.keep(division.quotient(relation === 'le' || relation === 'gt' ? 'ceil' : 'floor'));
  const [low, high] = quotientRange(dividend, divisor);
  const rounded: Operand = { value, range: [low, Math.min(high, rangeOf(value.type)[1])] };
  const ordered = compareIntegers(relation === 'ne' ? 'eq' : relation, rounded, rules.operand(other));
  if (relation === 'eq') return op('and', division.isExact(), ordered);
  if (relation === 'ne') return op('not', op('and', division.isExact(), ordered));
  if (!division.nonZero) return ordered;
  // A zero divisor makes an infinity with the dividend's sign, or NaN.
  const zero: Operand = { value: int(0), range: [0, 0] };
  const infinite = compareIntegers(
    relation === 'lt' || relation === 'le' ? 'lt' : 'gt',
    rules.operand(quotient.args[0]),
    zero,
  );
  return op('select', division.nonZero, ordered, infinite);
}

/** Rounding keeps order, so only a tie between the floats needs a second look, as integers. */
function compareWithFloat(rules: KnownRules, relation: Operation, integer: Expr, float: Expr): Expr {
  const rounded = rules.writer.keep(convert(integer, 'f32'));
  const top = rangeOf(integer.type)[1] + 1;
  const capped = rules.writer.keep(op('nativeMin', rounded, constant('f32', top * (1 - 2 ** -24))));
  const tie = op(relation, integer, convert(float, integer.type));
  const exact = op('select', op('eq', capped, float), tie, op(relation, capped, float));
  return op('select', within(integer, FLOAT_EXACT), op(relation, rounded, float), exact);
}

function compare(rules: KnownRules, cell: Cell): Expr {
  const { typing } = rules;
  const relation = operationOf(cell);
  const [a, b] = cell.args;
  if (typing.isInteger(a) && typing.isInteger(b)) {
    const usual = compareIntegers(relation, rules.operand(a), rules.operand(b));
    return recomputeIfLarge(rules, [a, b], usual, (x, y) => op(relation, x, y));
  }
  const type = typing.operandFloatType(cell);
  for (const [one, other, seen] of [
    [a, b, relation],
    [b, a, mirror(relation)],
  ] as const) {
    if (typing.sorts.isQuotient(other) && typing.sorts.of(one) === Sort.whole)
      return compareQuotient(rules, mirror(seen), other, one);
    if (type === 'f32' && typing.outgrowsFloat(one) && !isTypeless(other) && !typing.isRoundedInteger(other)) {
      return compareWithFloat(rules, seen, rules.value(one), rules.float(other, type));
    }
  }
  return op(relation, rules.float(a, type), rules.float(b, type));
}

export function testFloat(test: Cell, value: Expr): Expr {
  if (test.op === 'truthy') return op('gt', op('abs', value), constant(value.type, 0));
  if (test.op === 'isInteger') return op('and', op('isFinite', value), op('eq', op('trunc', value), value));
  return op(operationOf(test), value);
}

export function computePredicate(rules: KnownRules, cell: Cell): Expr {
  if (isComparison(cell)) return compare(rules, cell);
  const [arg] = cell.args;
  if (cell.op === 'isInteger' && rules.typing.sorts.isQuotient(arg)) return rules.division(arg).isExact();
  if (!rules.typing.isInteger(arg)) return testFloat(cell, rules.float(arg, rules.typing.operandFloatType(cell)));
  const value = rules.value(arg);
  if (cell.op === 'truthy') return op('ne', value, constant(value.type, 0));
  return cell.op === 'isNaN' ? FALSE : TRUE;
}
