/**
 * Takes the guards out of a nest of sums, as in a convolution with padding. In `if (inside) sum += x * w`, where the rows of
 * a gang share `inside` and `x`, a 0 takes the place of `x` outside, and a panel can then hold the padded vectors.
 *
 * That adds only zeros, unless `w` is not finite, which makes the sum NaN. Such a sum runs again under its guards, and so
 * does one that starts at −0 and ends at zero.
 */
import { formToExpr } from '../../../analysis/affine.js';
import { weightOf } from '../../../analysis/weight.js';
import { allOf, assign, constant, declare, int, op, plus, read, variable, when } from '../../../ir/build.js';
import { cloneBlock } from '../../../ir/clone.js';
import { carriedBy, constantTrips, runsToEnd } from '../../../ir/loops.js';
import type { Block, Expr, Load, Loop, Stmt, Variable } from '../../../ir/nodes.js';
import { isFloat } from '../../../ir/types.js';
import {
  hasLoads,
  mapBlocks,
  rewriteExpr,
  rewriteStmts,
  someExpr,
  someStmt,
  usesVariable,
  visitExpr,
} from '../../../ir/walk.js';
import type { Context } from '../../../loops/context.js';
import { additionOf, flattened, type Addition } from '../../../loops/guards.js';
import { ItemAnalysis, withSafeLoads } from '../../../loops/item-analysis.js';
import { Divergence } from './divergence.js';
import type { Spread } from './gang-shape.js';
import { isPaddedLoad } from './panels.js';
import { isVector } from './shapes.js';

/** Far enough from 2^31 that a stretch of indexes cannot wrap round unnoticed. */
const MOST_REACH = 2 ** 27;
/** The most that a term and its guard may weigh, with their variables' definitions written out. */
const MOST_WEIGHT = 300;

export interface Padded {
  readonly body: Block;
  /** The first and last element of each load that has lost its guard. A gang may run the body only if they are in memory. */
  readonly probes: readonly Load[];
}

class Nest {
  readonly probes: Load[] = [];
  isPossible = true;
  isPadded = false;
  /** It adds zeros where the source added nothing. */
  addsZeros = false;
  /** The nest without its branches, and the tests under which each statement of that runs. */
  readonly straight: Loop;
  readonly #tests = new Map<Stmt, readonly Expr[]>();
  readonly #analysis: ItemAnalysis;

  constructor(
    source: Loop,
    item: Block,
    context: Context,
    private readonly divergence: Divergence,
  ) {
    this.straight = this.#straightened(source, []);
    const body = rewriteStmts(item, (stmt) => (stmt === source ? this.straight : stmt));
    this.#analysis = new ItemAnalysis(body, context);
  }

  #straightened(loop: Loop, around: readonly Expr[]): Loop {
    const isFit = loop.count && constantTrips(loop.count) && runsToEnd(loop);
    const flat = isFit ? flattened(loop.body, (test) => this.#isShared(test), around) : undefined;
    if (!flat) this.#refuse();
    const body = (flat ?? []).map(({ stmt, tests }) => {
      this.#tests.set(stmt, tests);
      return stmt.kind === 'loop' ? this.#straightened(stmt, tests) : stmt;
    });
    return { ...loop, body };
  }

  #isShared(expr: Expr): boolean {
    return !this.divergence.ofExpr(expr).byRow;
  }

  /** Leaves only counters and sums, whose terms are written out. */
  padded(loop: Loop, outer: readonly Variable[] = []): Loop {
    const counters = [...outer, loop.count!.counter];
    const body = loop.body.flatMap((stmt): Stmt | Block => {
      if (stmt.kind === 'loop') return this.padded(stmt, counters);
      if (stmt.kind === 'let') return !stmt.variable.mutable ? [] : stmt.value.kind === 'const' ? stmt : this.#refuse();
      if (stmt.kind === 'comment') return [];
      const addition = additionOf({ stmt, tests: this.#tests.get(stmt)! }, this.#analysis, counters);
      const term = addition && this.#termOf(addition, counters);
      return term ? assign(addition.variable, op(addition.op, read(addition.variable), term)) : this.#refuse();
    });
    return { ...loop, body };
  }

  #termOf({ term, tests }: Addition, counters: readonly Variable[]): Expr | undefined {
    const guard = this.#analysis.closed(allOf(tests), counters);
    if (
      !guard ||
      hasLoads(guard) ||
      !this.#isShared(guard) ||
      weightOf([when(guard, []), when(term, [])]) > MOST_WEIGHT
    )
      return undefined;
    if (tests.length > 0) return this.#padded(term, guard);
    // As in `inside ? x[i] : 0`, which is padded already.
    const choices: Expr[] = [];
    visitExpr(term, (part) => isPaddedLoad(part) && choices.push(part));
    this.isPadded ||= choices.length > 0;
    return choices.every((choice) => this.#isShared(choice)) ? term : undefined;
  }

  #padded(term: Expr, guard: Expr): Expr | undefined {
    const shape = this.divergence.ofExpr(term);
    if (!shape.byRow && isVector(shape) && hasLoads(term)) {
      this.isPadded = this.addsZeros = true;
      return op('select', guard, withSafeLoads(term), constant(term.type, 0));
    }
    if (term.kind !== 'op' || term.op !== 'mul') return undefined;
    for (const side of [0, 1]) {
      const factor = this.#padded(term.args[side], guard);
      if (factor) return { ...term, args: term.args.map((arg, i) => (i === side ? factor : this.#probed(arg))) };
    }
    return undefined;
  }

  #probed(factor: Expr): Expr {
    return rewriteExpr(factor, (expr) => {
      if (expr.kind !== 'load') return expr;
      const form = this.#analysis.affine.formOf(expr.index);
      const moving = form.terms.filter(({ atoms }) => atoms.some((atom) => usesVariable(atom.expr, Boolean)));
      const range = this.#analysis.rangeOf({ ...form, terms: moving }, false);
      const fixed = withSafeLoads(
        formToExpr({ constant: 0, terms: form.terms.filter((term) => !moving.includes(term)) }),
      );
      const isPlain = !someExpr(fixed, ({ type }) => isFloat(type));
      if (!range || !isPlain || range.some((end) => Math.abs(end) > MOST_REACH)) this.#refuse();
      for (const end of range ?? []) this.probes.push({ ...expr, index: plus(fixed, int(end)), inBounds: false });
      return { ...expr, inBounds: true };
    });
  }

  #refuse(): Block {
    this.isPossible = false;
    return [];
  }
}

/** The padded loop, and then the source's for the items whose sums may be wrong. */
function withSecondRun(padded: Block, source: Loop): Block {
  const sums = carriedBy(source.body);
  const firsts = sums.map(({ name, type }) => variable(name, type));
  const doubts = sums.flatMap((sum, i) => {
    const isMinusZero = op('eq', op('div', constant(sum.type, 1), read(firsts[i])), constant(sum.type, -Infinity));
    return isFloat(sum.type)
      ? [op('isNaN', read(sum)), op('and', isMinusZero, op('eq', read(sum), constant(sum.type, 0)))]
      : [];
  });
  if (doubts.length === 0) return padded;
  const { counter, from } = source.count!;
  const again = rewriteStmts(cloneBlock([declare(counter, from), source]), (stmt) =>
    stmt.kind === 'loop' ? asRare(stmt) : stmt,
  );
  return [
    ...sums.map((sum, i) => declare(firsts[i], read(sum))),
    ...padded,
    when(
      doubts.reduce((a, b) => op('or', a, b)),
      [...sums.map((sum, i) => assign(sum, read(firsts[i]))), ...again],
    ),
  ];
}

/** No jump names the label, so it can be replaced. */
const asRare = (loop: Loop): Loop => ({ ...loop, label: { ...loop.label, isRare: true } });

export function withPadding(source: Block, spread: Spread, context: Context): Padded | undefined {
  if (!someStmt(source, ({ kind }) => kind === 'if')) return undefined;
  const divergence = new Divergence(source, spread);
  const probes: Load[] = [];
  let isPadded = false;
  const visit = (block: Block): Block =>
    block.flatMap((stmt) => {
      if (stmt.kind !== 'loop') return mapBlocks(stmt, visit);
      if (!someStmt(stmt.body, ({ kind }) => kind === 'if')) return stmt;
      const nest = new Nest(stmt, source, context, divergence);
      const padded = nest.isPossible ? [nest.padded(nest.straight)] : [];
      if (!nest.isPossible || !nest.isPadded) return stmt;
      isPadded = true;
      probes.push(...nest.probes);
      return nest.addsZeros ? withSecondRun(padded, stmt) : padded;
    });
  const body = visit(source);
  return isPadded ? { body, probes } : undefined;
}
