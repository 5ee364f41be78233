/** What an expression in a uniform loop varies with. */
import { measureOf } from '../../analysis/weight.js';
import type { Dimension, Expr, Variable } from '../../ir/nodes.js';
import { operandsOf } from '../../ir/walk.js';
import type { ItemAnalysis } from '../../loops/item-analysis.js';
import type { UniformLoop } from '../../loops/uniform-loops.js';
import type { GpuContext } from '../context.js';

/** The lowest three bits stand for the ids in which a tile's items differ. */
export const IDS = 7;
export const COUNTER = 8;
/** It is no function of ids, counters and fixed arrays alone. */
export const OPEN = 16;
/** It holds a load that moves with both the counter and an id. */
export const WALKS = 32;
/** It holds an operation that takes many instructions. */
export const COSTLY = 64;

export const spannedBy = ({ axes, shape }: GpuContext): Dimension[] =>
  axes.slice(0, 2).filter((d) => shape.extent[d] > 1);

/** The one id of these bits, if they have just one. */
export const soleId = (bits: number): Dimension | undefined =>
  ([0, 1, 2] as const).find((d) => (bits & IDS) === 1 << d);

export class Operands {
  readonly #bits = new Map<Expr, number>();
  readonly #spanned: readonly Dimension[];

  constructor(
    private readonly loop: Pick<UniformLoop, 'counter' | 'outer'>,
    private readonly analysis: ItemAnalysis,
    private readonly context: GpuContext,
  ) {
    this.#spanned = spannedBy(context);
  }

  of(source: Expr): number {
    const expr = this.analysis.affine.resolve(source);
    if (!this.#bits.has(expr)) this.#bits.set(expr, this.#find(expr));
    return this.#bits.get(expr)!;
  }

  #find(expr: Expr): number {
    if (expr.kind === 'variable') return this.#ofVariable(expr.variable);
    if (expr.kind === 'builtin') {
      if (expr.name === 'threadIndex') return OPEN;
      return expr.name === 'globalId' && this.#spanned.includes(expr.dimension) ? 1 << expr.dimension : 0;
    }
    const bits = operandsOf(expr).reduce((all, operand) => all | this.of(operand), 0);
    if (expr.kind !== 'load') return bits | ((measureOf(expr) ?? 'arithmetic') === 'arithmetic' ? 0 : COSTLY);
    if (!this.context.memory.isFixed(expr.array)) return bits | OPEN;
    return bits | (bits & COUNTER && bits & IDS && expr.array.space === 'global' ? WALKS : 0);
  }

  #ofVariable(variable: Variable): number {
    return variable === this.loop.counter ? COUNTER : this.loop.outer.includes(variable) ? 0 : OPEN;
  }
}
