/** The measured times of one kernel, by size, and the predictions that they correct. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import type { Decision } from './choose.js';
import { Contest } from './contest.js';
import { roughTime } from './counts.js';
import { bestCaseOf, predict, totalOf } from './model.js';
import { noteCall, PROCESSORS, ratesOf, type Processor } from './rates.js';
import type { Work } from './work.js';

const SAMPLES = 9;
const SAMPLES_UNTIL_WARM = 40;
/** How many doublings away another size may be, and still say more than the model does. */
const NEAR = 4.5;
const LONG_CALL_MS = 50;
/** Work that becomes this much lighter has other data, and what was measured before no longer holds. */
const DRIFT = 4;

/** What other sizes have measured is seldom too slow by more than this. */
const DOUBT_OF_NEIGHBOURS = 3;

export interface Estimate {
  readonly steady: number;
  readonly bestCase: number;
}

class Samples {
  readonly #recent: number[] = [];
  /** Interruptions only ever add time, so this lies below the median. */
  typical = 0;
  total = 0;

  get count(): number {
    return this.#recent.length;
  }

  /** `typical` stands until the next sample. */
  restart(): void {
    this.#recent.length = 0;
  }

  add(time: number): void {
    const recent = this.#recent;
    this.total++;
    if (recent.push(time) > SAMPLES) recent.shift();
    this.typical = [...recent].sort((a, b) => a - b)[Math.floor((recent.length - 1) / 2.5)];
  }
}

/** Calls of one kernel that are alike within a factor of two. Their times are kept as if for the first of them. */
export class Situation {
  contest = new Contest();
  #samples: Partial<Record<Processor, Samples>> = {};
  /** From slices of a call, for a processor that has run no whole one. */
  #hints: Partial<Record<Processor, number>> = {};
  /** True operations over counted ones, where loops depend on data. */
  #scale: number | undefined;
  #highest: Partial<Record<Processor, number>> = {};

  constructor(
    private readonly history: History,
    private readonly reference: Work,
    readonly level: number,
    readonly kind: string,
  ) {}

  isMeasured(processor: Processor): boolean {
    return processor in this.#samples;
  }

  /** The time of a whole call, if one has run there. */
  timeOn(processor: Processor): number | undefined {
    return this.#samples[processor]?.typical;
  }

  /** Whether nothing is known of how long its loops are. */
  get isUncharted(): boolean {
    return this.history.isDataDependent && this.#scale === undefined;
  }

  /** Measured over modelled time. */
  #ratio(processor: Processor): number | undefined {
    const time = this.#samples[processor]?.typical ?? this.#hints[processor];
    return time && time / totalOf(predict(processor, this.reference), this.#scale);
  }

  /** The first calls are slow for reasons of their own, but js optimises its code early in a long one. */
  #isSettled(processor: Processor): boolean {
    const samples = this.#samples[processor];
    return !!samples && (samples.count > 2 || (processor === 'js' && samples.typical > LONG_CALL_MS));
  }

  #nearestRatio(processor: Processor): number | undefined {
    // One thread's time for each item hardly depends on their number.
    let distance = processor === 'js' ? Infinity : NEAR;
    let ratio: number | undefined;
    for (const other of this.history.situations.values()) {
      const apart = Math.abs(other.level - this.level);
      if (other.kind !== this.kind || apart >= distance || !other.#isSettled(processor)) continue;
      [distance, ratio] = [apart, other.#ratio(processor)];
    }
    return ratio;
  }

  estimate(processor: Processor, work: Work): Estimate {
    const parts = predict(processor, work);
    const own = this.#ratio(processor);
    const borrowed = own === undefined ? this.#nearestRatio(processor) : undefined;
    const ratio = own ?? borrowed ?? 1;
    const steady = ratio * totalOf(parts, this.#scale);
    // Threads that are slow to wake, or code that is still cold, pass for long loops.
    const scale =
      processor === 'js' && work.passes === 1 && !this.isMeasured('js') ? Math.min(1, this.#scale ?? 1) : this.#scale;
    const floor = borrowed === undefined || this.history.isDataDependent ? 0 : steady / DOUBT_OF_NEIGHBOURS;
    return { steady, bestCase: Math.max(floor, Math.min(1, ratio) * bestCaseOf(processor, parts, scale)) };
  }

  #asReference(processor: Processor, work: Work, time: number): number {
    const modelled = (each: Work): number => totalOf(predict(processor, each), this.#scale);
    return work === this.reference ? time : (time * modelled(this.reference)) / modelled(work);
  }

  #rescale(processor: Processor, work: Work, time: number): void {
    const { overhead, copies, arithmetic } = predict(processor, work);
    const scale = Math.max(time - overhead - copies, time / 10) / arithmetic;
    // A GPU's arithmetic can hide behind its copies, so its time gives only an upper bound.
    this.#scale = processor === 'gpu' ? Math.min(scale, this.#scale ?? 1) : scale;
  }

  /** Takes the time that a whole call would need, as a part of it suggests. */
  hint(processor: Processor, work: Work, time: number): void {
    if (this.history.isDataDependent) this.#rescale(processor, work, time);
    else this.#hints[processor] = this.#asReference(processor, work, time);
  }

  restart(processor: Processor): void {
    this.#samples[processor]?.restart();
  }

  /** Takes the steady time of one whole call. */
  record(processor: Processor, work: Work, time: number): void {
    const samples = (this.#samples[processor] ??= new Samples());
    if (!work.isQueued) noteCall(processor, time);
    samples.add(this.#asReference(processor, work, Math.max(time, 1e-4)));
    if (!this.history.isDataDependent) return;
    this.#rescale(processor, this.reference, samples.typical);
    if (samples.total < SAMPLES_UNTIL_WARM) return;
    const highest = (this.#highest[processor] = Math.max(this.#highest[processor] ?? 0, samples.typical));
    if (processor !== 'js' && samples.typical * DRIFT < highest) this.#forget();
  }

  #forget(): void {
    this.contest = new Contest();
    this.#samples = {};
    this.#highest = {};
    this.#scale = undefined;
  }
}

export class History {
  readonly situations = new Map<string, Situation>();
  /** The latest for each signature, and of all. */
  readonly decisions = new Map<number, Decision>();
  latest: Decision | undefined;
  /** Time spent on moving resident data because the kernel was not compiled for the GPU. */
  moveTimeSpent = 0;
  /** How long the latest compilation for another size took. */
  readonly recompiles: Partial<Record<Processor, number>> = {};
  /** Where the kernel's latest call ran. */
  last: Processor = PROCESSORS[0];

  constructor(readonly isDataDependent: boolean) {}

  /** What a size that is new to a processor may cost it in compiling. */
  recompileTime(processor: Processor): number {
    return this.recompiles[processor] ?? (this.situations.size > 1 ? ratesOf(processor).compile : 0);
  }

  situationOf(work: Work): Situation {
    const doublings = (amount: number): number => Math.round(Math.log2(amount + 1));
    const level = doublings(1e6 * roughTime(work) * work.items * work.passes);
    const kind = `${Number(work.isQueued)}${Number(work.gpuBytes > 0)}${Number(work.wasmBytes > 0)}${Number(work.doubleOperations > 0)}`;
    const key = `${kind} ${level} ${doublings(work.gpuBytes / 4096)} ${doublings(work.items) >> 2}`;
    let situation = this.situations.get(key);
    if (!situation) this.situations.set(key, (situation = new Situation(this, work, level, kind)));
    return situation;
  }
}

const histories = new WeakMap<ConvertedDescriptor, History>();

export function historyOf(descriptor: ConvertedDescriptor): History {
  let history = histories.get(descriptor);
  if (!history) histories.set(descriptor, (history = new History(descriptor.summary.cost.dataDependent)));
  return history;
}
