/**
 * Runs a light call on small plain arrays once more, with all that was decided for it. Planning a call, and the
 * bookkeeping of a `Submission`, take longer than its round trip.
 */
import { FAULT_WORDS } from '../../../../../format/src/contracts/status.js';
import { bytesOf } from '../../../memory/arrays.js';
import type { Call } from '../../engine.js';
import { isEngineFailure, resumable } from '../../failures.js';
import type { PassSettings } from '../../pass-settings.js';
import { refusedError } from '../device/device.js';
import type { Job } from '../job.js';
import { MAP, USAGE, type PooledBuffer } from '../memory/buffers.js';
import { Transfer } from '../memory/transfers.js';
import { rangeOf, unmap, writeBytes, type Piece } from '../memory/upload.js';
import { Commands, unstage, wordBytes } from './commands.js';
import { faultIn } from './status.js';
import { LARGE_WRITE } from './submission.js';

/** Whether a job takes one submit, and leaves nothing on the device. */
export function canReplay({ call, demand, regions, pacer }: Job): boolean {
  const isOneStep = !demand.isHeavy && !pacer.grain && call.launch.passes === 1 && !call.swap;
  const { logs } = call.descriptor.summary;
  return isOneStep && !logs && regions.every(({ host }) => host !== undefined && host.length < LARGE_WRITE);
}

export class Replay {
  readonly #job: Job;
  readonly #buffers: readonly (PooledBuffer | undefined)[];
  readonly #uploads: Piece[] = [];
  readonly #results: Piece[] = [];
  readonly #status: Uint32Array | undefined;
  readonly #resultBytes: number;

  /** The job must be open. */
  constructor(job: Job) {
    this.#job = job;
    this.#buffers = job.slots.map(({ store }) => store.pooled);
    for (const slot of job.slots) {
      const transfer = new Transfer(job, slot);
      transfer.upload({ write: (piece) => this.#uploads.push(piece) }, job.footprints);
      this.#results.push(...transfer.written(job.footprints));
    }
    this.#status = job.usesStatus ? new Uint32Array(FAULT_WORDS) : undefined;
    if (this.#status) this.#results.push({ buffer: job.gpu.fixtures.status, offset: 0, host: bytesOf(this.#status) });
    this.#resultBytes = this.#results.reduce((sum, piece) => sum + wordBytes(piece), 0);
  }

  /** Gives nothing if the call differs from the job's, or if the job's buffers are no longer idle. */
  run(call: Call, settings: PassSettings): Promise<void> | undefined {
    const job = this.#job;
    const isSame = call.values === job.call.values && call.launch === job.call.launch;
    if (!isSame || settings !== job.demand.settings || call.swap || call.signal || call.onProgress) return undefined;
    const hasBuffers = job.reopen() && job.slots.every(({ store }, i) => store.pooled === this.#buffers[i]);
    const staging = hasBuffers && job.gpu.pool.reuse(this.#resultBytes, USAGE.download);
    if (staging) return this.#roundTrip(call, staging);
    job.close();
    return undefined;
  }

  async #roundTrip({ descriptor, launch, profile, seed }: Call, staging: PooledBuffer): Promise<void> {
    const job = this.#job;
    const { gpu } = job;
    let start = performance.now();
    try {
      let mapping!: Promise<Error | undefined>;
      const failure = gpu.scoped('validation', () => {
        for (const piece of this.#uploads) {
          writeBytes(gpu, piece);
          start = record(profile, piece, start);
        }
        this.#submit(seed, staging.buffer);
        mapping = gpu.hasten(staging.buffer.mapAsync(MAP.read)).catch((cause: unknown) => gpu.mappingError(cause));
      });
      // The host has nothing else to do until the device answers.
      job.close();
      const refusal = await failure;
      const loss = await mapping;
      if (refusal) throw refusedError(refusal);
      if (loss) throw loss;
      profile.push({ type: 'execute', label: descriptor.name, start, end: (start = performance.now()) });
      this.#deliver(rangeOf(gpu, staging.buffer), profile, start);
    } catch (error) {
      throw isEngineFailure(error) ? resumable(error, launch) : error;
    } finally {
      job.close();
      unmap(staging.buffer);
      gpu.pool.give(staging);
    }
    if (!this.#status) return;
    const fault = faultIn(this.#status, 0, job);
    if (fault) throw fault;
    gpu.fixtures.statusIsDirty = false;
  }

  #submit(seed: number, staging: GPUBuffer): void {
    const job = this.#job;
    const commands = new Commands(job.gpu);
    if (this.#status) commands.useStatus();
    job.dispatch(commands, job.call.launch, 0, 1, seed);
    let at = 0;
    for (const piece of this.#results) {
      commands.stage(piece, staging, at);
      at += wordBytes(piece);
    }
    commands.submit();
  }

  #deliver(range: ArrayBuffer, profile: Call['profile'], since: number): void {
    let [at, start] = [0, since];
    for (const piece of this.#results) {
      unstage(piece, range, at);
      at += wordBytes(piece);
      start = record(profile, piece, start);
    }
  }
}

/** Adds the step of a copy that has just ended, and gives the time. */
function record(profile: Call['profile'], { timer, host }: Piece, start: number): number {
  const end = performance.now();
  if (timer) profile.push({ type: timer.type, label: timer.label, start, end, bytes: host.length });
  return end;
}
