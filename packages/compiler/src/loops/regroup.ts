/**
 * The pass `unflatten`. Gives the range the dimensions that its memory has, whichever the user gave it: it takes the ids
 * apart into digits, and fuses those again into up to three dimensions. The range's size must be compiled in.
 */
import { mapTriple } from '../../../format/src/contracts/schedule.js';
import type { Triple } from '../../../format/src/formula.js';
import { chooseAxes, FAR } from '../analysis/axes.js';
import { isQuotient, withPlainIndexes } from '../analysis/quotients.js';
import { likelyTrips, weightOf } from '../analysis/weight.js';
import { conjunctsOf, op } from '../ir/build.js';
import type { Block, Expr, Loop } from '../ir/nodes.js';
import {
  hasExpr,
  rewriteExpr,
  rewriteStmts,
  someStmt,
  stmtsIn,
  usesVariable,
  visitAccesses,
  type AccessNode,
} from '../ir/walk.js';
import { simplifyBlock } from '../simplify/index.js';
import { windowOf } from './collapse.js';
import type { Context } from './context.js';
import { type Digit, Digits, sizeOf } from './digits.js';
import { ItemAnalysis } from './item-analysis.js';

export const MAX_SIZE = 2 ** 30;
/** Shorter rows would leave too many threads idle at their ends. Those of whole vectors may be shorter. */
const MIN_WIDTH = 48;
const MIN_VECTOR_WIDTH = 16;
/** The fewest items along each side of a product or a transposition, and the fewest terms of a product. */
const MIN_SIDE = 8;
const MIN_TERMS = 8;

export interface Reshaped {
  readonly body: Block;
  readonly text: string;
  /** Of the range to run in place of the user's. */
  readonly size: Triple;
  /** Its dimensions are in the order of the axes already. */
  readonly isOrdered: boolean;
}

/** The digits of each new dimension, lowest first. */
type Groups = readonly (readonly Digit[])[];

/** Leaves out the items that an opening `if (id >= count) return` sends away. */
function usedSize(size: Triple, analysis: ItemAnalysis): Triple {
  const [only, other] = analysis.body.filter(({ kind }) => kind !== 'let' && kind !== 'comment');
  const tests = !other && only?.kind === 'if' && only.else.length === 0 ? conjunctsOf(only.condition) : [];
  return mapTriple((d) =>
    tests.reduce((least, test) => {
      const [id, end] = test.kind === 'op' && test.op === 'lt' ? test.args.map((arg) => analysis.expand(arg)) : [];
      const isEnd = id?.kind === 'builtin' && id.name === 'globalId' && id.dimension === d && end.kind === 'const';
      return isEnd && end.value > 0 ? Math.min(least, end.value) : least;
    }, size[d]),
  );
}

class Grouping {
  /** By digit, for each global load and for the last store. */
  readonly #loads: number[][] = [];
  #store: number[];

  constructor(
    private readonly digits: Digits,
    private readonly analysis: ItemAnalysis,
    private readonly context: Context,
  ) {
    this.#store = digits.all.map(() => 0);
    visitAccesses(analysis.body, (access) => {
      if (access.array.space !== 'global') return;
      if (access.kind === 'load') this.#loads.push(this.#stridesOf(access));
      else if (access.kind === 'store') this.#store = this.#stridesOf(access);
    });
  }

  #stridesOf({ index }: AccessNode): number[] {
    return this.digits.stridesOf(this.analysis.expand(index));
  }

  get #minSide(): number {
    return this.context.eager ? 2 : MIN_SIDE;
  }

  /** In the order in which memory holds them. */
  #sorted(group: readonly Digit[], strides: readonly number[]): Digit[] {
    const strideOf = (digit: Digit): number => Math.min(strides[this.digits.all.indexOf(digit)] || Infinity, 2 ** 53);
    return group.toSorted((a, b) => strideOf(a) - strideOf(b));
  }

  /** The digits that together step through consecutive elements. */
  #denseIn(strides: readonly number[]): Digit[] {
    const dense: Digit[] = [];
    for (let i; (i = strides.indexOf(sizeOf(dense))) >= 0;) dense.push(this.digits.all[i]);
    return dense;
  }

  #withRest(...groups: Groups): Groups {
    return [...groups, this.digits.all.filter((digit) => !groups.flat().includes(digit))];
  }

  /** The strides of the loads that move with the counters of the item's heaviest loop. */
  #loopLoads(): number[][] {
    const loops = stmtsIn(this.analysis.body).filter((stmt) => stmt.kind === 'loop');
    const workOf = (loop: Loop): number => weightOf([loop], likelyTrips);
    const [heaviest] = loops.sort((a, b) => workOf(b) - workOf(a));
    if (!heaviest || 2 * workOf(heaviest) < MIN_TERMS * weightOf([heaviest])) return [];
    const { analysis } = this;
    // In `for (y = row - 1; y <= row + 1; y++)` the counter moves with the row, and `y - row` does not.
    const starts = new Map(
      [...analysis.loops.values()].map((counted) => [counted.counter, windowOf(counted, analysis.affine)?.first]),
    );
    const fromStart = (expr: Expr): Expr => {
      const start = expr.kind === 'variable' && starts.get(expr.variable);
      return start ? op('add', expr, analysis.expand(start)) : expr;
    };
    const found: number[][] = [];
    visitAccesses(heaviest.body, ({ array, index }) => {
      const expanded = analysis.expand(index);
      if (array.space === 'global' && usesVariable(expanded, () => true))
        found.push(this.digits.stridesOf(rewriteExpr(expanded, fromStart)));
    });
    return found;
  }

  /**
   * The columns, the rows and the batch of a product: no load of its loop moves with both a column and a row. A
   * convolution's columns are its pixels and images, and its rows are its filters.
   */
  asProduct(): Groups | undefined {
    const { all } = this.digits;
    const loads = this.#loopLoads();
    const usersOf = (digit: Digit): number[][] => loads.filter((strides) => strides[all.indexOf(digit)] !== 0);
    const used = all.filter((digit) => usersOf(digit).length > 0);
    const pairs = used.map((seed) =>
      [true, false].map((side) =>
        used.filter((digit) => usersOf(digit).every((load) => usersOf(seed).includes(load) === side)),
      ),
    );
    const shorterSide = (pair: Groups): number => Math.min(...pair.map(sizeOf));
    const [best] = pairs.sort((a, b) => shorterSide(b) - shorterSide(a));
    if (!best || shorterSide(best) < this.#minSide) return undefined;
    const [lowest] = this.#sorted(best.flat(), this.#store);
    const [columns, rows] = best[0].includes(lowest) ? best : best.toReversed();
    return this.#withRest(this.#sorted(columns, this.#store), this.#sorted(rows, usersOf(rows[0])[0]));
  }

  /** Where the store is dense along some digits and a load along others, as when images change their layout. */
  asTransposition(): Groups | undefined {
    const { all } = this.digits;
    const stored = this.#denseIn(this.#store);
    for (const strides of stored.length > 0 ? this.#loads : []) {
      const loaded = this.#denseIn(strides);
      if (loaded.length === 0 || strides[all.indexOf(stored[0])] < (this.context.eager ? 2 : FAR)) continue;
      const upTo = (group: Digit[], others: Digit[]): Digit[] =>
        group.slice(0, [...group.map((digit) => others.includes(digit)), true].indexOf(true));
      const along = upTo(stored, loaded.slice(0, 1));
      const across = upTo(loaded, along);
      if (Math.min(sizeOf(along), sizeOf(across)) >= this.#minSide) return this.#withRest(along, across);
    }
    return undefined;
  }

  /** For a flat range: rows of a useful length, and then planes. */
  asRows(): Groups | undefined {
    const { all } = this.digits;
    if (all.some(({ dimension }) => dimension > 0)) return undefined;
    // A total for each of a few columns is better kept in bins.
    const mayBeShort = !someStmt(this.analysis.body, ({ kind }) => kind === 'atomic');
    const isUseful = (width: number): boolean =>
      this.context.eager ? width >= 4 : width >= (mayBeShort && width % 4 === 0 ? MIN_VECTOR_WIDTH : MIN_WIDTH);
    const count = all.findIndex(({ stride }) => isUseful(stride));
    if (count < 0) return undefined;
    const rows = all[count].size >= (this.context.eager ? 2 : MIN_VECTOR_WIDTH) ? [all[count]] : all.slice(count);
    return this.#withRest(all.slice(0, count), rows);
  }

  /** Rows whose length is not whole vectors are better joined, if the kernel needs nothing but their place in memory. */
  asOneRow(): Groups | undefined {
    const dense = this.#denseIn(this.#store);
    const dimensions = new Set(dense.map(({ dimension }) => dimension));
    if (dense.length < this.digits.all.length || dimensions.size < 2 || dense[0].size % 4 === 0) return undefined;
    const joined = rewriteStmts(this.digits.regrouped([dense]), (stmt) =>
      stmt.kind === 'check' ? { ...stmt, item: undefined } : stmt,
    );
    return hasExpr(simplifyBlock(withPlainIndexes(joined)), isQuotient) ? undefined : [dense];
  }
}

/** Whether each group is one of the range's own dimensions, and the first two are those that tiles span anyway. */
function changesNothing(groups: Groups, { all }: Digits, body: Block, { shape }: Context): boolean {
  const axes = chooseAxes(body, shape);
  const isDimension = (group: readonly Digit[], d: number): boolean => {
    const own = all.filter(({ dimension }) => dimension === d);
    return group.length === own.length && group.every((digit, i) => digit === own[i]);
  };
  return groups.slice(0, 2).every((group) => isDimension(group, axes[0]) || isDimension(group, axes[1]));
}

/** With `mustOrder`, it takes only products and transpositions. */
export function regroup(body: Block, context: Context, mustOrder = false): Reshaped | string {
  const { size: given, whole } = context.shape;
  if (!given || !whole || given.some((length) => length > MAX_SIZE))
    return "the range's size is not a suitable constant";
  const analysis = new ItemAnalysis(body, context);
  const digits = new Digits(body, usedSize(given, analysis));
  const grouping = new Grouping(digits, analysis, context);
  const ordered = grouping.asProduct() ?? grouping.asTransposition();
  const groups = ordered ?? (mustOrder ? undefined : (grouping.asRows() ?? grouping.asOneRow()));
  if (
    !groups ||
    groups.some((group) => sizeOf(group) > MAX_SIZE) ||
    (!mustOrder && changesNothing(groups, digits, body, context))
  )
    return "the range's dimensions suit its memory";

  const size = mapTriple((d) => sizeOf(groups[d] ?? []));
  const regrouped = digits.regrouped(groups);
  return {
    body: groups.some((group) => group.length > 1) ? withPlainIndexes(regrouped) : regrouped,
    text: `the range runs as ${size.filter((length, d) => d === 0 || length > 1).join(' x ')}`,
    size,
    isOrdered: ordered !== undefined,
  };
}
