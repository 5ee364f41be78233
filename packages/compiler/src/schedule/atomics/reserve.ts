/**
 * Gives deferred additions their old values with one global atomic for each element, group and tile.
 *
 * Each addition first takes its place among the group's in group memory. One thread then reserves the group's total, and
 * each addition resumes from there. Until then it waits in registers or, if it is in a loop, in a queue of its thread's.
 */
import { AffineAnalysis } from '../../analysis/affine.js';
import {
  assign,
  atomic,
  BARRIER,
  builtin,
  constant,
  convert,
  countUp,
  declare,
  fetchAdd,
  guarded,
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
import { definedIn } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Stmt, Variable } from '../../ir/nodes.js';
import { mapBlocks, rewriteStmts } from '../../ir/walk.js';
import { listNames } from '../../loops/context.js';
import { type Deferral, type Deferred, isDeferred, resume, type Site, undeferred } from '../../loops/deferral/index.js';
import { addTo, Queue } from '../../loops/deferral/queue.js';
import type { GpuContext } from '../context.js';
import { ITEMS_PRIVATE_BYTES, privateBytes } from '../private-bytes.js';
import { inSubgroup } from '../subgroups.js';

const THREAD = builtin('threadIndex');
/** With more counters than this, a tile has too few additions for each. */
const MOST_BINS = 2048;
/** A thread whose queue is full empties it with an atomic of its own. */
const QUEUED = 16;
/** A subgroup has at most 128 threads, so a byte can count those that add 1. */
const COUNTS_IN_WORD = 4;

/** An addition that a thread may have come to. */
interface Held {
  readonly site: Site;
  readonly isMet: Expr;
  readonly index: Expr;
  readonly amount: Expr;
  readonly values: readonly Expr[];
  /** What the group's earlier additions to its element come to. */
  readonly offset: Variable;
}

export function paysToReserve({ body, scattered, repeats }: Deferral, context: GpuContext): boolean {
  if (repeats) return scattered.length === 0 && privateBytes(body) <= ITEMS_PRIVATE_BYTES;
  return scattered.every((array) => context.memory.capacityOf(array) <= MOST_BINS);
}

export class Reservation {
  /** It is 0 if the additions stay as they were written, for want of room. */
  readonly groupBytes: number;
  /** A bin for each cell, and then one for each element of the scattered counters. */
  readonly #totals: IrArray;
  readonly #olds: IrArray;
  readonly #firstBins = new Map<IrArray, number>();

  constructor(
    private readonly deferral: Deferral,
    private readonly context: GpuContext,
    private readonly threads: number,
    private readonly usesSubgroups: boolean,
    room: number,
  ) {
    let bins = deferral.cells.length;
    for (const array of deferral.scattered) {
      this.#firstBins.set(array, bins);
      bins += context.memory.capacityOf(array);
    }
    this.#totals = { name: 'reserved', element: 'i32', space: 'group', length: int(bins) };
    this.#olds = { ...this.#totals, name: 'reserved_from', scratch: true };
    const bytes = 2 * 16 * Math.ceil(bins / 4);
    this.groupBytes = bytes <= room ? bytes : 0;
  }

  get text(): string | undefined {
    const names = listNames(this.deferral.sites.map(({ array }) => array));
    return this.groupBytes > 0 ? `numbers from ${names} reserved once for each group` : undefined;
  }

  finish(thread: Block): Block {
    if (this.groupBytes === 0) return rewriteStmts(thread, (stmt) => (isDeferred(stmt) ? undeferred(stmt) : stmt));
    return this.deferral.repeats ? this.#inQueue(thread) : this.#inRegisters(thread);
  }

  #inQueue(thread: Block): Block {
    const queue = new Queue(this.deferral, 'private', QUEUED);
    const count = variable('queued', 'i32', true);
    const enqueue = (stmt: Deferred): Block => [
      ...queue.put(stmt, read(count)),
      assign(count, plus(read(count), int(1))),
      when(op('eq', read(count), int(QUEUED)), [...queue.drainAlone(int(QUEUED)), assign(count, int(0))]),
    ];
    const together = (totals: readonly Expr[], olds: readonly Variable[]): Block => {
      const out: Stmt[] = [];
      const offsets = totals.map((total, bin) => fetchAdd('joined', this.#totals, int(bin), total, out));
      const starts = olds.map((old, bin) => declare(old, plus(load(this.#olds, int(bin), true), offsets[bin])));
      return [...out, ...this.#reserve(), ...starts];
    };
    return [
      ...queue.arrays.map((array): Stmt => ({ kind: 'allocate', array })),
      declare(count, int(0)),
      ...rewriteStmts(thread, (stmt) => (isDeferred(stmt) ? enqueue(stmt) : stmt)),
      ...queue.drain(read(count), together),
    ];
  }

  #inRegisters(thread: Block): Block {
    const [affine, inner] = [new AffineAnalysis(thread), definedIn(thread)];
    const [head, held]: [Stmt[], Held[]] = [[], []];

    const hold = (stmt: Deferred): Block => {
      const saves: Stmt[] = [];
      const save = (value: Expr, name = ''): Expr => {
        const kept = variable(name, value.type, true);
        head.push(declare(kept, constant(value.type, 0)));
        saves.push(assign(kept, value));
        return read(kept);
      };
      const keep = (value: Expr): Expr => {
        const source = affine.resolve(value);
        const lasts = source.kind === 'variable' && !source.variable.mutable && !inner.has(source.variable);
        return lasts || source.kind === 'const' ? source : save(value, 'held');
      };
      const { site } = stmt;
      const [amount, ...values] = stmt.operands.map(keep);
      const index = site.cell ? int(0) : keep(stmt.index);
      // A bad index has faulted already.
      const isMet = save(
        site.cell || stmt.inBounds ? TRUE : op('below', index, int(this.context.memory.capacityOf(site.array))),
        'met',
      );
      held.push({
        site,
        isMet,
        index,
        amount: convert(amount, 'i32'),
        values,
        offset: variable('offset', 'i32', true),
      });
      return saves;
    };
    // The loops around a site are over the items at the range's edges.
    const visit = (block: Block, inLoop: boolean): Block =>
      block.flatMap((stmt) => {
        if (isDeferred(stmt)) return inLoop ? undeferred(stmt) : hold(stmt);
        return mapBlocks(stmt, (each) => visit(each, inLoop || stmt.kind === 'loop'));
      });
    const body = visit(thread, false);

    const { cells } = this.deferral;
    const binOf = ({ site, index }: Held): Expr =>
      site.cell ? int(cells.indexOf(site.cell)) : plus(index, int(this.#firstBins.get(site.array)!));
    const placeAlone = (each: Held): Stmt => {
      const out: Stmt[] = [];
      const offset = fetchAdd('joined', this.#totals, binOf(each), each.amount, out);
      return when(each.isMet, [...out, assign(each.offset, offset)]);
    };
    const oldOf = (each: Held): Expr =>
      convert(op('add', load(this.#olds, binOf(each), true), read(each.offset)), each.site.old.type);
    return [
      ...head,
      ...body,
      // Threads that took different ways may not have met again without it.
      ...(this.usesSubgroups && cells.length > 0 ? [BARRIER] : []),
      ...held.map(({ offset }) => declare(offset, int(0))),
      ...cells.flatMap((cell, bin) =>
        this.#placeTogether(
          held.filter(({ site }) => site.cell === cell),
          bin,
        ),
      ),
      ...held.filter(({ site }) => !site.cell).map(placeAlone),
      ...this.#reserve(),
      ...held.map((each) => when(each.isMet, resume(each.site, oldOf(each), each.values))),
    ];
  }

  /** Sets the offsets of the additions to one cell. In a subgroup, neighbours get neighbouring numbers, so their stores join. */
  #placeTogether(held: readonly Held[], bin: number): Block {
    const out: Stmt[] = [];
    let total = int(0);
    const place = ({ offset }: Held, before: Expr, all: Expr): void => {
      out.push(assign(offset, plus(total, before)));
      total = named('total', plus(total, all), out);
    };
    const own = ({ isMet, amount }: Held): Expr => op('select', isMet, amount, int(0));
    const areCounts = held.every(({ site }) => site.amount !== undefined);
    const lastLane = this.usesSubgroups ? inSubgroup('max', [builtin('subgroupLane')], out) : int(0);
    for (let first = 0; first < held.length; first += this.usesSubgroups && areCounts ? COUNTS_IN_WORD : 1) {
      if (!this.usesSubgroups) {
        place(held[first], int(0), own(held[first]));
        continue;
      }
      const some = held.slice(first, first + (areCounts ? COUNTS_IN_WORD : 1));
      const parts = some.map((each, i) =>
        areCounts ? op('select', each.isMet, int(1 << (8 * i)), int(0)) : own(each),
      );
      const word = named('', parts.reduce(plus), out);
      const earlier = inSubgroup('exclusiveAdd', [word], out);
      // The last lane has the total. NVIDIA's driver may misread the bytes of what `subgroupAdd` gives.
      const sums = [earlier, inSubgroup('shuffle', [plus(earlier, word), lastLane], out)];
      some.forEach((each, i) => {
        const count = (sum: Expr): Expr => times(op('and', op('shr', sum, int(8 * i)), int(255)), each.site.amount!);
        const [before, all] = areCounts ? sums.map(count) : sums;
        place(each, before, all);
      });
    }

    const joining: Stmt[] = [];
    const start = variable('start', 'i32', true);
    joining.push(assign(start, fetchAdd('joined', this.#totals, int(bin), total, joining)));
    const isFirst = this.usesSubgroups ? op('eq', builtin('subgroupLane'), int(0)) : TRUE;
    out.push(declare(start, int(0)), ...guarded(isFirst, joining), ...(this.usesSubgroups ? [BARRIER] : []));
    const shared = this.usesSubgroups ? inSubgroup('shuffle', [read(start), int(0)], out) : read(start);
    return [...out, ...held.map(({ offset }) => assign(offset, op('add', read(offset), shared)))];
  }

  /** Moves the group's totals to the counters, and leaves zeros for the next tile. */
  #reserve(): Block {
    const { cells, scattered, sites } = this.deferral;
    const move = (bin: Expr, array: IrArray, index: Expr): Block => {
      const [total, old] = [variable('total', 'i32'), variable('old', 'i32')];
      // Other amounts may come to zero, and their items still want the old value.
      const isCount = sites.every(({ array: other, amount = 0 }) => other !== array || (amount > 0 && amount < 2 ** 8));
      const work = [...addTo({ array, index }, read(total), old), store(this.#olds, bin, read(old), true)];
      return [
        atomic('exchange', { array: this.#totals, index: bin, inBounds: true }, [int(0)], total),
        ...guarded(isCount ? op('ne', read(total), int(0)) : TRUE, work),
      ];
    };
    const ofCells = cells.map(({ array, index }, bin) =>
      when(op('eq', THREAD, int(bin % this.threads)), move(int(bin), array, index)),
    );
    const ofElements = scattered.flatMap((array) => {
      const each = (index: Expr): Block => move(plus(index, int(this.#firstBins.get(array)!)), array, index);
      return countUp('bin', THREAD, int(this.context.memory.capacityOf(array)), each, int(this.threads));
    });
    return [BARRIER, ...ofCells, ...ofElements, BARRIER];
  }
}
