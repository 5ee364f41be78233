/**
 * Makes a version of an item's code for the inside of the range, where guards pass, clamps change nothing
 * and indexes do not wrap round. There, neighbouring items' indexes are plainly neighbours.
 *
 * Samples only suggest what to assume. One test for each thread then makes sure of it for all its items.
 */
import { type Affine, AffineAnalysis, constantForm, formToExpr, type Term, termsKey } from '../analysis/affine.js';
import { ItemAnalysis } from './item-analysis.js';
import { allOf, constant, FALSE, int, lengthOf, op, plus, TRUE } from '../ir/build.js';
import { MIRRORED, NEGATED, type Ordering } from '../ir/comparisons.js';
import type { Access, Block, Dimension, Expr } from '../ir/nodes.js';
import { hasLoads, rewriteExpr, rewriteExprs, rewriteStmts, someExpr } from '../ir/walk.js';
import type { Context } from './context.js';
import { simplifyBlock } from '../simplify/index.js';

/** Each round removes one more level of nested clamps. */
const ROUNDS = 4;
/** Far enough from 2^31 that a stretch of values cannot wrap round unnoticed. */
const MAX_OFFSET = 2 ** 27;

/** `base + offset` stands in `relation` to `limit`, for every offset from `low` to `high`. */
export interface Assumption {
  /** Linear in the ids, with constant coefficients. */
  readonly base: Affine;
  readonly low: number;
  readonly high: number;
  readonly relation: Ordering;
  /** The same for all items. */
  readonly limit: Expr;
}

export interface Interior {
  readonly body: Block;
  readonly assumptions: readonly Assumption[];
}

const isId = (expr: Expr): boolean => expr.kind === 'builtin' && expr.name === 'globalId';
const dimensionOf = ({ atoms: [{ expr }, other] }: Term): Dimension | undefined =>
  !other && expr.kind === 'builtin' && isId(expr) ? expr.dimension : undefined;

class Assumer {
  readonly made: Assumption[] = [];

  constructor(private readonly analysis: ItemAnalysis) {}

  /** Proves an access that the plan could not. */
  proven<Node extends Access>(access: Node): Node {
    const { array, index, inBounds } = access;
    return !inBounds && array.space === 'global' && this.assumeBelow(index, lengthOf(array))
      ? { ...access, inBounds: true }
      : access;
  }

  rewrite(expr: Expr): Expr {
    if (expr.kind === 'load') return this.proven(expr);
    if (expr.kind !== 'op' || expr.args[0].type !== 'i32') return expr;
    const [a, b, c] = expr.args;
    switch (expr.op) {
      case 'lt':
      case 'le':
      case 'gt':
      case 'ge':
        if (this.assume([a, expr.op, b])) return TRUE;
        return this.assume([a, NEGATED[expr.op], b]) ? FALSE : expr;
      case 'eq':
      case 'ne':
        return this.assume([a, 'lt', b]) || this.assume([a, 'gt', b]) ? constant('bool', +(expr.op === 'ne')) : expr;
      case 'below':
        return this.assumeBelow(a, b) ? TRUE : expr;
      case 'within':
        return this.assume([a, 'ge', b], [a, 'le', c]) ? TRUE : expr;
      case 'min':
      case 'max':
        if (this.assume([a, 'le', b])) return expr.op === 'min' ? a : b;
        return this.assume([a, 'ge', b]) ? (expr.op === 'min' ? b : a) : expr;
      case 'abs':
        return this.assume([a, 'ge', int(0)]) ? a : expr;
      case 'rem':
        return (b.kind === 'const' && this.unwrapped(a, b.value)) || expr;
      case 'and':
        return (b.kind === 'const' && (b.value & (b.value + 1)) === 0 && this.unwrapped(a, b.value + 1)) || expr;
      default:
        return expr;
    }
  }

  /** `a % period`, as in `(x - 1 + width) % width`, where the quotient is always the same. */
  private unwrapped(a: Expr, period: number): Expr | undefined {
    if (period <= 0 || period > MAX_OFFSET) return undefined;
    const turns = [0, 1].find((n) => this.assume([a, 'ge', int(n * period)], [a, 'lt', int((n + 1) * period)]));
    return turns === undefined ? undefined : plus(a, int(-turns * period));
  }

  private assumeBelow(index: Expr, length: Expr): boolean {
    // A constant index is the same in every item, and one test serves for all such checks of an array.
    if (index.kind !== 'const') return this.assume([index, 'ge', int(0)], [index, 'lt', length]);
    const { value } = index;
    if (length.kind !== 'length' || value < 0 || value > MAX_OFFSET) return false;
    if (!this.analysis.sample(op('lt', index, length)).every(Boolean)) return false;
    this.made.push({ base: constantForm(0), low: value, high: value, relation: 'lt', limit: length });
    return true;
  }

  /** Assumes all the claims, or none. */
  private assume(...claims: [Expr, Ordering, Expr][]): boolean {
    const found = claims.map(
      ([a, relation, b]) => this.likely(a, relation, b) ?? this.likely(b, MIRRORED[relation] as Ordering, a),
    );
    if (!found.every((assumption) => assumption !== undefined)) return false;
    this.made.push(...found);
    return true;
  }

  private likely(value: Expr, relation: Ordering, bound: Expr): Assumption | undefined {
    const { analysis } = this;
    const limit = this.invariant(bound);
    if (!limit) return undefined;
    const form = analysis.affine.formOf(value);
    const terms: Term[] = [];
    let [low, high] = [form.constant, form.constant];
    for (const term of form.terms) {
      const range = dimensionOf(term) === undefined && analysis.rangeOf({ constant: 0, terms: [term] }, false);
      if (range) [low, high] = [low + range[0], high + range[1]];
      else if (dimensionOf(term) !== undefined || term.atoms.every(({ expr }) => this.invariant(expr)))
        terms.push(term);
      else return undefined;
    }
    const steps = terms.filter((term) => dimensionOf(term) !== undefined).map(({ coefficient }) => coefficient);
    if (steps.length === 0 || steps.some((step) => Math.abs(step) > 2 ** 16)) return undefined;
    if (Math.max(-low, high) > MAX_OFFSET) return undefined;

    const expanded = terms.map((term) => ({
      ...term,
      atoms: term.atoms.map(({ key, expr }) => ({ key, expr: analysis.expand(expr) })),
    }));
    const base = { constant: 0, terms: expanded };
    const extreme = plus(formToExpr(base), int(relation.startsWith('l') ? high : low));
    return analysis.sample(op(relation, extreme, limit)).every(Boolean)
      ? { base, low, high, relation, limit }
      : undefined;
  }

  private invariant(expr: Expr): Expr | undefined {
    const closed = this.analysis.closed(expr);
    return closed && !hasLoads(closed) && !someExpr(closed, isId) ? closed : undefined;
  }
}

/** `around` is the code that comes before the block, and declares variables that it may use. */
export function assumeInterior(block: Block, context: Context, around: Block = []): Interior {
  const assumptions: Assumption[] = [];
  let body = block;
  for (let round = 0; round < ROUNDS; round++) {
    const analysis = new ItemAnalysis([...around, ...body], context);
    const assumer = new Assumer(analysis);
    const rewritten = rewriteExprs(body, (expr) => assumer.rewrite(expr));
    const next = rewriteStmts(rewritten, (stmt) => (stmt.kind === 'store' ? assumer.proven(stmt) : stmt));
    if (assumer.made.length === 0) break;
    assumptions.push(...assumer.made);
    body = simplifyBlock(next);
  }
  return { body, assumptions };
}

/** Whether the assumptions hold for all items from the ids `first` to `first + span`. */
export function interiorTest(
  assumptions: readonly Assumption[],
  first: readonly Expr[],
  span: readonly number[],
): Expr {
  // Each round has its own analysis, so keys are made afresh.
  const affine = new AffineAnalysis([]);
  const widest = new Map<string, Assumption>();
  for (const assumption of assumptions) {
    const { base, relation, limit, low, high } = assumption;
    const key = `${termsKey(affine.formOf(formToExpr(base)))} ${relation} ${affine.keyOf(limit)}`;
    const known = widest.get(key) ?? assumption;
    widest.set(key, { ...known, low: Math.min(low, known.low), high: Math.max(high, known.high) });
  }

  const tests = [...widest.values()].flatMap(({ base, low, high, relation, limit }) => {
    const moves = base.terms.map((term) => term.coefficient * (span[dimensionOf(term) ?? -1] ?? 0));
    const start = rewriteExpr(formToExpr(base), (expr) =>
      expr.kind === 'builtin' && isId(expr) ? first[expr.dimension] : expr,
    );
    const least = plus(start, int(moves.reduce((sum, move) => sum + Math.min(move, 0), low)));
    const most = plus(start, int(moves.reduce((sum, move) => sum + Math.max(move, 0), high)));
    return [op('le', least, most), op(relation, relation.startsWith('l') ? most : least, limit)];
  });
  return allOf([...new Map(tests.map((test) => [affine.keyOf(test), test])).values()]);
}
