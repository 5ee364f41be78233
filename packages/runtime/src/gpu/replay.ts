/** Runs a light call on small plain arrays once more, with all that was decided for it. Deciding costs more than its round trip. */
import type { Call } from '../engine.js';
import { resumable } from '../errors.js';
import { isEngineFailure } from '../queue/engines.js';
import type { Lent } from './buffers.js';
import type { Job } from './job.js';
import { Meter } from './meter.js';
import { faultIn, readStatus } from './status.js';
import { LARGE_WRITE, Submission } from './submission.js';
import { Transfer } from './transfers.js';
import type { PassSettings } from './tuning-settings.js';
import type { Piece } from './upload.js';

/** Whether a job that has run took one submit, and left nothing on the device. */
export function canReplay({ call, demand, regions, pacer }: Job): boolean {
  const isOneStep = !demand.isHeavy && !pacer.grain && call.launch.passes === 1 && !call.swap;
  const { logs } = call.descriptor.summary;
  return isOneStep && !logs && regions.every(({ host }) => host !== undefined && host.length < LARGE_WRITE);
}

export class Replay {
  readonly #job: Job;
  readonly #buffers: readonly (Lent | undefined)[];
  readonly #uploads: Piece[] = [];
  readonly #results: Piece[] = [];

  /** The job must be open. */
  constructor(job: Job) {
    this.#job = job;
    this.#buffers = job.berths.map(({ store }) => store.lent);
    for (const berth of job.berths) {
      const transfer = new Transfer(job, berth);
      transfer.upload({ write: (piece) => this.#uploads.push(piece) }, job.footprints);
      this.#results.push(...transfer.written(job.footprints));
    }
  }

  /** Gives nothing if the call differs from the job's, or if the job's buffers are no longer idle. */
  run(call: Call, settings: PassSettings): Promise<void> | undefined {
    const job = this.#job;
    const isSame = call.values === job.call.values && call.launch === job.call.launch;
    if (!isSame || settings !== job.demand.settings || call.swap || call.signal || call.onProgress) return undefined;
    if (job.reopen() && job.berths.every(({ store }, i) => store.lent === this.#buffers[i])) return this.#send(call);
    job.close();
    return undefined;
  }

  async #send({ descriptor, launch, profile, seed }: Call): Promise<void> {
    const job = this.#job;
    const { gpu } = job;
    const submission = new Submission(gpu);
    for (const piece of this.#uploads) submission.write(meteredAnew(piece, profile));
    if (job.usesStatus) submission.useStatus();
    job.dispatch(submission, launch, 0, 1, seed);
    for (const piece of this.#results) submission.read(meteredAnew(piece, profile));
    const status = job.usesStatus && readStatus(gpu, submission);
    try {
      await submission.run();
    } catch (error) {
      throw isEngineFailure(error) ? resumable(error, launch) : error;
    } finally {
      job.close();
    }
    const { start, deviceMs } = submission;
    profile.push({ type: 'execute', label: descriptor.name, start, end: start + deviceMs });
    if (!status) return;
    const fault = faultIn(status, 0, job);
    if (fault) throw fault;
    gpu.fixtures.statusIsDirty = false;
  }
}

function meteredAnew({ buffer, offset, host, meter }: Piece, profile: Call['profile']): Piece {
  return { buffer, offset, host, meter: new Meter(profile, meter!.type, meter!.label) };
}
