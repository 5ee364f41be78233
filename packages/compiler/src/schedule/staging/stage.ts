/** One shared load's elements in group memory, for a chunk of iterations, and who fetches which. */
import { type Affine, constantOf, linearIn, termsDivisibleBy } from '../../analysis/affine.js';
import { FAR, isGlobalId, strideEstimator } from '../../analysis/axes.js';
import { asQuotient, isQuotient } from '../../analysis/quotients.js';
import type { ItemAnalysis } from '../../loops/item-analysis.js';
import { constant, guarded, int, isRead, op, plus, read, times, TRUE, unsigned, variable } from '../../ir/build.js';
import type { Block, ElementType, Expr, IrArray, Stmt, Variable } from '../../ir/nodes.js';
import { rewriteExpr, someExpr } from '../../ir/walk.js';
import { type Grid } from '../grid.js';
import type { Roles } from './roles.js';
import { nameOf, type SharedLoad } from './shared-loads.js';

/** A block of a stage that one thread fetches. */
export interface Fetch {
  readonly wanted: Expr;
  /** For its first element, the iteration within the chunk, and the item within the tile or the field of a record. */
  readonly step: Expr;
  readonly place: Expr;
  /** By iteration, then by place. */
  readonly values: readonly (readonly Variable[])[];
}

/** Deals the cells of a table to the fetchers in rounds, row by row. */
function deal(columns: number, rows: number, roles: Roles): { column: Expr; row: Expr; wanted: Expr }[] {
  const { fetcher: thread, fetchers } = roles;
  // In whole rows a round, a thread keeps to one column, and its addresses differ only by constants.
  const threads = columns > fetchers ? fetchers : fetchers - (fetchers % columns);
  return Array.from({ length: Math.ceil((columns * rows) / threads) }, (_, round) => {
    const skipped = round * threads;
    const left = columns * rows - skipped;
    // Constants stay outside the divisions, where they become offsets in addresses.
    const cell = plus(thread, int(skipped % columns));
    const row = plus(unsigned('div', cell, int(columns)), int(Math.floor(skipped / columns)));
    return {
      column: unsigned('rem', cell, int(columns)),
      row,
      wanted: Math.min(left, threads) === fetchers ? TRUE : op('lt', thread, int(Math.min(left, threads))),
    };
  });
}

/** Whether an index steps by one with the counter, up or down, through whole vectors. */
function runsInFours(index: Affine, isCounter: (expr: Expr) => boolean): boolean {
  const varies = (atom: Expr): boolean => someExpr(atom, isCounter) && (asQuotient(atom)?.divisor ?? 1) % 4 !== 0;
  const line = linearIn(index, isCounter, varies);
  const step = line && constantOf(line.coefficient);
  if (!line || Math.abs(step ?? 0) !== 1) return false;
  return termsDivisibleBy(line.rest, 4) && (line.rest.constant & 3) === (step === 1 ? 0 : 3);
}

/** Most steps leave a quotient as it is, so it counts only if nothing else moves. */
function usualStride(index: Expr, isUnknown: (expr: Expr) => boolean): number {
  const strideOf = strideEstimator([], isUnknown);
  return strideOf(rewriteExpr(index, (expr) => (isQuotient(expr) ? constant('u32', 0) : expr))) || strideOf(index);
}

/** It has a row for each iteration, so that a thread's items find their elements side by side. */
export class Stage {
  readonly array: IrArray;
  readonly bytes: number;
  readonly fetches: readonly Fetch[];
  readonly #pitch: number;
  /** The elements of one chunk. With separate fetchers, a stage has two halves of this size. */
  readonly #size: number;

  constructor(
    readonly source: SharedLoad,
    counter: Variable,
    depth: number,
    grid: Grid,
    roles: Roles,
    analysis: ItemAnalysis,
    mayTakeBlocks: boolean,
  ) {
    const { value, closed, dimension, length, spacing } = source;
    const index = closed?.index ?? int(0);
    const width = dimension === undefined ? length : grid.tile[dimension];
    const isCounter = (expr: Expr): boolean => isRead(expr, counter);
    const isId = (expr: Expr): boolean => dimension !== undefined && isGlobalId(expr, dimension);
    const strideAlong = (isUnknown: typeof isId): number => usualStride(index, isUnknown);
    const placeStride = dimension === undefined ? Math.min(spacing, FAR) : strideAlong(isId);
    const stepsFirst = width === 1 || strideAlong(isCounter) < placeStride;
    // The padding puts neighbouring threads' stores in different banks.
    this.#pitch = stepsFirst && width % 8 === 0 ? width + 4 : width;
    this.#size = depth * this.#pitch;
    const elements = this.#size * (roles.isSplit ? 2 : 1);
    this.bytes = 4 * elements;
    const element = value.type as ElementType;
    this.array = { name: `${nameOf(source)}_tile`, element, space: 'group', length: int(elements), scratch: true };

    const hasAlignedRows =
      runsInFours(analysis.affine.formOf(index), isCounter) && (dimension !== undefined || spacing % 4 === 0);
    // A block of 4 x 4 is loaded as vectors one way, and stored as vectors the other.
    const [steps, places] = width === 1 ? [4, 1] : stepsFirst && hasAlignedRows && mayTakeBlocks ? [4, 4] : [1, 4];
    const [columns, rows] = stepsFirst ? [depth / steps, width / places] : [width / places, depth / steps];
    const held = (): Variable => variable(`next_${nameOf(source)}`, value.type, true);
    this.fetches = deal(columns, rows, roles).map(({ column, row, wanted }) => ({
      wanted,
      step: times(stepsFirst ? column : row, steps),
      place: width === 1 ? int(0) : times(stepsFirst ? row : column, places),
      values: Array.from({ length: steps }, () => Array.from({ length: places }, held)),
    }));
  }

  /** The registers that hold the next chunk. */
  get held(): Variable[] {
    return this.fetches.flatMap(({ values }) => values.flat());
  }

  indexOf(half: Expr, step: Expr, place: Expr): Expr {
    return plus(plus(times(half, this.#size), place), times(step, this.#pitch));
  }

  store(half: Expr): Block {
    const { array } = this;
    return this.fetches.flatMap(({ wanted, step, place, values }) => {
      const stores = (this.#pitch === 1 ? [values.flat()] : values).map((four, i): Stmt => {
        const index = this.indexOf(half, plus(step, int(i)), place);
        return { kind: 'storeVector', array, index, values: four.map(read), inBounds: true };
      });
      return guarded(wanted, stores);
    });
  }
}
