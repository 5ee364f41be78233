/** Linear forms of unknowns whose coefficients the host knows, such as `row * n + j`. They are exact, as a proof needs. */
import type { Operation } from '../../ir/operations.js';
import { linearAlgebra, type LinearForm } from '../linear.js';
import { add, floorDiv, keyOf, mul, powerOfTwo, sub, type Formula } from './host.js';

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

export interface Term {
  readonly unknown: Unknown;
  readonly coefficient: Formula;
}

/** The latest unknown comes first. */
export type Linear = LinearForm<Term, Formula>;

/** `2 ** count`, for a shift count that wraps at 32. */
export const shiftBy = (count: Formula): Formula => powerOfTwo(sub(count, mul(floorDiv(count, 32), 32)));

const FORMS = linearAlgebra<Term, Formula>({ add, mul, powerOfTwo: shiftBy }, (a, b) => b.unknown.id - a.unknown.id);
export const { fixed, scale, plus, minus } = FORMS;

/** The form of an operation that keeps equality modulo 2^32. Only proofs may look through `opaque`. */
export function ringForm(op: Operation, operands: readonly Linear[]): Linear | undefined {
  if (op === 'opaque') return operands[0];
  return op === 'not' ? minus(fixed(-1), operands[0]) : FORMS.apply(op, operands);
}

export const just = (unknown: Unknown, coefficient: Formula = 1): Linear =>
  scale({ constant: 0, terms: [{ unknown, coefficient: 1 }] }, coefficient);
export const isLoose = (form: Linear): boolean => form.terms.some(({ unknown }) => unknown.loose);
export const shift = (form: Linear, by: Formula): Linear => plus(form, fixed(by));

export function coefficientOf(form: Linear, unknown: Unknown): Formula {
  return form.terms.find((term) => term.unknown === unknown)?.coefficient ?? 0;
}

/** Equal for forms that differ only by their constant. */
export function termsKey({ terms }: Linear): string {
  return terms.map(({ unknown, coefficient }) => `${unknown.id}*${keyOf(coefficient)}`).join();
}
