/** Calls on resident arrays that share one submit. */
import { FAULT_WORDS } from '../../../../../format/src/contracts/status.js';
import type { ConvertedDescriptor } from '../../../../../format/src/descriptor.js';
import { markSubmitted } from '../../../queue/queue.js';
import type { Call } from '../../engine.js';

import { resumable } from '../../failures.js';
import { ResidentSync } from '../memory/resident-sync.js';
import type { Gpu } from '../device/device.js';
import { PARAMETER_BYTES, STATUS_WORDS } from '../device/fixtures.js';
import type { Job } from '../job.js';
import { SUBMIT_MS } from './pacer.js';
import { deservesTimestamps } from './run.js';
import { faultIn, readStatus } from './status.js';
import { Submission } from './submission.js';

/** How many jobs of one kernel are kept, for later calls to reuse. */
const JOBS_TO_COMPARE = 8;
/** Once this much heavy work is encoded, it is submitted while the rest is being encoded. The threshold then grows fourfold. */
const HEAD_START_MS = 0.5;

interface Member {
  readonly index: number;
  readonly call: Call;
  readonly job: Job;
  readonly predictedMs: number;
  /** The word at which its status starts, if it has one. */
  readonly status: number | undefined;
}

function parameterBytesOf({ sides, call }: Job): number {
  return (
    Math.max(sides[0].choice.best.parameterBytes, sides[sides.length - 1].choice.best.parameterBytes) *
    call.launch.passes
  );
}

/** Whether all that an open job does is dispatch, briefly. */
export function canShareSubmit(job: Job): boolean {
  const { descriptor, swap, launch } = job.call;
  const { choice } = job.sides[0];
  const needsMore = descriptor.summary.logs || (swap && launch.passes % 2 === 1) || ('due' in choice && choice.due);
  const isBrief = !job.pacer.grain && job.predictedMs <= SUBMIT_MS && parameterBytesOf(job) <= PARAMETER_BYTES;
  return !needsMore && isBrief && !job.slots.some(({ store }) => store.isBorrowed);
}

export class SharedSubmit {
  readonly #gpu: Gpu;
  readonly #members: Member[] = [];
  readonly #residentSync = new ResidentSync();
  readonly #submission: Submission;
  readonly #jobs = new Map<ConvertedDescriptor, Job[]>();
  #statusWords = 0;
  #predictedMs = 0;
  #parameterBytes = 0;
  #sendAheadAt = HEAD_START_MS;

  constructor(first: Job) {
    this.#gpu = first.gpu;
    this.#submission = new Submission(first.gpu, deservesTimestamps(first));
  }

  findLike(call: Call): Job | undefined {
    return this.#jobs.get(call.descriptor)?.findLast((job) => job.isLike(this.#gpu, call));
  }

  hasRoomFor(job: Job): boolean {
    const fits = this.#statusWords < STATUS_WORDS && this.#parameterBytes + parameterBytesOf(job) <= PARAMETER_BYTES;
    // An open loop might never end on what a fault has left.
    const isSafe = this.#statusWords === 0 || !job.kernel.outline.hasOpenLoops;
    return fits && isSafe && this.#predictedMs + job.predictedMs <= SUBMIT_MS;
  }

  /** Adds a job, and brings its arrays to the device. */
  addWithArrays(index: number, job: Job): void {
    const { call } = job;
    this.#residentSync.upload(job, this.#submission);
    this.#jobs.set(call.descriptor, [...(this.#jobs.get(call.descriptor) ?? []).slice(1 - JOBS_TO_COMPARE), job]);
    this.add(index, call, job);
  }

  /** Adds a call whose arrays an earlier one has brought. */
  add(index: number, call: Call, job: Job): void {
    const { launch, seed } = call;
    const { predictedMs } = job;
    if (job.demand.isHeavy && this.#predictedMs >= this.#sendAheadAt) {
      this.#submission.sendAhead();
      this.#sendAheadAt = 4 * this.#predictedMs;
    }
    const status = job.usesStatus ? this.#statusWords : undefined;
    if (status === 0) this.#submission.useStatus();
    if (status !== undefined) this.#statusWords += FAULT_WORDS;
    job.dispatch(this.#submission, launch, 0, launch.passes, seed, status);
    this.#members.push({ index, call, job, predictedMs, status });
    this.#predictedMs += predictedMs;
    this.#parameterBytes += parameterBytesOf(job);
  }

  async run(fail: (index: number, error: Error) => void): Promise<void> {
    const submission = this.#submission;
    const statuses = readStatus(this.#gpu, submission, this.#statusWords / FAULT_WORDS);
    try {
      await submission.run(() => markSubmitted(this.#members.at(-1)!.call));
    } catch (error) {
      this.#residentSync.undo();
      if (!this.#residentSync.writesOnlyCopy) resumable(error as Error, this.#members[0].call.launch);
      for (const { index } of this.#members) fail(index, error as Error);
      return;
    }

    let { start } = submission;
    let isClean = true;
    for (const { index, call, job, predictedMs, status } of this.#members) {
      // The device is timed as a whole, and each call is charged its predicted share.
      const ms = (submission.deviceMs * predictedMs) / this.#predictedMs;
      call.profile.push({ type: 'execute', label: call.descriptor.name, start, end: (start += ms) });
      const fault = status !== undefined && faultIn(statuses, status, job);
      if (fault) fail(index, fault);
      else
        job.ran({ launch: call.launch, pass: 0, passes: call.launch.passes, isLast: true }, ms, submission.isWellTimed);
      isClean &&= !fault;
    }
    if (isClean && statuses.length > 0) this.#gpu.fixtures.statusIsDirty = false;
  }
}
