/** Finds the loads of a loop that are better made by the group than by each item. */
import { constantOf, linearIn, termsKey } from '../../analysis/affine.js';
import { FAR, isGlobalId, strideEstimator } from '../../analysis/axes.js';
import { type ItemAnalysis, usesId, usesVariable } from '../../loops/item-analysis.js';
import { likelyTrips } from '../../analysis/weight.js';
import { isRead } from '../../ir/build.js';
import type { Dimension, Expr, Load } from '../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../ir/types.js';
import { exprsOf, operandsOf, someStmt, visitStmts } from '../../ir/walk.js';
import type { GpuContext } from '../context.js';
import { type UniformLoop, uniformLoops } from '../../loops/uniform-loops.js';
import { product } from '../grid.js';

/** A shorter loop cannot repay two barriers. */
const MIN_TRIPS = 8;
/** A shorter row is better held in registers. */
const MIN_ROW = 65;
const MAX_RECORD = 64;
/** Up to this many items, their own loads are too few to keep memory busy. */
export const FEW_ITEMS = 2 ** 15;

/** The loads of one element in each iteration. */
export interface Field {
  /** From the first field of its record. */
  readonly offset: number;
  readonly uses: Expr[];
}

export interface SharedLoad {
  /**
   * `line`: the items of a row or of a column load the same element. `whole`: all do. `own`: each item
   * walks along a row of its own, so that neighbours' loads lie far apart, or down a column in a small range.
   */
  readonly kind: 'line' | 'whole' | 'own';
  /** A function of the loop's counter, of uniform values and of one id at most. */
  readonly closed: Load;
  /** That id. */
  readonly dimension?: Dimension;
  /** Several only for a `whole` record of `length` elements, `spacing` apart, of which `closed` is the first. */
  readonly fields: readonly Field[];
  readonly length: number;
  readonly spacing: number;
}

export interface TileableLoop extends UniformLoop {
  readonly loads: readonly SharedLoad[];
  /** Whether it has no other loads from global memory. */
  readonly isComplete: boolean;
}

class Finder {
  isComplete = true;
  readonly #found = new Map<string, SharedLoad>();
  readonly #spanned: readonly Dimension[];
  readonly #areFew: boolean;

  constructor(
    private readonly uniform: UniformLoop,
    private readonly analysis: ItemAnalysis,
    { axes, shape }: GpuContext,
  ) {
    this.#spanned = axes.slice(0, 2).filter((d) => shape.extent[d] > 1);
    this.#areFew = product(shape.extent) <= FEW_ITEMS;
  }

  readonly #isCounter = (expr: Expr): boolean => isRead(expr, this.uniform.counter);

  find(): SharedLoad[] {
    visitStmts(this.uniform.loop.body, (stmt) => exprsOf(stmt).forEach((root) => this.#visit(root)));
    const byLine = new Map<unknown, SharedLoad[]>();
    for (const load of this.#found.values()) {
      const { array, index } = load.closed;
      const key = load.kind === 'whole' ? `${array.input} ${termsKey(this.analysis.affine.formOf(index))}` : load;
      byLine.set(key, [...(byLine.get(key) ?? []), load]);
    }
    return [...byLine.values()].flatMap((loads) => this.#asRecord(loads) ?? loads);
  }

  #visit(expr: Expr): void {
    const isGlobal = expr.kind === 'load' && expr.array.space === 'global';
    const load = isGlobal && ELEMENT_BYTES[expr.array.element] <= 4 ? this.#classify(expr) : undefined;
    if (!load) {
      this.isComplete &&= !isGlobal;
      return operandsOf(expr).forEach((operand) => this.#visit(operand));
    }
    const key = this.analysis.affine.keyOf(expr);
    if (!this.#found.has(key)) this.#found.set(key, load);
    this.#found.get(key)!.fields[0].uses.push(expr);
  }

  #classify(load: Load): SharedLoad | undefined {
    const { loop, counter, outer } = this.uniform;
    const closed = this.analysis.closed(load, [...outer, counter]) as Load | undefined;
    if (!closed || !usesVariable(closed, (used) => used === counter)) return undefined;
    const ids = this.#spanned.filter((d) => usesId(closed, d));
    const one = { closed, dimension: ids[0], fields: [{ offset: 0, uses: [] }], length: 1, spacing: 1 };
    if (ids.length < this.#spanned.length) return { ...one, kind: ids.length === 0 ? 'whole' : 'line' };

    const strideAlong = (isUnknown: (expr: Expr) => boolean): number => strideEstimator([], isUnknown)(closed.index);
    if (ids.length !== 1 || likelyTrips(loop) < MIN_ROW) return undefined;
    const [step, neighbour] = [strideAlong(this.#isCounter), strideAlong((expr) => isGlobalId(expr, ids[0]))];
    const isOwn = (step === 1 && neighbour === FAR) || (step === FAR && neighbour === 1 && this.#areFew);
    return isOwn ? { ...one, kind: 'own' } : undefined;
  }

  /**
   * Loads such as `p[4 * j]` and `p[4 * j + 1]`, as fields of one record, padded to whole vectors. Those of one
   * column in several rows, as a fused loop has them, are a record too.
   */
  #asRecord(loads: readonly SharedLoad[]): SharedLoad | undefined {
    if (loads.length < 2) return undefined;
    const forms = loads.map(({ closed }) => this.analysis.affine.formOf(closed.index));
    const line = linearIn(forms[0], this.#isCounter);
    const stride = (line && constantOf(line.coefficient)) ?? 0;
    const least = Math.min(...forms.map(({ constant }) => constant));
    const distances = forms.map(({ constant }) => constant - least);
    const span = Math.max(...distances) + 1;
    const spacing = span <= Math.min(stride, 2 * loads.length) ? 1 : Math.min(...distances.filter(Boolean));
    const offsets = distances.map((distance) => distance / spacing);
    const length = 4 * Math.ceil((Math.max(...offsets) + 1) / 4);
    const isRecord = spacing === 1 ? span <= stride && (stride % 4 === 0 || span > 4) : loads.length >= 4;
    if (!isRecord || !offsets.every(Number.isInteger) || length > Math.min(MAX_RECORD, 2 * loads.length))
      return undefined;
    const fields = loads.map(({ fields: [{ uses }] }, i) => ({ offset: offsets[i], uses }));
    return { ...loads[offsets.indexOf(0)], fields, length, spacing };
  }
}

/** The innermost loops that a tile runs in step and that have shared loads. */
export function tileableLoops(analysis: ItemAnalysis, context: GpuContext): TileableLoop[] {
  const loops = uniformLoops(analysis)
    .filter(({ loop }) => likelyTrips(loop) >= MIN_TRIPS)
    .map((uniform) => {
      const finder = new Finder(uniform, analysis, context);
      const loads = finder.find();
      return { ...uniform, loads, isComplete: finder.isComplete };
    })
    .filter(({ loads }) => loads.length > 0);
  return loops.filter(({ loop }) => !someStmt(loop.body, (stmt) => loops.some((other) => other.loop === stmt)));
}

/** Whether a loop's loads are shared by rows or by columns, as in a matrix product. */
export function sharesByLine({ loads }: TileableLoop): boolean {
  return loads.some(({ kind }) => kind === 'line');
}
