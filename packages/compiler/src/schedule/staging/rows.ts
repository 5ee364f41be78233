/**
 * Stages the stores of items that each write a row of their own. Written directly, neighbouring threads' stores lie a row
 * apart, and each takes a memory transaction. So the rows go to group memory, and the group copies them out in order.
 */
import { constantOf, linearIn, termsDivisibleBy, termsKey } from '../../analysis/affine.js';
import { FAR, isGlobalId, strideEstimator } from '../../analysis/axes.js';
import { likelyTrips } from '../../analysis/weight.js';
import {
  allOf,
  BARRIER,
  builtin,
  countUp,
  int,
  isRead,
  load,
  named,
  op,
  plus,
  store,
  times,
  unsigned,
  when,
} from '../../ir/build.js';
import { replaceBuiltins } from '../../ir/ids.js';
import { jumpsOut } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Stmt, Store } from '../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../ir/types.js';
import { accessesIn, rewriteStmts, type AccessNode } from '../../ir/walk.js';
import { listNames, type Outcome } from '../../loops/context.js';
import { ItemAnalysis, withSafeLoads } from '../../loops/item-analysis.js';
import type { UniformLoop } from '../../loops/uniform-loops.js';
import { negated } from '../../simplify/branches.js';
import type { GpuContext } from '../context.js';
import { type Grid, product } from '../grid.js';
import { takesVectors } from '../vectorise.js';

/** It also orders one thread's accesses to a global element with another's. */
export const GLOBAL_BARRIER: Stmt = { kind: 'barrier', scope: 'global' };
const THREAD = builtin('threadIndex');
const MIN_TRIPS = 16;
/** Up to so many bytes, a row's own stores are dense enough: as lone elements, and as vectors. */
const DENSE_BYTES = { lone: 16, vectors: 48 };

/** Stores to consecutive elements: several in a row, or one in each iteration of a loop. */
export interface Row {
  readonly stores: readonly Store[];
  /** The first one's index, and whether they run, as functions of the ids and of counters. */
  readonly index: Expr;
  readonly test: Expr;
}

/** The stores that run whenever some test of ids and counters holds, by their statement list. */
function reachedStores(
  block: Block,
  closed: (expr: Expr) => Expr | undefined,
  tests: readonly Expr[] = [],
): { stores: Store[]; test: Expr }[] {
  if (jumpsOut(block)) return [];
  const stores = block.filter(
    (stmt): stmt is Store =>
      stmt.kind === 'store' && stmt.array.space === 'global' && ELEMENT_BYTES[stmt.array.element] >= 4,
  );
  const inner = block.flatMap((stmt) => {
    const test = stmt.kind === 'if' && closed(stmt.condition);
    if (!test) return [];
    const safe = withSafeLoads(test);
    return [
      ...reachedStores(stmt.then, closed, [...tests, safe]),
      ...reachedStores(stmt.else, closed, [...tests, negated(safe)]),
    ];
  });
  return [{ stores, test: allOf(tests) }, ...inner];
}

/** The accesses that may touch an array's memory, in the order in which they stand. */
export function accessesTo(array: IrArray, block: Block, { memory }: GpuContext): AccessNode[] {
  return accessesIn(block).filter((access) => memory.mayOverlap(access.array, array));
}

const neighbourStride = (index: Expr, { axes }: GpuContext): number =>
  strideEstimator([], (expr) => isGlobalId(expr, axes[0]))(index);

/** The rows that a loop writes, an element in each iteration, and does not otherwise touch. */
export function longRows(
  { loop, counter, outer, step }: UniformLoop,
  analysis: ItemAnalysis,
  context: GpuContext,
): Row[] {
  const closed = (expr: Expr): Expr | undefined => analysis.closed(expr, [...outer, counter]);
  return (likelyTrips(loop) < MIN_TRIPS ? [] : reachedStores(loop.body, closed)).flatMap(({ stores, test }) =>
    stores.flatMap((stmt) => {
      const index = closed(stmt.index);
      const line = index && linearIn(analysis.affine.formOf(index), (expr) => isRead(expr, counter));
      const walks = line && Math.abs((constantOf(line.coefficient) ?? 0) * step) === 1;
      const isRow =
        walks && neighbourStride(index, context) === FAR && accessesTo(stmt.array, loop.body, context).length === 1;
      return isRow ? { stores: [stmt], index, test } : [];
    }),
  );
}

/** The rows that code without loops writes. The item may read an element of one, but only before it stores there. */
export function shortRows(analysis: ItemAnalysis, context: GpuContext): Row[] {
  const { affine, body } = analysis;
  const columnOf = ({ index }: AccessNode): number => affine.formOf(index).constant;
  const lineOf = ({ index }: AccessNode): string => termsKey(affine.formOf(index));
  return reachedStores(body, (expr) => analysis.closed(expr)).flatMap(({ stores: all, test }) =>
    [...new Set(all.map(({ array }) => array))].flatMap((array) => {
      const stores = all.filter((stmt) => stmt.array === array).sort((a, b) => columnOf(a) - columnOf(b));
      const [first] = stores;
      const index = analysis.closed(first.index);
      if (
        !index ||
        !stores.every((stmt, i) => lineOf(stmt) === lineOf(first) && columnOf(stmt) === columnOf(first) + i)
      )
        return [];

      const isWhole = stores.length % 4 === 0 && columnOf(first) % 4 === 0 && termsDivisibleBy(affine.formOf(index), 4);
      const most = isWhole && takesVectors(array, context.memory) ? DENSE_BYTES.vectors : DENSE_BYTES.lone;
      if (
        stores.length * ELEMENT_BYTES[array.element] <= most ||
        neighbourStride(index, context) < Math.min(FAR, stores.length)
      )
        return [];

      const accesses = accessesTo(array, body, context);
      const isHarmless = (access: AccessNode, position: number): boolean => {
        if (access.kind !== 'load') return stores.includes(access as Store);
        const stored = stores[columnOf(access) - columnOf(first)];
        return (
          access.array === array && lineOf(access) === lineOf(first) && (!stored || accesses.indexOf(stored) > position)
        );
      };
      return accesses.every(isHarmless) ? { stores, index, test } : [];
    }),
  );
}

/** So many elements of each item's row, in group memory. Each thread has one item. */
export class RowStage {
  readonly bytes: number;
  readonly #array: IrArray;
  /** An odd one puts neighbouring threads' stores in different banks. */
  readonly #pitch: number;

  constructor(
    readonly row: Row,
    private readonly width: number,
    private readonly grid: Grid,
  ) {
    const { name, element } = row.stores[0].array;
    this.#pitch = width | 1;
    const length = 4 * Math.ceil((product(grid.threads) * this.#pitch) / 4);
    this.bytes = length * ELEMENT_BYTES[element];
    this.#array = { name: `${name}_rows`, element, space: 'group', length: int(length), scratch: true };
  }

  put(column: Expr, value: Expr): Stmt {
    return store(this.#array, plus(times(THREAD, this.#pitch), column), value, true);
  }

  /** Copies the rows out, after a barrier. `at` gives a column's index and test as functions of the ids. */
  flush(origin: readonly Expr[], at: (column: Expr) => Pick<Row, 'index' | 'test'>): Block {
    const { grid, width } = this;
    const { stores } = this.row;
    return countUp('round', int(0), int(width), (round) => {
      const head: Stmt[] = [];
      const cell = named('cell', plus(times(round, product(grid.threads)), THREAD), head);
      const owner = named('owner', unsigned('div', cell, int(width)), head);
      const column = named('column', op('sub', cell, times(owner, width)), head);
      const globalId = grid.threadPosition(owner).map((place, d) => named(`id${d}`, plus(origin[d], place), head));
      const { index, test } = at(column);
      const value = load(this.#array, plus(times(owner, this.#pitch), column), true);
      const copy = store(
        stores[0].array,
        index,
        value,
        stores.every(({ inBounds }) => inBounds),
      );
      return [...head, ...replaceBuiltins([when(test, [copy])], { globalId })];
    });
  }
}

/** For the code of a thread with one item, which all threads run to its end. `room` is the free group memory, in bytes. */
export function stageShortRows(
  body: Block,
  context: GpuContext,
  grid: Grid,
  origin: readonly Expr[],
  room: number,
): Outcome {
  let left = room;
  const stages = shortRows(new ItemAnalysis(body, context), context)
    .map((row) => new RowStage(row, row.stores.length, grid))
    .filter(({ bytes }) => (left -= bytes) >= 0);
  if (stages.length === 0) return 'the rows do not fit in group memory';
  const puts = new Map<Stmt, Stmt>(
    stages.flatMap((stage) => stage.row.stores.map((stmt, i) => [stmt, stage.put(int(i), stmt.value)] as const)),
  );
  const arrays = stages.map(({ row }) => row.stores[0].array);
  const areRead = arrays.some((array) => accessesTo(array, body, context).some(({ kind }) => kind === 'load'));
  return {
    body: [
      ...rewriteStmts(body, (stmt) => puts.get(stmt) ?? stmt),
      areRead ? GLOBAL_BARRIER : BARRIER,
      ...stages.flatMap((stage) =>
        stage.flush(origin, (column) => ({ ...stage.row, index: plus(stage.row.index, column) })),
      ),
    ],
    text: `staged through group memory: the rows of ${listNames(arrays)}`,
  };
}
