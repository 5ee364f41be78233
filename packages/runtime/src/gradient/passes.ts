/**
 * Gives the backward sweep the state before each pass, last first. About √n states are kept as the passes run, and those
 * between two of them are computed again. Very large states get more levels of this, and so fewer copies.
 */
import type { Derivative } from '../../../compiler/src/gradient/entry.js';
import type { Held } from './held.js';
import type { Machine } from './machine.js';
import type { Memory } from './operands.js';
import type { Steps } from './steps.js';

const MOST_BYTES = 2 ** 30;
const MOST_LEVELS = 5;
/** So few passes have all their states kept at once. */
const FEW_PASSES = 8;

/** By the memory whose part it plays in the next pass. One that the pass will overwrite whole may be missing. */
type State = Map<number, Held>;

export interface Repeated {
  readonly passes: number;
  readonly replay: NonNullable<Derivative['replay']>;
  readonly memories: readonly Memory[];
  readonly isDead: (memory: number) => boolean;
  readonly swap: readonly [number, number] | undefined;
  /** For the memories that are no part of the state. */
  readonly valuesOf: (memory: number) => Held;
}

type Visit = (pass: number, valuesOf: (memory: number) => Held) => Promise<void>;

export class Passes {
  /** The passes between two checkpoints, at each level. They are even, which keeps swapped arrays in their places. */
  readonly #spans: number[] = [];
  readonly #recorded: State[] = [];

  constructor(
    private readonly machine: Machine,
    private readonly steps: Steps,
    private readonly call: Repeated,
  ) {
    const { passes, replay, memories } = call;
    const live = replay.state.filter((memory) => !call.isDead(memory));
    const bytes = live.reduce((sum, memory) => sum + memories[memory].whole.array.byteLength, 0);
    let levels = 2;
    while (levels < MOST_LEVELS && levels * passes ** (1 / levels) * bytes > MOST_BYTES) levels++;
    const fan = 2 * Math.ceil(passes ** (1 / levels) / 2);
    for (let span = fan; span < passes && passes > FEW_PASSES; span *= fan) this.#spans.unshift(span);
  }

  /** How many passes may run between two calls of `record`. */
  get span(): number {
    return this.#spans[0] ?? this.call.passes;
  }

  /** Before the first pass, and if the call can be cut, after each `span` more. */
  record(): void {
    this.#recorded.push(this.#copy((memory) => this.call.memories[memory].whole));
  }

  #copy(valuesOf: (memory: number) => Held): State {
    const live = this.call.replay.state.filter((memory) => !this.call.isDead(memory));
    return new Map(live.map((memory) => [memory, this.machine.copyOf(valuesOf(memory), this.steps.setting)]));
  }

  #blank(memory: number): Held {
    const { element, whole } = this.call.memories[memory];
    return this.machine.take(element, whole.array.length);
  }

  #valuesIn(state: State): (memory: number) => Held {
    return (memory) => state.get(memory) ?? this.call.valuesOf(memory);
  }

  #inputOf(memory: number): number {
    return this.call.replay.step.sources.findIndex((source) => source.is === 'values' && source.memory === memory);
  }

  /** Runs some passes on a state, in place. */
  #advance(state: State, first: number, count: number): void {
    const { step } = this.call.replay;
    const pair = this.call.swap?.every((memory) => state.has(memory)) ? this.call.swap : undefined;
    const frame = { pass: first, valuesOf: this.#valuesIn(state), isInPlace: true } as const;
    if (count > 1 && (pair ?? []).every((memory) => this.#inputOf(memory) >= 0))
      return this.steps.add(step, frame, { passes: count, swap: pair?.map(frame.valuesOf) });
    for (let pass = first; pass < first + count; pass++) {
      this.steps.add(step, { ...frame, pass });
      const [a, b] = pair?.map(frame.valuesOf) ?? [];
      if (pair) state.set(pair[0], b).set(pair[1], a);
    }
  }

  async reverse(visit: Visit): Promise<void> {
    await this.#between(this.#recorded, 0, this.call.passes, this.#spans, visit);
  }

  /** `known` are the states at the first checkpoints. */
  async #between(
    known: readonly State[],
    from: number,
    to: number,
    [span, ...finer]: readonly number[],
    visit: Visit,
  ): Promise<void> {
    if (!span) return this.#each(known[0], from, to, visit);
    const states = [...known];
    while (from + states.length * span < to) {
      const state = this.#copy(this.#valuesIn(states.at(-1)!));
      const dead = this.call.replay.state.filter((memory) => !state.has(memory));
      for (const memory of dead) state.set(memory, this.#blank(memory));
      this.#advance(state, from + (states.length - 1) * span, span);
      for (const memory of dead) this.machine.giveBack(state.get(memory)!);
      for (const memory of dead) state.delete(memory);
      states.push(state);
    }
    for (let i = states.length - 1; i >= 0; i--) {
      await this.#between([states[i]], from + i * span, Math.min(to, from + (i + 1) * span), finer, visit);
      if (i >= known.length) for (const held of states[i].values()) this.machine.giveBack(held);
    }
  }

  async #each(first: State, from: number, to: number, visit: Visit): Promise<void> {
    const { replay, isDead } = this.call;
    const written = replay.state.filter(
      (memory) => replay.step.descriptor.summary.uses[this.#inputOf(memory)]?.written,
    );
    const states = [first];
    const taken: Held[] = [];
    for (let pass = from + 1; pass < to; pass++) {
      const state = new Map(states.at(-1));
      for (const memory of written) {
        taken.push(isDead(memory) ? this.#blank(memory) : this.machine.copyOf(state.get(memory)!, this.steps.setting));
        state.set(memory, taken.at(-1)!);
      }
      this.#advance(state, pass - 1, 1);
      states.push(state);
    }
    for (let pass = to - 1; pass >= from; pass--) await visit(pass, this.#valuesIn(states[pass - from]));
    for (const held of taken) this.machine.giveBack(held);
  }
}
