/** Runs a loop backwards. It keeps only the state that the reverse of an iteration reads, which for a sum is none. */
import { assign, declare, int, named, op, read, variable } from '../../ir/build.js';
import { carriedBy, tripCount } from '../../ir/loops.js';
import type { Block, Count, Expr, IrArray, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { isInteger } from '../../ir/types.js';
import { blocksOf, rewriteStmts } from '../../ir/walk.js';
import { extentOf } from '../forms.js';
import { axisVariableOf, type Indexes } from '../indexes.js';
import { prune } from '../liveness.js';
import { isArray, writtenBy, zero, type Place } from '../places.js';
import { isRecurrence } from '../recurrences.js';
import { Checkpoints, type Logged, type Room } from './checkpoints.js';
import { compactionOf } from './compaction.js';
import { isPartitioned, readsAhead, readsBehind } from './dependences.js';
import type { Reverser, Sweeps, Values } from './index.js';
import { seriesOf, sumOfSeries, type Series } from './inductions.js';
import { exitOf, withoutExit } from './jumps.js';
import { isSteady } from './steady.js';
import { asUnbounded } from './trips.js';
import { logged, markAndRewind } from './undo.js';

/** For one loop of an item. */
const CPU_ROOM = { alone: { bytes: 2 ** 18, entries: 2 ** 21 }, many: { bytes: 2 ** 13, entries: 2 ** 11 } };

/** A guess at how often a block stores to some arrays. */
function storesOf(block: Block, arrays: readonly IrArray[], indexes: Indexes): number {
  return block.reduce((count, stmt) => {
    if (stmt.kind === 'store') return count + Number(arrays.includes(stmt.array));
    const inner = storesOf(blocksOf(stmt).flat(), arrays, indexes);
    return count + (inner > 0 && stmt.kind === 'loop' ? inner * indexes.meanTrips(stmt) : inner);
  }, 0);
}

const holdersFor = (targets: readonly Variable[]): Map<Variable, Variable> =>
  new Map(targets.map((target) => [target, variable(target.name, target.type, true)]));

export class LoopReversal {
  readonly #forward: Stmt[] = [];
  readonly #body: Block;
  /** With the values that its bounds have here. */
  readonly #count: Count | undefined;
  readonly #inductions = new Map<Variable, Series>();
  /** The other carried variables, and the value of each as the iteration that is being reversed starts. */
  readonly #starts = new Map<Variable, Variable>();
  readonly #trips = variable('trips', 'i32');
  /** The counter of the reversed loop. With a step of one, it takes the values that the loop's own did. */
  readonly #index: Variable;

  constructor(
    private readonly reverser: Reverser,
    private readonly loop: Loop,
    private readonly values: Values,
  ) {
    const { count } = loop;
    const valueOf = (expr: Expr): Expr => named('', reverser.current(expr, values), this.#forward);
    this.#body = withoutExit(loop);
    this.#count = count && { ...count, from: valueOf(count.from), to: valueOf(count.to) };
    this.#index = variable(count?.counter.name ?? 'step', 'i32', true);
    for (const carried of carriedBy(loop.body)) {
      const series = isInteger(carried.type) && seriesOf(loop, this.#body, carried, reverser.indexes);
      if (series) this.#inductions.set(carried, { ...series, first: valueOf(series.first) });
      else this.#starts.set(carried, variable(carried.name, carried.type));
    }
  }

  get #isUnit(): boolean {
    return Math.abs(this.#count?.step ?? 0) === 1;
  }

  /** The number, from 0, of the iteration that is being reversed. */
  get #number(): Expr {
    const index = read(this.#index);
    if (!this.#isUnit) return index;
    const { from, step } = this.#count!;
    return step > 0 ? op('sub', index, from) : op('sub', from, index);
  }

  /** The counter and the other integers that move in step with it, as an iteration starts. */
  #stepped(number: Expr, counter?: Expr): [Variable, Expr][] {
    const stepped = [...this.#inductions].map(([target, series]): [Variable, Expr] => [
      target,
      op('add', this.values.get(target)!, sumOfSeries(series, number)),
    ]);
    const count = this.#count;
    return count
      ? [...stepped, [count.counter, counter ?? op('add', count.from, op('mul', number, int(count.step)))]]
      : stepped;
  }

  /** It changes `values` to those after the loop. */
  sweeps(): Sweeps {
    const { reverser, loop } = this;
    const adjoints = reverser.adjointsSoFar();
    const head: Stmt[] = [];
    const inner: Values = new Map(this.values);
    for (const [target, value] of this.#stepped(this.#number, this.#isUnit ? read(this.#index) : undefined)) {
      const own = variable(target.name, target.type);
      head.push(declare(own, value));
      inner.set(target, read(own));
    }
    for (const [target, start] of this.#starts) inner.set(target, read(start));
    const reversed = [...head, ...reverser.block(this.#body, inner)];

    const { live } = prune(reversed, adjoints, reverser.undoing);
    const scalars = [...this.#starts].flatMap(([target, start]) => (live.has(start) ? target : []));
    const arrays = [...writtenBy([loop])].filter((array) => live.has(array));
    const isUnchanged = (array: IrArray): boolean =>
      isPartitioned(loop, array, reverser.indexes) || readsAhead(loop, array, reverser.indexes);
    if (scalars.length === 0 && arrays.every(isUnchanged)) return this.#withoutState(reversed, []);
    if (scalars.length === 0 && arrays.every((array) => readsBehind(loop, array, reverser.indexes))) {
      // No load sees these stores. The log still has the whole loop's entries, and no room for any twice.
      const isUnseen = (stmt: Stmt): boolean => stmt.kind === 'store' && arrays.includes(stmt.array);
      return this.#withoutState(
        rewriteStmts(reversed, (stmt) => (isUnseen(stmt) ? [] : stmt)),
        [],
        'after',
      );
    }
    const state = this.#closure([...scalars, ...arrays]);
    const canCarry = this.#hasFreeOrder() && ![...state].some(isArray);
    return canCarry ? this.#withoutState(reversed, [...state] as Variable[]) : this.#withState(reversed, state);
  }

  /** Where the reverse keeps the loop's order, it may compute some `carried` variables as it goes, such as a power of the data. */
  #withoutState(reversed: Block, carried: readonly Variable[], arraysFrom: 'before' | 'after' = 'before'): Sweeps {
    const [mark, rewind] = markAndRewind();
    const holders = holdersFor(carried);
    const firsts = [...holders].map(([target, holder]) => declare(holder, this.values.get(target)!));
    const advance = carried.length > 0 ? prune(this.#advance(this.#number, holders), holders.values()).body : [];
    const backward = this.#backward([...this.#declareStarts(holders), ...reversed, ...advance], this.#hasFreeOrder());
    const forward = arraysFrom === 'before' ? [mark, ...this.#run()] : [...this.#run(), mark];
    return { forward, backward: [rewind, ...firsts, ...backward] };
  }

  /** Runs the iteration with this number on the holders. */
  #advance(number: Expr, holders: ReadonlyMap<Variable, Variable>): Block {
    const own = new Map(holders);
    const others = [...this.#starts.keys()].filter((target) => !holders.has(target));
    const head = [...this.#stepped(number), ...others.map((target) => [target, zero(target.type)] as const)].map(
      ([target, value]) => declare(own.set(target, { ...target }).get(target)!, value),
    );
    return [...head, ...this.reverser.copy(this.#body, this.values, own)];
  }

  /** Whether no adjoint passes from one iteration to another. The reverse may then walk through memory as the loop did. */
  #hasFreeOrder(): boolean {
    const { loop, reverser } = this;
    return (
      !isRecurrence(loop, reverser.setting.active) &&
      [...writtenBy([loop])].every((array) => isPartitioned(loop, array, reverser.indexes))
    );
  }

  #withState(reversed: Block, state: ReadonlySet<Place>): Sweeps {
    const { reverser, loop } = this;
    const { top } = reverser.undoing;
    const scalars = [...this.#starts.keys()].filter((target) => state.has(target));
    const arrays = [...writtenBy([loop])].filter((array) => state.has(array));
    const entries = isSteady(loop) ? storesOf(this.#body, arrays, reverser.indexes) : 0;
    const log =
      arrays.length > 0 ? { arrays, top, isSteady: isSteady(loop), compact: compactionOf(loop), entries } : undefined;
    const checkpoints = new Checkpoints(scalars, this.#mostTrips(), log, this.#room(log));
    reverser.keep(loop, checkpoints);
    const withLog = (block: Block): Block =>
      rewriteStmts(block, (stmt) => (stmt.kind === 'store' && arrays.includes(stmt.array) ? logged(stmt) : stmt));

    const holders = holdersFor(scalars);
    const advance = (number: Expr): Block => withLog(this.#advance(number, holders));
    const recall = checkpoints.recall(this.#number, read(this.#trips), [...holders.values()], advance);
    const backward = this.#backward([...recall, ...this.#declareStarts(holders), ...reversed]);
    const forward = this.#run(
      (number, copies) =>
        checkpoints.save(
          number,
          scalars.map((target) => copies.get(target)!),
        ),
      arrays.length > 0,
    );
    // The checkpoints lead back from the loop's end.
    const [mark, rewind] = markAndRewind();
    return { forward: [...withLog(forward), mark], backward: [rewind, ...backward] };
  }

  /** A CPU has room for more checkpoints than a GPU, above all for an item that is alone. */
  #room(log: Logged | undefined): Room | undefined {
    const { indexes, isOnCpu } = this.reverser.setting;
    const isAlone = indexes.ids.size === 0;
    // Slots are cleared for each item, and each may keep an iteration's entries in the log. The loop may well be short.
    const mayBeShort = !!exitOf(this.loop) || this.#mostTrips() === Infinity;
    if (!isOnCpu || (mayBeShort && (!isAlone || log?.isSteady))) return undefined;
    return isAlone ? CPU_ROOM.alone : CPU_ROOM.many;
  }

  /** Adds to some of the loop's state all that an iteration needs to compute it. */
  #closure(needed: readonly Place[]): Set<Place> {
    const carried = new Set<Place>([...this.#starts.keys(), ...writtenBy([this.loop])]);
    const state = new Set(needed);
    for (let known = 0; known < state.size;) {
      known = state.size;
      for (const place of prune(this.#body, state).live) if (carried.has(place)) state.add(place);
    }
    return state;
  }

  #mostTrips(): number {
    const axis = axisVariableOf(this.loop) && this.reverser.indexes.axisOf(this.loop);
    return axis ? Math.ceil(extentOf(axis) / Math.abs(this.#count!.step)) : Infinity;
  }

  #declareStarts(holders: ReadonlyMap<Variable, Variable>): Block {
    return [...this.#starts].map(([target, start]) =>
      declare(start, holders.has(target) ? read(holders.get(target)!) : zero(target.type)),
    );
  }

  /** The loop itself, which counts its iterations. `before` starts each one, and may see to the log's height. */
  #run(before?: (number: Expr, copies: ReadonlyMap<Variable, Variable>) => Block, seesToLog = false): Block {
    const { reverser } = this;
    const done = variable('done', 'i32', true);
    const isKnown = this.#count && !exitOf(this.loop);
    const run = reverser.run(this.loop, this.values, (copy, copies) => {
      const loop = copy as Loop;
      const head = [...(before?.(read(done), copies) ?? []), assign(done, op('add', read(done), int(1)))];
      const counted = { ...loop, body: [...head, ...loop.body] };
      const limited = this.#count ? counted : asUnbounded(counted);
      return seesToLog ? [limited] : reverser.trimming(limited);
    });
    return [
      ...this.#forward,
      declare(done, int(0)),
      ...run,
      declare(this.#trips, isKnown ? tripCount(this.#count) : read(done)),
    ];
  }

  #backward(body: Block, keepsOrder = false): Block {
    const count = this.#count;
    const trips = read(this.#trips);
    let [first, end, step] = [int(0), trips, 1];
    if (count && this.#isUnit) {
      const { from, to } = count;
      // The loop's own bound is redundant beside its trips, but says how far the counter can go.
      const reached = count.step > 0 ? op('min', op('add', from, trips), to) : op('max', op('sub', from, trips), to);
      [first, end, step] = [from, exitOf(this.loop) ? reached : to, count.step];
    }
    if (!keepsOrder) {
      step = -step;
      [first, end] = [end, first].map((bound) => op('add', bound, int(step)));
    }
    const out: Stmt[] = [];
    const [from, to] = [named('', first, out), named('', end, out)];
    const counter = this.#index;
    const loop: Loop = {
      kind: 'loop',
      label: { name: this.loop.label.name },
      condition: op(step > 0 ? 'lt' : 'gt', read(counter), to),
      body,
      update: [assign(counter, op('add', read(counter), int(step)))],
      count: { counter, from, to, step },
      at: this.loop.at,
    };
    return [...out, declare(counter, from), loop];
  }
}
