/**
 * The arithmetic of linear forms: a constant plus a sum of terms. An analysis says what its terms stand for, and what
 * its coefficients are: integers that wrap for `affine.ts`, formulas for `bounds/`, and exact numbers for a solver.
 */
import type { Operation } from '../ir/operations.js';
import type { Interval } from '../ir/types.js';

export interface LinearForm<Term, Coefficient = number> {
  readonly constant: Coefficient;
  /** In the algebra's order. No two are alike, and no coefficient is 0. */
  readonly terms: readonly Term[];
}

export interface Ring<Value> {
  add(a: Value, b: Value): Value;
  mul(a: Value, b: Value): Value;
  /** The factor by which a shift to the left multiplies. */
  powerOfTwo(count: Value): Value;
}

export const EXACT: Ring<number> = { add: (a, b) => a + b, mul: (a, b) => a * b, powerOfTwo: (n) => 2 ** (n & 31) };

/** Modulo 2^32, as `i32` arithmetic is. NaN stands for a number that is not known. */
export const WRAPPING: Ring<number> = {
  add: (a, b) => (Number.isNaN(a + b) ? NaN : (a + b) | 0),
  mul: (a, b) => (Number.isNaN(a * b) ? NaN : Math.imul(a, b)),
  powerOfTwo: (n) => (Number.isNaN(n) ? NaN : 1 << n),
};

export const isFixed = ({ terms }: LinearForm<unknown, unknown>): boolean => terms.length === 0;

export const greatestDivisor = (a: number, b: number): number => (b === 0 ? Math.abs(a) : greatestDivisor(b, a % b));

/** `compare` orders terms, and gives 0 for those that differ only in their coefficients. */
export function linearAlgebra<Term extends { readonly coefficient: Value | number }, Value = number>(
  { add, mul, powerOfTwo }: Ring<Value | number>,
  compare: (a: Term, b: Term) => number,
) {
  type Form = LinearForm<Term, Value | number>;

  const fixed = (constant: Value | number): Form => ({ constant, terms: [] });

  function scale(form: Form, factor: Value | number): Form {
    if (factor === 1) return form;
    if (factor === 0) return fixed(0);
    const constant = mul(form.constant, factor);
    const terms = form.terms.map((term) => ({ ...term, coefficient: mul(term.coefficient, factor) }));
    return { constant, terms: terms.filter(({ coefficient }) => coefficient !== 0) };
  }

  function plus(a: Form, b: Form): Form {
    if (isFixed(b)) return { constant: add(a.constant, b.constant), terms: a.terms };
    const terms: Term[] = [];
    let next = 0;
    for (const term of a.terms) {
      let order = -1;
      while (next < b.terms.length && (order = compare(term, b.terms[next])) > 0) terms.push(b.terms[next++]);
      const sum = order === 0 ? { ...term, coefficient: add(term.coefficient, b.terms[next++].coefficient) } : term;
      if (sum.coefficient !== 0) terms.push(sum);
    }
    return { constant: add(a.constant, b.constant), terms: terms.concat(b.terms.slice(next)) };
  }

  const minus = (a: Form, b: Form): Form => plus(a, scale(b, -1));

  /** The result of an operation on integers, if it is linear. */
  function apply(op: Operation, [a, b]: readonly Form[]): Form | undefined {
    if (op === 'convert') return a;
    if (op === 'add') return plus(a, b);
    if (op === 'sub') return minus(a, b);
    if (op === 'neg') return scale(a, -1);
    if (op === 'shl') return isFixed(b) ? scale(a, powerOfTwo(b.constant)) : undefined;
    if (op !== 'mul') return undefined;
    return isFixed(b) ? scale(a, b.constant) : isFixed(a) ? scale(b, a.constant) : undefined;
  }

  return { fixed, scale, plus, minus, apply };
}

/** The least and the greatest value of a form, given those of what each term multiplies. */
export function rangeOfForm<Term extends { readonly coefficient: number }>(
  { constant, terms }: LinearForm<Term>,
  rangeOf: (term: Term) => Interval | undefined,
): Interval | undefined {
  let [low, high] = [constant, constant];
  for (const term of terms) {
    const ends = rangeOf(term)?.map((end) => term.coefficient * end);
    if (!ends) return undefined;
    [low, high] = [low + Math.min(...ends), high + Math.max(...ends)];
  }
  return [low, high];
}
