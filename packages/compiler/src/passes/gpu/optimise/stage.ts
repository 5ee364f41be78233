/** One shared load's elements in group memory, for a chunk of iterations, and who fetches which. */
import { termsDivisibleBy, linearIn, constantOf } from '../../../analysis/affine.js';
import { builtin, int, op, read, store, TRUE, variable } from '../../../ir/build.js';
import type { Block, ElementType, Expr, IrArray, Variable } from '../../../ir/nodes.js';
import { isGlobalId, strideEstimator } from '../axes.js';
import { guarded } from '../direct.js';
import { type Grid, plus, product, times, unsigned } from '../grid.js';
import type { SharedLoad } from './shared-loads.js';
import type { Survey } from './survey.js';

/** A block of a stage that one thread fetches. */
export interface Fetch {
  readonly wanted: Expr;
  /** For its first element, the iteration within the chunk and the item within the tile. */
  readonly step: Expr;
  readonly place: Expr;
  /** By iteration, then by item. */
  readonly values: readonly (readonly Variable[])[];
}

/** It has a row of the tile's width for each iteration, so that a thread's items find their elements side by side. */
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
    const { closed, dimension } = source;
    const width = dimension === undefined ? 1 : grid.tile[dimension];
    const isCounter = (expr: Expr): boolean => expr.kind === 'variable' && expr.variable === counter;
    const isId = (expr: Expr): boolean => dimension !== undefined && isGlobalId(expr, dimension);
    const strideAlong = (isUnknown: typeof isId): number => strideEstimator([], isUnknown)(closed.index);
    const isAligned = (isUnknown: typeof isId): boolean => {
      const line = linearIn(survey.affine.formOf(closed.index), isUnknown);
      return (
        line !== undefined &&
        constantOf(line.coefficient) === 1 &&
        termsDivisibleBy(line.rest, 4) &&
        line.rest.constant % 4 === 0
      );
    };
    const stepsFirst = width === 1 || strideAlong(isCounter) < strideAlong(isId);
    this.fetchesVectors = isAligned(isId);
    // The padding puts neighbouring threads' stores in different banks.
    this.#pitch = stepsFirst && width > 1 ? width + 4 : width;
    this.size = depth * this.#pitch;
    const element = closed.type as ElementType;
    this.array = { name: `${closed.array.name}_tile`, element, space: 'group', length: int(this.size), scratch: true };

    const [steps, places] = width === 1 ? [4, 1] : stepsFirst && isAligned(isCounter) ? [4, 4] : [1, 4];
    const [fast, slow] = stepsFirst ? [depth / steps, width / places] : [width / places, depth / steps];
    const threads = product(grid.threads);
    const thread = builtin('threadIndex');
    const held = (): Variable => variable(`next_${closed.array.name}`, closed.type, true);
    this.fetches = Array.from({ length: Math.ceil((fast * slow) / threads) }, (_, round): Fetch => {
      const skipped = round * threads;
      const low = plus(fast >= threads ? thread : unsigned('rem', thread, int(fast)), int(skipped % fast));
      const high = plus(fast >= threads ? int(0) : unsigned('div', thread, int(fast)), int(skipped / fast));
      return {
        wanted: fast * slow >= threads ? TRUE : op('lt', thread, int(fast * slow)),
        step: times(stepsFirst ? low : high, steps),
        place: width === 1 ? int(0) : times(stepsFirst ? high : low, places),
        values: Array.from({ length: steps }, () => Array.from({ length: places }, held)),
      };
    });
  }

  indexOf(step: Expr, place: Expr): Expr {
    return plus(times(step, this.#pitch), place);
  }

  store(): Block {
    const { array } = this;
    return this.fetches.flatMap(({ wanted, step, place, values }) => {
      const rows = this.#pitch === 1 ? [values.flat()] : values;
      const stores = rows.map((row, i): Block[number] => {
        const index = this.indexOf(plus(step, int(i)), place);
        if (row.length === 1) return store(array, index, read(row[0]), true);
        return { kind: 'storeVector', array, index, values: row.map(read), inBounds: true };
      });
      return guarded(wanted, stores);
    });
  }
}
