/**
 * Answers questions about the expressions and loops of one item's code. Its ranges are plain numbers that hold for every
 * call of a program, whereas `analysis/bounds` gives formulas that each call evaluates.
 */
import { rangeOfForm } from '../analysis/linear.js';
import { evaluateWith } from '../ir/evaluate.js';
import type { Block, Dimension, Expr, Label, Variable } from '../ir/nodes.js';
import type { Interval } from '../ir/types.js';
import { hasLoads, mapExprs, mapOperands, operandsOf, rewriteExpr, rewriteStmts, someExpr } from '../ir/walk.js';
import type { Context } from './context.js';
import { constantTrips } from '../ir/loops.js';
import { type Counted, countedLoops } from './iterations.js';
import { type Affine, AffineAnalysis } from '../analysis/affine.js';
import { isGlobalId } from '../analysis/axes.js';
import { asQuotient } from '../analysis/quotients.js';
import { countReads } from '../simplify/shared.js';

const MAX_EXPANDED_NODES = 512;

/** Items inside the range, as fractions of its size. No two coordinates are equal or sum to 1. */
const SAMPLES = [
  [0.46, 0.57, 0.51],
  [0.62, 0.41, 0.33],
  [0.14, 0.85, 0.61],
  [0.87, 0.16, 0.44],
];

export function usesId(expr: Expr, dimension: Dimension): boolean {
  return someExpr(expr, (part) => isGlobalId(part, dimension));
}

/** For an expression that is to be evaluated where the source would not have: its proofs no longer hold. */
export function withSafeLoads(expr: Expr): Expr {
  return rewriteExpr(expr, (part) => (part.kind === 'load' && part.inBounds ? { ...part, inBounds: false } : part));
}

export function withSafeExprs(block: Block): Block {
  return rewriteStmts(block, (stmt) => mapExprs(stmt, withSafeLoads));
}

function countNodes(expr: Expr): number {
  return operandsOf(expr).reduce((sum, operand) => sum + countNodes(operand), 1);
}

/** The values of each counter with constant bounds that serves one loop, and is read nowhere else. */
export function counterRanges(body: Block, loops: Iterable<Counted>): Map<Variable, Interval> {
  const everywhere = countReads(body);
  const ranges = new Map<Variable, Interval>();
  for (const counted of loops) {
    const { loop, counter, from, step } = counted;
    const trips = constantTrips(counted);
    if (!trips || from.kind !== 'const' || countReads([loop]).get(counter) !== everywhere.get(counter)) continue;
    const last = from.value + (trips - 1) * step;
    ranges.set(counter, [Math.min(from.value, last), Math.max(from.value, last)]);
  }
  return ranges;
}

export class ItemAnalysis {
  readonly affine: AffineAnalysis;
  readonly loops: ReadonlyMap<Label, Counted>;
  readonly #context: Context;
  readonly #counterRanges: ReadonlyMap<Variable, Interval>;
  readonly #expanded = new Map<Variable, Expr>();

  constructor(
    readonly body: Block,
    context: Context,
  ) {
    this.#context = context;
    this.affine = new AffineAnalysis(body, context.memory.isFixed);
    this.loops = countedLoops(body);
    this.#counterRanges = counterRanges(body, this.loops.values());
  }

  /** The expression with its variables' definitions written out. The variables that remain have none, or too long a one. */
  expand(expr: Expr): Expr {
    if (expr.kind !== 'variable') return mapOperands(expr, (operand) => this.expand(operand));
    let expanded = this.#expanded.get(expr.variable);
    if (!expanded) {
      const definition = this.affine.definitions.get(expr.variable);
      expanded = definition && this.expand(definition);
      if (!expanded || countNodes(expanded) > MAX_EXPANDED_NODES) expanded = expr;
      this.#expanded.set(expr.variable, expanded);
    }
    return expanded;
  }

  /** The expanded expression, if it is a function of builtins, params, fixed arrays and these counters alone. */
  closed(expr: Expr, counters: readonly Variable[] = []): Expr | undefined {
    const expanded = this.expand(expr);
    return this.#context.memory.isInvariant(expanded, { has: (used) => !counters.includes(used) })
      ? expanded
      : undefined;
  }

  /** Whether all the items of a tile agree on it, in a way that WGSL's uniformity analysis sees too. */
  isUniform(expr: Expr, counters: readonly Variable[]): boolean {
    const closed = this.closed(expr, counters);
    const { axes, shape } = this.#context;
    const varies = (d: Dimension): boolean => shape.extent[d] > 1 && closed !== undefined && usesId(closed, d);
    const isThread = (part: Expr): boolean => part.kind === 'builtin' && part.name === 'threadIndex';
    return (
      closed !== undefined && !hasLoads(closed) && !someExpr(closed, isThread) && !varies(axes[0]) && !varies(axes[1])
    );
  }

  /** The values of a form that is made of the counters of loops with constant bounds and, if `withIds`, of ids. */
  rangeOf(form: Affine, withIds: boolean): Interval | undefined {
    return rangeOfForm(form, ({ atoms }) => (atoms.length === 1 ? this.#atomRange(atoms[0].expr, withIds) : undefined));
  }

  #atomRange(atom: Expr, withIds: boolean): Interval | undefined {
    if (atom.kind === 'builtin') {
      const { whole, extent, size } = this.#context.shape;
      const latestStart = whole ? 0 : size?.[atom.dimension];
      const isKnown = withIds && atom.name === 'globalId' && latestStart !== undefined;
      return isKnown ? [0, latestStart + extent[atom.dimension]] : undefined;
    }
    const quotient = asQuotient(atom);
    if (quotient) {
      const range = this.rangeOf(this.affine.formOf(quotient.dividend), withIds);
      return range && range[0] >= 0 && range[1] < 2 ** 31 ? [0, Math.floor(range[1] / quotient.divisor)] : undefined;
    }
    return atom.kind === 'variable' ? this.#counterRanges.get(atom.variable) : undefined;
  }

  /**
   * A closed expression's value in a few typical items, to guess which way a test usually goes. Params
   * that are not compiled in are taken to be sizes. Nothing but speed may rest on the answer.
   */
  sample(closed: Expr): (number | undefined)[] {
    const { size, extent } = this.#context.shape;
    const sizes = size ?? this.#context.likelySize ?? extent.map((length) => Math.ceil(length * 0.55));
    return SAMPLES.map((fractions) =>
      evaluateWith(closed, (leaf) => {
        if (leaf.kind === 'length') return this.#context.memory.factsOf(leaf.array)?.capacity;
        if (leaf.kind === 'param') return leaf.type === 'i32' ? Math.max(...sizes) : undefined;
        if (leaf.kind !== 'builtin') return undefined;
        if (leaf.name === 'globalId' || leaf.name === 'tileFirst')
          return Math.floor(sizes[leaf.dimension] * fractions[leaf.dimension]);
        if (leaf.name === 'start') return 0;
        return leaf.name === 'end' || leaf.name === 'globalSize' ? sizes[leaf.dimension] : undefined;
      }),
    );
  }
}
