/** The value of each integer operation. */
import type { Type } from '../../ir/nodes.js';
import type { Operation } from '../../ir/operations.js';
import { isFixed } from '../linear.js';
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
  typical,
  type Formula,
} from './host.js';
import type { Fact, Knowledge } from './knowledge.js';
import { fixed, minus, plus, ringForm, scale, shiftBy, type Linear, type Range } from './linear.js';
import {
  atMost,
  boundsOf,
  current,
  exactly,
  known,
  liesIn,
  opaque,
  rangeIf,
  typeRange,
  type Exact,
  type Unknowns,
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

function shiftFactor(count: Range): Range {
  if (isPoint(count)) return point(shiftBy(count.low));
  const plain = liesIn(count, { low: 0, high: 31 });
  return { low: select(plain, powerOfTwo(count.low), 1), high: select(plain, powerOfTwo(count.high), 2 ** 31) };
}

export function estimate(op: Operation, [a, b]: readonly Range[], type: Type): Estimate | undefined {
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
function definitionOf(
  op: Operation,
  result: Exact,
  operands: readonly Exact[],
  [a, b]: readonly Range[],
  quotient: (op: Operation, by?: number) => Exact,
): Fact[] {
  const [first, second] = operands;
  const given = (premise: Formula, facts: Fact[]): Fact[] =>
    facts.map((fact) => ({ ...fact, premise: all(premise, fact.premise) }));
  const remainder = (whole: Exact, divisor: Formula): Exact => ({
    form: minus(first.form, scale(whole.form, divisor)),
    premise: all(first.premise, second.premise, whole.premise),
  });
  const equals = (other: Exact): Fact[] => [atMost(result, other), atMost(other, result)];
  const isLeftOver = (rest: Exact, divisor: Formula): Fact[] => [
    atMost(known(0), rest),
    atMost(rest, known(divisor), 1),
  ];
  if (op === 'min') return operands.map((operand) => atMost(result, operand));
  if (op === 'max') return operands.map((operand) => atMost(operand, result));
  if (!second) return [];

  const by = isFixed(second.form) ? second.form.constant : undefined;
  if (op === 'and') {
    const bits = typeof by === 'number' && by > 0 ? Math.log2(by + 1) : NaN;
    if (Number.isInteger(bits) && bits < 32) return equals(remainder(quotient('shr', bits), 2 ** bits));
    return [...given(isNatural(a), [atMost(result, first)]), ...given(isNatural(b), [atMost(result, second)])];
  }
  if (by === undefined) return op === 'rem' ? given(le(1, b.low), [atMost(result, second, 1)]) : [];
  if (op === 'rem') return given(le(1, by), equals(remainder(quotient('div'), by)));
  if (op === 'div') return given(all(isNatural(a), le(1, by)), isLeftOver(remainder(result, by), by));
  const factor = shiftBy(by);
  return op === 'shr' ? isLeftOver(remainder(result, factor), factor) : [];
}

/** For a mask whose bits are all ones above some zeros: the number of zeros. */
function lowZeros({ form, premise }: Value): number | undefined {
  const zeros = premise === 1 && isFixed(form) && typeof form.constant === 'number' ? Math.log2(-form.constant) : NaN;
  return Number.isInteger(zeros) && zeros < 32 ? zeros : undefined;
}

/** The bits of an index often keep it in bounds in ways that no range shows. */
function scatters(op: Operation, values: readonly Value[]): boolean {
  return op === 'or' || op === 'xor' || ((op === 'and' || op === 'shl') && !isFixed(values[1].form));
}

function isTractable({ constant, terms }: Linear): boolean {
  const isModest = (formula: Formula): boolean => typeof formula !== 'number' || Math.abs(formula) <= 2 ** 40;
  return (
    terms.length <= MAX_TERMS && !Number.isNaN(constant) && terms.every(({ coefficient }) => isModest(coefficient))
  );
}

/** For an operation whose operands and result are integers. */
export function operate(
  op: Operation,
  type: Type,
  values: readonly Value[],
  unknowns: Unknowns,
  knowledge: Knowledge,
): Value {
  const self = unknowns.numbered(op, type, values, scatters(op, values));
  const byConstant = (other: Operation, value: Value, by?: number): Value =>
    operate(
      other,
      type,
      [value, by === undefined ? values[1] : unknowns.fixed(`${by}`, type, by)],
      unknowns,
      knowledge,
    );
  const cleared = op === 'and' ? lowZeros(values[1]) : undefined;
  // `x & ~3` rounds down to a multiple.
  if (cleared) return byConstant('shl', byConstant('shr', values[0], cleared), cleared);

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
    const { limits } = values[0];
    const isShift = op === 'convert' || ((op === 'add' || op === 'sub') && isFixed(operands[1].form));
    if (limits && isShift && isTractable(form)) {
      const fits = all(value.premise, liesIn(knowledge.range(form), typeRange(type)));
      const by = minus(form, operands[0].form);
      const shifted = limits.operands.map((each) => ({ form: plus(each.form, by), premise: all(each.premise, fits) }));
      return { ...value, limits: { op: limits.op, operands: shifted } };
    }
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
    const quotient = (other: Operation, by?: number): Exact => exactly(byConstant(other, values[0], by), knowledge);
    const fits = liesIn(result, typeRange(type));
    // Following a hash's bounds would only make long formulas.
    const range = typical(fits) ? rangeIf(all(result.premise ?? 1, fits), result, type) : self.range;
    knowledge.note(self, range, definitionOf(op, value, exact, ranges, quotient));
  }
  if (op !== 'min' && op !== 'max') return value;
  const nested = values.flatMap(({ limits }) => (limits?.op === op ? limits.operands : []));
  // A proof tries the last fact first, and the bound that the host knows is the likeliest to serve.
  const simplestLast = [...exact, ...nested].sort((a, b) => b.form.terms.length - a.form.terms.length);
  return { ...value, limits: { op, operands: simplestLast.slice(-MAX_TERMS) } };
}
