/** The estimator: the model's predictions for one kernel, corrected by its measured times at each size. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { Samples } from '../profile/samples.js';
import { operationsOn } from '../call/counts.js';
import type { Decision } from './decision.js';
import { bestCaseOf, predict, totalOf } from './model.js';
import { Policy } from './policy.js';
import type { Processor } from './rates.js';
import type { Work } from './work.js';

/** How many doublings away another size may be, and still say more than the model does. */
const NEAR = 4.5;
/** Warm calls that become this much lighter have other data, and what was measured before no longer holds. */
const DRIFT = { factor: 4, samplesUntilWarm: 40 };

/** Calls of one kernel that are alike within a factor of two. Their times are kept as if for the first of them. */
export class Situation {
  policy = new Policy();
  /** The processors that have code for these calls. */
  readonly prepared = new Set<Processor>(['js']);
  #samples: Partial<Record<Processor, Samples>> = {};
  /** True operations over counted ones, where loops depend on data. */
  #scale: number | undefined;
  #slowest: Partial<Record<Processor, number>> = {};

  constructor(
    private readonly history: History,
    private readonly reference: Work,
    readonly level: number,
    readonly kind: string,
  ) {}

  /** Whether a whole call has run there. */
  isMeasured(processor: Processor): boolean {
    return !!this.#samples[processor]?.total;
  }

  /** Whether nothing is known of how long its loops are. */
  get isUncharted(): boolean {
    return this.history.isDataDependent && this.#scale === undefined;
  }

  #modelled(processor: Processor, work: Work): number {
    return totalOf(predict(processor, work), this.#scale);
  }

  /** Measured over modelled time. */
  #ratio(processor: Processor): number | undefined {
    const time = this.#samples[processor]?.typical;
    return time && time / this.#modelled(processor, this.reference);
  }

  #nearestRatio(processor: Processor): number | undefined {
    const apart = ({ level }: Situation): number => Math.abs(level - this.level);
    const [nearest] = [...this.history.situations.values()]
      .filter((other) => other.kind === this.kind && (other.#samples[processor]?.total ?? 0) > 2)
      .sort((a, b) => apart(a) - apart(b));
    // One thread's time for each item hardly depends on their number.
    return nearest && (processor === 'js' || apart(nearest) < NEAR) ? nearest.#ratio(processor) : undefined;
  }

  estimate(processor: Processor, work: Work): { steady: number; bestCase: number } {
    const parts = predict(processor, work);
    const ratio = this.#ratio(processor) ?? this.#nearestRatio(processor) ?? 1;
    // Threads that are slow to wake, or code that is still cold, pass for long loops.
    const scale = processor === 'js' && !this.isMeasured('js') ? Math.min(1, this.#scale ?? 1) : this.#scale;
    return { steady: ratio * totalOf(parts, this.#scale), bestCase: Math.min(1, ratio) * bestCaseOf(parts, scale) };
  }

  #asReference(processor: Processor, work: Work, time: number): number {
    return (Math.max(time, 1e-4) * this.#modelled(processor, this.reference)) / this.#modelled(processor, work);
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
    else if (!this.isMeasured(processor))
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
    if (!this.history.isDataDependent) return;
    this.#rescale(processor, this.reference, samples.typical);
    if (samples.total < DRIFT.samplesUntilWarm || processor === 'js') return;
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
    const kind = [work.isQueued, work.gpuBytes > 0, work.wasmBytes > 0, work.hasDoubles].map(Number).join('');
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
