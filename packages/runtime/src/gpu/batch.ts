/** Runs consecutive calls on resident arrays in as few submits as the watchdog allows: usually one. */
import { FAULT_WORDS } from '../../../compiler/src/passes/wgsl/status.js';
import type { Call } from '../engine.js';
import { resumable } from '../errors.js';
import { overlaps } from '../memory/arrays.js';
import { readsInput, writesInput } from '../queue/call.js';
import { isEngineFailure } from '../queue/engines.js';
import { itemCount } from '../queue/launch.js';
import type { NumberArray } from '../types.js';
import { Admission } from './admission.js';
import { openCall, runOpened } from './call.js';
import type { Gpu } from './device.js';
import { PARAMETER_BYTES, STATUS_WORDS } from './fixtures.js';
import type { Job } from './job.js';
import { SUBMIT_MS } from './pacer.js';
import { deservesTimestamps } from './run.js';
import { faultIn, readStatus } from './status.js';
import { Submission } from './submission.js';
import { passSettings } from './tuning-settings.js';

interface Member {
  readonly index: number;
  readonly job: Job;
  /** The word at which its status starts, if it has one. */
  readonly status: number | undefined;
}

function parameterBytesOf({ sides, call }: Job): number {
  return sides.at(-1)!.choice.best.parameterStride * call.launch.passes;
}

/** Whether all that the job does is dispatch, briefly. */
function canShareSubmit(job: Job): boolean {
  const { descriptor, swap, launch } = job.call;
  const { choice } = job.sides[0];
  if (
    descriptor.summary.logs ||
    job.pacer.grain ||
    (swap && launch.passes % 2 === 1) ||
    ('due' in choice && choice.due)
  )
    return false;
  return (
    job.predictedMs <= SUBMIT_MS &&
    parameterBytesOf(job) <= PARAMETER_BYTES / 2 &&
    !job.berths.some(({ store }) => store.isBorrowed)
  );
}

/** The calls of one submit. */
class Convoy {
  readonly members: Member[] = [];
  readonly admission = new Admission();
  readonly submission: Submission;
  statusWords = 0;
  predictedMs = 0;
  #parameterBytes = 0;

  constructor(gpu: Gpu, timed: boolean) {
    this.submission = new Submission(gpu, timed);
  }

  hasRoomFor(job: Job): boolean {
    const fits = this.statusWords < STATUS_WORDS && this.#parameterBytes + parameterBytesOf(job) <= PARAMETER_BYTES;
    // An open loop might never end on what a fault has left.
    return (
      fits && this.predictedMs + job.predictedMs <= SUBMIT_MS && !(this.statusWords > 0 && job.kernel.hasOpenLoops)
    );
  }

  add(index: number, job: Job, { launch, seed }: Call, isRepeat: boolean): void {
    const status = job.usesStatus ? this.statusWords : undefined;
    if (!isRepeat) this.admission.admit(job, this.submission);
    if (status === 0) this.submission.useStatus();
    if (status !== undefined) this.statusWords += FAULT_WORDS;
    job.dispatch(this.submission, launch, 0, launch.passes, seed, status);
    this.members.push({ index, job, status });
    this.predictedMs += job.predictedMs;
    this.#parameterBytes += parameterBytesOf(job);
  }
}

export class Batch {
  readonly #errors: (Error | undefined)[];
  readonly #settings = passSettings();
  /** What failed calls were to write. */
  readonly #spoiled: [array: NumberArray, error: Error][] = [];
  /** The jobs of this submit, by their inputs: a call that is made again as it was needs no new one. */
  readonly #jobs = new Map<Call['values'], Job>();
  #convoy: Convoy | undefined;
  /** The device has failed, so no later call starts. */
  #failure: Error | undefined;

  constructor(
    private readonly gpu: Gpu,
    private readonly calls: readonly Call[],
  ) {
    this.#errors = calls.map(() => undefined);
  }

  async run(): Promise<(Error | undefined)[]> {
    const { gpu, calls } = this;
    for (let index = 0; index < calls.length; index++) {
      const call = calls[index];
      try {
        const known = this.#jobs.get(call.values);
        if (known?.call.launch === call.launch && known.call.swap === call.swap && this.#convoy!.hasRoomFor(known)) {
          this.#convoy!.add(index, known, call, true);
          continue;
        }
        this.#checkCanStart(call);
        const job = await openCall(gpu, call, this.#settings);
        const shares = typeof job !== 'number' && canShareSubmit(job);
        if (this.#convoy && !(shares && this.#convoy.hasRoomFor(job))) await this.#flush();
        await this.#start(index, job, shares);
      } catch (error) {
        await this.#flush();
        this.#fail(index, error as Error);
      }
    }
    await this.#flush();
    return this.#errors;
  }

  #start(index: number, job: Job | number, shares: boolean): Promise<void> | undefined {
    const { gpu } = this;
    const call = this.calls[index];
    try {
      this.#checkCanStart(call);
    } catch (error) {
      if (typeof job !== 'number') job.close();
      throw error;
    }
    if (typeof job === 'number' || !shares) return runOpened(gpu, call, this.#settings, job);
    (this.#convoy ??= new Convoy(gpu, deservesTimestamps(job))).add(index, job, call, false);
    this.#jobs.set(call.values, job);
    return undefined;
  }

  #checkCanStart(call: Call): void {
    if (this.#failure) throw resumable(this.#failure, call.launch);
    for (const [spoiled, error] of this.#spoiled) {
      if (call.values.some((value, i) => typeof value !== 'number' && readsInput(call, i) && overlaps(value, spoiled)))
        throw error;
    }
  }

  #fail(index: number, error: Error): void {
    const call = this.calls[index];
    this.#errors[index] = error;
    if (isEngineFailure(error) && !error.array) this.#failure ??= error;
    call.values.forEach((value, i) => {
      if (typeof value === 'number' || !writesInput(call, i) || this.#spoiled.some(([array]) => array === value))
        return;
      this.#spoiled.push([value, error]);
    });
  }

  async #flush(): Promise<void> {
    const convoy = this.#convoy;
    if (!convoy) return;
    const { members, submission, admission } = convoy;
    this.#convoy = undefined;
    this.#jobs.clear();
    const statuses = readStatus(this.gpu, submission, convoy.statusWords / FAULT_WORDS);
    try {
      await submission.run();
    } catch (error) {
      admission.undo();
      if (!admission.writesOnlyCopy) resumable(error as Error, members[0].job.call.launch);
      for (const { index } of members) this.#fail(index, error as Error);
      return;
    }

    // The device is timed as a whole, and each call is charged its predicted share.
    let start = submission.start;
    let isClean = true;
    const shares = members.map(({ job }) => job.predictedMs / convoy.predictedMs);
    members.forEach(({ index, job, status }, i) => {
      const call = this.calls[index];
      const ms = submission.deviceMs * shares[i];
      call.profile.push({ type: 'execute', label: call.descriptor.name, start, end: (start += ms) });
      const fault = status !== undefined && faultIn(statuses, status, job);
      if (!fault) return job.ran(itemCount(call.launch) * call.launch.passes, ms);
      this.#fail(index, fault);
      isClean = false;
    });
    if (isClean && statuses.length > 0) this.gpu.fixtures.statusIsDirty = false;
  }
}
