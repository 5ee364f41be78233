/** The value of each integer operation. */
import type { Type } from '../../ir/nodes.js';
import type { Operation } from '../../ir/operations.js';
import {
  add,
  all,
  any,
  fillBits,
  floorDiv,
  le,
  max,
  min,
  mul,
  neg,
  powerOfTwo,
  select,
  sub,
  type Formula,
} from './host.js';
import type { Fact, Knowledge } from './knowledge.js';
import { fixed, isFixed, minus, plus, scale, shift, type Linear, type Range, type Unknown } from './linear.js';
import {
  atMost,
  boundsOf,
  current,
  exactly,
  liesIn,
  opaque,
  rangeIf,
  typeRange,
  type Exact,
  type Value,
} from './values.js';

/** A longer form is a hash or a long sum, and becomes one unknown. */
const MAX_TERMS = 8;

/** The result's range, where the premise holds. */
interface Estimate extends Range {
  readonly premise?: Formula;
}

const point = (formula: Formula): Range => ({ low: formula, high: formula });
const isPoint = ({ low, high }: Range): boolean => low === high;
const isNatural = ({ low }: Range): Formula => le(0, low);

function spanOf(apply: (a: Formula, b: Formula) => Formula, a: Range, b: Range): Range {
  if (isNatural(a) === 1 && isNatural(b) === 1 && apply === mul) {
    return { low: mul(a.low, b.low), high: mul(a.high, b.high) };
  }
  const corners = [...new Set([a.low, a.high].flatMap((x) => [apply(x, b.low), apply(x, b.high)]))];
  return { low: corners.reduce(min), high: corners.reduce(max) };
}

export const productOf = (a: Range, b: Range): Range => spanOf(mul, a, b);

function truncDiv(a: Formula, divisor: Formula): Formula {
  return select(le(0, a), floorDiv(a, divisor), neg(floorDiv(neg(a), divisor)));
}

/** `2 ** count`, for a shift count that wraps at 32. */
function shiftFactor(count: Range): Range {
  if (isPoint(count)) return point(powerOfTwo(sub(count.low, mul(floorDiv(count.low, 32), 32))));
  const plain = liesIn(count, { low: 0, high: 31 });
  return { low: select(plain, powerOfTwo(count.low), 1), high: select(plain, powerOfTwo(count.high), 2 ** 31) };
}

function estimate(op: Operation, [a, b]: readonly Range[], type: Type): Estimate | undefined {
  switch (op) {
    case 'mul':
      return productOf(a, b);
    case 'shl':
      return productOf(a, shiftFactor(b));
    case 'shr':
      return spanOf(floorDiv, a, shiftFactor(b));
    case 'div':
      return { ...spanOf(truncDiv, a, b), premise: le(1, b.low) };
    case 'rem': {
      const premise = le(1, b.low);
      if (isPoint(a) && isPoint(b)) return { ...point(sub(a.low, mul(truncDiv(a.low, b.low), b.low))), premise };
      return { low: max(min(a.low, 0), sub(1, b.high)), high: min(max(a.high, 0), sub(b.high, 1)), premise };
    }
    case 'min':
      return { low: min(a.low, b.low), high: min(a.high, b.high) };
    case 'max':
      return { low: max(a.low, b.low), high: max(a.high, b.high) };
    case 'abs': {
      const high = max(a.high, neg(a.low));
      return isPoint(a) ? point(high) : { low: max(max(a.low, neg(a.high)), 0), high };
    }
    case 'and': {
      const cap = (range: Range): Formula => select(isNatural(range), range.high, typeRange(type).high);
      return { low: 0, high: min(cap(a), cap(b)), premise: any(isNatural(a), isNatural(b)) };
    }
    case 'or':
    case 'xor':
      return {
        low: op === 'or' ? max(a.low, b.low) : 0,
        high: min(fillBits(max(a.high, b.high)), add(a.high, b.high)),
        premise: all(isNatural(a), isNatural(b)),
      };
    case 'clz':
    case 'countOnes':
      return { low: 0, high: 32 };
    default:
      return undefined;
  }
}

/** How a result relates to its operands, beyond its range. */
function definitionOf(op: Operation, result: Exact, operands: readonly Exact[], [a, b]: readonly Range[]): Fact[] {
  const [first, second] = operands;
  const given = (premise: Formula, fact: Fact): Fact => ({ ...fact, premise: all(premise, fact.premise) });
  if (op === 'min') return operands.map((operand) => atMost(result, operand));
  if (op === 'max') return operands.map((operand) => atMost(operand, result));
  if (op === 'and') return [a, b].map((range, i) => given(isNatural(range), atMost(result, operands[i])));
  if (op === 'rem') {
    const defined = le(1, b.low);
    return [given(defined, atMost(result, second, 1)), given(all(defined, isNatural(a)), atMost(result, first))];
  }
  if ((op !== 'div' && op !== 'shr') || !isFixed(second.form)) return [];
  const { constant } = second.form;
  const divisor = op === 'div' ? constant : shiftFactor(point(constant)).low;
  const premise = all(first.premise, second.premise, op === 'div' ? all(isNatural(a), le(1, divisor)) : 1);
  const remainder = minus(first.form, scale(result.form, divisor));
  return [remainder, shift(scale(remainder, -1), sub(divisor, 1))].map((form) => ({ form, premise }));
}

/** The form of an operation that keeps equality modulo 2^32. */
function ringForm(op: Operation, [a, b]: readonly Linear[]): Linear | undefined {
  switch (op) {
    case 'convert':
    case 'opaque':
      return a;
    case 'add':
      return plus(a, b);
    case 'sub':
      return minus(a, b);
    case 'neg':
      return scale(a, -1);
    case 'not':
      return minus(fixed(-1), a);
    case 'mul':
      return isFixed(b) ? scale(a, b.constant) : isFixed(a) ? scale(b, a.constant) : undefined;
    case 'shl':
      return isFixed(b) ? scale(a, shiftFactor(point(b.constant)).low) : undefined;
    default:
      return undefined;
  }
}

function isTractable({ constant, terms }: Linear): boolean {
  const isModest = (formula: Formula): boolean => typeof formula !== 'number' || Math.abs(formula) <= 2 ** 40;
  return (
    terms.length <= MAX_TERMS && !Number.isNaN(constant) && terms.every(([, coefficient]) => isModest(coefficient))
  );
}

/** For an operation whose operands and result are integers. `self` stands for the result. */
export function operate(
  op: Operation,
  type: Type,
  self: Unknown,
  values: readonly Value[],
  knowledge: Knowledge,
): Value {
  // An `i64` does not wrap, so its operands must be exact.
  const operands = values.map((value) =>
    (type === 'i64' || value.type === 'i64' ? exactly : current)(value, knowledge),
  );
  const form = ringForm(
    op,
    operands.map((operand) => operand.form),
  );
  if (form) {
    const value = { type, self, form, premise: all(...operands.map(({ premise }) => premise)) };
    if (isTractable(form)) return value;
    knowledge.note(self, boundsOf(value, knowledge));
    return opaque(type, self);
  }

  const exact = values.map((value) => exactly(value, knowledge));
  if (exact.every((operand) => isFixed(operand.form))) {
    const result = estimate(
      op,
      exact.map((operand) => point(operand.form.constant)),
      type,
    );
    if (result && isPoint(result)) {
      const premise = all(result.premise ?? 1, ...exact.map((operand) => operand.premise));
      return { type, self, form: fixed(result.low), premise };
    }
  }
  const ranges = values.map((value) => boundsOf(value, knowledge));
  const result = estimate(op, ranges, type);
  const value = opaque(type, self);
  if (result) {
    const fits = all(result.premise ?? 1, liesIn(result, typeRange(type)));
    knowledge.note(self, rangeIf(fits, result, type), definitionOf(op, value, exact, ranges));
  }
  return value;
}
