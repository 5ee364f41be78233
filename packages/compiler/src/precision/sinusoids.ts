/**
 * Sines and cosines that only multiply float32 data, as a Fourier transform's do. An angle that is a sum of integers
 * times what the host knows needs no doubles: as a fraction of a turn in one word, it sheds whole turns by wrapping.
 * The result is within 4 float32 steps of 1, and a small angle of one term keeps its own digits.
 */
import { assign, constant, convert, declare, named, op, read, variable, when } from '../ir/build.js';
import type { Block, Expr, Op, Stmt, Variable } from '../ir/nodes.js';
import { isWord } from '../ir/types.js';
import {
  exprsOf,
  hasExpr,
  mapExprs,
  mapOperands,
  operandsOf,
  rewriteStmts,
  valuesIn,
  visitExprs,
  visitStmts,
} from '../ir/walk.js';
import { isDouble } from './doubles.js';
import { roundingsIn } from './roundings.js';
import { tidy } from './tidy.js';

export interface SinusoidFunctions {
  /** The library's `sineOfTurns`. */
  ofTurns(turns: Expr, quarters: Expr, near: Expr): Expr;
  /** The sine or cosine of any double, as a double. Without it, the rare path is left out. */
  ofAny?(wave: Op): Expr;
}

/** The product of some integers, and of a double that the host knows. */
interface Term {
  readonly wholes: readonly Expr[];
  readonly factor: Expr;
}

interface Angle {
  readonly terms: readonly Term[];
  /** The host's bound on what its parts multiply a value by. */
  readonly gain: Expr;
  /** The double itself. It has one value wherever it is in scope. */
  readonly exact: Expr;
}

const MOST_TERMS = 4;
const MOST_WHOLES = 2;
/** Up to these, the doubles' own roundings and the word's each move a term by less than 2^-25 radians. */
const [MOST_RADIANS, MOST_WHOLE] = [2 ** 22, 2 ** 26];
/** Below this, no step towards the angle overflows. */
const MOST_GAIN = 2 ** 800;

const double = (value: number): Expr => constant('f64', value);
const ONE = double(1);
const product = (a: Expr, b: Expr): Expr => (a === ONE ? b : b === ONE ? a : op('mul', a, b));
const gainOf = (factor: Expr): Expr => op('max', op('abs', factor), ONE);

const isSinusoid = (expr: Expr): expr is Op =>
  expr.kind === 'op' && isDouble(expr) && (expr.op === 'sin' || expr.op === 'cos');

export const hasSinusoids = (body: Block): boolean => hasExpr(body, isSinusoid);

/** The roundings that the allowance covers, and whose every use is a factor. */
function factorsIn(body: Block, values: ReadonlyMap<Variable, readonly Expr[]>): Set<Expr> {
  const factors = roundingsIn(body, values);
  const drop = (use: Expr): unknown =>
    factors.delete(use.kind === 'variable' && !use.variable.mutable ? (values.get(use.variable)?.[0] ?? use) : use);
  visitStmts(body, (stmt) => (stmt.kind !== 'let' || stmt.variable.mutable) && exprsOf(stmt).forEach(drop));
  visitExprs(body, (expr) => (expr.kind !== 'op' || expr.op !== 'mul') && operandsOf(expr).forEach(drop));
  return factors;
}

class Angles {
  readonly #angles = new Map<Variable, Angle>();
  readonly #known = new Set<Variable>();

  /** Notes an immutable variable. `head` gains what must stand before it. */
  define(target: Variable, value: Expr, head: Stmt[]): void {
    if (this.#isKnown(value)) return void this.#known.add(target);
    const angle = isDouble(target) && this.of(value, head);
    if (angle) this.#angles.set(target, angle);
  }

  of(expr: Expr, head: Stmt[]): Angle | undefined {
    if (this.#isKnown(expr)) return { terms: [{ wholes: [], factor: expr }], gain: gainOf(expr), exact: expr };
    if (expr.kind === 'variable') return this.#angles.get(expr.variable);
    if (expr.kind !== 'op') return undefined;
    const [first, second] = expr.args;
    if (expr.op === 'convert') {
      if (!isWord(first.type)) return undefined;
      const whole = variable('', first.type);
      head.push(declare(whole, first));
      return { terms: [{ wholes: [read(whole)], factor: ONE }], gain: ONE, exact: convert(read(whole), 'f64') };
    }
    const isQuotient = (expr.op === 'div' || expr.op === 'divExact') && this.#isKnown(second);
    if (!isQuotient && !['add', 'sub', 'mul', 'neg'].includes(expr.op)) return undefined;
    const operands = expr.args.map((arg, i) => this.of(isQuotient && i === 1 ? op('div', ONE, arg) : arg, head));
    if (!operands.every((operand) => operand !== undefined)) return undefined;

    const [a, b = a] = operands.map((operand) => operand.terms);
    const negated = b.map((term) => ({ ...term, factor: op('neg', term.factor) }));
    const terms =
      expr.op === 'mul' || isQuotient
        ? a.flatMap((x) => b.map((y) => ({ wholes: [...x.wholes, ...y.wholes], factor: product(x.factor, y.factor) })))
        : [...(expr.op === 'neg' ? [] : a), ...(expr.op === 'add' ? b : negated)];
    if (terms.length > MOST_TERMS || terms.some(({ wholes }) => wholes.length > MOST_WHOLES)) return undefined;
    const args = operands.map(({ exact }, i) => (isQuotient && i === 1 ? second : exact));
    return { terms, gain: operands.map(({ gain }) => gain).reduce(product), exact: { ...expr, args } };
  }

  #isKnown(expr: Expr): boolean {
    if (expr.kind === 'variable') return this.#known.has(expr.variable);
    if (expr.kind === 'op') return expr.op !== 'random' && expr.args.every((arg) => this.#isKnown(arg));
    if (expr.kind === 'builtin') return expr.name === 'passId' || expr.name === 'globalSize';
    return expr.kind === 'const' || expr.kind === 'param' || (expr.kind === 'length' && expr.array.space === 'global');
  }
}

/** The host's part is written as doubles, for `precompute` to take out. */
function sinusoidOf(wave: Op, { terms, gain, exact }: Angle, functions: SinusoidFunctions, head: Stmt[]): Expr {
  const parts = terms.map(({ wholes, factor }) => {
    const words = op('mul', factor, double(2 ** 32 / (2 * Math.PI)));
    const nearest = op('floor', op('add', words, double(0.5)));
    const most = op('min', op('div', double(MOST_RADIANS), op('abs', factor)), double(MOST_WHOLE));
    const isTame = op('and', op('lt', gain, double(MOST_GAIN)), op('isFinite', words));
    const whole = wholes.reduce((all, each) => op('mul', all, convert(each, 'i32')), constant('i32', 1));
    const size = named(
      '',
      wholes.reduce((all, each) => op('mul', all, convert(each, 'f32')), constant('f32', 1)),
      head,
    );
    const rest = op('mul', size, convert(op('sub', words, nearest), 'f32'));
    return {
      turns: op('add', op('mul', whole, op('cut', nearest)), convert(rest, 'i32')),
      fits: op('lt', op('abs', size), convert(op('select', isTame, most, double(0)), 'f32')),
      near: op('mul', size, convert(factor, 'f32')),
    };
  });
  const turns = convert(
    parts.map((part) => part.turns).reduce((a, b) => op('add', a, b)),
    'u32',
  );
  const near = parts.length === 1 ? parts[0].near : constant('f32', 1);
  const result = variable(wave.op, 'f32', true);
  head.push(declare(result, functions.ofTurns(turns, constant('i32', Number(wave.op === 'cos')), near)));
  const fits = parts.map((part) => part.fits).reduce((a, b) => op('and', a, b));
  const rare = functions.ofAny?.({ ...wave, args: [exact] });
  if (rare) head.push(when(op('not', fits), [assign(result, convert(rare, 'f32'))]));
  return read(result);
}

export function sinusoidsByTurns(body: Block, functions: SinusoidFunctions): Block {
  const factors = factorsIn(body, valuesIn(body));
  const angles = new Angles();
  /** The float32 for each double that is a wave. Those that stay unused are dead code. */
  const waves = new Map<Variable, Expr>();
  let isChanged = false;

  const rewritten = rewriteStmts(body, (source) => {
    if (source.kind === 'loop') return source;
    const head: Stmt[] = [];
    const asFloat = (expr: Expr): Expr | undefined => {
      if (expr.kind === 'variable') return waves.get(expr.variable);
      const angle = isSinusoid(expr) ? angles.of(expr.args[0], head) : undefined;
      return angle?.terms.some(({ wholes }) => wholes.length > 0)
        ? sinusoidOf(expr as Op, angle, functions, head)
        : undefined;
    };
    const rewrite = (expr: Expr): Expr => {
      const float = factors.has(expr) ? asFloat(operandsOf(expr)[0]) : undefined;
      isChanged ||= float !== undefined;
      return float ?? mapOperands(expr, rewrite);
    };
    if (source.kind === 'let' && !source.variable.mutable) {
      const float = asFloat(source.value);
      if (float) waves.set(source.variable, float);
      else angles.define(source.variable, source.value, head);
    }
    const stmt = mapExprs(source, rewrite);
    return [...head, stmt];
  });
  return isChanged ? tidy(rewritten) : body;
}
