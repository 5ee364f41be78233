/** Runs a call's passes part by part, and gives the event loop a turn between slices of time. */
import type { JsArray, JsBinder, Watch } from '../../../../format/src/contracts/js.js';
import type { Launch, Triple } from '../../../../format/src/formula.js';
import { checkCanContinue } from '../../call/call.js';
import { itemCount } from '../../call/launch.js';
import { yieldToEventLoop } from '../../platform/event-loop.js';
import type { NumberArray } from '../../types.js';
import type { Call } from '../engine.js';
import type { LogBook } from '../logs.js';
import { bodyFor } from './bodies.js';
import { BareFault } from './failure.js';
import { LARGEST_PART } from './program.js';
import { hostValues, swappedPair, type Values } from './values.js';

/** How long the work may hold the event loop, and how long a part should take. */
const SLICE_MS = 12;
const PART_MS = 2;
const MOST_GROWTH = 4;

export interface PassWatch extends Watch {
  /** A pass starts, with these values. */
  pass(values: Values): void;
}

export interface SweepOptions {
  /** A slice may end inside an item. The binder must be the call's own. */
  readonly pauses?: boolean;
  readonly watch?: PassWatch;
}

let logging: typeof import('../logs.js') | undefined;

/** Returns nothing if the work ends within its first slice. */
export function runInParts(
  call: Call,
  binder: JsBinder,
  partSize: number,
  options: SweepOptions = {},
): Promise<void> | undefined {
  if (call.descriptor.summary.logs && !logging) {
    return import('../logs.js').then((loaded) => ((logging = loaded), runInParts(call, binder, partSize, options)));
  }
  const sweep = new Sweep(call, binder, partSize, options);
  try {
    return sweep.runSlice() ? undefined : runRest(sweep).catch(BareFault.reject);
  } catch (error) {
    return BareFault.reject(error);
  }
}

async function runRest(sweep: Sweep): Promise<void> {
  do await yieldToEventLoop();
  while (!sweep.runSlice());
}

/**
 * The largest box of at most `most` cells that begins at cell number `first`, where cells of size
 * `cell` are numbered in the order of the body's loops.
 */
function boxAt(
  launch: Launch,
  cell: Triple,
  order: Triple,
  first: number,
  most: number,
): Pick<Launch, 'start' | 'end'> {
  const start: [number, number, number] = [0, 0, 0];
  const end: [number, number, number] = [0, 0, 0];
  let position = first;
  let room = most;
  for (const d of order) {
    const extent = (launch.end[d] - launch.start[d]) / cell[d];
    const offset = position % extent;
    const taken = Math.min(extent - offset, room);
    start[d] = launch.start[d] + offset * cell[d];
    end[d] = start[d] + taken * cell[d];
    position = (position - offset) / extent;
    room = taken === extent ? Math.floor(room / extent) : 1;
  }
  return { start, end };
}

class Sweep {
  readonly #call: Call;
  readonly #binder: JsBinder;
  readonly #watch: PassWatch | undefined;
  readonly #pauses: boolean;
  readonly #logs: LogBook | undefined;
  readonly #pair: NumberArray[] | undefined;
  readonly #start = performance.now();
  #values: Values;
  #partSize: number;
  #carries: JsArray[] = [];
  /** The part that is under way. */
  #part: { items: number; rest: Iterator<void> | undefined } | undefined;
  #pass = 0;
  /** Items of the current pass. */
  #done = 0;
  /** Once the supervisor wants the rest: how many items run here in all. */
  #stop = Infinity;

  constructor(call: Call, binder: JsBinder, partSize: number, { pauses = false, watch }: SweepOptions) {
    this.#pauses = pauses;
    this.#call = call;
    this.#binder = binder;
    this.#partSize = partSize;
    this.#watch = watch;
    this.#logs = call.descriptor.summary.logs ? new logging!.LogBook(call.launch.size) : undefined;
    this.#pair = swappedPair(call);
    this.#values = hostValues(call);
  }

  /** Gives whether the call is finished. */
  runSlice(): boolean {
    const { launch, onProgress } = this.#call;
    try {
      checkCanContinue(this.#call);
      this.#runUntil(performance.now() + SLICE_MS);
    } catch (error) {
      this.#logs?.print();
      throw error;
    }
    const finished = this.#pass === launch.passes || this.#done === this.#stop;
    if (finished) this.#finish();
    onProgress?.(this.#pass * itemCount(launch) + this.#done, launch.passes * itemCount(launch));
    return finished;
  }

  #runUntil(deadline: number): void {
    const { launch, supervisor } = this.#call;
    let before = performance.now();
    do {
      const { items, rest } = (this.#part ??= this.#startPart());
      while (rest && !rest.next().done) if (this.#pauses && performance.now() > deadline) return;
      this.#part = undefined;
      this.#done += items;
      const after = performance.now();
      if (this.#done === itemCount(launch)) this.#endPass();
      else if (!supervisor?.rest) supervisor?.afterPart(items, after - before, this.#done);
      if (supervisor?.rest) this.#stop = itemCount(launch) - itemCount(supervisor.rest);
      const grown = Math.min(MOST_GROWTH * this.#partSize, LARGEST_PART);
      this.#partSize = Math.min(grown, (items * PART_MS) / (after - before));
      before = after;
    } while (this.#pass < launch.passes && this.#done < this.#stop && before < deadline && !supervisor?.wantsTurns);
  }

  #startPart(): { items: number; rest: Iterator<void> | undefined } {
    const { descriptor, launch, kinds, seed } = this.#call;
    const cell: Triple = descriptor.summary.needsGroups ? launch.localSize : [1, 1, 1];
    const cellItems = cell[0] * cell[1] * cell[2];
    const cells = Math.max(1, Math.floor(Math.min(this.#partSize, this.#stop - this.#done) / cellItems));
    const { start, end } = this.#nextBox(cell, this.#done / cellItems, cells);
    const [values, pass, logs, watch] = [this.#values, this.#pass, this.#logs, this.#watch];
    if (this.#done === 0) watch?.pass(values);
    const body = bodyFor(this.#call.owner, this.#binder, values);
    const rest = body({ values, kinds, launch, start, end, pass, seed, carries: this.#carries, logs, watch });
    return { items: itemCount({ start, end }), rest };
  }

  /** Where the body nests its loops otherwise, only a part of one row runs in the order of the range. */
  #nextBox(cell: Triple, first: number, most: number): Pick<Launch, 'start' | 'end'> {
    const { descriptor, launch, sharing } = this.#call;
    const { order } = descriptor.js;
    const axes = order.filter((d) => launch.end[d] - launch.start[d] > 1);
    if (!sharing?.inOrder || axes.every((d, i) => i === 0 || d > axes[i - 1]))
      return boxAt(launch, cell, order, first, most);
    const innermost = Math.min(...axes);
    return boxAt(launch, cell, [0, 1, 2], first, Math.min(most, launch.end[innermost] - launch.start[innermost]));
  }

  #endPass(): void {
    this.#carries = [];
    this.#pass++;
    this.#done = 0;
    if (!this.#pair) return;
    const [first, second] = this.#pair;
    this.#values = this.#values.map((value) => (value === first ? second : value === second ? first : value));
  }

  #finish(): void {
    const { descriptor, launch, profile } = this.#call;
    if (this.#pair && launch.passes % 2 === 1) this.#pair[0].set(this.#pair[1]);
    profile.push({ type: 'execute', label: descriptor.name, start: this.#start, end: performance.now() });
    this.#logs?.print();
  }
}
