/** One shared load's elements in group memory, for a chunk of iterations, and who fetches which. */
import { constantOf, linearIn, termsDivisibleBy } from '../../../analysis/affine.js';
import { builtin, int, op, read, TRUE, variable } from '../../../ir/build.js';
import type { Block, ElementType, Expr, IrArray, Stmt, Variable } from '../../../ir/nodes.js';
import { isGlobalId, strideEstimator } from '../axes.js';
import { guarded } from '../direct.js';
import { type Grid, plus, product, times, unsigned } from '../grid.js';
import type { SharedLoad } from './shared-loads.js';
import type { Survey } from './survey.js';

/** A block of a stage that one thread fetches. */
export interface Fetch {
  readonly wanted: Expr;
  /** For its first element, the iteration within the chunk, and the item within the tile or the field of a record. */
  readonly step: Expr;
  readonly place: Expr;
  /** By iteration, then by place. */
  readonly values: readonly (readonly Variable[])[];
}

/** Deals the cells of a table to the threads in rounds, row by row. */
function deal(columns: number, rows: number, threads: number): { column: Expr; row: Expr; wanted: Expr }[] {
  const thread = builtin('threadIndex');
  return Array.from({ length: Math.ceil((columns * rows) / threads) }, (_, round) => {
    const skipped = round * threads;
    const left = columns * rows - skipped;
    // Constants stay outside the divisions, where they become offsets in addresses.
    const cell = plus(thread, int(skipped % columns));
    const row = plus(unsigned('div', cell, int(columns)), int(Math.floor(skipped / columns)));
    return {
      column: unsigned('rem', cell, int(columns)),
      row,
      wanted: left >= threads ? TRUE : op('lt', thread, int(left)),
    };
  });
}

/** It has a row for each iteration, so that a thread's items find their elements side by side. */
export class Stage {
  readonly array: IrArray;
  readonly size: number;
  readonly fetches: readonly Fetch[];
  /** Whether four items' elements are an aligned vector in global memory too. */
  readonly fetchesVectors: boolean;
  readonly #pitch: number;

  constructor(
    readonly source: SharedLoad,
    counter: Variable,
    depth: number,
    grid: Grid,
    survey: Survey,
  ) {
    const { closed, dimension, length } = source;
    const width = dimension === undefined ? length : grid.tile[dimension];
    const isCounter = (expr: Expr): boolean => expr.kind === 'variable' && expr.variable === counter;
    const isId = (expr: Expr): boolean => dimension !== undefined && isGlobalId(expr, dimension);
    const strideAlong = (isUnknown: typeof isId): number => strideEstimator([], isUnknown)(closed.index);
    const isAligned = (isUnknown: typeof isId): boolean => {
      const line = linearIn(survey.affine.formOf(closed.index), isUnknown);
      if (!line || constantOf(line.coefficient) !== 1) return false;
      return termsDivisibleBy(line.rest, 4) && line.rest.constant % 4 === 0;
    };
    const stepsFirst = width === 1 || strideAlong(isCounter) < strideAlong(isId);
    this.fetchesVectors = isAligned(isId);
    // The padding puts neighbouring threads' stores in different banks.
    this.#pitch = stepsFirst && width > 1 ? width + 4 : width;
    this.size = depth * this.#pitch;
    const element = closed.type as ElementType;
    this.array = { name: `${closed.array.name}_tile`, element, space: 'group', length: int(this.size), scratch: true };

    // A block of 4 x 4 is loaded as vectors one way, and stored as vectors the other.
    const [steps, places] = width === 1 ? [4, 1] : stepsFirst && isAligned(isCounter) ? [4, 4] : [1, 4];
    const [columns, rows] = stepsFirst ? [depth / steps, width / places] : [width / places, depth / steps];
    const held = (): Variable => variable(`next_${closed.array.name}`, closed.type, true);
    this.fetches = deal(columns, rows, product(grid.threads)).map(({ column, row, wanted }) => ({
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

  indexOf(step: Expr, place: Expr): Expr {
    return plus(times(step, this.#pitch), place);
  }

  store(): Block {
    const { array } = this;
    return this.fetches.flatMap(({ wanted, step, place, values }) => {
      const stores = (this.#pitch === 1 ? [values.flat()] : values).map((four, i): Stmt => {
        const index = this.indexOf(plus(step, int(i)), place);
        return { kind: 'storeVector', array, index, values: four.map(read), inBounds: true };
      });
      return guarded(wanted, stores);
    });
  }
}
