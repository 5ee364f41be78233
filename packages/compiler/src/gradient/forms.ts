/**
 * Integers as sums over a call's axes, with the call's own numbers as their coefficients. Unlike the symbolic forms of
 * `analysis/affine.ts`, these can be ordered, divided and solved.
 */
import { convert, int, op, plus, times } from '../ir/build.js';
import type { Expr } from '../ir/nodes.js';

/** An id, a digit of one, or a loop's counter. Its ends count as its values, and are infinite where they are not known. */
export interface Axis {
  readonly value: Expr;
  readonly low: number;
  readonly high: number;
}

/** What is the same for all items, and whose number is not needed: an offset that changes with each call, say. */
export interface Offset {
  readonly expr: Expr;
  readonly coefficient: number;
}

export interface Form {
  readonly constant: number;
  /** No coefficient is 0. */
  readonly terms: ReadonlyMap<Axis, number>;
  readonly offsets: ReadonlyMap<string, Offset>;
  /** The expression equals the form where none of these is negative: a clamp, away from the edge. */
  readonly given: readonly Form[];
}

export const extentOf = ({ low, high }: Axis): number => Math.max(0, high - low + 1);

export const productOf = (numbers: readonly number[]): number => numbers.reduce((a, b) => a * b, 1);

export function constantForm(constant: number): Form {
  return { constant, terms: new Map(), offsets: new Map(), given: [] };
}

export function axisForm(axis: Axis, coefficient = 1): Form {
  return { ...constantForm(0), terms: new Map([[axis, coefficient]]) };
}

export function offsetForm(expr: Expr): Form {
  return { ...constantForm(0), offsets: new Map([[JSON.stringify(expr), { expr, coefficient: 1 }]]) };
}

/** `a + factor * b`. */
export function sumOf(a: Form, b: Form, factor = 1): Form {
  const terms = new Map(a.terms);
  for (const [axis, own] of b.terms) {
    const coefficient = (terms.get(axis) ?? 0) + factor * own;
    if (coefficient === 0) terms.delete(axis);
    else terms.set(axis, coefficient);
  }
  const offsets = new Map(a.offsets);
  for (const [key, { expr, coefficient: own }] of b.offsets) {
    const coefficient = (offsets.get(key)?.coefficient ?? 0) + factor * own;
    if (coefficient === 0) offsets.delete(key);
    else offsets.set(key, { expr, coefficient });
  }
  return { constant: a.constant + factor * b.constant, terms, offsets, given: [...a.given, ...b.given] };
}

export const scaled = (form: Form, factor: number): Form => sumOf(constantForm(0), form, factor);

export const shifted = (form: Form, by: number): Form => ({ ...form, constant: form.constant + by });

export function haveSameOffsets(a: Form, b: Form): boolean {
  return sumOf(a, b, -1).offsets.size === 0;
}

/** The constant by which `a` exceeds `b`, if they differ by one. */
export function distanceOf(a: Form, b: Form): number | undefined {
  const { constant, terms, offsets } = sumOf(a, b, -1);
  return terms.size + offsets.size === 0 ? constant : undefined;
}

/** The least and the greatest value, leaving out the offsets. */
export function rangeOf({ constant, terms }: Form): [low: number, high: number] {
  let [low, high] = [constant, constant];
  for (const [axis, coefficient] of terms) {
    low += coefficient * (coefficient > 0 ? axis.low : axis.high);
    high += coefficient * (coefficient > 0 ? axis.high : axis.low);
  }
  return [low, high];
}

/** An `i32`. `valueOf` may put other expressions in the place of the axes. */
export function exprOf({ constant, terms, offsets }: Form, valueOf = (axis: Axis): Expr => axis.value): Expr {
  const parts = [
    ...[...offsets.values()].map(({ expr, coefficient }) => [convert(expr, 'i32'), coefficient] as const),
    ...[...terms]
      .sort(([, a], [, b]) => Math.abs(b) - Math.abs(a))
      .map(([axis, coefficient]) => [valueOf(axis), coefficient] as const),
  ];
  const sum = parts.reduce(
    (total, [value, factor]) =>
      factor < 0 ? op('sub', total, times(value, -factor)) : plus(total, times(value, factor)),
    int(0),
  );
  return plus(sum, int(constant));
}

export function isNotNegative(form: Form): Expr {
  const isFalling = [...form.terms.values()].every((coefficient) => coefficient < 0);
  const varying = exprOf(scaled({ ...form, constant: 0 }, isFalling ? -1 : 1));
  return isFalling ? op('le', varying, int(form.constant)) : op('ge', varying, int(-form.constant));
}
