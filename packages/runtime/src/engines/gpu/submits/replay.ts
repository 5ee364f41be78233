/**
 * Sends a cached plan of one light step on small plain arrays. Planning such a call, and the executor's bookkeeping of
 * many steps and calls, take longer than its round trip.
 */
import { FAULT_WORDS, HEADER } from '../../../../../format/src/contracts/status.js';
import { bytesOf } from '../../../memory/arrays.js';
import type { Call } from '../../engine.js';
import { isEngineFailure, resumable } from '../../failures.js';
import type { PassSettings } from '../../pass-settings.js';
import { refusedError, type Gpu } from '../device/device.js';
import type { Job } from '../job.js';
import { MAP, USAGE, type PooledBuffer } from '../memory/buffers.js';
import { rangeOf, unmap, writeBytes, type Piece } from '../memory/upload.js';
import { Plan, type Step } from '../plans/plan.js';
import { Commands, unstage, wordBytes } from './commands.js';

export class Replay {
  readonly #buffers: readonly (PooledBuffer | undefined)[];
  readonly #step: Step;
  readonly #results: Piece[];
  readonly #resultBytes: number;
  readonly #status: Uint32Array | undefined;

  /** The job must be open. */
  constructor(private readonly job: Job) {
    this.#buffers = job.slots.map(({ store }) => store.pooled);
    [this.#step] = new Plan(job).steps();
    this.#results = [...this.#step.downloads!];
    this.#status = job.usesStatus ? new Uint32Array(FAULT_WORDS) : undefined;
    if (this.#status) this.#results.push({ buffer: job.gpu.fixtures.status, offset: 0, host: bytesOf(this.#status) });
    this.#resultBytes = this.#results.reduce((sum, piece) => sum + wordBytes(piece), 0);
  }

  /** Gives nothing if the call differs from the job's, or if the job's buffers are no longer idle. */
  run(gpu: Gpu, call: Call, settings: PassSettings): Promise<void> | undefined {
    const { job } = this;
    const isSame = call.values === job.call.values && call.launch === job.call.launch && gpu === job.gpu;
    if (!isSame || settings !== job.demand.settings || call.swap || call.signal || call.onProgress) return undefined;
    const hasBuffers = job.reopen() && job.slots.every(({ store }, i) => store.pooled === this.#buffers[i]);
    const staging = hasBuffers && gpu.pool.reuse(this.#resultBytes, USAGE.download);
    if (staging) return this.#roundTrip(call, staging);
    job.close();
    return undefined;
  }

  async #roundTrip({ descriptor, launch, profile, seed }: Call, staging: PooledBuffer): Promise<void> {
    const { job } = this;
    const { gpu } = job;
    const { buffer } = staging;
    let now = performance.now();
    try {
      let mapping!: Promise<Error | undefined>;
      const failure = gpu.scoped('validation', () => {
        for (const piece of this.#step.uploads!) {
          writeBytes(gpu, piece);
          piece.timer!.add(now, (now = performance.now()), piece.host.length, profile);
        }
        this.#submit(seed, buffer);
        mapping = gpu.hasten(buffer.mapAsync(MAP.read)).catch((cause) => gpu.mappingError(cause));
      });
      // The host has nothing else to do until the device answers.
      job.close();
      const refusal = await failure;
      const loss = await mapping;
      if (refusal) throw refusedError(refusal);
      if (loss) throw loss;
      profile.push({ type: 'execute', label: descriptor.name, start: now, end: (now = performance.now()) });
      const range = rangeOf(gpu, buffer);
      let at = 0;
      for (const piece of this.#results) {
        unstage(piece, range, at);
        at += wordBytes(piece);
        piece.timer?.add(now, (now = performance.now()), piece.host.length, profile);
      }
      buffer.unmap();
    } catch (error) {
      job.close();
      unmap(buffer);
      throw isEngineFailure(error) ? resumable(error, launch) : error;
    } finally {
      gpu.pool.give(staging);
    }
    if (this.#status?.[HEADER.faults]) throw (await import('./status.js')).faultIn(this.#status, 0, job);
    if (this.#status) gpu.fixtures.statusIsDirty = false;
  }

  #submit(seed: number, staging: GPUBuffer): void {
    const commands = new Commands(this.job.gpu);
    if (this.#status) commands.useStatus();
    this.job.dispatch(commands, this.#step, seed);
    let at = 0;
    for (const piece of this.#results) {
      commands.stage(piece, staging, at);
      at += wordBytes(piece);
    }
    commands.submit();
  }
}
