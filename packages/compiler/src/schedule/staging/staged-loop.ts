/**
 * A loop that runs a chunk of iterations at a time from group memory, while the next chunk is on its way.
 * Each item still runs its own iterations in their own order.
 */
import type { LoopAxis } from '../../../../format/src/contracts/schedule.js';
import { withSafeLoads } from '../../loops/item-analysis.js';
import { isGlobalId } from '../../analysis/axes.js';
import { isQuotient } from '../../analysis/quotients.js';
import { weightOf } from '../../analysis/weight.js';
import {
  BARRIER,
  allOf,
  assign,
  builtin,
  constant,
  countUp,
  declare,
  guarded,
  int,
  isConstant,
  isRead,
  load,
  named,
  op,
  plus,
  read,
  times,
  TRUE,
  unsigned,
  variable,
  when,
} from '../../ir/build.js';
import type { Block, Expr, Stmt, Variable } from '../../ir/nodes.js';
import { exprsOf, rewriteExpr, rewriteStmts, someExpr, visitExprs } from '../../ir/walk.js';
import { bodyWithoutContinue, constantTrips, counterAt, jumpsOut, tripCount } from '../../ir/loops.js';
import { iteration } from '../../loops/iterations.js';
import { affordableFactor, inRounds } from '../../loops/lengthen.js';
import { type Grid, product } from '../grid.js';
import type { Roles } from './roles.js';
import { Elements } from './elements.js';
import type { RowStage } from './rows.js';
import { type Field, type TileableLoop, withStagedFields } from './shared-loads.js';
import type { Stage } from './stage.js';

/** About as many as a GPU's cache of instructions holds. */
const MAX_ROUND_INSTRUCTIONS = 2048;

/** A product and the sum that takes it are one instruction. */
function instructionsIn(block: Block): number {
  const isProduct = (expr: Expr): boolean => expr.kind === 'op' && expr.op === 'mul';
  let fused = 0;
  visitExprs(block, (expr) => (fused += +(expr.kind === 'op' && expr.op === 'add' && expr.args.some(isProduct))));
  return weightOf(block) - fused;
}

export interface Tiling {
  readonly grid: Grid;
  readonly roles: Roles;
  readonly loop: LoopAxis;
  /** Only where each thread has one item, and none only fetches. */
  readonly stagesStores: boolean;
  /** The ids of the tile's first item. */
  readonly origin: readonly Expr[];
  /** Bytes of group memory that are free. */
  readonly room: number;
  /** Whether a load is proven to be in bounds for the items of the launch. */
  readonly isProven: (load: Expr) => boolean;
}

/** What passes through group memory, `depth` iterations at a time. */
export interface Stages {
  readonly stages: readonly Stage[];
  readonly rows: readonly RowStage[];
  readonly depth: number;
}

export class StagedLoop {
  private readonly stages: readonly Stage[];
  private readonly rows: readonly RowStage[];
  private readonly depth: number;
  /** An iteration's place in its chunk. */
  readonly #step = variable('step', 'i32');
  readonly #head: Stmt[] = [];
  readonly #trips: Expr;
  /** How many chunks are whole, and how many iterations follow them. */
  readonly #chunks: Expr;
  readonly #rest: Expr;
  /** An iteration, in which a variable stands for each staged field. */
  readonly #body: Block;
  readonly #values: ReadonlyMap<Field, Variable>;
  /** The iterations that run between the tests of a whole chunk. */
  readonly #factor: number;

  constructor(
    private readonly counted: TileableLoop,
    { stages, rows, depth }: Stages,
    private readonly tiling: Tiling,
  ) {
    // A select waits for its load. Fetched last, it has no branch between it and the work that hides the wait.
    this.stages = stages.toSorted((a, b) => +(a.source.value.kind !== 'load') - +(b.source.value.kind !== 'load'));
    [this.rows, this.depth] = [rows, depth];
    const known = constantTrips(counted);
    const trips = (this.#trips = named('trips', tripCount(counted), this.#head));
    this.#chunks =
      known === undefined ? named('chunks', unsigned('div', trips, int(depth)), this.#head) : int(known / depth);
    this.#rest = known === undefined ? op('sub', trips, times(this.#chunks, depth)) : int(known % depth);

    const sources = stages.map(({ source }) => source);
    const puts = new Map<Stmt, RowStage>(rows.map((stage) => [stage.row.stores[0], stage]));
    const body = rewriteStmts(counted.loop.body, (stmt) =>
      stmt.kind === 'store' ? (puts.get(stmt)?.put(read(this.#step), stmt.value) ?? stmt) : stmt,
    );
    ({ body: this.#body, values: this.#values } = withStagedFields(
      bodyWithoutContinue({ ...counted.loop, body }),
      sources,
    ));
    const weight = instructionsIn(this.#body) * product(tiling.grid.items);
    this.#factor = affordableFactor(weight, Math.min(tiling.loop.unroll, depth), MAX_ROUND_INSTRUCTIONS);
  }

  build(): Block {
    const { counted } = this;
    const body = this.tiling.roles.isSplit ? this.#sideBySide() : this.#byTurns();
    return [...this.#head, ...body, assign(counted.counter, counterAt(counted, this.#trips))];
  }

  /** Every thread fetches the next chunk into registers, and then works on this one. */
  #byTurns(): Block {
    const { depth } = this;
    const [chunks, rest, half] = [this.#chunks, this.#rest, int(0)];
    const use = (chunk: Expr, count: Expr, copies: number, meanwhile: Block): Block => [
      ...this.#store(half),
      BARRIER,
      ...meanwhile,
      ...this.#consume(chunk, half, count, copies),
      BARRIER,
      ...this.#flush(chunk, count),
    ];
    const whole = (): Block =>
      countUp('chunk', int(0), chunks, (chunk) => {
        // The last chunk is fetched twice, which costs less than a branch.
        const before: Stmt[] = [];
        const next = named('next', op('min', plus(chunk, int(1)), plus(chunks, int(-1))), before);
        return use(chunk, int(depth), this.#factor, [...before, ...this.#fetch(next, true)]);
      });
    return [
      ...this.#registers(),
      when(op('gt', chunks, int(0)), [
        ...this.#fetch(int(0), true),
        ...(constantTrips(this.counted) === depth ? use(int(0), int(depth), this.#factor, []) : whole()),
      ]),
      when(op('gt', rest, int(0)), [...this.#fetch(chunks, false), ...use(chunks, rest, 1, [])]),
    ];
  }

  /** The fetchers fill one half of each stage while the workers use the other. */
  #sideBySide(): Block {
    const { isFetcher, isWorker } = this.tiling.roles;
    const [chunks, rest] = [this.#chunks, this.#rest];
    const halfOf = (chunk: Expr): Expr => op('and', chunk, int(1));
    const fill = (chunk: Expr): Block => [
      ...this.#registers(),
      ...this.#fetch(chunk, isConstant(rest, 0)),
      ...this.#store(halfOf(chunk)),
    ];
    const use = (chunk: Expr, count: Expr, copies: number): Block => {
      const head: Stmt[] = [];
      const half = named('half', halfOf(chunk), head);
      return [...head, ...this.#consume(chunk, half, count, copies)];
    };
    const hasRest = op('gt', rest, int(0));
    return [
      ...countUp('next', int(0), plus(chunks, int(1)), (next) => [
        when(
          isFetcher,
          [when(op('or', op('lt', next, chunks), hasRest), fill(next))],
          [when(op('and', isWorker, op('gt', next, int(0))), use(plus(next, int(-1)), int(this.depth), this.#factor))],
        ),
        BARRIER,
      ]),
      when(hasRest, [when(isWorker, use(chunks, rest, Math.min(4, this.#factor))), BARRIER]),
    ];
  }

  #flush(chunk: Expr, count: Expr): Block {
    return this.rows.flatMap((stage) =>
      stage.flush(this.tiling.origin, (column) => {
        const inColumn = (root: Expr): Expr =>
          rewriteExpr(root, (expr) => (isRead(expr, this.counted.counter) ? this.#counterAt(chunk, column) : expr));
        const isRun = isConstant(count, this.depth) ? TRUE : op('lt', column, count);
        return { index: inColumn(stage.row.index), test: allOf([isRun, inColumn(stage.row.test)]) };
      }),
    );
  }

  #registers(): Block {
    return this.stages.flatMap(({ held }) => held.map((value) => declare(value, constant(value.type, 0))));
  }

  #store(half: Expr): Block {
    return this.stages.flatMap((stage) => stage.store(half));
  }

  /** Whether every item makes this load in every iteration, and is proven to stay in bounds. */
  #isProven({ source: { fields, length } }: Stage): boolean {
    const { body } = this.counted.loop;
    const always = body.flatMap(exprsOf);
    const isProven = ({ uses }: Field): boolean =>
      always.some((root) => someExpr(root, (expr) => uses.includes(expr) && this.tiling.isProven(expr)));
    return !jumpsOut(body) && fields.length === length && fields.every(isProven);
  }

  /** A chunk or a tile that may be cut short loads past what the items would, and so loses their proofs. */
  #fetch(chunk: Expr, isWhole: boolean): Block {
    const { counted } = this;
    const { grid, origin } = this.tiling;
    return this.stages.flatMap((stage) => {
      const { value, dimension, spacing } = stage.source;
      const inBounds = isWhole && this.#isProven(stage) && !(dimension !== undefined && grid.ragged(dimension));
      const leafAt = (expr: Expr, step: Expr, place: Expr): Expr => {
        if (isRead(expr, counted.counter)) return this.#counterAt(chunk, step);
        if (expr.kind !== 'builtin' || expr.name !== 'globalId') return expr;
        return expr.dimension === dimension ? plus(origin[dimension], place) : origin[expr.dimension];
      };
      const valueAt = (place: Expr): Expr => {
        if (value.kind !== 'load') return withSafeLoads(value);
        const index = withSafeLoads(value.index);
        return load(value.array, dimension === undefined ? plus(index, times(place, spacing)) : index, inBounds);
      };
      const isPlain = dimension === undefined || (value.kind === 'load' && !someExpr(value, isQuotient));
      const shared = valueAt(int(0));
      return stage.fetches.flatMap(({ wanted, step, place, values }) => {
        const leaf = (expr: Expr, i: number, j: number): Expr => leafAt(expr, plus(step, int(i)), plus(place, int(j)));
        const elements = new Elements(
          (expr) => isRead(expr, counted.counter),
          (expr) => dimension !== undefined && isGlobalId(expr, dimension),
          leaf,
        );
        const element = (i: number, j: number): Expr =>
          isPlain ? rewriteExpr(valueAt(plus(place, int(j))), (expr) => leaf(expr, i, j)) : elements.at(shared, i, j);
        const loads = values.flatMap((row, i) => row.map((held, j) => assign(held, element(i, j))));
        return guarded(wanted, [...elements.head, ...loads]);
      });
    });
  }

  #counterAt(chunk: Expr, step: Expr): Expr {
    return counterAt(this.counted, plus(times(chunk, this.depth), step));
  }

  /** An iteration's staged loads come first, outside any branch, where a thread's items can share them. */
  #consume(chunk: Expr, half: Expr, count: Expr, copies: number): Block {
    return inRounds(count, copies, (step) => {
      const loads = this.stages.flatMap((stage) => {
        const { dimension, fields } = stage.source;
        return fields.map((field) => {
          const place = dimension === undefined ? int(field.offset) : builtin('localId', dimension);
          return declare(this.#values.get(field)!, load(stage.array, stage.indexOf(half, step, place), true));
        });
      });
      const place = this.rows.length > 0 ? [declare(this.#step, step)] : [];
      return iteration([...place, ...loads, ...this.#body], this.counted.counter, this.#counterAt(chunk, step));
    });
  }
}
