/**
 * Keeps a few long items from holding the device. A thread first works out how long its item's loops are. It runs a short
 * item itself, and queues any other for the dispatches that follow: a small team takes one of middling length, and a long
 * one is cut into parts for whole groups. Every way runs the whole item, so nothing but speed rests on that length.
 */
import { type Balance, powerOfTwoAbove } from '../../../../format/src/contracts/schedule.js';
import { uint } from '../../ir/bits.js';
import {
  assign,
  builtin,
  constant,
  convert,
  countUp,
  declare,
  fetchAdd,
  int,
  load,
  named,
  op,
  plus,
  read,
  store,
  times,
  TRUE,
  variable,
  when,
} from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { DIMENSIONS } from '../../ir/ids.js';
import { counterAt, tripCount } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Label, Stmt } from '../../ir/nodes.js';
import { declaredBy, isJump, mapBlocks, rewriteStmts, someStmt } from '../../ir/walk.js';
import { withSafeExprs } from '../../loops/item-analysis.js';
import { asCounted, rewriteCounted } from '../../loops/iterations.js';
import { Partials } from '../../loops/parallel/partials.js';
import type { GpuContext } from '../context.js';
import { digits, Grid, product } from '../grid.js';
import { deal } from './deal.js';
import type { Tier } from './kernels.js';
import { Mailboxes } from './program.js';
import { dealingOf } from './shared-loop.js';
import type { SharedLoop, Survey } from './survey.js';
import { type Team, unionInGroup } from './team.js';

/** An item that finds its queue full takes the next way, and at last runs in its own thread. */
const MAX_QUEUED = 2 ** 22;
const [MIN_PARTS, MAX_PARTS] = [2 ** 11, 2 ** 16];
/** Of one item. Its thread queues them one by one. */
const MAX_GROUPS = 512;

const scratch = (name: string, length: number): IrArray => ({
  name,
  element: 'i32',
  space: 'global',
  length: int(length),
  scratch: true,
});

/** The item without its effects, as far as it decides the lengths of these loops. Any other loop runs once, or not at all. */
function probe(item: Block, measured: ReadonlySet<Label>, into: Stmt[]): Expr {
  const length = variable('length', 'u32', true);
  const isMeasured = (stmt: Stmt): boolean => stmt.kind === 'loop' && measured.has(stmt.label);
  const visit = (block: Block): Block =>
    block.flatMap((stmt): Stmt | Block => {
      if (isMeasured(stmt)) return assign(length, op('max', read(length), convert(tripCount(asCounted(stmt)!), 'u32')));
      if (stmt.kind === 'loop') {
        const body = someStmt(stmt.body, isMeasured) ? visit(stmt.body) : [];
        return { kind: 'block', label: stmt.label, body };
      }
      if (isJump(stmt)) return { ...stmt, kind: 'break' };
      if (stmt.kind === 'atomic') return declaredBy(stmt).map((result) => declare(result, constant(result.type, 0)));
      return stmt.kind === 'check' || (stmt.kind === 'store' && stmt.array.space !== 'private')
        ? []
        : mapBlocks(stmt, visit);
    });
  into.push(declare(length, uint(0)), ...cloneBlock(withSafeExprs(visit(item))));
  return read(length);
}

/** A short row has several iterations' loads in flight, where its loop would wait for each in turn. */
function overlapped({ code, loops, isRunning }: SharedLoop, unroll: number): Block | undefined {
  const staysAsWritten = (stmt: Stmt): boolean =>
    stmt.kind === 'loop' ? !loops.has(stmt.label) : stmt.kind === 'atomic' && stmt.array.space === 'private';
  if (isRunning || someStmt(code, staysAsWritten)) return undefined;
  return rewriteCounted(code, (counted) => {
    const dealing = { ...dealingOf(counted, 1, unroll), threads: int(1), thread: int(0) };
    if (!dealing.mayRepeat) return undefined;
    const partials = new Partials(counted, loops.get(counted.loop.label)!);
    const rounds = deal(counted, dealing, (number, _, isFirst) => partials.iteration(number, isFirst));
    return [
      ...partials.opening,
      ...rounds,
      ...partials.closing,
      assign(counted.counter, counterAt(counted, tripCount(counted))),
    ];
  });
}

export class Queues {
  /** How many items of middling length are queued, and how many parts of long ones. */
  readonly #counts: IrArray = { ...scratch('queued', 2), scratch: undefined };
  readonly #items: IrArray;
  /** For each part: its item, the item's first part, and how many it has. That is 0 for an item that found no room. */
  readonly #parts: IrArray;
  readonly #room: readonly [items: number, parts: number];
  readonly #measured: readonly SharedLoop[];
  readonly #grid: Grid;

  constructor(
    private readonly survey: Survey,
    private readonly balance: Balance,
    private readonly context: GpuContext,
  ) {
    const loops = [...survey.loops.values()];
    this.#measured = loops.some(({ isUneven }) => isUneven) ? loops.filter(({ isUneven }) => isUneven) : loops;
    const longest = Math.max(...this.#measured.map((each) => each.longest));
    const parts = Math.min(
      MAX_PARTS,
      Math.max(MIN_PARTS, powerOfTwoAbove(Math.min(2 ** 30, (2 * longest) / balance.long))),
    );
    this.#room = [Math.min(MAX_QUEUED, product(context.shape.extent)), parts];
    this.#items = scratch('queuedItems', this.#room[0]);
    this.#parts = scratch('queuedParts', 3 * parts);
    this.#grid = new Grid(context.shape, [0, 1, 2], [1, 1, 1]);
  }

  /** The item for the first dispatch. */
  sorting(unroll: number, areInterleaved: boolean): Block {
    const { short, long, part } = this.balance;
    const { item } = this.survey;
    const out: Stmt[] = [];
    const length = named(
      'length',
      probe(item, new Set(this.#measured.map(({ source }) => source.loop.label)), out),
      out,
    );
    const label: Label = { name: 'item' };
    const leave: Stmt = { kind: 'break', label };
    const head: Stmt[] = [];
    const offsets = DIMENSIONS.map((d) => op('sub', builtin('globalId', d), this.#grid.start(d)));
    const number = named(
      'item',
      plus(offsets[0], op('mul', this.#grid.extent(0), plus(offsets[1], op('mul', this.#grid.extent(1), offsets[2])))),
      head,
    );

    const inParts: Stmt[] = [];
    const wanted = part
      ? convert(op('min', plus(op('div', op('sub', length, uint(1)), uint(part)), uint(1)), uint(MAX_GROUPS)), 'i32')
      : int(1);
    const parts = named('parts', wanted, inParts);
    const first = fetchAdd('slot', this.#counts, int(1), parts, inParts);
    const end = named('', plus(first, parts), inParts);
    const fits = named('fits', op('le', end, int(this.#room[1])), inParts);
    const entry = (slot: Expr): Block =>
      [number, first, op('select', fits, parts, int(0))].map((value, field) =>
        store(this.#parts, plus(times(slot, 3), int(field)), value, true),
      );
    inParts.push(
      ...countUp({ name: 'slot', isRare: true }, first, named('', op('min', end, int(this.#room[1])), inParts), entry),
      when(fits, [leave]),
    );

    // Once the queue is full its count stops growing, and so cannot wrap round.
    const hasRoom = (queue: 0 | 1): Expr => op('lt', load(this.#counts, int(queue), true), int(this.#room[queue]));
    const whole: Stmt[] = [];
    const slot = fetchAdd('slot', this.#counts, int(0), int(1), whole);
    whole.push(when(op('lt', slot, int(this.#room[0])), [store(this.#items, slot, number, true), leave]));
    const queueing = [...head, when(op('gt', length, uint(long)), [when(hasRoom(1), inParts)]), ...whole];

    const own = rewriteStmts(item, (stmt) => {
      const shared = stmt.kind === 'loop' && this.survey.loops.get(stmt.label);
      return (shared && shared.isUneven && overlapped(shared, unroll)) || stmt;
    });
    const isLong = op('gt', length, uint(short));
    // Items that a thread interleaves must not part at an atomic, so one that finds no room has code of its own.
    if (areInterleaved)
      return [...out, when(isLong, [{ kind: 'block', label, body: [...queueing, ...cloneBlock(item)] }], own)];
    return [...out, { kind: 'block', label, body: [when(isLong, queueing), ...own] }];
  }

  /** For so many groups of this size. The long items go first, and to other groups than the first of the rest. */
  tiers(groups: number, groupSize: number): Tier[] {
    const own = builtin('workgroupId');
    const mailboxes = new Mailboxes(this.#room[1]);
    const long: Tier = {
      threads: groupSize,
      spreads: this.balance.part !== undefined,
      tasks: (team, run) =>
        this.#everySlot(1, team, own, groups, (slot, _, head) => {
          const [number, first, parts] = ['item', 'firstPart', 'parts'].map((name, field) =>
            named(name, load(this.#parts, plus(times(slot, 3), int(field)), true), head),
          );
          const spread = long.spreads
            ? { part: named('part', op('sub', slot, first), head), parts, first, mailboxes }
            : undefined;
          return run({ ids: this.#idsOf(number, head), exists: op('gt', parts, int(0)), spread });
        }),
    };
    const middling: Tier = {
      threads: this.balance.threads,
      spreads: false,
      tasks: (team, run) =>
        this.#everySlot(0, team, op('sub', int(groups - 1), own), groups, (slot, exists, head) =>
          run({ ids: this.#idsOf(named('item', load(this.#items, slot), head), head), exists }),
        ),
    };
    return [long, middling];
  }

  #idsOf(number: Expr, into: Stmt[]): Expr[] {
    const offsets = digits(
      number,
      DIMENSIONS.map((d) => this.#grid.extent(d)),
    );
    return DIMENSIONS.map((d) => named(`id${d}`, plus(this.#grid.start(d), offsets[d]), into));
  }

  #everySlot(
    queue: 0 | 1,
    team: Team,
    group: Expr,
    groups: number,
    each: (slot: Expr, exists: Expr, head: Stmt[]) => Block,
  ): Block {
    const out: Stmt[] = [];
    const queued = convert(op('min', load(this.#counts, int(queue), true), int(this.#room[queue])), 'u32');
    const given = op('select', op('eq', builtin('threadIndex'), int(0)), queued, uint(0));
    const count = named('queued', convert(unionInGroup('queued', given, out), 'i32'), out);
    team.group.isBusy = true;
    const body = (first: Expr): Block => {
      const head: Stmt[] = [];
      const slot = named('slot', plus(first, team.index), head);
      const code = each(slot, team.count > 1 ? op('lt', slot, count) : TRUE, head);
      return [...head, ...code];
    };
    return [...out, ...countUp('slots', times(group, team.count), count, body, int(groups * team.count))];
  }
}
