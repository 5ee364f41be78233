/**
 * Deciding takes as long as a quick call does, so a decision stands for the like calls that follow it, for
 * longer each time that it is confirmed. Their times are added up, and learned when it ends.
 */
import { readsInput, writesInput, type RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { availabilityVersion } from './availability.js';
import { countTime } from './calibration.js';
import type { Situation } from './history.js';
import type { Processor } from './rates.js';
import { roughOf } from './small.js';
import { isInHeap, type Work } from './work.js';

export const SHORTEST_REUSE_MS = 0.4;
export const LONGEST_REUSE_MS = 12;
/** What the queue adds to any call. */
const QUEUE_MS = 0.002;

/** Equal for calls with the same work on arrays of the same sizes and homes. Others seldom collide, at a cost in time only. */
export function signatureOf(call: RuntimeCall, isQueued: boolean): number {
  const { launch, values, residents, inputs } = call;
  const rough = roughOf(call);
  rough.signature ??= values.reduce<number>(
    (sum, value, i) =>
      typeof value === 'number' ? sum : sum + value.byteLength * (residents[i] ? 3 : isInHeap(value) ? 5 : 7),
    Math.round(1e6 * rough.time) + 11 * itemCount(launch) * launch.passes,
  );
  return isQueued && inputs.hasResidents ? -rough.signature : rough.signature;
}

/** Whether no resident data has to move for the call, and it spoils no copy on the other side. */
export function isInPlace(call: RuntimeCall, processor: Processor): boolean {
  if (!call.inputs.hasResidents) return true;
  return call.residents.every((resident, i) => {
    if (!resident || !(readsInput(call, i) || writesInput(call, i))) return true;
    if (processor === 'gpu') return resident.newest !== 'host';
    return resident.newest === 'host' || (resident.newest === 'both' && !writesInput(call, i));
  });
}

export class Reuse {
  /** The calls that have followed the one that it was decided for. */
  followed = 0;
  readonly #version = availabilityVersion();
  readonly #allowed: number;
  /** Of the calls that have not been learned. The first is slowed by the deciding, so it counts only if it is alone. */
  #first: number | undefined;
  #calls = 0;
  #time = 0;

  constructor(
    private readonly situation: Situation,
    private readonly processor: Processor,
    private readonly work: Work,
    /** How long it lasts. */
    readonly span: number,
    predicted: number,
  ) {
    this.#allowed = Math.floor(span / (predicted + QUEUE_MS));
  }

  /** Gives whether it covers one more call, and counts it if so. */
  covers(call: RuntimeCall): boolean {
    const holds = this.followed < this.#allowed && this.#version === availabilityVersion();
    if (!holds || !isInPlace(call, this.processor)) return false;
    this.followed++;
    if (call.inputs.hasResidents) for (const resident of call.residents) if (resident) resident.exchanged = 0;
    return true;
  }

  /** `time` is the steady time of each of `calls` calls. */
  add(time: number, calls = 1): void {
    if (this.followed === 0 && calls === 1) this.#first = time;
    else {
      this.#calls += calls;
      this.#time += calls * time;
    }
    if (this.#allowed === 0) this.learn();
  }

  learn(): void {
    const calls = this.#calls + Number(this.#first !== undefined);
    if (calls === 0) return;
    const time = this.#calls > 0 ? this.#time / this.#calls : this.#first!;
    this.situation.record(this.processor, this.work, time);
    this.situation.contest.ran(this.processor, calls, calls * time);
    countTime(calls * time);
    this.#first = undefined;
    this.#calls = this.#time = 0;
  }
}
