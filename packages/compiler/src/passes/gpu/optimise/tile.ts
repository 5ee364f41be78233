/**
 * Stages a loop's shared loads through group memory, a chunk of iterations at a time.
 *
 * The threads of a group fetch each element once between them, in the order in which memory holds them.
 * The next chunk is fetched into registers while this one is in use. Each item still runs its own
 * iterations in their own order.
 */
import { assign, builtin, constant, countUp, declare, int, load, op, read, variable, when } from '../../../ir/build.js';
import type { Block, Dimension, Expr, Stmt } from '../../../ir/nodes.js';
import { exprsOf, mapExprs, mapOperands, rewriteExpr, rewriteStmts, someExpr } from '../../../ir/walk.js';
import { bodyWithoutContinue, constantTrips, counterAt, iteration, jumpsOut, tripCount } from '../../iterations.js';
import type { Variant } from '../contract.js';
import { guarded, named } from '../direct.js';
import { type Grid, plus, product, times, unsigned } from '../grid.js';
import { type Context, listNames, type Outcome } from './context.js';
import { affordableFactor, inRounds } from './lengthen.js';
import { type Field, type TileableLoop, tileableLoops } from './shared-loads.js';
import { Stage } from './stage.js';
import { Survey, withSafeLoads } from './survey.js';

const BARRIER: Stmt = { kind: 'barrier', scope: 'local' };
const MIN_DEPTH = 4;
/** The most elements that one thread may hold for the next chunk. */
const MAX_FETCHED = 72;

export interface Tiling {
  readonly grid: Grid;
  readonly variant: Variant;
  /** The ids of the tile's first item. */
  readonly origin: readonly Expr[];
  /** Bytes of group memory that are free. */
  readonly room: number;
  /** Whether a load is proven to be in bounds for the items of the launch. */
  readonly isProven: (load: Expr) => boolean;
}

class TiledLoop {
  constructor(
    private readonly counted: TileableLoop,
    private readonly stages: readonly Stage[],
    private readonly depth: number,
    private readonly tiling: Tiling,
  ) {}

  build(): Block {
    const { counted, stages, depth } = this;
    const { grid, variant } = this.tiling;
    const held = stages.flatMap((stage) => stage.held);
    const head = held.map((value) => declare(value, constant(value.type, 0)));
    const known = constantTrips(counted);
    const trips = named('trips', tripCount(counted), head);
    const chunks = known === undefined ? named('chunks', unsigned('div', trips, int(depth)), head) : int(known / depth);
    const rest = known === undefined ? op('sub', trips, times(chunks, depth)) : int(known % depth);
    const factor = affordableFactor(counted.loop.body, product(grid.items), Math.min(variant.unroll, depth));

    const use = (chunk: Expr, count: Expr, copies: number, meanwhile: Block): Block => [
      ...stages.flatMap((stage) => stage.store()),
      BARRIER,
      ...meanwhile,
      ...inRounds(count, copies, (step) => this.consume(chunk, step)),
      BARRIER,
    ];
    const whole = countUp('chunk', int(0), chunks, (chunk) => {
      // The last chunk is fetched twice, which costs less than a branch.
      const before: Stmt[] = [];
      const next = named('next', op('min', plus(chunk, int(1)), plus(chunks, int(-1))), before);
      return use(chunk, int(depth), factor, [...before, ...this.fetch(next, true)]);
    });
    return [
      ...head,
      when(op('gt', chunks, int(0)), [
        ...this.fetch(int(0), true),
        ...(known === depth ? use(int(0), int(depth), factor, []) : whole),
      ]),
      when(op('gt', rest, int(0)), [...this.fetch(chunks, false), ...use(chunks, rest, 1, [])]),
      assign(counted.counter, counterAt(counted, trips)),
    ];
  }

  /** Whether every item makes this load in every iteration, and is proven to stay in bounds. */
  private isProven({ source: { fields, length } }: Stage): boolean {
    const { body } = this.counted.loop;
    const always = body.flatMap(exprsOf);
    const isProven = ({ uses }: Field): boolean =>
      always.some((root) => someExpr(root, (expr) => uses.includes(expr) && this.tiling.isProven(expr)));
    return !jumpsOut(body) && fields.length === length && fields.every(isProven);
  }

  private fetch(chunk: Expr, isWhole: boolean): Block {
    const { counted } = this;
    const { grid, origin } = this.tiling;
    const lastPlace = (d: Dimension): Expr => op('sub', plus(plus(grid.start(d), grid.extent(d)), int(-1)), origin[d]);
    return this.stages.flatMap((stage) => {
      const { closed, dimension } = stage.source;
      const isRagged = dimension !== undefined && grid.ragged(dimension);
      // Keeping the ids in the launch keeps the proof, at no cost in the loop, but it would break up a vector.
      const inBounds = isWhole && this.isProven(stage) && !(isRagged && stage.fetchesVectors);
      const index = withSafeLoads(closed.index);
      const element = (step: Expr, place: Expr): Expr =>
        rewriteExpr(load(closed.array, dimension === undefined ? plus(index, place) : index, inBounds), (expr) => {
          if (expr.kind === 'variable' && expr.variable === counted.counter) {
            return counterAt(counted, plus(times(chunk, this.depth), step));
          }
          if (expr.kind !== 'builtin' || expr.name !== 'globalId') return expr;
          if (expr.dimension !== dimension) return origin[expr.dimension];
          return plus(origin[dimension], inBounds && isRagged ? op('min', place, lastPlace(dimension)) : place);
        });
      return stage.fetches.flatMap(({ wanted, step, place, values }) => {
        const loads = values.flatMap((row, i) =>
          row.map((value, j) => assign(value, element(plus(step, int(i)), plus(place, int(j))))),
        );
        return guarded(wanted, loads);
      });
    });
  }

  /** One iteration. Its staged loads come first, outside any branch, where a thread's items can share them. */
  private consume(chunk: Expr, step: Expr): Block {
    const { counted } = this;
    const staged = new Map<Expr, Expr>();
    const loads = this.stages.flatMap((stage) => {
      const { closed, dimension, fields } = stage.source;
      return fields.map(({ offset, uses }) => {
        const value = variable(closed.array.name, closed.type);
        const place = dimension === undefined ? int(offset) : builtin('localId', dimension);
        for (const use of uses) staged.set(use, read(value));
        return declare(value, load(stage.array, stage.indexOf(step, place), true));
      });
    });
    const replace = (expr: Expr): Expr => staged.get(expr) ?? mapOperands(expr, replace);
    const body = rewriteStmts(bodyWithoutContinue(counted.loop), (stmt) => mapExprs(stmt, replace));
    return [...loads, ...iteration(body, counted.counter, counterAt(counted, plus(times(chunk, this.depth), step)))];
  }
}

const bytesOf = (stages: readonly Stage[]): number => stages.reduce((bytes, { size }) => bytes + 4 * size, 0);

/** The deepest stages, up to the variant's depth, that fit in group memory and in registers. */
function fitStages(
  counted: TileableLoop,
  survey: Survey,
  { grid, variant, room }: Tiling,
): { stages: Stage[]; depth: number } | undefined {
  const loads = counted.loads.filter(({ dimension }) => dimension === undefined || grid.tile[dimension] % 4 === 0);
  for (let depth = variant.depth; depth >= MIN_DEPTH && loads.length > 0; depth /= 2) {
    if (depth > (constantTrips(counted) ?? Infinity)) continue;
    const stages = loads.map((source) => new Stage(source, counted.counter, depth, grid, survey));
    const fetched = stages.flatMap((stage) => stage.held);
    if (bytesOf(stages) <= room && fetched.length <= MAX_FETCHED) return { stages, depth };
  }
  return undefined;
}

/** The body must have been through `speculate`, so that all threads reach its steady loops. */
export function tile(body: Block, context: Context, tiling: Tiling): Outcome {
  const survey = new Survey(body, context);
  const loops = tileableLoops(survey, context);
  if (loops.length === 0) return 'no loop that all items run in step has loads that they share';

  const replacements = new Map<Stmt, Block>();
  const texts: string[] = [];
  let { room } = tiling;
  for (const counted of loops) {
    const fitted = fitStages(counted, survey, { ...tiling, room });
    if (!fitted) continue;
    const { stages, depth } = fitted;
    const bounds = { from: survey.expand(counted.from), to: survey.expand(counted.to) };
    replacements.set(counted.loop, new TiledLoop({ ...counted, ...bounds }, stages, depth, tiling).build());
    room -= bytesOf(stages);
    texts.push(`${listNames(stages.map(({ source }) => source.closed.array))}, ${depth} iterations at a time`);
  }
  if (texts.length === 0) return 'the shared loads do not fit in group memory';
  const rewritten = rewriteStmts(body, (stmt) => replacements.get(stmt) ?? stmt);
  return { body: rewritten, text: `staged through group memory: ${texts.join('; ')}` };
}
