/** Compares indexes as sums of products, modulo 2^32, so that `y * w + x` is `x + w * y`. */
import type { Expr } from '../../ir/nodes.js';
import { isFloat } from '../../ir/types.js';

interface Term {
  readonly weight: number;
  readonly factors: readonly Expr[];
}

export interface Reading {
  /** What a name stands for. */
  resolve(expr: Expr): Expr;
  areAlike(a: Expr, b: Expr): boolean;
}

const MOST_DEPTH = 10;
const MOST_TERMS = 16;

const isInteger = ({ type }: Expr): boolean => type !== 'bool' && !isFloat(type);

const scaled = (terms: readonly Term[], by: number): Term[] =>
  terms.map(({ weight, factors }) => ({ weight: Math.imul(weight, by), factors }));

function termsOf(expr: Expr, reading: Reading, depth = MOST_DEPTH): Term[] {
  const value = reading.resolve(expr);
  if (value.kind === 'const') return [{ weight: value.value | 0, factors: [] }];
  const whole = [{ weight: 1, factors: [expr] }];
  if (value.kind !== 'op' || depth === 0 || !value.args.every(isInteger)) return whole;
  const operand = (i: number): Term[] => termsOf(value.args[i], reading, depth - 1);
  switch (value.op) {
    case 'convert':
      return operand(0);
    case 'add':
    case 'sub': {
      const terms = [...operand(0), ...scaled(operand(1), value.op === 'add' ? 1 : -1)];
      return terms.length > MOST_TERMS ? whole : terms;
    }
    case 'shl': {
      const count = value.args[1];
      return count.kind === 'const' && count.value >= 0 && count.value < 32
        ? scaled(operand(0), 1 << count.value)
        : whole;
    }
    case 'mul': {
      const [left, right] = [operand(0), operand(1)];
      if (left.length * right.length > MOST_TERMS) return whole;
      return left.flatMap((a) =>
        right.map((b) => ({ weight: Math.imul(a.weight, b.weight), factors: [...a.factors, ...b.factors] })),
      );
    }
    default:
      return whole;
  }
}

function haveSameFactors(a: Term, b: Term, reading: Reading): boolean {
  const unmatched = [...b.factors];
  const takeMatch = (factor: Expr): boolean => {
    const at = unmatched.findIndex((other) => reading.areAlike(factor, other));
    return at >= 0 && unmatched.splice(at, 1).length > 0;
  };
  return a.factors.length === b.factors.length && a.factors.every(takeMatch);
}

/** `a - b`, if all but a constant cancels. */
export function constantDifference(a: Expr, b: Expr, reading: Reading): number | undefined {
  const sums: Term[] = [{ weight: 0, factors: [] }];
  for (const term of [...termsOf(a, reading), ...scaled(termsOf(b, reading), -1)]) {
    const at = sums.findIndex((sum) => haveSameFactors(sum, term, reading));
    if (at < 0) sums.push(term);
    else sums[at] = { ...term, weight: (sums[at].weight + term.weight) | 0 };
  }
  const [fixed, ...varying] = sums;
  return varying.every(({ weight }) => weight === 0) ? fixed.weight : undefined;
}
