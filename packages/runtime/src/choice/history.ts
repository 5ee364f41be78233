/** The estimator: the model's predictions for one kernel, corrected by its measured times at each size. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { Samples } from '../profile/samples.js';
import { operationsOn } from '../call/counts.js';
import type { Decision } from './decision.js';
import { bestCaseOf, predict, totalOf } from './model.js';
import { Policy } from './policy.js';
import type { Processor } from './rates.js';
import type { Work } from './work.js';

/** Warm calls that become this much lighter have other data, and what was measured before no longer holds. */
const DRIFT = { factor: 4, samplesUntilWarm: 40 };

/** Calls of one kernel that are alike within a factor of two. Their times are kept as if for the first of them. */
export class Situation {
  policy = new Policy();
  /** The processors that have code for these calls. */
  readonly prepared = new Set<Processor>(['js']);
  #samples: Partial<Record<Processor, Samples>> = {};
  /** True operations over counted ones. */
  #scale: number | undefined;
  #slowest: Partial<Record<Processor, number>> = {};

  constructor(
    private readonly reference: Work,
    private readonly isDataDependent: boolean,
  ) {}

  /** Whether a whole call has run there. */
  isMeasured(processor: Processor): boolean {
    return !!this.#samples[processor]?.total;
  }

  /** Whether nothing is known of how long its loops are. */
  get isUncharted(): boolean {
    return this.isDataDependent && this.#scale === undefined;
  }

  #modelled(processor: Processor, work: Work): number {
    return totalOf(predict(processor, work), this.#scale);
  }

  estimate(processor: Processor, work: Work): { steady: number; bestCase: number } {
    const parts = predict(processor, work);
    const measured = this.#samples[processor]?.typical;
    const ratio = measured ? measured / this.#modelled(processor, this.reference) : 1;
    // Threads that are slow to wake, or code that is still cold, pass for long loops.
    const scale = processor === 'js' && !this.isMeasured('js') ? Math.min(1, this.#scale ?? 1) : this.#scale;
    return { steady: ratio * totalOf(parts, this.#scale), bestCase: Math.min(1, ratio) * bestCaseOf(parts, scale) };
  }

  #asReference(processor: Processor, work: Work, time: number): number {
    return (Math.max(time, 1e-4) * this.#modelled(processor, this.reference)) / this.#modelled(processor, work);
  }

  #rescale(processor: Processor, work: Work, time: number): void {
    if (!this.isDataDependent && processor !== 'js') return;
    const { overhead, copies, arithmetic } = predict(processor, work);
    const scale = Math.max(time - overhead - copies, time / 10) / arithmetic;
    // A GPU's arithmetic can hide behind its copies. A count that is no guess errs only by the branches that data skips.
    this.#scale = processor === 'gpu' || !this.isDataDependent ? Math.min(scale, this.#scale ?? 1) : scale;
  }

  /** Takes the time that a whole call would need, as a part of it suggests. */
  hint(processor: Processor, work: Work, time: number): void {
    this.#rescale(processor, work, time);
    if (!this.isDataDependent && !this.isMeasured(processor))
      this.#samples[processor] = new Samples(this.#asReference(processor, work, time));
  }

  restart(processor: Processor): void {
    this.#samples[processor]?.restart();
  }

  /** Takes the mean steady time of some whole calls. */
  record(processor: Processor, work: Work, time: number, calls: number): void {
    const samples = (this.#samples[processor] ??= new Samples());
    samples.add(this.#asReference(processor, work, time));
    this.policy.ran(processor, calls, calls * time);
    this.prepared.add(processor);
    this.#rescale(processor, this.reference, samples.typical);
    if (!this.isDataDependent || samples.total < DRIFT.samplesUntilWarm || processor === 'js') return;
    const slowest = (this.#slowest[processor] = Math.max(this.#slowest[processor] ?? 0, samples.typical));
    if (samples.typical * DRIFT.factor > slowest) return;
    [this.policy, this.#samples, this.#slowest, this.#scale] = [new Policy(), {}, {}, undefined];
  }
}

export class History {
  readonly situations = new Map<string, Situation>();
  /** The latest for each signature, and of all. */
  readonly decisions = new Map<number, Decision>();
  latest: Decision | undefined;

  constructor(readonly isDataDependent: boolean) {}

  situationOf(work: Work): Situation {
    const doublings = (amount: number): number => Math.round(Math.log2(amount + 1));
    const level = doublings(operationsOn('js', work.counts) * work.items * work.passes);
    const kind = [work.isQueued, work.gpuBytes > 0, work.wasmBytes > 0, work.hasDoubles];
    const key = `${kind.join()} ${level} ${doublings(work.gpuBytes / 4096)} ${doublings(work.items) >> 2}`;
    let situation = this.situations.get(key);
    if (!situation) this.situations.set(key, (situation = new Situation(work, this.isDataDependent)));
    return situation;
  }
}

const histories = new WeakMap<ConvertedDescriptor, History>();

export function historyOf(descriptor: ConvertedDescriptor): History {
  let history = histories.get(descriptor);
  if (!history) histories.set(descriptor, (history = new History(descriptor.summary.cost.dataDependent)));
  return history;
}
