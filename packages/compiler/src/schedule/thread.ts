/** Deals the items of a tile to its threads, and builds the code that one thread runs for them. */
import { mapTriple, type Schedule } from '../../../format/src/contracts/schedule.js';
import { ItemAnalysis } from '../loops/item-analysis.js';
import {
  allOf,
  builtin,
  countUp,
  guarded,
  int,
  isConstant,
  named,
  op,
  plus,
  times,
  TRUE,
  unsigned,
  when,
} from '../ir/build.js';
import { cloneBlock } from '../ir/clone.js';
import { DIMENSIONS, replaceBuiltins } from '../ir/ids.js';
import type { Block, Expr, Stmt } from '../ir/nodes.js';
import { rewriteStmts } from '../ir/walk.js';
import type { GpuContext } from './context.js';
import { hasLoops } from '../ir/loops.js';
import type { PassLog } from './pass-log.js';
import { lengthen } from '../loops/lengthen.js';
import type { Reduction } from './atomics/reduce.js';
import { digits, type Grid, product } from './grid.js';
import { assumeInterior, type Interior, interiorTest } from '../loops/interior.js';
import { jam, type Lanes } from '../loops/jam.js';
import { withoutLightBranches } from '../loops/without-branch.js';
import type { Traits } from './search/traits.js';
import { type Roles, rolesOf } from './staging/roles.js';
import type { Padded } from './staging/padding.js';
import { repairing, type ThreadItems } from './staging/repair.js';
import type { Corners } from './staging/reach.js';
import { stageShortRows } from './staging/rows.js';
import { speculate } from './staging/speculate.js';
import { tile } from './staging/tile.js';

const IDS = DIMENSIONS.map((d) => builtin('globalId', d));

export interface Work {
  /** The code for any item of the range. */
  readonly item: Block;
  /** The code for items away from its edges, if that is much better. */
  readonly interior?: Interior;
  /** The code to stage, if guards have moved into its operands. */
  readonly padded?: Padded;
  readonly traits: Traits;
}

/** Puts each 32 threads in a patch of 8 x 4, which reads fewer different words of group memory than a row does. */
function compactPosition(grid: Grid): Expr[] {
  const position = grid.threadPosition();
  const [along, across] = [grid.threads[grid.axes[0]], grid.threads[grid.axes[1]]];
  if (along <= 8 || along % 8 !== 0 || across % 4 !== 0) return position;
  const [x, y, patchX, patchY] = digits(builtin('threadIndex'), [8, 4, along / 8, across / 4].map(int));
  position[grid.axes[0]] = plus(times(patchX, 8), x);
  position[grid.axes[1]] = plus(times(patchY, 4), y);
  return position;
}

/** The last of `count` ids, or the last that an `i32` holds. */
function lastOf(first: Expr, count: number): Expr {
  return plus(op('min', first, int(2 ** 31 - count)), int(count - 1));
}

export class ThreadBuilder {
  readonly #head: Stmt[] = [];
  readonly #roles: Roles;
  /** By dimension: how many of a thread's items are neighbours, before a gap for the other threads' items. */
  readonly #runs: readonly number[];
  readonly #corners: Corners;
  readonly #origin: readonly Expr[];
  readonly #first: readonly Expr[];
  readonly #lanes: readonly Lanes[];
  /** From a thread's first id to its last. */
  readonly #span: readonly number[];

  constructor(
    private readonly work: Work,
    private readonly schedule: Schedule,
    private readonly grid: Grid,
    position: readonly Expr[],
    private readonly context: GpuContext,
    private readonly passes: PassLog,
  ) {
    const head = this.#head;
    this.#roles = rolesOf(product(grid.threads), schedule.loop);
    this.#runs = mapTriple((d) => schedule.range[grid.axes.indexOf(d)].lanes);
    const isCompact = schedule.loop.staged > 0 && !schedule.stagesStores;
    const places = (isCompact ? compactPosition(grid) : grid.threadPosition()).map((place, d) =>
      named(`place${d}`, times(place, this.#runs[d]), head),
    );
    const first = DIMENSIONS.map((d) => plus(grid.start(d), times(position[d], grid.tile[d])));
    this.#corners = { first, last: first.map((id, d) => lastOf(id, grid.tile[d])) };
    this.#origin = first.map((id, d) => named(`origin${d}`, id, head));
    this.#first = DIMENSIONS.map((d) => named(`id${d}`, plus(this.#origin[d], places[d]), head));
    const offsets = DIMENSIONS.map((d) => {
      const run = this.#runs[d];
      return Array.from({ length: grid.items[d] }, (_, i) => (i % run) + (i - (i % run)) * grid.threads[d]);
    });
    this.#span = offsets.map((each) => each.at(-1)!);
    this.#lanes = offsets.map((each, d) =>
      each.map((offset) => ({
        globalId: named(`id${d}`, plus(this.#first[d], int(offset)), head),
        localId: plus(places[d], int(offset)),
      })),
    );
  }

  build(reduction: Reduction): Block {
    const { interior, traits } = this.work;
    const count = product(this.grid.items);
    const staged = this.schedule.loop.staged > 0;
    const inStep = staged || (count > 1 && traits.hasUniformLoops && !interior);
    const body = inStep
      ? this.#inStep(reduction.room)
      : count > 1
        ? this.#versioned(reduction)
        : this.#alone(reduction.room);
    const placed = replaceBuiltins(body, { tileFirst: this.#corners.first, tileLast: this.#corners.last });
    return [
      ...this.#head,
      ...reduction.tileOpening,
      ...reduction.finish(placed),
      ...reduction.tileClosing(this.#first),
    ];
  }

  #inRange(ids: readonly Expr[]): Expr {
    const { grid } = this;
    const offset = (d: 0 | 1 | 2): Expr => (grid.shape.whole ? ids[d] : op('sub', ids[d], grid.start(d)));
    const inside = DIMENSIONS.map((d) => (grid.ragged(d) ? op('below', offset(d), grid.extent(d)) : TRUE));
    return allOf([this.#roles.isWorker, ...inside]);
  }

  #guardedItem(): Block {
    return guarded(this.#inRange(IDS), this.work.item);
  }

  #lengthened(item: Block): Block {
    const { schedule, context, grid } = this;
    if (schedule.loop.unroll === 1) return item;
    return this.passes.run('lengthen', item, (body) =>
      lengthen(body, context, product(grid.items), schedule.loop.unroll),
    );
  }

  #jam(item: Block): Block {
    return jam(item, this.#lanes, this.context.memory, this.context.axes);
  }

  #alone(room: number): Block {
    const item = this.#lengthened(this.#guardedItem());
    const staged = this.schedule.stagesStores
      ? this.passes.run('tile', item, (body) => stageShortRows(body, this.context, this.grid, this.#origin, room))
      : item;
    return replaceBuiltins(staged, { globalId: this.#first });
  }

  /** All threads run the uniform loops for all their items, in the range or not. */
  #inStep(room: number): Block {
    const { context, passes, grid, schedule } = this;
    const padded = schedule.loop.staged > 0 ? this.work.padded : undefined;
    if (padded) passes.note('pad', true, padded.text);
    const analysis = new ItemAnalysis(padded?.body ?? this.work.item, context);
    const { body: speculated, isProven, activeIn } = speculate(analysis, this.#inRange(IDS), this.#corners);
    const opened = rewriteStmts(speculated, (stmt) => {
      const repair = stmt.kind === 'loop' && padded?.repairs.get(stmt.label);
      return repair ? [stmt, ...repairing(repair, activeIn.get(stmt.label)!, this.#items())] : stmt;
    });
    const end = opened.findLastIndex((stmt) => hasLoops([stmt])) + 1;
    const [loops, ending] = [opened.slice(0, end), opened.slice(end)];
    const body = [...loops, ...this.#withInterior(ending, loops)];
    const { stagesStores = false } = schedule;
    const tiling = {
      grid,
      roles: this.#roles,
      loop: schedule.loop,
      stagesStores,
      origin: this.#origin,
      room,
      isProven,
    };
    const staged = schedule.loop.staged > 0 ? passes.run('tile', body, (each) => tile(each, context, tiling)) : body;
    return this.#jam(staged === body ? this.#lengthened(body) : staged);
  }

  /** Frees the code after the loops from its guards, for threads whose items all pass them. */
  #withInterior(ending: Block, before: Block): Block {
    if (!this.context.enabled('interior') || product(this.grid.items) === 1) return ending;
    const { body, assumptions } = assumeInterior(cloneBlock(ending), this.context, before);
    if (assumptions.length === 0) return ending;
    this.passes.note('interior', true, 'threads away from the edges finish without guards');
    return [when(interiorTest(assumptions, this.#first, this.#span), body, ending)];
  }

  /** Whether all the items from these ids on, as far as `span`, are in the range and in the interior. */
  #isInside(first: readonly Expr[], span = this.#span): Expr {
    const last = first.map((id, d) => plus(id, int(span[d])));
    return allOf([this.#inRange(last), interiorTest(this.work.interior?.assumptions ?? [], first, span)]);
  }

  /** The ids of one of the items of the thread whose first item has these ids. */
  #idsOf(first: readonly Expr[], number: Expr, head: Stmt[]): Expr[] {
    const { grid } = this;
    return digits(number, grid.items.map(int)).map((lane, d) => {
      const run = this.#runs[d];
      const [near, far] = digits(lane, [int(run), int(grid.items[d] / run)]);
      return named(`id${d}`, plus(first[d], plus(near, times(far, run * grid.threads[d]))), head);
    });
  }

  #items(): ThreadItems {
    const { items, threads } = this.grid;
    const numbers = DIMENSIONS.filter((d) => items[d] > 1).map((d) => {
      const run = this.#runs[d];
      const [near, far] = digits(op('sub', IDS[d], this.#first[d]), [int(run * threads[d]), int(items[d] / run)]);
      return times(plus(near, times(far, run)), product(items.slice(0, d)));
    });
    return {
      count: product(items),
      own: numbers.reduce(plus, int(0)),
      idsOf: (number, head) => this.#idsOf(this.#first, number, head),
    };
  }

  #oneItem(first: readonly Expr[], number: Expr): Block {
    const head: Stmt[] = [];
    const globalId = this.#idsOf(first, number, head);
    const item = this.work.interior ? withoutLightBranches(this.#guardedItem()) : this.#guardedItem();
    return [...head, ...replaceBuiltins(cloneBlock(item), { globalId })];
  }

  /** Threads whose items are all inside interleave them. The other items run one by one. */
  #versioned(reduction: Reduction): Block {
    const { grid, work } = this;
    const isInside = this.#isInside(this.#first);
    const together = this.#jam(this.#lengthened(work.interior?.body ?? work.item));
    if (work.interior)
      this.passes.note('interior', true, 'threads away from the edges skip guards, clamps and wrapping');
    if (isConstant(isInside, 1)) return together;

    const count = product(grid.items);
    // A total that belongs to one thread's ids must be fed by that thread.
    if (!work.interior || count > product(grid.threads) || reduction.tileOpening.length > 0) {
      return [
        when(
          isInside,
          together,
          countUp('item', int(0), int(count), (number) => this.#oneItem(this.#first, number)),
        ),
      ];
    }
    const tileIsInside = this.#isInside(
      this.#origin,
      grid.tile.map((length) => length - 1),
    );
    return [when(isInside, together), when(op('not', tileIsInside), this.#sharedEdges())];
  }

  /**
   * A thread at an edge that ran all its items in turn would keep its group waiting. So the threads form teams
   * with a member for each item, and the teams share out the group's threads, skewed so that both a row and a
   * column of them spread evenly.
   */
  #sharedEdges(): Block {
    const { grid } = this;
    const count = product(grid.items);
    const teams = product(grid.threads) / count;
    const [member, team] = digits(builtin('threadIndex'), [int(count), int(teams)]);
    return countUp('turn', int(0), int(count), (turn) => {
      const head: Stmt[] = [];
      const skew = unsigned('div', times(turn, teams), int(count));
      const owner = named('owner', plus(times(turn, teams), unsigned('rem', plus(team, skew), int(teams))), head);
      const first = grid
        .threadPosition(owner)
        .map((place, d) => named(`first${d}`, plus(this.#origin[d], times(place, this.#runs[d])), head));
      return [...head, when(op('not', this.#isInside(first)), this.#oneItem(first, member))];
    });
  }
}
