/**
 * Integers as sums over a call's axes, with the call's own numbers as their coefficients. Unlike the symbolic forms of
 * `analysis/affine.ts`, these can be ordered, divided and solved.
 */
import { EXACT, linearAlgebra, rangeOfForm, type LinearForm } from '../analysis/linear.js';
import { convert, int, op, plus, times } from '../ir/build.js';
import type { Expr } from '../ir/nodes.js';
import type { Interval } from '../ir/types.js';

/** An id, a digit of one, or a loop's counter. Its ends count as its values, and are infinite where they are not known. */
export interface Axis {
  readonly value: Expr;
  readonly low: number;
  readonly high: number;
}

export interface Term {
  readonly axis: Axis;
  readonly coefficient: number;
}

/** What is the same for all items, and whose number is not needed: an offset that changes with each call, say. */
interface Offset {
  readonly expr: Expr;
  readonly key: string;
  readonly coefficient: number;
}

export interface Form extends LinearForm<Term> {
  readonly offsets: readonly Offset[];
  /** The expression equals the form where none of these is negative: a clamp, away from the edge. */
  readonly given: readonly Form[];
}

/** Axes go in the order in which they first came into a form. */
const ranks = new WeakMap<Axis, number>();
let rankCount = 0;

const overAxes = linearAlgebra<Term>(EXACT, (a, b) => ranks.get(a.axis)! - ranks.get(b.axis)!);
const overOffsets = linearAlgebra<Offset>(EXACT, (a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));

export const extentOf = ({ low, high }: Pick<Axis, 'low' | 'high'>): number => Math.max(0, high - low + 1);

/** How many values some axes have together. */
export const volumeOf = (axes: readonly Pick<Axis, 'low' | 'high'>[]): number =>
  axes.reduce((product, axis) => product * extentOf(axis), 1);

export const constantForm = (constant: number): Form => ({ constant, terms: [], offsets: [], given: [] });

export function axisForm(axis: Axis, coefficient = 1): Form {
  if (!ranks.has(axis)) ranks.set(axis, rankCount++);
  return { ...constantForm(0), terms: [{ axis, coefficient }] };
}

export function offsetForm(expr: Expr): Form {
  return { ...constantForm(0), offsets: [{ expr, key: JSON.stringify(expr), coefficient: 1 }] };
}

export const axesOf = ({ terms }: Form): Axis[] => terms.map(({ axis }) => axis);

/** It is 0 for an axis that the form lacks. */
export const strideOf = ({ terms }: Form, axis: Axis): number =>
  terms.find((term) => term.axis === axis)?.coefficient ?? 0;

export const keeping = (form: Form, test: (term: Term) => boolean): Form => ({
  ...form,
  terms: form.terms.filter(test),
});

/** The least stride first. */
export const byStride = (terms: readonly Term[]): Term[] =>
  terms.toSorted((a, b) => Math.abs(a.coefficient) - Math.abs(b.coefficient));

/** `a + factor * b`. */
export function sumOf(a: Form, b: Form, factor = 1): Form {
  const [first, second] = [a, b].map(({ offsets }) => ({ constant: 0, terms: offsets }));
  return {
    ...overAxes.plus(a, overAxes.scale(b, factor)),
    offsets: overOffsets.plus(first, overOffsets.scale(second, factor)).terms,
    given: [...a.given, ...b.given],
  };
}

export const scaled = (form: Form, factor: number): Form => sumOf(constantForm(0), form, factor);

export const shifted = (form: Form, by: number): Form => ({ ...form, constant: form.constant + by });

/** The constant by which `a` exceeds `b`, if they differ by one. */
export function distanceOf(a: Form, b: Form): number | undefined {
  const { constant, terms, offsets } = sumOf(a, b, -1);
  return terms.length + offsets.length === 0 ? constant : undefined;
}

/** The least and the greatest value, leaving out the offsets. */
export const rangeOf = (form: Form): Interval => rangeOfForm(form, ({ axis }) => [axis.low, axis.high])!;

/** An `i32`. `valueOf` may put other expressions in the place of the axes. */
export function exprOf({ constant, terms, offsets }: Form, valueOf = (axis: Axis): Expr => axis.value): Expr {
  const parts = [
    ...offsets.map(({ expr, coefficient }) => [convert(expr, 'i32'), coefficient] as const),
    ...byStride(terms)
      .reverse()
      .map(({ axis, coefficient }) => [valueOf(axis), coefficient] as const),
  ];
  const sum = parts.reduce(
    (total, [value, factor]) =>
      factor < 0 ? op('sub', total, times(value, -factor)) : plus(total, times(value, factor)),
    int(0),
  );
  return plus(sum, int(constant));
}

export function isNotNegative(form: Form): Expr {
  const isFalling = form.terms.every(({ coefficient }) => coefficient < 0);
  const varying = exprOf(scaled({ ...form, constant: 0 }, isFalling ? -1 : 1));
  return isFalling ? op('le', varying, int(form.constant)) : op('ge', varying, int(-form.constant));
}
