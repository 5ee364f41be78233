/** Finds the loads of a loop that are better made by the group than by each item. */
import { getOrAdd, pushTo } from '../../../../format/src/maps.js';
import { constantOf, linearIn, termsKey } from '../../analysis/affine.js';
import { FAR, isGlobalId, strideEstimator } from '../../analysis/axes.js';
import { type ItemAnalysis, usesId } from '../../loops/item-analysis.js';
import { likelyTrips } from '../../analysis/weight.js';
import { isRead, read, variable } from '../../ir/build.js';
import type { Block, Dimension, Expr, Load, Variable } from '../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../ir/types.js';
import {
  exprsOf,
  mapExprs,
  mapOperands,
  operandsOf,
  rewriteStmts,
  someStmt,
  usesVariable,
  visitExpr,
  visitStmts,
} from '../../ir/walk.js';
import { simplifyBlock } from '../../simplify/index.js';
import type { GpuContext } from '../context.js';
import { type UniformLoop, uniformLoops } from '../../loops/uniform-loops.js';
import { product } from '../grid.js';
import { COSTLY, COUNTER, OPEN, Operands, soleId, spannedBy, WALKS } from './operands.js';
import { longRows, type Row } from './rows.js';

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
  /** A function of the loop's counter, of uniform values and of one id at most. For a `line` it may be more than a load. */
  readonly value: Expr;
  /** The load in it that decides in which order threads should fetch. */
  readonly closed?: Load;
  /** That id. */
  readonly dimension?: Dimension;
  /** Several only for a `whole` record of `length` elements, `spacing` apart, of which `closed` is the first. */
  readonly fields: readonly Field[];
  readonly length: number;
  readonly spacing: number;
}

export interface TileableLoop extends UniformLoop {
  readonly loads: readonly SharedLoad[];
  readonly rows: readonly Row[];
  /** Whether it has no other loads from global memory. */
  readonly isComplete: boolean;
}

class Finder {
  isComplete = true;
  readonly #found = new Map<string, SharedLoad>();
  readonly #spanned: readonly Dimension[];
  readonly #areFew: boolean;
  readonly #operands: Operands;
  /** The loop's own constants, and the expressions that are staged whole. */
  readonly #constants = new Map<Variable, Expr>();
  readonly #computed = new Map<Expr, Expr>();

  constructor(
    private readonly uniform: UniformLoop,
    private readonly analysis: ItemAnalysis,
    context: GpuContext,
  ) {
    this.#spanned = spannedBy(context);
    this.#areFew = product(context.shape.extent) <= FEW_ITEMS;
    this.#operands = new Operands(uniform, analysis, context);
    visitStmts(uniform.loop.body, (stmt) => {
      if (stmt.kind === 'let' && analysis.affine.definitions.has(stmt.variable))
        this.#constants.set(stmt.variable, stmt.value);
    });
  }

  readonly #isCounter = (expr: Expr): boolean => isRead(expr, this.uniform.counter);

  find(): SharedLoad[] {
    const unused = this.#spanned.length === 2 ? this.#findComputed() : new Set<Variable>();
    visitStmts(this.uniform.loop.body, (stmt) => {
      if (stmt.kind !== 'let' || !unused.has(stmt.variable)) exprsOf(stmt).forEach((root) => this.#visit(root));
    });
    const byLine = new Map<unknown, SharedLoad[]>();
    for (const load of this.#found.values()) {
      const { kind, closed } = load;
      const key =
        kind === 'whole' ? `${closed!.array.input} ${termsKey(this.analysis.affine.formOf(closed!.index))}` : load;
      pushTo(byLine, key, load);
    }
    return [...byLine.values()].flatMap((loads) => this.#asRecord(loads) ?? loads);
  }

  /** The loads in a closed expression that move with both the counter and an id. */
  #walkersIn(closed: Expr): Load[] {
    const found: Load[] = [];
    visitExpr(closed, (expr) => expr.kind === 'load' && this.#operands.of(expr) & WALKS && found.push(expr));
    return found;
  }

  /**
   * Chooses the largest expressions that a line of items shares, such as `Math.exp(score - top)`, and gives the constants
   * that nothing else needs. A cheap one is not worth a second stage for the same load.
   */
  #findComputed(refused: ReadonlySet<string> = new Set()): Set<Variable> {
    const { affine } = this.analysis;
    const { loop, counter, outer } = this.uniform;
    const unused = new Set(this.#constants.keys());
    const stages = new Map<string, Set<string>>();
    const keysIn = (closed: Expr): string[] => this.#walkersIn(closed).map((load) => affine.keyOf(load));
    const visit = (expr: Expr): void => {
      if (expr.kind === 'variable')
        return void (unused.delete(expr.variable) && visit(this.#constants.get(expr.variable)!));
      const bits = this.#operands.of(expr);
      const isWord = expr.type === 'f32' || expr.type === 'i32' || expr.type === 'u32';
      const isLine =
        isWord && bits & COUNTER && !(bits & OPEN) && bits & (WALKS | COSTLY) && soleId(bits) !== undefined;
      const closed = isLine && this.analysis.closed(expr, [...outer, counter]);
      const isLoad = expr.kind === 'load';
      if (!closed || (!isLoad && !(bits & COSTLY) && keysIn(closed).some((key) => refused.has(key))))
        return operandsOf(expr).forEach(visit);
      if (!isLoad) this.#computed.set(expr, closed);
      for (const key of keysIn(closed)) stages.set(key, (stages.get(key) ?? new Set<string>()).add(affine.keyOf(expr)));
    };
    this.#computed.clear();
    visitStmts(loop.body, (stmt) => {
      if (stmt.kind !== 'let' || !this.#constants.has(stmt.variable)) exprsOf(stmt).forEach(visit);
    });
    const repeated = [...stages].flatMap(([key, values]) => (values.size > 1 ? key : []));
    return repeated.length > 0 && refused.size === 0 ? this.#findComputed(new Set(repeated)) : unused;
  }

  #asComputed(expr: Expr): SharedLoad | undefined {
    const value = this.#computed.get(expr);
    if (!value) return undefined;
    const [[closed], dimension] = [this.#walkersIn(value), soleId(this.#operands.of(value))];
    return { kind: 'line', value, closed, dimension, fields: [{ offset: 0, uses: [] }], length: 1, spacing: 1 };
  }

  #visit(expr: Expr): void {
    const isGlobal = expr.kind === 'load' && expr.array.space === 'global';
    const load = isGlobal && ELEMENT_BYTES[expr.array.element] <= 4 ? this.#classify(expr) : this.#asComputed(expr);
    if (!load) {
      this.isComplete &&= !isGlobal;
      return operandsOf(expr).forEach((operand) => this.#visit(operand));
    }
    const key = this.analysis.affine.keyOf(expr);
    getOrAdd(this.#found, key, () => load).fields[0].uses.push(expr);
  }

  #classify(load: Load): SharedLoad | undefined {
    const { loop, counter, outer } = this.uniform;
    const closed = this.analysis.closed(load, [...outer, counter]) as Load | undefined;
    if (!closed || !usesVariable(closed, (used) => used === counter)) return undefined;
    const ids = this.#spanned.filter((d) => usesId(closed, d));
    const one = { value: closed, closed, dimension: ids[0], fields: [{ offset: 0, uses: [] }], length: 1, spacing: 1 };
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
    const forms = loads.map(({ closed }) => this.analysis.affine.formOf(closed!.index));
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

/** The innermost loops that a tile runs in step and that have shared loads or write rows. */
export function tileableLoops(analysis: ItemAnalysis, context: GpuContext): TileableLoop[] {
  const loops = uniformLoops(analysis)
    .filter(({ loop }) => likelyTrips(loop) >= MIN_TRIPS)
    .map((uniform) => {
      const finder = new Finder(uniform, analysis, context);
      const loads = finder.find();
      return { ...uniform, loads, rows: longRows(uniform, analysis, context), isComplete: finder.isComplete };
    })
    .filter(({ loads, rows }) => loads.length + rows.length > 0);
  return loops.filter(({ loop }) => !someStmt(loop.body, (stmt) => loops.some((other) => other.loop === stmt)));
}

/** The loop's body, in which a variable stands for each staged field. */
export function withStagedFields(
  body: Block,
  loads: readonly SharedLoad[],
): { body: Block; values: Map<Field, Variable> } {
  const values = new Map<Field, Variable>();
  const staged = new Map<Expr, Expr>();
  for (const source of loads) {
    for (const field of source.fields) {
      values.set(field, variable(nameOf(source), source.value.type));
      for (const use of field.uses) staged.set(use, read(values.get(field)!));
    }
  }
  const replace = (expr: Expr): Expr => staged.get(expr) ?? mapOperands(expr, replace);
  return { body: simplifyBlock(rewriteStmts(body, (stmt) => mapExprs(stmt, replace))), values };
}

export const nameOf = ({ closed }: SharedLoad): string => closed?.array.name ?? 'factor';

/** Whether rows and columns each share some of a loop's loads, as in a matrix product. */
export function sharesByLine({ loads }: TileableLoop): boolean {
  return new Set(loads.flatMap(({ kind, dimension }) => (kind === 'line' ? [dimension] : []))).size === 2;
}

/** The same, where it has no other loads. */
export const isProduct = (loop: TileableLoop): boolean => loop.isComplete && sharesByLine(loop);
