/**
 * Runs steps on the device: encodes them into submits, sends those, and hands their results, faults and times to their
 * calls. One executor serves one call's plan, or the plans of several calls that are joined in one submit.
 */
import { FAULT_WORDS, HEADER } from '../../../../../format/src/contracts/status.js';
import type { Launch } from '../../../../../format/src/formula.js';
import { checkCanContinue } from '../../../call/call.js';
import { itemCount } from '../../../call/launch.js';
import { bytesOf } from '../../../memory/arrays.js';
import { markSubmitted } from '../../../queue/queue.js';
import type { ProfileInfo } from '../../../types.js';
import type { Call } from '../../engine.js';
import { isEngineFailure, resumable } from '../../failures.js';
import { isLoopLimit } from '../../loop-limit.js';
import type { Gpu } from '../device/device.js';
import { PARAMETER_BYTES, STATUS_WORDS } from '../device/fixtures.js';
import { deviceLock } from '../device/lock.js';
import type { Job } from '../job.js';
import { download } from '../memory/download.js';
import type { ResidentSync } from '../memory/resident-sync.js';
import { SUBMIT_MS } from '../plans/pacer.js';
import type { Plan, Step } from '../plans/plan.js';
import { deviceResidents } from '../resident-support.js';
import { Submission } from './submission.js';

/** Once this much work is encoded, and at least a third of all so far, it is submitted while the rest is being encoded. */
const HEAD_START_MS = 0.5;

interface Member {
  readonly call: Call;
  readonly job: Job;
  readonly step: Step;
  readonly predictedMs: number;
  /** The word at which its status starts, if it has one. */
  readonly slot: number | undefined;
}

interface Submit {
  readonly submission: Submission;
  readonly members: Member[];
  predictedMs: number;
  parameterBytes: number;
  status: Uint32Array | undefined;
}

/** Making an array takes a microsecond. Only the holder of the device's lock fills this one, and reads it straight after. */
const loneStatus = new Uint32Array(FAULT_WORDS);

/** It loads with the first fault or log line. */
let statusReader: typeof import('./status.js') | undefined;

async function loadStatusReader(): Promise<NonNullable<typeof statusReader>> {
  return (statusReader ??= await import('./status.js'));
}

function hasFault(status: Uint32Array | undefined, slot: number | undefined): boolean {
  return slot !== undefined && status![slot + HEADER.faults] > 0;
}

function rethrow(_: Call, fault: Error): never {
  throw fault;
}

export class Executor {
  /** The items of the first call of which the host's arrays hold nothing, while they hold all of the others. */
  rest: Launch | undefined;
  /** How many lines have been logged, by the latest status that has come back. */
  lines = 0;
  #residents: ResidentSync | undefined;
  readonly #sent: Submit[] = [];
  #open: Submit | undefined;
  /** The words of the status that have been given out since the last `drain`, and the call that has the last of them. */
  #statusWords = 0;
  #statusHolder: Call | undefined;
  #hasFaults = false;
  #sendAheadAt = HEAD_START_MS;
  #lastCompletion = 0;
  /** The latest call to complete a step: its entry in its profile, and the items that it has run. */
  #timed: Call | undefined;
  #execution: ProfileInfo | undefined;
  #done: number | undefined;

  /** If it `isTimed`, even brief work gets timestamps. */
  constructor(
    private readonly gpu: Gpu,
    private readonly onFault: (call: Call, fault: Error) => void = rethrow,
    private readonly isTimed = false,
  ) {}

  /** Whether a job's whole launch may join the steps that have been added. */
  hasRoomFor(job: Job): boolean {
    const { predictedMs, parameterBytes } = this.#open!;
    const fits = this.#statusWords < STATUS_WORDS && parameterBytes + job.parameterBytes <= PARAMETER_BYTES;
    // A loop that data ends might never end on what a fault has left.
    const isSafe = this.#statusWords === 0 || !job.kernel.outline.loopsOnData;
    return fits && isSafe && predictedMs + job.predictedMs <= SUBMIT_MS;
  }

  /** Encodes a step into the next submit. The job may be that of another call with the same values. */
  add(call: Call, job: Job, step: Step): void {
    const submit = (this.#open ??= this.#begin(
      this.isTimed || !!step.trial || (step.passes > 0 && job.deservesTimestamps),
    ));
    const { submission } = submit;
    const { predictedMs } = job;
    if (step.bringsResidents && deviceResidents)
      (this.#residents ??= new deviceResidents.ResidentSync()).upload(job, submission);
    if (step.uploads) for (const piece of step.uploads) submission.write(piece);
    if (step.before) for (const move of step.before) submission.copy(...move);
    if (submit.predictedMs >= this.#sendAheadAt) {
      submission.sendAhead();
      this.#sendAheadAt = submit.predictedMs + Math.max(HEAD_START_MS, submit.predictedMs / 2);
    }
    // Beside a kernel's first run others may be compiling, and the host's clock would count that too.
    const isFirstRun = step.passes > 0 && job.demand.isHeavy && !job.kernel.speed.isMeasured;
    if (isFirstRun && predictedMs >= submit.predictedMs) submission.startTiming();
    const usesStatus = step.passes > 0 && (step.trial?.choice.best ?? job).usesStatus;
    const slot = usesStatus ? this.#slotFor(call, submission) : undefined;
    job.dispatch(submission, step, call.seed, slot);
    if (step.after) for (const move of step.after) submission.copy(...move);
    if (step.downloads) for (const piece of step.downloads) submission.read(piece);
    submit.members.push({ call, job, step, predictedMs, slot });
    submit.predictedMs += predictedMs;
    submit.parameterBytes += job.parameterBytes;
  }

  /** The next submit, for copies that belong to no call. */
  get copies(): Pick<Submission, 'copy' | 'read'> {
    return (this.#open ??= this.#begin(false)).submission;
  }

  /** Sends what has been added, and completes the oldest submit if `depth` of them are then on the device. */
  send(depth = Infinity): Promise<void> | undefined {
    const submit = this.#open!;
    const { submission } = submit;
    this.#open = undefined;
    this.#sent.push(submit);
    if (this.#statusWords > 0) {
      submit.status = this.#statusWords === FAULT_WORDS ? loneStatus : new Uint32Array(this.#statusWords);
      submission.read({ buffer: this.gpu.fixtures.status, offset: 0, host: bytesOf(submit.status) });
    }
    const sending = submission.send();
    if (this.#sent.length < depth) return sending;
    return sending ? sending.then(() => this.#complete(depth - 1)) : this.#complete(depth - 1);
  }

  /** Completes all that has been sent. The status is then free for others. */
  drain(): Promise<void> {
    return this.#complete(0, true);
  }

  /** Drains once `send` has sent all the work, and abandons it if anything fails. */
  async finish(send = (): unknown => this.send()): Promise<void> {
    try {
      await send();
      await this.drain();
    } catch (error) {
      await this.abandon(error);
      throw error;
    }
  }

  /** Waits for the device, and delivers nothing more. If the engine failed, it notes what may run again elsewhere. */
  async abandon(error: unknown): Promise<void> {
    for (const { submission } of this.#sent.splice(0)) await submission.abandon();
    if (!isEngineFailure(error)) return;
    this.#residents?.undo();
    if (this.rest && !this.#residents?.writesOnlyCopy) resumable(error, this.rest);
  }

  #begin(isTimed: boolean): Submit {
    const submission = new Submission(this.gpu, isTimed);
    return { submission, members: [], predictedMs: 0, parameterBytes: 0, status: undefined };
  }

  /** A call's steps share one, since its faults and logs add up. */
  #slotFor(call: Call, submission: Submission): number {
    if (this.#statusWords === 0) submission.useStatus();
    if (call !== this.#statusHolder) this.#statusWords += FAULT_WORDS;
    this.#statusHolder = call;
    return this.#statusWords - FAULT_WORDS;
  }

  async #complete(left: number, freesStatus = false): Promise<void> {
    while (this.#sent.length > left) {
      const submit = this.#sent.shift()!;
      await submit.submission.complete();
      const { status, members } = submit;
      if (status && !statusReader && members.some(({ slot }) => hasFault(status, slot))) await loadStatusReader();
      this.#deliver(submit);
    }
    if (!freesStatus || this.#statusWords === 0) return;
    if (!this.#hasFaults && this.lines === 0) this.gpu.fixtures.statusIsDirty = false;
    this.#statusWords = 0;
    this.#statusHolder = undefined;
  }

  #deliver({ submission, members, predictedMs: total, status }: Submit): void {
    // Without timestamps, its time would include the wait behind the submit before it.
    let start = submission.hasTimestamps ? submission.start : Math.max(submission.start, this.#lastCompletion);
    const deviceMs = submission.deviceMs - (start - submission.start);
    this.#lastCompletion = start + deviceMs;
    this.lines = status?.[HEADER.logs] ?? 0;
    const { isWellTimed } = submission;
    for (const { call, job, step, predictedMs, slot } of members) {
      if (step.passes === 0) continue;
      if (step.downloads?.length) this.rest &&= step.rest;
      // The device is timed as a whole, and each call is charged its predicted share.
      const ms = (deviceMs * predictedMs) / total;
      this.#record(call, start, (start += ms));
      if (hasFault(status, slot)) {
        this.#hasFaults = true;
        this.onFault(call, statusReader!.faultIn(status!, slot!, job, step.trial));
      } else if (!step.trial) {
        job.ran(step, ms, isWellTimed);
        if (call.onProgress) this.#reportProgress(call, step);
      }
    }
  }

  #record(call: Call, start: number, end: number): void {
    if (call === this.#timed) this.#execution!.end += end - start;
    else call.profile.push((this.#execution = { type: 'execute', label: call.descriptor.name, start, end }));
    this.#timed = call;
  }

  #reportProgress({ launch, onProgress }: Call, step: Step): void {
    this.#done = (this.#done ?? step.pass * itemCount(launch)) + itemCount(step.launch) * step.passes;
    onProgress!(this.#done, itemCount(launch) * launch.passes);
  }
}

/** Runs a plan by itself, a step to a submit, and closes its job. */
export async function execute(call: Call, plan: Plan): Promise<void> {
  const { job, afterwards } = plan;
  const executor = new Executor(job.gpu);
  const endsSwapped = !!call.swap && plan.end % 2 === 1;
  if (plan.first === 0) executor.rest = call.launch;
  try {
    for (const step of plan.steps()) {
      if (deviceLock.isWanted && job.canGiveWay) {
        await executor.drain();
        await deviceLock.giveWay();
      }
      checkCanContinue(call);
      executor.add(call, job, step);
      // Even without a wait this yields, so the queue has the call before `markSubmitted` names it.
      await executor.send(plan.depth);
      if (step.passes > 0) continue;
      await executor.drain();
      await (await import('../plans/trial.js')).tune(job);
    }
    if (!endsSwapped) markSubmitted(call);
    // The host has nothing else to do until the device answers.
    if (!endsSwapped && afterwards.length === 0) job.close();
    await executor.drain();
    executor.rest = undefined;
    if (afterwards.length > 0) await download(job.gpu, afterwards);
    if (endsSwapped) await (await import('../memory/swap.js')).finishSwap(job);
  } catch (error) {
    await executor.abandon(error);
    // The call may run again, and log its lines then.
    if (isLoopLimit(error) || isEngineFailure(error)) executor.lines = 0;
    throw error;
  } finally {
    job.close();
    sortByStart(call.profile);
    // Lines that go with a device are no reason to fail a call whose results have arrived.
    if (executor.lines > 0) await (await loadStatusReader()).printLogs(executor.lines, job).catch(() => {});
  }
}

/** The device's time is known only after its results have been copied. For so few steps, `sort` is far slower. */
function sortByStart(profile: ProfileInfo[]): void {
  for (let i = 1; i < profile.length; i++) {
    const step = profile[i];
    let j = i;
    for (; j > 0 && profile[j - 1].start > step.start; j--) profile[j] = profile[j - 1];
    profile[j] = step;
  }
}
