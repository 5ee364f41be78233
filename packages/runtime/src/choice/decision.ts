/**
 * Where a call runs, and why. Deciding takes as long as a quick call does, so a decision also covers the like calls
 * that follow it, for a few milliseconds. Their times are added up, and learned when it ends.
 */
import { readsInput, writesInput, type RuntimeCall } from '../call/call.js';
import { availabilityVersion } from './availability.js';
import type { Situation } from './history.js';
import type { Quote } from './policy.js';
import type { Processor } from './rates.js';
import { reasonFor, type Ground } from './reasons.js';
import type { Work } from './work.js';

/** What the queue adds to any call. */
const QUEUE_MS = 0.002;

export interface Facts {
  readonly work: Work;
  readonly situation: Situation;
  readonly quotes: readonly Quote[];
}

/** Whether no resident data has to move for the call, and it spoils no copy on the other side. */
function isInPlace(call: RuntimeCall, processor: Processor): boolean {
  return call.residents.every((resident, i) => {
    if (!resident || !(readsInput(call, i) || writesInput(call, i))) return true;
    if (processor === 'gpu') return resident.newest !== 'host';
    return resident.newest === 'host' || (resident.newest === 'both' && !writesInput(call, i));
  });
}

export class Decision {
  readonly backend: Processor;
  readonly reason: string;
  /** The calls that have followed the one that it was made for. */
  followed = 0;
  /** It was made for a call that then did not join a batch, and that is about to ask again. */
  isPending = false;
  readonly #version = availabilityVersion();
  /** Of the calls that have not been learned. The first is slowed by the deciding, so it counts only if it is alone. */
  #calls = 0;
  #first = 0;
  #time = 0;

  /** It lasts for `span` milliseconds of calls. */
  constructor(
    call: RuntimeCall,
    readonly facts: Facts,
    readonly quote: Quote,
    ground: Ground = 'speed',
    readonly span = 0,
  ) {
    this.backend = quote.processor;
    this.reason = reasonFor(call, facts, quote, ground);
  }

  /** Gives whether it covers one more call, and counts it if so. */
  covers(call: RuntimeCall): boolean {
    if (this.isPending) return false;
    const lasts = (this.followed + 1) * (this.quote.steady + QUEUE_MS) <= this.span;
    if (!lasts || this.#version !== availabilityVersion()) return false;
    if (call.inputs.hasResidents) {
      if (!isInPlace(call, this.backend)) return false;
      for (const resident of call.residents) if (resident) resident.exchanged = 0;
    }
    this.followed++;
    return true;
  }

  /** `time` is the steady time of each of `calls` calls. */
  add(time: number, calls = 1): void {
    if (this.#calls === 0) this.#first = time;
    this.#calls += calls;
    this.#time += calls * time;
    if (this.span === 0) this.learn();
  }

  learn(): void {
    const calls = this.#calls;
    if (calls === 0) return;
    const time = calls > 1 ? (this.#time - this.#first) / (calls - 1) : this.#first;
    this.facts.situation.record(this.backend, this.facts.work, time, calls);
    this.#calls = this.#time = 0;
  }
}
