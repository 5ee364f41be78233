/** Takes one call from its arrays to its results, in whatever way they fit on the device. */
import { checkCanContinue } from '../../call/call.js';
import type { Call } from '../engine.js';
import { isEngineFailure, resumable } from '../failures.js';
import type { PassSettings } from '../pass-settings.js';
import type { Gpu } from './device/device.js';
import { Job, type JobOptions } from './job.js';
import { checkNoneLost } from './memory/resident-sync.js';
import { specialisationOf, specialise } from './programs/specialisation.js';
import { canReplay, Replay } from './submits/replay.js';
import { Run } from './submits/run.js';

/** When memory has run out, larger arrays than this are streamed. */
const LIMIT_WHEN_SHORT = 16 * 2 ** 20;

/** An open job, or else the size of array past which the call must be streamed. */
export type Opened = Job | number;

/** By kernel object, which holds the job's arrays anyway. */
const lastJobs = new WeakMap<object, { job: Job; replay: Replay | undefined }>();

function fits({ regions, gpu }: Job): boolean {
  return regions.every(({ bytes }) => bytes <= gpu.maxBytes);
}

/** Compiles a call's programs. It takes no memory, and touches no array. */
export async function compileCall(gpu: Gpu, call: Call, settings: PassSettings, options: JobOptions): Promise<Job> {
  await specialise(gpu, call);
  let job = new Job(gpu, call, settings, options);
  if (!fits(job)) job = (await import('./submits/stream.js')).streamingJob(gpu, call, settings, gpu.maxBytes);
  await job.compile();
  return job;
}

/** Gives no promise if all that the job needs was at hand. */
export function openJob(job: Job): Opened | Promise<Opened> {
  const { gpu, call } = job;
  if (!fits(job)) return gpu.maxBytes;
  checkNoneLost(job);
  const fallBack = (error: unknown): Opened => {
    if (!isEngineFailure(error)) throw error;
    if (error.code === 'out-of-memory') return Math.min(LIMIT_WHEN_SHORT, gpu.maxBytes);
    throw resumable(error, call.launch);
  };
  return job.open()?.then(() => job, fallBack) ?? job;
}

export function runOpened({ gpu, call, demand }: Job, opened: Opened): Promise<void> {
  if (typeof opened !== 'number') return new Run(opened).run();
  return import('./submits/stream.js').then(({ stream }) => stream(gpu, call, demand.settings, opened));
}

/** The last job of the call's kernel object, if the call is like it. */
export function lastJobLike(gpu: Gpu, call: Call): Job | undefined {
  const last = lastJobs.get(call.owner)?.job;
  return last?.isLike(gpu, call) ? last : undefined;
}

/** The job must be open. */
export function rememberJob(job: Job, replay?: Replay): void {
  lastJobs.set(job.call.owner, { job, replay });
}

async function runAbortable(gpu: Gpu, call: Call, settings: PassSettings): Promise<void> {
  await specialise(gpu, call);
  const kernel = specialisationOf(gpu, call)!;
  if (!kernel.outline.hasOpenLoops) return runOnce(gpu, call, settings);
  const { withLoopLimits } = await import('./loop-limits.js');
  // A copy of the call does not count as submitted, which a try that may be undone must not.
  return withLoopLimits(gpu, kernel, call, () => runOnce(gpu, { ...call }, settings));
}

export function runCall(gpu: Gpu, call: Call, settings: PassSettings): Promise<void> {
  return call.signal ? runAbortable(gpu, call, settings) : runOnce(gpu, call, settings);
}

function runOnce(gpu: Gpu, call: Call, settings: PassSettings): Promise<void> {
  const last = lastJobs.get(call.owner);
  const replayed = last?.job.gpu === gpu && last.replay?.run(call, settings);
  if (replayed) return replayed;
  checkCanContinue(call);
  const like = lastJobLike(gpu, call);
  if (!like && !specialisationOf(gpu, call)) return specialise(gpu, call).then(() => runOnce(gpu, call, settings));
  const job = new Job(gpu, call, settings, { like, mayStartQuick: true });
  const run = (opened: Opened): Promise<void> => {
    const repeats = like?.call.values === call.values && !call.signal && canReplay(job);
    if (opened === job) rememberJob(job, repeats ? new Replay(job) : undefined);
    return runOpened(job, opened);
  };
  const opening = openJob(job);
  return opening instanceof Promise ? opening.then(run) : run(opening);
}

export function forgetOwner(owner: object): void {
  lastJobs.delete(owner);
}
