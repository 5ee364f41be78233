/** Runs a call's passes part by part, and gives the event loop a turn between slices of time. */
import type { JsArray, JsBinder, JsLists, Watch } from '../../../../format/src/contracts/js.js';
import type { Launch, Triple } from '../../../../format/src/formula.js';
import { checkCanContinue } from '../../call/call.js';
import { itemCount } from '../../call/launch.js';
import { extentOf, splitLaunch } from '../../call/slices.js';
import { yieldToEventLoop } from '../../platform/event-loop.js';
import type { NumberArray } from '../../types.js';
import type { Call } from '../engine.js';
import type { LogBook } from '../logs.js';
import { bodyFor } from './bodies.js';
import { BareFault } from './failure.js';
import { LARGEST_PART } from './program.js';
import { hostValues, swappedPair, type Values } from './values.js';

/** How long the work may hold the event loop: as a rule, and while something loads, which takes many turns. */
export const SLICE_MS = { usual: 12, loading: 1 };
/**
 * How long a part should take. An engine moves to optimised code best between parts, so they start short, and grow
 * with the time that the body has run. It also needs to have seen every loop end, which a tiny first part shows it.
 */
const PART_MS = { shortest: 0.25, longest: 2, share: 1 / 8 };
const FIRST_PART = 64;
const MOST_GROWTH = 8;
const RANGE_ORDER: Triple = [0, 1, 2];

export const msWorked = new WeakMap<JsBinder, number>();

export interface PassWatch extends Watch {
  /** A pass starts, with these values. */
  pass(values: Values): void;
}

export interface SweepOptions {
  /** A slice may end inside an item. The binder must be the call's own. */
  readonly pauses?: boolean;
  /** A binder that cannot pause, to take over after a part that was brief. */
  readonly quicker?: JsBinder;
  readonly watch?: PassWatch;
  /** For the body that takes them as they are. */
  readonly lists?: JsLists;
}

interface Part {
  readonly items: number;
  readonly rest: Iterator<void> | undefined;
  readonly began: number;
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

class Sweep {
  readonly #call: Call;
  readonly #options: SweepOptions;
  readonly #logs: LogBook | undefined;
  readonly #pair: NumberArray[] | undefined;
  readonly #start = performance.now();
  /** The order in which the range is cut, and the most items that the body then runs in that order. */
  readonly #order: Triple;
  readonly #largestPart: number = LARGEST_PART;
  #binder: JsBinder;
  #values: Values;
  #partSize: number;
  #carries: JsArray[] = [];
  /** The part that is under way. */
  #part: Part | undefined;
  /** What has yet to start of the current pass, with the next items last. */
  readonly #pending: Launch[] = [];
  #pass = 0;
  /** Items of the current pass. */
  #done = 0;
  #isFinished = false;

  constructor(call: Call, binder: JsBinder, partSize: number, options: SweepOptions) {
    const { descriptor, launch, sharing } = call;
    this.#call = call;
    this.#binder = binder;
    this.#options = options;
    this.#partSize = msWorked.has(binder) ? partSize : Math.min(partSize, FIRST_PART);
    this.#logs = descriptor.summary.logs ? new logging!.LogBook(launch.size) : undefined;
    this.#pair = swappedPair(call);
    this.#values = hostValues(call);
    this.#order = options.lists ? RANGE_ORDER : descriptor.js.order;
    const axes = sharing?.inOrder ? this.#order.filter((d) => extentOf(launch, d) > 1) : [];
    // Where the body nests its loops otherwise, only a part of one row runs in the order of the range.
    if (axes.some((d, i) => d < axes[i - 1])) {
      this.#order = RANGE_ORDER;
      this.#largestPart = Math.min(LARGEST_PART, extentOf(launch, Math.min(...axes)));
    }
  }

  /** Gives whether the call is finished. */
  runSlice(): boolean {
    const { launch, onProgress, supervisor } = this.#call;
    try {
      checkCanContinue(this.#call);
      this.#runUntil(performance.now() + (supervisor?.wantsTurns ? SLICE_MS.loading : SLICE_MS.usual));
    } catch (error) {
      this.#logs?.print();
      throw error;
    }
    if (this.#isFinished) this.#finish();
    onProgress?.(this.#pass * itemCount(launch) + this.#done, launch.passes * itemCount(launch));
    return this.#isFinished;
  }

  #runUntil(deadline: number): void {
    const { launch, supervisor } = this.#call;
    const pending = this.#pending;
    let before = performance.now();
    do {
      const { items, rest, began } = (this.#part ??= this.#startPart(before));
      while (rest && !rest.next().done) if (this.#options.pauses && performance.now() > deadline) return;
      this.#part = undefined;
      this.#done += items;
      const after = performance.now();
      const ms = after - began;
      if (pending.length > 0 && !supervisor?.rest && supervisor?.afterPart(items, ms, itemCount(launch) - this.#done))
        supervisor.rest = pending.shift();
      if (pending.length === 0 && !supervisor?.rest) this.#endPass();
      this.#isFinished = supervisor?.rest ? pending.length === 0 : this.#pass === launch.passes;
      if (ms < SLICE_MS.usual) this.#binder = this.#options.quicker ?? this.#binder;
      const worked = (msWorked.get(this.#binder) ?? 0) + ms;
      msWorked.set(this.#binder, worked);
      const longest = supervisor?.wantsTurns ? SLICE_MS.loading : PART_MS.longest;
      const aim = Math.min(Math.max(PART_MS.shortest, worked * PART_MS.share), longest);
      this.#partSize = Math.min(MOST_GROWTH * this.#partSize, (items * aim) / ms, LARGEST_PART);
      // A part that would end well past the deadline waits for the next slice.
      if ((before = after) + aim / 2 > deadline) return;
    } while (!this.#isFinished);
  }

  #startPart(began: number): Part {
    const { descriptor, launch, kinds, seed } = this.#call;
    const cell: Triple = descriptor.summary.needsGroups ? launch.localSize : [1, 1, 1];
    const most = Math.min(this.#partSize, this.#largestPart);
    let [part, after] = splitLaunch(this.#pending.pop() ?? launch, most, cell, this.#order);
    for (; after; [part, after] = splitLaunch(part, most, cell, this.#order)) this.#pending.push(after);
    const [{ start, end }, { watch, lists }] = [part, this.#options];
    const [values, pass, logs, carries] = [this.#values, this.#pass, this.#logs, this.#carries];
    if (this.#done === 0) watch?.pass(values);
    const body = bodyFor(this.#call.owner, this.#binder, values);
    const rest = body({ values, kinds, launch, start, end, pass, seed, carries, logs, watch, lists });
    return { items: itemCount(part), rest, began };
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
