/** Chooses the loops of an item that several threads could share, and measures them. */
import { getOrAdd } from '../../../../format/src/maps.js';
import { FAR, isGlobalId, strideEstimator } from '../../analysis/axes.js';
import { analyseUniformity, type Uniformity } from '../../analysis/uniformity.js';
import { likelyTrips, weightOf } from '../../analysis/weight.js';
import { constant, fixedLengthOf, isRead } from '../../ir/build.js';
import { constantTrips, hasLoops, tripCount } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Label, Loop } from '../../ir/nodes.js';
import { isInteger } from '../../ir/types.js';
import { arraysOf, blocksOf, rewriteExprs, someStmt, stmtsIn, visitStmts, writes } from '../../ir/walk.js';
import { ItemAnalysis } from '../../loops/item-analysis.js';
import { asCounted, type Counted, countedLoops, rewriteCounted } from '../../loops/iterations.js';
import { normaliseLoops } from '../../loops/normalise.js';
import type { Carried } from '../../loops/parallel/carrying.js';
import { nestOf } from '../../loops/collapse.js';
import { exposeLoops } from '../../loops/parallel/expose.js';
import { outerAccesses } from '../../loops/parallel/independence.js';
import { parallelise, type Parallelised } from '../../loops/parallel/index.js';
import { inBatches } from '../../loops/parallel/ordered-sums.js';
import { Partials } from '../../loops/parallel/partials.js';
import { countingOf, withRunningTotals } from '../../loops/parallel/running.js';
import { promote } from '../../loops/promote.js';
import { scalarise } from '../../loops/scalarise.js';
import { unroll } from '../../loops/unroll.js';
import { simplifyBlock } from '../../simplify/index.js';
import type { GpuContext } from '../context.js';
import { product } from '../grid.js';
import { ownArrays } from './rows.js';
import { withAtomicUpdates } from './team-arrays.js';
import { wordsOf } from './team.js';

/** A shorter loop cannot repay merging its parts. */
const MIN_TRIPS = 8;
/** An outer loop of this length has iterations for a whole group. */
const AMPLE_TRIPS = 256;
/** A private array up to this length is better in variables, which can be totals. */
const MAX_SCALARISED = 16;
/** More items than this hide the waits of each other's sums of doubles. */
const MAX_BATCHED_ITEMS = 2 ** 14;
/** A length that is rounded up to a power of two is, on average, this much of that. */
const FILL = 0.75;

/** Nothing but speed rests on these. */
export interface Measures {
  /** Its likely length, and the likely longest. */
  readonly trips: number;
  readonly longest: number;
  /** Data gives each item a length of its own. */
  readonly isUneven: boolean;
  /** Its bounds depend on the id in which neighbouring items differ. */
  readonly differsAlongAxis: boolean;
  /** How scattered the accesses are of threads that take neighbouring iterations, and of those that take neighbouring items. */
  readonly along: number;
  readonly across: number;
  readonly isInnermost: boolean;
  readonly stores: boolean;
  /** It has an atomic that all of an item's iterations make on one element of the item's own. */
  readonly contends: boolean;
}

export interface SharedLoop extends Measures, Parallelised {
  /** In the survey's item. */
  readonly source: Counted;
  /** It lies in a loop that keeps its order. */
  readonly isNested: boolean;
  /** It uses a total as that grows, and so runs twice. */
  readonly isRunning: boolean;
  /** How often an item runs the loop, and the work that it does there in all. */
  readonly runs: number;
  readonly work: number;
}

export interface Survey {
  /** The item, with the loops still in their source's order. */
  readonly item: Block;
  readonly loops: ReadonlyMap<Label, SharedLoop>;
  /** The item's own arrays that its threads use in common. */
  readonly arrays: readonly IrArray[];
  /** The leader adds up some doubles, whose terms all threads work out. */
  readonly hasBatches: boolean;
  /** All of the item's work. */
  readonly work: number;
}

/** How many items the launch has, or at most. */
export function itemCount({ shape }: GpuContext): number {
  return product(shape.size && shape.whole ? shape.size : shape.extent);
}

class Surveyor {
  readonly loops = new Map<Label, SharedLoop>();
  /** The long loops that cannot be shared. */
  readonly ordered = new Set<Label>();
  /** Why the longest loop that is not shared must run in order. */
  refusal = { trips: 0, reason: 'no loop is long enough' };
  readonly #analysis: ItemAnalysis;
  readonly #ofData: Uniformity;
  readonly #ofIds: Uniformity;
  readonly #ofNeighbours: Uniformity;
  readonly #acrossItems: (index: Expr) => number;
  readonly #measures = new Map<Label, Measures>();
  readonly #parallel = new Map<Label, Parallelised | string>();

  constructor(
    readonly item: Block,
    private readonly context: GpuContext,
  ) {
    this.#analysis = new ItemAnalysis(item, context);
    const isId = (expr: Expr): boolean =>
      expr.kind === 'builtin' && expr.name === 'globalId' && context.shape.extent[expr.dimension] > 1;
    // Only what a bound is computed from counts, and not the guards around its loop.
    const values = stmtsIn(item).filter(({ kind }) => kind === 'let' || kind === 'assign');
    this.#ofData = analyseUniformity(values, (expr) => expr.kind === 'load' && expr.array.space === 'global');
    this.#ofIds = analyseUniformity(values, isId);
    this.#ofNeighbours = analyseUniformity(values, (expr) => isGlobalId(expr, context.axes[0]));
    // Neighbours agree on a quotient of their id, such as their row.
    const isQuotient = (expr: Expr): boolean =>
      expr.kind === 'op' && isInteger(expr.type) && (expr.op === 'div' || expr.op === 'shr');
    const withoutQuotients = (expr: Expr): Expr => (isQuotient(expr) ? constant(expr.type, 0) : expr);
    this.#acrossItems = strideEstimator(rewriteExprs(item, withoutQuotients), (expr) =>
      isGlobalId(expr, context.axes[0]),
    );
    this.#visit(item, [], 1);
  }

  readonly tripsOf = (loop: Loop): number => {
    const counted = !loop.label.isRare && !loop.label.isShort && asCounted(loop);
    return counted ? this.#measure(counted).trips : likelyTrips(loop);
  };

  /** `outer` are the loops around the block that run in order. */
  #visit(block: Block, outer: readonly Loop[], runs: number): void {
    for (const stmt of block) {
      const counted = asCounted(stmt);
      if (counted && this.#share(counted, outer, runs)) continue;
      const [around, times] = stmt.kind === 'loop' ? [[...outer, stmt], runs * this.tripsOf(stmt)] : [outer, runs];
      for (const inner of times > 0 ? blocksOf(stmt) : []) this.#visit(inner, around, times);
    }
  }

  #share(source: Counted, outer: readonly Loop[], runs: number): boolean {
    const { loop } = source;
    const own = this.#measure(source);
    const measures = { ...own, isUneven: own.isUneven && outer.every((each) => this.#keepsBounds(each, source)) };
    const isLong = measures.isUneven || measures.trips >= (this.context.splits ? 2 : MIN_TRIPS);
    const nest = nestOf(source, this.context.memory);
    const trips = product(nest.map((each) => this.#measure(each).trips));
    if (loop.label.isRare || !(isLong || nest.length > 1) || (nest.length === 1 && this.#prefersInner(source)))
      return false;
    const parallel = this.#parallelised(source);
    if (typeof parallel === 'string') {
      this.ordered.add(loop.label);
      if (trips > this.refusal.trips) this.refusal = { trips, reason: `a loop must keep its order: ${parallel}` };
      return false;
    }
    const isRunning = [...parallel.loops.values()].some(({ running }) => running);
    const { along, isInnermost } = isRunning ? own : this.#measure(nest.at(-1)!);
    const work = runs * weightOf([loop], this.tripsOf);
    this.loops.set(loop.label, {
      ...measures,
      ...parallel,
      trips: isRunning ? measures.trips : trips,
      along,
      isInnermost,
      isRunning,
      source,
      isNested: outer.length > 0,
      runs,
      work,
    });
    return true;
  }

  #parallelised(source: Counted): Parallelised | string {
    const { memory } = this.context;
    return getOrAdd(this.#parallel, source.loop.label, () => {
      const plain = parallelise(source, memory);
      if (typeof plain !== 'string') return plain;
      const atomic = withAtomicUpdates(source);
      const found = atomic ? parallelise(atomic, memory) : plain;
      return typeof found === 'string' ? (withRunningTotals(atomic ?? source, memory) ?? found) : found;
    });
  }

  /** Whether an inner loop has the same bounds in all iterations of an outer one. */
  #keepsBounds({ count }: Loop, { from, to }: Counted): boolean {
    return !!count && [from, to].every((bound) => this.#analysis.closed(bound) !== undefined);
  }

  #prefersInner(outer: Counted): boolean {
    const { trips, isUneven } = this.#measure(outer);
    if (isUneven || trips >= AMPLE_TRIPS) return false;
    return [...countedLoops(outer.loop.body).values()].some((inner) => {
      const measures = this.#measure(inner);
      const isLonger = measures.isUneven ? this.#keepsBounds(outer.loop, inner) : measures.trips > trips;
      return isLonger && typeof this.#parallelised(inner) !== 'string';
    });
  }

  #measure(counted: Counted): Measures {
    const { label } = counted.loop;
    return getOrAdd(this.#measures, label, () => this.#measureAfresh(counted));
  }

  #measureAfresh(counted: Counted): Measures {
    const { loop, counter, from, to, step } = counted;
    const accesses = outerAccesses(loop.body).filter(({ array }) => array.space === 'global');
    const perCount = strideEstimator(loop.body, (expr) => isRead(expr, counter));
    const alongLoop = (index: Expr): number => Math.min(FAR, Math.abs(step) * perCount(index));
    // A row that every iteration reads again stays in registers, or in the cache.
    const moving = accesses.filter(({ kind, index }) => kind !== 'load' || perCount(index) > 0 || !hasLoops(loop.body));
    const sum = (stride: (index: Expr) => number): number => moving.reduce((all, { index }) => all + stride(index), 0);

    // An array that the loop walks bounds its length, and the items' rows share it out.
    const walks = accesses.filter(({ index }) => perCount(index) > 0);
    const near = walks.filter(({ index }) => perCount(index) < FAR);
    const lengths = (near.length > 0 ? near : walks).map(({ array, index }) => {
      const capacity = this.context.memory.capacityOf(array);
      const most = capacity / (near.length > 0 ? Math.abs(step) * perCount(index) : 1);
      return { most, mean: (FILL * most) / (this.#ofIds.isUniform(index) ? 1 : itemCount(this.context)) };
    });
    const varies = (by: Uniformity): boolean => !by.isUniform(from) || !by.isUniform(to);
    const isUneven = walks.length > 0 && varies(this.#ofData) && varies(this.#ofIds);
    const mean = Math.min(...lengths.map((each) => each.mean));
    const known =
      constantTrips(counted) ?? (varies(this.#ofIds) && !varies(this.#ofData) ? this.#sampled(counted) : undefined);
    return {
      trips: known ?? (mean === Infinity ? likelyTrips(loop) : Math.max(1, mean)),
      longest: known ?? Math.min(...lengths.map(({ most }) => most)),
      isUneven,
      differsAlongAxis: varies(this.#ofNeighbours),
      along: sum(alongLoop),
      across: sum(this.#acrossItems),
      isInnermost: !hasLoops(loop.body),
      stores: accesses.some(writes),
      contends: accesses.some(
        ({ kind, index }) => kind === 'atomic' && perCount(index) === 0 && !this.#ofIds.isUniform(index),
      ),
    };
  }

  #sampled(counted: Counted): number | undefined {
    const closed = this.#analysis.closed(tripCount(counted));
    const samples = closed ? this.#analysis.sample(closed) : [undefined];
    return samples.every((value) => value !== undefined) ? samples.reduce((a, b) => a + b) / samples.length : undefined;
  }
}

/** Once a loop over a pixel's channels is written out, `sums[channel] += x` is a total for each. */
function withoutShortInnerLoops(item: Block): Block {
  const inner = new Set<Label>();
  visitStmts(item, (stmt) => stmt.kind === 'loop' && countedLoops(stmt.body).forEach((_, label) => inner.add(label)));
  return unroll(item, { trips: MIN_TRIPS - 1, weight: 160, keep: ({ label }) => !inner.has(label) }).body;
}

function prepared(source: Block, context: GpuContext): Block {
  let item = exposeLoops(source, context.memory);
  const promoted = promote(item, context);
  if (typeof promoted !== 'string') item = simplifyBlock(promoted.body);
  item = withoutShortInnerLoops(normaliseLoops(item, context));
  const isShort = (array: IrArray): boolean => array.space === 'private' && fixedLengthOf(array) <= MAX_SCALARISED;
  if (!arraysOf(item).some(isShort)) return item;
  const scalars = scalarise(unroll(item, { trips: MAX_SCALARISED, weight: 160, keep: () => true }).body);
  return typeof scalars === 'string' ? item : simplifyBlock(scalars.body);
}

/** A survey in which more is shared, since the terms of sums of doubles are. */
function withBatchedSums({ item, loops, ordered }: Surveyor, context: GpuContext): Surveyor | undefined {
  const isUneven = [...loops.values()].some((each) => each.isUneven);
  if (isUneven || (itemCount(context) > MAX_BATCHED_ITEMS && !context.splits)) return undefined;
  const batched = rewriteCounted(item, (counted) => {
    const holdsShared = [...countedLoops(counted.loop.body).keys()].some((label) => loops.has(label));
    return ordered.has(counted.loop.label) && !holdsShared ? inBatches(counted) : undefined;
  });
  const found = batched === item ? undefined : new Surveyor(simplifyBlock(batched), context);
  return found && found.loops.size > loops.size ? found : undefined;
}

/** Gives the reason, if no loop can be shared. */
export function survey(source: Block, context: GpuContext): Survey | string {
  if (!hasLoops(source)) return 'there are no loops';
  if (someStmt(source, ({ kind }) => kind === 'log')) return 'the kernel logs';
  const plain = new Surveyor(prepared(source, context), context);
  const batched = withBatchedSums(plain, context);
  const { item, loops, tripsOf } = batched ?? plain;
  if (loops.size === 0) return plain.refusal.reason;
  const found = { item, loops, arrays: [], hasBatches: !!batched, work: weightOf(item, tripsOf) };
  return { ...found, arrays: ownArrays(parallelItem(found), parallelLoops(found), context).common };
}

/** The item with its shared loops in the forms whose iterations are independent. */
export function parallelItem({ item, loops }: Survey): Block {
  return rewriteCounted(item, ({ loop }) => loops.get(loop.label)?.code);
}

export function parallelLoops({ loops }: Survey): Map<Label, Carried> {
  return new Map([...loops.values()].flatMap((each) => [...each.loops]));
}

/** The most words that a thread has as its part of one loop's results. */
export function wordsToMerge({ loops }: Survey): number {
  const words = [...loops.values()].flatMap(({ code, loops: parts }) =>
    [...countedLoops(code).values()].map((counted) => {
      const carried = parts.get(counted.loop.label);
      const variables = carried ? new Partials(counted, carried).variables : [];
      const counts = carried?.running ? countingOf(counted, carried.running).carried.totals : [];
      return Math.max(
        wordsOf(variables).length + Number(someStmt(counted.loop.body, ({ kind }) => kind === 'check')),
        wordsOf(counts.map((total) => total.variable)).length,
      );
    }),
  );
  return Math.max(0, ...words);
}
