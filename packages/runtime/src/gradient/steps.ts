/** Gives the steps of a derivative their operands, and queues them. */
import type { Triple } from '../../../format/src/formula.js';
import { getOrAdd } from '../../../format/src/maps.js';
import { ANSWER, type Derivative, type Scratch, type Source, type Step } from '../../../compiler/src/gradient/entry.js';
import { KernelError } from '../errors.js';
import type { Task } from '../queue/task.js';
import type { Report } from '../types.js';
import type { Held } from './held.js';
import type { Machine, Operand, Run, Setting } from './machine.js';
import type { Operands } from './operands.js';

/** Entries of the undo log, for all the items that run together, and for one alone. */
const LOG_ENTRIES = { usual: 2 ** 24, most: 2 ** 28 };

/** The sizes that follow from numbers alone. */
const logSizes = new WeakMap<Step, Map<string, number>>();
const MOST_LOG_SIZES = 256;

export interface Frame {
  readonly pass: number;
  readonly valuesOf: (memory: number) => Held;
  readonly startOf?: (memory: number) => number;
  readonly adjointOf?: (memory: number) => Held;
  /** See `Adjoints.takeZeros`. */
  readonly takeZeros?: (memory: number, elements: number) => boolean;
  /** A step may write the values themselves. Otherwise it gets copies. */
  readonly isInPlace?: true;
}

export class Steps {
  /** What the call has kept for its derivative. */
  readonly #saved = new Map<string, Held>();
  #scratch = new Map<string, Held>();

  /** `items` is the range of the steps that have the call's own. */
  constructor(
    private readonly machine: Machine,
    private readonly operands: Operands,
    private readonly items: Triple,
    readonly setting: Setting,
  ) {}

  #scratchFor({ id, element, length, isCleared }: Scratch): Held {
    const known = this.#saved.get(id) ?? this.#scratch.get(id);
    if (known) return known;
    const held = this.machine.take(element, typeof length === 'number' ? length : this.#lengthOf(length.memory));
    if (isCleared) this.machine.chore('clear', this.setting, held);
    this.#scratch.set(id, held);
    return held;
  }

  #lengthOf(memory: number): number {
    return this.operands.memories[memory].whole.array.length;
  }

  #free(): void {
    for (const held of this.#scratch.values()) this.machine.giveBack(held);
    this.#scratch.clear();
  }

  #operandsOf({ sources, descriptor, slabStart }: Step, frame: Frame, copies: Held[]): Operand[] {
    return sources.map((source, input) => {
      if (source.is === 'scratch') return this.#scratchFor(source);
      if (source.is === 'adjoint') return frame.adjointOf!(source.memory);
      if (source.is === 'slabStart') return slabStart!;
      if (source.is === 'start') return frame.startOf!(source.memory);
      if (source.is !== 'values') return source.is === 'pass' ? frame.pass : this.operands.numberOf(source);
      const held = frame.valuesOf(source.memory);
      if (frame.isInPlace || !descriptor.summary.uses[input].written) return held;
      return copies[copies.push(this.machine.copyOf(held, this.setting)) - 1];
    });
  }

  #rangeOf({ range }: Step): Triple {
    return range === 'items' ? this.items : 'memory' in range ? [this.#lengthOf(range.memory), 1, 1] : range;
  }

  /** The step, or its variant that stores where the adjoints are zero. */
  #variantOf(step: Step, { takeZeros }: Frame): Step {
    if (!step.covers?.size) return step;
    const range = this.#rangeOf(step);
    const zeros = [...step.covers].flatMap(([memory, { elements, dimension }]) =>
      takeZeros!(memory, elements * (dimension === undefined ? 1 : range[dimension])) ? memory : [],
    );
    return zeros.length > 0 ? { ...step.onZeros!(zeros), slabStart: step.slabStart } : step;
  }

  /** `logSize` is for a step with an undo log. */
  add(step: Step, frame: Frame, run: Partial<Run> = {}, logSize = 0): void {
    const { machine } = this;
    const borrowed: Held[] = [];
    const operands = this.#operandsOf(step, frame, borrowed);
    const backend = step.mayNotFitGpu && this.setting.backend === 'gpu' ? 'auto' : this.setting.backend;
    const own = { ...this.setting, backend, range: this.#rangeOf(step), passes: step.passes, ...run };
    if (step.sources.some(({ is }) => is === 'itemCount'))
      this.#addInRuns(step, operands, own, Math.max(1, logSize), borrowed);
    else machine.sequence.add(machine.task(step.descriptor, operands, own));
    for (const held of borrowed) machine.giveBack(held);
  }

  #addInRuns({ descriptor, sources }: Step, operands: Operand[], run: Run, logSize: number, borrowed: Held[]): void {
    if (logSize > LOG_ENTRIES.most) {
      const problem = `one item overwrites more than ${LOG_ENTRIES.most} elements whose old values are needed`;
      throw new KernelError('out-of-memory', `${descriptor.name}: ${problem}.`);
    }
    const { machine } = this;
    const total = run.range[0] * run.range[1] * run.range[2];
    const count = Math.min(total, Math.max(1, Math.floor(LOG_ENTRIES.usual / logSize)));
    sources.forEach((source, input) => {
      if (source.is === 'itemCount') operands[input] = count;
      if (source.is === 'log') borrowed.push((operands[input] = machine.take(source.element, count * logSize)));
    });
    for (let first = 0; first < total; first += count) {
      const own = operands.map((operand, input) => (sources[input].is === 'firstItem' ? first | 0 : operand));
      machine.sequence.add(machine.task(descriptor, own, { ...run, range: [Math.min(count, total - first), 1, 1] }));
    }
  }

  async answerOf(steps: readonly Step[], frame: Frame): Promise<number> {
    try {
      for (const step of steps) this.add(step, frame);
      return await this.machine.read(this.#scratchFor(ANSWER));
    } finally {
      this.#free();
    }
  }

  /** The task that stands in for the call. */
  forward(step: Step, frame: Frame): Task<Report> {
    const operands = this.#operandsOf(step, frame, []);
    for (const [id, held] of this.#scratch) this.#saved.set(id, held);
    this.#scratch = new Map();
    return this.machine.task(step.descriptor, operands, { ...this.setting, range: this.items });
  }

  async #logSizeOf(step: Step, frame: Frame): Promise<number> {
    const isNumber = (source: Source): boolean =>
      source.is !== 'values' && (source.is !== 'scratch' || source.id === ANSWER.id);
    if (!step.sources.every(isNumber)) return this.answerOf([step], frame);
    const numbers = step.sources.map((source) => (source.is === 'pass' ? frame.pass : this.operands.numberOf(source)));
    const known = getOrAdd(logSizes, step, () => new Map());
    const key = `${numbers} ${this.items} ${step.descriptor.summary.usesRandom && this.setting.seed}`;
    if (known.size === MOST_LOG_SIZES) known.clear();
    if (!known.has(key)) known.set(key, await this.answerOf([step], frame));
    return known.get(key)!;
  }

  /** Takes the adjoints back through one pass. `clearsWhole` may clear a memory's adjoint in the place of its step. */
  async reverse(
    { steps, clearings = [], logSize }: Derivative,
    frame: Frame,
    clearsWhole: (memory: number) => boolean,
  ): Promise<void> {
    const size = logSize && (await this.#logSizeOf(logSize, frame));
    for (const step of steps) this.add(this.#variantOf(step, frame), frame, {}, size);
    for (const { memory, step } of clearings) if (!clearsWhole(memory)) this.add(step, frame);
    this.#free();
    await this.machine.sequence.keepShort();
  }
}
