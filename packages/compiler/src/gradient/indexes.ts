/** Reads the integers of one kernel as forms over its axes. It asks for a number only where an answer needs it. */
import { getOrAdd } from '../../../format/src/maps.js';
import { builtin, declare, int, isRead, op, read, variable } from '../ir/build.js';
import { NEGATED, type Ordering } from '../ir/comparisons.js';
import { evaluateWith } from '../ir/evaluate.js';
import type { Block, Dimension, Expr, IrArray, Loop, Op, Type, Variable } from '../ir/nodes.js';
import { isInteger, toType, type Interval } from '../ir/types.js';
import { rewriteExprs, rewriteStmts, someExpr, visitExprs, visitStmts } from '../ir/walk.js';
import {
  axesOf,
  axisForm,
  constantForm,
  exprOf,
  extentOf,
  offsetForm,
  rangeOf,
  scaled,
  shifted,
  strideOf,
  sumOf,
} from './forms.js';
import type { Axis, Form } from './forms.js';

/** The value of a param, unless the derivative is to serve calls with any. */
export type Facts = (input: number) => number | undefined;

/** The value of a leaf that is a param, in its own type. */
export function factOf(leaf: Expr, facts: Facts): number | undefined {
  const value = leaf.kind === 'param' ? facts(leaf.input) : undefined;
  return value === undefined ? undefined : toType(value, leaf.type);
}

/** Some of what follows from a test: no form is negative. With `isExact`, it is all. */
export interface Constraints {
  readonly forms: readonly Form[];
  readonly isExact: boolean;
}

const UNKNOWN: Constraints = { forms: [], isExact: false };
const ALWAYS: Constraints = { forms: [], isExact: true };
const MOST_CLOSED_NODES = 64;
const MOST_ID_DIGITS = 6;

/** Gives each counted loop a constant that its body reads in place of the counter. That constant is the loop's axis. */
export function withAxes(block: Block): Block {
  return rewriteStmts(block, (stmt) => {
    if (stmt.kind !== 'loop' || stmt.count?.counter.type !== 'i32') return { ...stmt };
    const { counter } = stmt.count;
    const own = variable(counter.name, 'i32');
    const body = rewriteExprs(stmt.body, (expr) => (isRead(expr, counter) ? read(own) : expr));
    return { ...stmt, body: [declare(own, read(counter)), ...body] };
  });
}

/** For a loop that `withAxes` has seen. */
export function axisVariableOf({ count, body: [first] }: Loop): Variable | undefined {
  return count && first?.kind === 'let' && isRead(first.value, count.counter) ? first.variable : undefined;
}

function lazyAxis(value: Expr, find: () => readonly [number, number]): Axis {
  let ends: readonly [number, number] | undefined;
  return {
    value,
    get low() {
      return (ends ??= find())[0];
    },
    get high() {
      return (ends ??= find())[1];
    },
  };
}

export class Indexes {
  /** By dimension, for those that have several items. */
  readonly ids = new Map<Dimension, Axis>();
  /** Each id as a sum of digits, where the kernel divides it: `row * width + column`. */
  readonly digits = new Map<Dimension, Form>();
  readonly #definitions = new Map<Variable, Expr>();
  readonly #axes = new Map<Variable, Axis>();
  readonly #forms = new Map<Expr, Form | undefined>();
  readonly #varying = new Map<Expr, boolean>();
  readonly #closed = new Map<Expr, [expr: Expr, nodes: number] | undefined>();

  /** The body must have been through `withAxes`. `named` are more axes. */
  constructor(
    body: Block,
    sizes: ReadonlyMap<Dimension, Expr>,
    private readonly facts: Facts,
    named: ReadonlyMap<Variable, Axis> = new Map(),
  ) {
    for (const [d, size] of sizes) {
      this.ids.set(
        d,
        lazyAxis(builtin('globalId', d), () => [0, (this.numberOf(size) ?? Infinity) - 1]),
      );
      this.digits.set(d, axisForm(this.ids.get(d)!));
    }
    for (const [own, axis] of named) this.#axes.set(own, axis);
    visitStmts(body, (stmt) => {
      if (stmt.kind === 'let' && !stmt.variable.mutable) this.#definitions.set(stmt.variable, stmt.value);
      const own = stmt.kind === 'loop' && axisVariableOf(stmt);
      if (!own) return;
      this.#axes.set(
        own,
        lazyAxis(read(own), () => this.#endsOf(stmt)),
      );
    });
  }

  /** The digits of all ids. */
  get itemAxes(): Axis[] {
    return [...this.digits.values()].flatMap(axesOf);
  }

  axisOf(loop: Loop): Axis | undefined {
    const own = axisVariableOf(loop);
    return own && this.#axes.get(own);
  }

  #endsOf({ count }: Loop): [number, number] {
    const [from, to] = [this.bounds(count!.from), this.bounds(count!.to)];
    return count!.step > 0 ? [from[0], to[1] - 1] : [to[0] + 1, from[1]];
  }

  /** Of the iterations of a loop, as a guess. It is infinite where nothing is known. */
  meanTrips(loop: Loop): number {
    const { count } = loop;
    if (!count || !this.axisOf(loop)) return Infinity;
    const [from, to] = [count.from, count.to].map((bound) => this.bounds(bound)).map(([low, high]) => (low + high) / 2);
    return Number.isFinite(to - from) ? Math.max(0, (to - from) / count.step) : Infinity;
  }

  /** Cuts each id into digits wherever the body divides it by a number. */
  splitIds(body: Block): void {
    visitExprs(body, (expr) => {
      const division = expr.kind === 'op' && isInteger(expr.type) ? this.#divisionOf(expr) : undefined;
      if (division) this.#split(...division);
    });
  }

  #split(dividend: Form, divisor: number): void {
    for (const [d, id] of this.digits) {
      for (const { axis, coefficient: stride } of id.terms) {
        const base = divisor / strideOf(dividend, axis);
        const extent = base > 1 && Number.isInteger(base) ? extentOf(axis) : 0;
        const isTop = id.terms.every(({ coefficient }) => coefficient <= stride);
        // A wrapping index such as `(i + 1) % n` has no digits.
        const isDigit = dividend.constant === 0 && axesOf(dividend).every((each) => strideOf(id, each));
        if (!(extent > base && extent < Infinity && isDigit && (isTop || extent % base === 0))) continue;
        if (id.terms.length === MOST_ID_DIGITS) return;
        const low: Axis = { value: op('rem', axis.value, int(base)), low: 0, high: base - 1 };
        const high: Axis = { value: op('div', axis.value, int(base)), low: 0, high: Math.ceil(extent / base) - 1 };
        const parts = sumOf(axisForm(low), axisForm(high, base));
        this.digits.set(d, sumOf(sumOf(id, axisForm(axis), -stride), parts, stride));
        return this.#forms.clear();
      }
    }
  }

  /** Whether it may differ between two items that are in the same iterations of their loops. */
  variesByItem(root: Expr): boolean {
    if (!this.#varying.has(root)) {
      const varies = (expr: Expr): boolean => {
        if (expr.kind !== 'variable')
          return expr.kind === 'builtin' || (expr.kind === 'load' && expr.array.space === 'private');
        const definition = this.#definitions.get(expr.variable);
        return !this.#axes.has(expr.variable) && (!definition || this.variesByItem(definition));
      };
      this.#varying.set(root, someExpr(root, varies));
    }
    return this.#varying.get(root)!;
  }

  /** The expression in terms of constants and params alone, if it can be written so. */
  closed(expr: Expr): Expr | undefined {
    return this.#close(expr)?.[0];
  }

  #close(expr: Expr): [Expr, number] | undefined {
    if (expr.kind === 'const' || expr.kind === 'param') return [expr, 1];
    if (expr.kind === 'variable') {
      const definition = this.#definitions.get(expr.variable);
      return definition && this.#close(definition);
    }
    if (expr.kind !== 'op' || expr.op === 'random') return undefined;
    if (!this.#closed.has(expr)) {
      const args = expr.args.map((arg) => this.#close(arg));
      const nodes = args.reduce((sum, arg) => sum + (arg?.[1] ?? Infinity), 1);
      this.#closed.set(
        expr,
        nodes > MOST_CLOSED_NODES ? undefined : [{ ...expr, args: args.map((arg) => arg![0]) }, nodes],
      );
    }
    return this.#closed.get(expr);
  }

  numberOf(expr: Expr): number | undefined {
    const closed = this.closed(expr);
    return closed && evaluateWith(closed, (leaf) => factOf(leaf, this.facts));
  }

  /**
   * An integer in terms of the axes alone, for which `valueOf` gives stand-ins. It may be no sum of them, and may load from
   * the arrays that are `isFixed`.
   */
  overAxes(root: Expr, valueOf: (axis: Axis) => Expr, isFixed: (array: IrArray) => boolean): Expr | undefined {
    let nodes = 0;
    const expand = (expr: Expr): Expr | undefined => {
      const form = expr.type === 'i32' && this.exactForm(expr);
      if (form || ++nodes > MOST_CLOSED_NODES) return form ? exprOf(form, valueOf) : undefined;
      if (expr.kind === 'variable') {
        const definition = !this.#axes.has(expr.variable) && this.#definitions.get(expr.variable);
        return definition ? expand(definition) : undefined;
      }
      if (expr.kind === 'load') {
        const index = isFixed(expr.array) ? expand(expr.index) : undefined;
        return index && { ...expr, index, inBounds: false };
      }
      if (expr.kind !== 'op' || expr.op === 'random') return this.closed(expr);
      const args = expr.args.map(expand);
      return args.every((arg) => !!arg) ? { ...expr, args } : undefined;
    };
    return expand(root);
  }

  /** Those that an integer follows from, if it follows from nothing else that varies. */
  axesIn(root: Expr, isFixed: (array: IrArray) => boolean): Set<Axis> | undefined {
    const axes = new Set<Axis>();
    return this.overAxes(root, (axis) => (axes.add(axis), axis.value), isFixed) && axes;
  }

  /** The form with numbers in the place of its offsets. */
  numeric(form: Form | undefined): Form | undefined {
    if (!form || form.offsets.length === 0) return form;
    let { constant } = form;
    for (const { expr, coefficient } of form.offsets) constant += coefficient * (this.numberOf(expr) ?? NaN);
    return Number.isNaN(constant) ? undefined : { ...form, constant, offsets: [] };
  }

  /** It equals the expression modulo 2^32, under its `given`. */
  formOf(expr: Expr): Form | undefined {
    return getOrAdd(this.#forms, expr, () => (isInteger(expr.type) ? this.#read(expr) : undefined));
  }

  exactForm(expr: Expr): Form | undefined {
    const form = this.formOf(expr);
    return form?.given.length === 0 ? form : undefined;
  }

  /** A form without offsets that is the expression's very value, because it cannot have wrapped. */
  #whole(expr: Expr): Form | undefined {
    const form = this.numeric(this.formOf(expr));
    return form && fits(form, expr.type) ? form : undefined;
  }

  #read(expr: Expr): Form | undefined {
    if (expr.kind === 'const') return constantForm(expr.value);
    if (expr.kind === 'builtin') return expr.name === 'globalId' ? this.digits.get(expr.dimension) : undefined;
    if (expr.kind === 'variable') {
      const [axis, definition] = [this.#axes.get(expr.variable), this.#definitions.get(expr.variable)];
      return axis ? axisForm(axis) : definition && this.formOf(definition);
    }
    const closed = this.closed(expr);
    if (expr.kind !== 'op') return closed && offsetForm(closed);
    if (expr.op === 'add' || expr.op === 'sub') {
      const [a, b] = expr.args.map((arg) => this.formOf(arg));
      return a && b && sumOf(a, b, expr.op === 'add' ? 1 : -1);
    }
    return closed ? offsetForm(closed) : this.#readOperation(expr);
  }

  #readOperation(expr: Op): Form | undefined {
    const [first, second] = expr.args;
    switch (expr.op) {
      case 'convert':
        return first.type === 'u32' && expr.type === 'i64' ? this.#whole(first) : this.formOf(first);
      case 'neg':
        return this.#multiple(first, () => -1);
      case 'mul':
        return this.closed(first)
          ? this.#multiple(second, () => this.numberOf(first))
          : this.#multiple(first, () => this.numberOf(second));
      case 'shl':
        return this.#multiple(first, () => 2 ** ((this.numberOf(second) ?? NaN) % 32));
      case 'min':
      case 'max':
        return this.#extreme(expr.op === 'min' ? 1 : -1, first, second);
      case 'abs':
        return this.#chosen(op('ge', first, { kind: 'const', type: first.type, value: 0 }), first, op('neg', first));
      case 'select':
        return this.#chosen(first, second, expr.args[2]);
      default:
        return this.#readDivision(expr);
    }
  }

  #multiple(expr: Expr, factorOf: () => number | undefined): Form | undefined {
    const form = this.formOf(expr);
    const factor = form && factorOf();
    return form && Number.isInteger(factor) ? scaled(form, factor!) : undefined;
  }

  /** The operand that is the least, or with a negative sign the greatest, in the middle of the range. */
  #extreme(sign: number, first: Expr, second: Expr): Form | undefined {
    const [a, b] = this.formOf(first) && this.formOf(second) ? [this.#whole(first), this.#whole(second)] : [];
    const lead = a && b && scaled(sumOf(b, a, -1), sign);
    if (!lead || !fits(lead, 'i32')) return undefined;
    const [result, margin] = middleOf(lead) >= 0 ? [first, lead] : [second, scaled(lead, -1)];
    const own = rangeOf(margin)[0] < 0 ? [{ ...margin, given: [] }] : [];
    return { ...this.formOf(result)!, given: [...lead.given, ...own] };
  }

  /** The side that a test takes in the middle of the range. */
  #chosen(test: Expr, then: Expr, otherwise: Expr): Form | undefined {
    for (const holds of [true, false]) {
      const form = this.formOf(holds ? then : otherwise);
      const { forms, isExact } = form ? this.constraints(test, holds) : UNKNOWN;
      if (isExact && forms.every((each) => middleOf(each) >= 0)) return { ...form!, given: [...form!.given, ...forms] };
    }
    return undefined;
  }

  #divisionOf({ op: name, args: [first, second] }: Op): [dividend: Form, divisor: number] | undefined {
    if (!['div', 'rem', 'shr', 'and'].includes(name) || !this.closed(second) || this.closed(first)) return undefined;
    const dividend = this.#whole(first);
    const given = dividend && this.numberOf(second);
    if (given === undefined) return undefined;
    const divisor = name === 'shr' ? 2 ** (given & 31) : name === 'and' ? given + 1 : given;
    return divisor > 0 && (name !== 'and' || (divisor & given) === 0) ? [dividend!, divisor] : undefined;
  }

  #readDivision(expr: Op): Form | undefined {
    const [dividend, divisor] = this.#divisionOf(expr) ?? [];
    if (!dividend || !divisor) return undefined;
    const parts = dividend.terms.map(({ axis, coefficient }) => ({ axis, coefficient: coefficient / divisor }));
    let quotient: Form = {
      ...constantForm(0),
      terms: parts.filter(({ coefficient }) => Number.isInteger(coefficient)),
    };
    quotient = shifted(quotient, Math.floor(middleOf(sumOf(dividend, quotient, -divisor)) / divisor));
    const rest = sumOf(dividend, quotient, -divisor);
    const [low, high] = rangeOf(rest);
    // Division rounds towards zero. Under the limits below, a dividend is negative only if the quotient is.
    if (rangeOf(dividend)[0] < 0 && rangeOf(quotient)[0] < 0) return undefined;
    // A remainder that wraps again and again is no sum of axes for most items.
    if (!(high - low < 2 * divisor)) return undefined;
    const limits = [{ ...rest, given: [] }, shifted(scaled({ ...rest, given: [] }, -1), divisor - 1)];
    const given = [...rest.given, ...limits.filter((limit) => rangeOf(limit)[0] < 0)];
    return { ...(expr.op === 'div' || expr.op === 'shr' ? quotient : rest), given };
  }

  /** The least and the greatest value that an integer can have. */
  bounds(expr: Expr): Interval {
    const form = this.#whole(expr);
    if (form?.given.length === 0) return rangeOf(form);
    const definition = expr.kind === 'variable' && this.#definitions.get(expr.variable);
    if (definition) return this.bounds(definition);
    if (expr.kind !== 'op' || !['min', 'max', 'add', 'sub'].includes(expr.op)) return [-Infinity, Infinity];
    const [a, b] = expr.args.map((arg) => this.bounds(arg));
    if (expr.op === 'min' || expr.op === 'max') return [Math[expr.op](a[0], b[0]), Math[expr.op](a[1], b[1])];
    return expr.op === 'add' ? [a[0] + b[0], a[1] + b[1]] : [a[0] - b[1], a[1] - b[0]];
  }

  /** It leaves out those that hold everywhere. */
  constraints(test: Expr, holds = true): Constraints {
    const definition = test.kind === 'variable' && this.#definitions.get(test.variable);
    if (definition) return this.constraints(definition, holds);
    if (test.kind === 'const')
      return (test.value === 1) === holds ? ALWAYS : { forms: [constantForm(-1)], isExact: true };
    if (test.kind !== 'op') return UNKNOWN;
    const [first, second, third] = test.args;
    const both = (a: Expr, b: Expr): Constraints => this.constraints(op('and', a, b), holds);
    if (test.op === 'not') return this.constraints(first, !holds);
    if (test.op === 'below') return both(op('ge', first, int(0)), op('lt', first, second));
    if (test.op === 'within') return both(op('ge', first, second), op('le', first, third));
    if (test.op === 'and' || test.op === 'or') {
      const [a, b] = test.args.map((arg) => this.constraints(arg, holds));
      if ((test.op === 'and') === holds) return { forms: [...a.forms, ...b.forms], isExact: a.isExact && b.isExact };
      return [a, b].some(({ forms, isExact }) => isExact && forms.length === 0) ? ALWAYS : UNKNOWN;
    }
    if (first.type !== 'bool') return this.#compared(test, holds);
    if (test.op !== 'eq') return UNKNOWN;
    const settled = test.args.map((arg) => this.constraints(arg));
    return holds && settled.every(({ forms, isExact }) => isExact && forms.length === 0) ? ALWAYS : UNKNOWN;
  }

  #compared({ op: name, args }: Op, holds: boolean): Constraints {
    const isComparison = name === 'eq' || name === 'ne' || name in NEGATED;
    if (!isComparison || !args.every((arg) => this.exactForm(arg))) return UNKNOWN;
    const [a, b] = args.map((arg) => this.#whole(arg));
    if (!a || !b) return UNKNOWN;
    const [above, below] = [sumOf(a, b, -1), sumOf(b, a, -1)];
    let forms: Form[] | undefined;
    if (name in NEGATED) {
      const ordering = holds ? name : NEGATED[name as Ordering];
      forms = [shifted(ordering[0] === 'g' ? above : below, ordering[1] === 't' ? -1 : 0)];
    } else if ((name === 'eq') === holds) forms = [above, below];
    else {
      const side = [above, below].find((form) => rangeOf(form)[0] >= 0);
      forms = side && [shifted(side, -1)];
    }
    if (!forms?.every((form) => fits(form, 'i32'))) return UNKNOWN;
    return { forms: forms.filter((form) => rangeOf(form)[0] < 0), isExact: true };
  }
}

/** A kernel's code with its axes, and its indexes with the ids cut into digits. */
export function indexed(
  given: Block,
  sizes: ReadonlyMap<Dimension, Expr>,
  facts: Facts,
): { body: Block; indexes: Indexes } {
  const body = withAxes(given);
  const indexes = new Indexes(body, sizes, facts);
  indexes.splitIds(body);
  return { body, indexes };
}

function fits(form: Form, type: Type): boolean {
  const [low, high] = rangeOf(form);
  return low >= (type === 'u32' ? 0 : 1 - 2 ** 31) && high < 2 ** 31;
}

function middleOf(form: Form): number {
  const [low, high] = rangeOf(form);
  return (low + high) / 2;
}
