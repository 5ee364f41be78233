/**
 * Finds the axes that a kernel packs into its ids, and takes out again with `/`, `%`, `>>` and `&`. In
 * `b = Math.floor(plane / 64), o = plane % 64` the id `plane` has two digits. An id that nothing divides is one digit.
 */
import type { Triple } from '../../../format/src/formula.js';
import { AffineAnalysis, formToExpr } from '../analysis/affine.js';
import { EXACT, linearAlgebra, rangeOfForm, type LinearForm } from '../analysis/linear.js';
import { digitsByQuotients } from '../analysis/quotients.js';
import { allOf, builtin, convert, guarded, int, op, plus, times, TRUE } from '../ir/build.js';
import { DIMENSIONS } from '../ir/ids.js';
import type { Block, Dimension, Expr, Op } from '../ir/nodes.js';
import { isInteger } from '../ir/types.js';
import { mapExprs, mapOperands, operandsOf, rewriteStmts, visitExprs } from '../ir/walk.js';

/** No sum of digits may pass this, so that it means the same in every integer type. */
const MAX_VALUE = 2 ** 31 - 1;

/** `Math.floor(id / stride) % size`. The highest digit of an id may take it past the range's end. */
export interface Digit {
  readonly dimension: Dimension;
  readonly stride: number;
  readonly size: number;
}

type Term = { readonly digit: Digit; readonly coefficient: number };
type Sum = LinearForm<Term>;

const SUMS = linearAlgebra<Term>(
  EXACT,
  ({ digit: a }, { digit: b }) => a.dimension - b.dimension || a.stride - b.stride,
);

const coefficientOf = ({ terms }: Sum, digit: Digit): number =>
  terms.find((term) => term.digit === digit)?.coefficient ?? 0;
const greatestOf = (sum: Sum): number => rangeOfForm(sum, ({ digit }) => [0, digit.size - 1])![1];

/** Reads `a / n`, `a % n`, and the shifts and masks that mean the same. */
function divisionBy({ op: name, args }: Op): { divisor: number; isQuotient: boolean } | undefined {
  if (args[1]?.kind !== 'const' || args[1].value <= 0) return undefined;
  const { value } = args[1];
  if (name === 'div' || name === 'rem') return { divisor: value, isQuotient: name === 'div' };
  if (name === 'shr') return { divisor: 2 ** (value & 31), isQuotient: true };
  return name === 'and' && (value & (value + 1)) === 0 ? { divisor: value + 1, isQuotient: false } : undefined;
}

export const sizeOf = (digits: readonly Digit[]): number => digits.reduce((size, digit) => size * digit.size, 1);

export class Digits {
  /** By dimension, and lowest first. */
  all: readonly Digit[];
  readonly #affine: AffineAnalysis;
  readonly #sums = new Map<Expr, Sum | undefined>();
  /** The digits that some division would split in two, and the size of the lower part. */
  #wanted: { digit: Digit; size: number }[] = [];

  /** Every id is below its dimension's `size`, which is at most 2^30. */
  constructor(
    private readonly body: Block,
    private readonly size: Triple,
  ) {
    this.#affine = new AffineAnalysis(body);
    this.all = DIMENSIONS.filter((d) => size[d] > 1).map((d) => ({ dimension: d, stride: 1, size: size[d] }));
    for (;;) {
      visitExprs(body, (expr) => this.#sumOf(expr));
      // Where two divisions disagree, the longer rows win.
      const [cut] = this.#wanted.sort((a, b) => b.digit.stride * b.size - a.digit.stride * a.size);
      if (!cut) break;
      const { digit, size: lower } = cut;
      const upper = { ...digit, stride: digit.stride * lower, size: Math.ceil(digit.size / lower) };
      this.all = this.all.flatMap((each) => (each === digit ? [{ ...digit, size: lower }, upper] : each));
      this.#wanted = [];
      this.#sums.clear();
    }
  }

  /** For each digit, how far an index moves with it: 0 if not at all, and Infinity if not in proportion. */
  stridesOf(index: Expr): number[] {
    const strides = this.all.map(() => 0);
    const seen = new Set<Expr>();
    const markUsed = (source: Expr): void => {
      const expr = this.#affine.resolve(source);
      if (seen.has(expr)) return;
      seen.add(expr);
      const sum = this.#sumOf(expr);
      if (sum) for (const { digit } of sum.terms) strides[this.all.indexOf(digit)] = Infinity;
      else operandsOf(expr).forEach(markUsed);
    };
    for (const { coefficient, atoms } of this.#affine.formOf(index).terms) {
      const sum = atoms.length === 1 && this.#sumOf(atoms[0].expr);
      if (sum) this.all.forEach((digit, i) => (strides[i] += coefficient * coefficientOf(sum, digit)));
      else atoms.forEach(({ expr }) => markUsed(expr));
    }
    return strides.map(Math.abs);
  }

  /** The body for a range in which each of `groups` is a dimension. They hold every digit once, the lowest first. */
  regrouped(groups: readonly (readonly Digit[])[]): Block {
    const values = new Map<Digit, Expr>();
    groups.forEach((group, d) => {
      const sizes = group.map(({ size }) => size);
      digitsByQuotients(builtin('globalId', d as Dimension), sizes).forEach((value, i) => values.set(group[i], value));
    });
    const spelled = this.#speller((digit) => values.get(digit)!);
    const replace = (expr: Expr): Expr => {
      if (this.#alwaysHolds(expr)) return TRUE;
      const sum = (expr.kind === 'op' || expr.kind === 'builtin') && this.#sumOf(expr);
      return sum ? convert(spelled(sum), expr.type) : mapOperands(expr, replace);
    };
    const inRange = DIMENSIONS.map((d) => {
      const id = this.#id(d);
      return greatestOf(id) < this.size[d] ? TRUE : op('lt', spelled(id), int(this.size[d]));
    });
    const body = rewriteStmts(this.body, (stmt) => mapExprs(stmt, replace));
    return guarded(allOf(inRange), body);
  }

  /** The body with these values of the digits in its ids and in their divisions. All else stays as it is written. */
  respelled(valueOf: (digit: Digit) => Expr): Block {
    const spelled = this.#speller(valueOf);
    const replace = (expr: Expr): Expr => {
      const sum = (expr.kind === 'op' ? divisionBy(expr) : expr.kind === 'builtin') && this.#sumOf(expr);
      return sum ? convert(spelled(sum), expr.type) : mapOperands(expr, replace);
    };
    return rewriteStmts(this.body, (stmt) => mapExprs(stmt, replace));
  }

  #speller(valueOf: (digit: Digit) => Expr): (sum: Sum) => Expr {
    const [affine, values] = [new AffineAnalysis([]), this.all.map(valueOf)];
    return (sum) => {
      const terms = values.map((value, i) => times(value, coefficientOf(sum, this.all[i])));
      return formToExpr(affine.formOf([...terms.reverse(), int(sum.constant)].reduce(plus)));
    };
  }

  /** Whether it is a test, such as `id < count`, that every item passes. */
  #alwaysHolds(expr: Expr): boolean {
    if (expr.kind !== 'op' || expr.op !== 'lt' || expr.args[1].kind !== 'const') return false;
    const id = this.#affine.resolve(expr.args[0]);
    return id.kind === 'builtin' && id.name === 'globalId' && this.size[id.dimension] <= expr.args[1].value;
  }

  #id(dimension: Dimension): Sum {
    const own = this.all.filter((digit) => digit.dimension === dimension);
    return { constant: 0, terms: own.map((digit) => ({ digit, coefficient: digit.stride })) };
  }

  /** The expression's exact value, if that is a sum of digits with no negative part. */
  #sumOf(source: Expr): Sum | undefined {
    const expr = this.#affine.resolve(source);
    if (!isInteger(expr.type)) return undefined;
    if (!this.#sums.has(expr)) {
      const sum = this.#evaluate(expr);
      const isExact =
        sum &&
        sum.constant >= 0 &&
        sum.terms.every(({ coefficient }) => coefficient >= 0) &&
        greatestOf(sum) <= MAX_VALUE;
      this.#sums.set(expr, isExact ? sum : undefined);
    }
    return this.#sums.get(expr);
  }

  #evaluate(expr: Expr): Sum | undefined {
    if (expr.kind === 'const') return SUMS.fixed(expr.value);
    if (expr.kind === 'builtin') return expr.name === 'globalId' ? this.#id(expr.dimension) : undefined;
    if (expr.kind !== 'op') return undefined;
    const operands = expr.args.map((arg) => this.#sumOf(arg));
    if (!operands.every((operand) => operand !== undefined)) return undefined;
    const division = divisionBy(expr);
    if (!division) return SUMS.apply(expr.op, operands);

    const [[dividend], { divisor, isQuotient }] = [operands, division];
    const rest = {
      constant: dividend.constant % divisor,
      terms: dividend.terms.filter((term) => term.coefficient % divisor),
    };
    if (greatestOf(rest) < divisor) {
      const { constant, terms } = SUMS.minus(dividend, rest);
      const divided = terms.map((term) => ({ ...term, coefficient: term.coefficient / divisor }));
      return isQuotient ? { constant: constant / divisor, terms: divided } : rest;
    }
    for (const { digit, coefficient } of rest.terms) {
      const size = divisor / coefficient;
      const isHighest = this.all[this.all.indexOf(digit) + 1]?.dimension !== digit.dimension;
      const isWhole = Number.isInteger(size) && size < digit.size && (isHighest || digit.size % size === 0);
      if (isWhole && greatestOf(rest) - coefficient * (digit.size - size) < divisor) this.#wanted.push({ digit, size });
    }
    return undefined;
  }
}
