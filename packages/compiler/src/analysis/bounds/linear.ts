/**
 * Sums of unknowns whose coefficients the host knows, such as `row * n + j`. Unlike the forms of `../affine.ts`, which
 * are made of expressions and wrap at 2^32, these are made of values and are exact, as a proof needs.
 */
import { add, keyOf, mul, type Formula } from './host.js';

export interface Range {
  readonly low: Formula;
  readonly high: Formula;
}

/** A whole number that only the running item knows. */
export interface Unknown {
  /** Later unknowns have greater ids. */
  readonly id: number;
  readonly range: Range;
  /** It depends on data or on patterns of bits, so a real run may stay far inside its range. */
  readonly loose: boolean;
}

export type Term = readonly [unknown: Unknown, coefficient: Formula];

export interface Linear {
  readonly constant: Formula;
  /** The latest unknown comes first. */
  readonly terms: readonly Term[];
}

export const fixed = (constant: Formula): Linear => ({ constant, terms: [] });
export const just = (unknown: Unknown, coefficient: Formula = 1): Linear =>
  scale({ constant: 0, terms: [[unknown, 1]] }, coefficient);
export const isFixed = (form: Linear): boolean => form.terms.length === 0;
export const isLoose = (form: Linear): boolean => form.terms.some(([unknown]) => unknown.loose);
export const shift = ({ constant, terms }: Linear, by: Formula): Linear => ({ constant: add(constant, by), terms });

export function coefficientOf(form: Linear, unknown: Unknown): Formula {
  return form.terms.find(([each]) => each === unknown)?.[1] ?? 0;
}

export function scale(form: Linear, factor: Formula): Linear {
  if (factor === 1) return form;
  if (factor === 0) return fixed(0);
  return {
    constant: mul(form.constant, factor),
    terms: form.terms.map(([unknown, coefficient]) => [unknown, mul(coefficient, factor)]),
  };
}

export function plus(a: Linear, b: Linear): Linear {
  if (isFixed(b)) return shift(a, b.constant);
  const terms: Term[] = [
    ...a.terms.map(([unknown, coefficient]): Term => [unknown, add(coefficient, coefficientOf(b, unknown))]),
    ...b.terms.filter(([unknown]) => coefficientOf(a, unknown) === 0),
  ];
  return {
    constant: add(a.constant, b.constant),
    terms: terms.filter(([, coefficient]) => coefficient !== 0).sort(([x], [y]) => y.id - x.id),
  };
}

export const minus = (a: Linear, b: Linear): Linear => plus(a, scale(b, -1));

/** Equal for forms that differ only by their constant. */
export function termsKey({ terms }: Linear): string {
  return terms.map(([unknown, coefficient]) => `${unknown.id}*${keyOf(coefficient)}`).join();
}
