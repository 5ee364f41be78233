/**
 * Combines atomics before they reach global memory.
 *
 * Those on one element accumulate in a register, then across the subgroup and the group. Those on a small
 * array go to bins in group memory. Either way a group touches each global element at most once. `reserve.ts` does
 * the same where the old values are used, and `fixed-point.ts` serves the float sums that have too many bins.
 */
import { powerOfTwoAbove } from '../../../../format/src/contracts/schedule.js';
import { withSafeLoads } from '../../loops/item-analysis.js';
import {
  assign,
  atomic,
  BARRIER,
  builtin,
  constant,
  countUp,
  declare,
  int,
  load,
  named,
  op,
  plus,
  read,
  store,
  times,
  variable,
  when,
} from '../../ir/build.js';
import { replaceBuiltins } from '../../ir/ids.js';
import type { Block, Expr, IrArray, IrKernel, Stmt, Variable } from '../../ir/nodes.js';
import { ELEMENT_BYTES, valueType } from '../../ir/types.js';
import { rewriteStmts } from '../../ir/walk.js';
import type { GpuContext } from '../context.js';
import { listNames } from '../../loops/context.js';
import { type Grid, product } from '../grid.js';
import { type Combiner, combinerOf, isSomething, neutralOf } from './combiners.js';
import { FixedPointSums } from './fixed-point.js';
import type { AtomicGroup } from './reducible.js';
import { Reservation } from './reserve.js';
import type { Scheduled } from '../scheduled.js';

const THREAD = builtin('threadIndex');
const MAX_CELLS = 32;
/** Few bins are kept in several copies, up to this many words, so that neighbouring threads seldom meet. */
const COPIED_WORDS = 2048;
const MAX_COPIES = 32;
/** The widest subgroup that WGSL allows. A smaller group might leave lanes empty. */
const MAX_SUBGROUP = 128;

/** A bad index has faulted already, so the atomic is only kept from other memory. */
function apply({ array, combiner }: AtomicGroup, index: Expr, total: Expr): Stmt {
  return when(isSomething(total, combiner), [atomic(combiner.atomic, { array, index }, [combiner.decode(total)])]);
}

type Update = (index: Expr, coded: Expr) => Stmt | Block;

export class Reduction {
  /** Code for the start and the end of a thread, and for each of its tiles. */
  readonly opening: Stmt[] = [];
  readonly closing: Stmt[] = [];
  readonly tileOpening: Stmt[] = [];
  readonly #tileClosing: Stmt[] = [];
  /** Bytes of group memory that are still free. */
  room: number;
  readonly #threads: number;
  readonly #updates = new Map<IrArray, Update>();
  readonly #inRegisters: IrArray[] = [];
  readonly #inBins: IrArray[] = [];
  readonly #inScratch: FixedPointSums;
  readonly #reservation?: Reservation;

  constructor(
    private readonly targets: readonly AtomicGroup[],
    private readonly grid: Grid,
    private readonly context: GpuContext,
    room: number,
  ) {
    this.room = room;
    this.#threads = product(grid.threads);
    this.#inScratch = new FixedPointSums(context);
    for (const target of targets) {
      if (target.deferral) {
        this.#reservation = new Reservation(target.deferral, context, this.#threads, this.#usesSubgroups, this.room);
        this.room -= this.#reservation.groupBytes;
        continue;
      }
      const update = this.#register(target) ?? this.#bins(target) ?? this.#inScratch.take(target);
      if (update) this.#updates.set(target.standIn, update);
    }
  }

  /** Whether anything is kept from one tile to the next, so that a group gains by taking many. */
  get spansTiles(): boolean {
    return this.closing.length > 0;
  }

  /** What it does, unless that is nothing. */
  get text(): string | undefined {
    const across = this.#usesSubgroups ? 'subgroups' : 'group memory';
    const parts = [
      this.#inRegisters.length > 0 && `${listNames(this.#inRegisters)} combined in registers, then through ${across}`,
      this.#inBins.length > 0 && `${listNames(this.#inBins)} counted in bins for each group`,
      this.#inScratch.text,
      this.#reservation?.text,
    ];
    return parts.filter(Boolean).join('; ') || undefined;
  }

  get #usesSubgroups(): boolean {
    return this.context.device.subgroups && this.#threads >= MAX_SUBGROUP;
  }

  /** The dispatches that complete the work. */
  followers(kernel: IrKernel): Scheduled[] {
    return this.#inScratch.followers(kernel);
  }

  /** `first` holds the ids of the thread's first item. */
  tileClosing(first: readonly Expr[]): Block {
    return replaceBuiltins(this.#tileClosing, { globalId: first });
  }

  /** Replaces the atomics of a thread, whose items are interleaved already. All of a group must reach the code's end. */
  finish(thread: Block): Block {
    return rewriteStmts(this.#reservation?.finish(thread) ?? thread, (stmt) => {
      if (stmt.kind !== 'atomic') return stmt;
      const update = this.#updates.get(stmt.array);
      if (!update)
        return { ...stmt, array: this.targets.find(({ standIn }) => standIn === stmt.array)?.array ?? stmt.array };
      const head: Stmt[] = [];
      const operand = named('', stmt.operands[0], head);
      return head.concat(update(stmt.index, combinerOf(stmt.op, valueType(stmt.array.element))!.encode(operand)));
    });
  }

  #groupArray(name: string, { type }: Combiner, words: number): IrArray | undefined {
    const bytes = ELEMENT_BYTES[type] * Math.max(4, words);
    if (bytes > this.room) return undefined;
    this.room -= bytes;
    return { name, element: type, space: 'group', length: int(words) };
  }

  #register(target: AtomicGroup): Update | undefined {
    const { cell, combiner, array } = target;
    const { grid } = this;
    if (!cell || cell.ids.some((d) => grid.items[d] > 1) || this.#inRegisters.length >= MAX_CELLS) return undefined;
    const total = variable(`${array.name}_total`, combiner.type, true);
    const index = withSafeLoads(cell.index);
    const wholeGroup = cell.ids.every((d) => grid.threads[d] === 1);
    const closing = wholeGroup ? this.#acrossGroup(target, index, total) : [apply(target, index, read(total))];
    if (!closing) return undefined;
    const isLasting = cell.ids.length === 0;
    (isLasting ? this.opening : this.tileOpening).push(declare(total, neutralOf(combiner)));
    if (isLasting)
      this.closing.push(...replaceBuiltins(closing, { globalId: [grid.start(0), grid.start(1), grid.start(2)] }));
    else this.#tileClosing.push(...closing);
    this.#inRegisters.push(array);
    return (_, coded) => assign(total, op(combiner.op, read(total), coded));
  }

  #acrossGroup(target: AtomicGroup, index: Expr, own: Variable): Block | undefined {
    const { combiner } = target;
    const usesSubgroups = this.#usesSubgroups && combiner.type !== 'f64';
    const words = usesSubgroups ? 1 : this.#threads;
    const totals = this.#groupArray(`${target.array.name}_totals`, combiner, words);
    if (!totals) return undefined;
    const total = variable('total', combiner.type);
    const keep = (place: Expr, value: Expr): Stmt => store(totals, place, value, true);
    const finish = when(op('eq', THREAD, int(0)), [
      declare(total, load(totals, int(0), true)),
      keep(int(0), constant(total.type, 0)),
      apply(target, index, read(total)),
    ]);

    if (usesSubgroups) {
      const [part, first] = [variable('part', combiner.type), { array: totals, index: int(0), inBounds: true }];
      return [
        // Threads that took different ways may not have met again without it.
        BARRIER,
        { kind: 'subgroup', op: combiner.op, operands: [read(own)], result: part },
        when(op('eq', builtin('subgroupLane'), int(0)), [atomic(combiner.op, first, [read(part)])]),
        BARRIER,
        finish,
      ];
    }
    const tree: Stmt[] = [keep(THREAD, read(own)), BARRIER];
    for (let half = words / 2; half >= 1; half /= 2) {
      const pair = [THREAD, plus(THREAD, int(half))].map((place) => load(totals, place, true));
      tree.push(when(op('lt', THREAD, int(half)), [keep(THREAD, op(combiner.op, ...pair))]), BARRIER);
    }
    return [...tree, finish];
  }

  #bins(target: AtomicGroup): Update | undefined {
    const { combiner, array } = target;
    const count = this.context.memory.capacityOf(target.array);
    const copies = Math.max(
      1,
      Math.min(
        MAX_COPIES,
        COPIED_WORDS / count,
        powerOfTwoAbove(this.room / (4 * ELEMENT_BYTES[combiner.type])) / count,
      ),
    );
    const bins = this.#groupArray(`${array.name}_bins`, combiner, count * copies);
    if (!bins) return undefined;

    if (combiner.identity !== undefined) {
      const fill = (bin: Expr): Block => [store(bins, bin, neutralOf(combiner), true)];
      this.opening.push(...countUp('bin', THREAD, int(count * copies), fill, int(this.#threads)), BARRIER);
    }
    if (this.#inBins.push(array) === 1) this.closing.push(BARRIER);
    const flush = (round: Expr): Block => {
      const [bin, total] = [variable('bin', 'i32'), variable('total', combiner.type)];
      const parts = Array.from({ length: copies }, (_, copy) =>
        load(bins, plus(times(read(bin), copies), int(copy)), true),
      );
      const sum = parts.reduce((a, b) => op(combiner.op, a, b));
      return [
        declare(bin, plus(times(round, this.#threads), THREAD)),
        when(op('lt', read(bin), int(count)), [declare(total, sum), apply(target, read(bin), read(total))]),
      ];
    };
    this.closing.push(...countUp('round', int(0), int(Math.ceil(count / this.#threads)), flush));

    const isProven = target.atomics.every(({ inBounds }) => inBounds);
    return (index, coded) => {
      const bin = plus(times(index, copies), op('and', THREAD, int(copies - 1)));
      const update = atomic(combiner.op, { array: bins, index: bin, inBounds: true }, [coded]);
      return isProven ? update : when(op('below', index, int(count)), [update]);
    };
  }
}
