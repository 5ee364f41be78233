/** Takes one call from its arrays to its plan, in whatever way they fit on the device. */
import { checkCanContinue } from '../../call/call.js';
import { itemCount } from '../../call/launch.js';
import type { Call } from '../engine.js';
import { isEngineFailure, resumable } from '../failures.js';
import type { PassSettings } from '../pass-settings.js';
import type { Gpu } from './device/device.js';
import { deviceLock } from './device/lock.js';
import { Job, type JobOptions, type StandAside } from './job.js';
import { FEWEST_CHUNK_ITEMS, Plan } from './plans/plan.js';
import { lastCalls, precedentFor, remember } from './precedents.js';
import { specialisationOf, specialise } from './programs/specialisation.js';
import { deviceResidents } from './resident-support.js';
import { execute } from './submits/executor.js';
import { LARGE_WRITE } from './submits/submission.js';

/** When memory has run out, larger arrays than this are streamed. */
const LIMIT_WHEN_SHORT = 16 * 2 ** 20;

/** An open job, or else the size of array past which the call must be streamed. */
type Opened = Job | number;

let chunksToOverlap: JobOptions['cut'];
let replays: typeof import('./submits/replay.js') | undefined;

const isLarge = ({ launch }: Call): boolean => itemCount(launch) >= 2 * FEWEST_CHUNK_ITEMS;

/** Loads what it takes to make the call's job. */
async function load(gpu: Gpu, call: Call): Promise<void> {
  if (isLarge(call)) chunksToOverlap ??= (await import('./plans/chunks.js')).chunksToOverlap;
  await specialise(gpu, call);
}

function jobFor(gpu: Gpu, call: Call, settings: PassSettings, options: JobOptions): Job {
  return new Job(gpu, call, settings, isLarge(call) ? { ...options, cut: chunksToOverlap } : options);
}

function fits({ regions, gpu }: Job): boolean {
  return regions.every(({ bytes }) => bytes <= gpu.maxBytes);
}

/** Compiles a call's programs. It takes no memory, and touches no array. */
export async function compileCall(gpu: Gpu, call: Call, settings: PassSettings, options: JobOptions): Promise<Job> {
  await load(gpu, call);
  let job = jobFor(gpu, call, settings, options);
  if (!fits(job)) job = (await import('./plans/stream.js')).streamingJob(gpu, call, settings, gpu.maxBytes);
  for (let compiling; (compiling = job.findPrograms());) await compiling;
  return job;
}

/** Gives no promise if all that the job needs was at hand. */
export function openJob(job: Job, standAside?: StandAside): Opened | Promise<Opened> {
  const { gpu, call } = job;
  if (!fits(job)) return gpu.maxBytes;
  deviceResidents?.checkNoneLost(job);
  const fallBack = (error: unknown): Opened => {
    if (!isEngineFailure(error)) throw error;
    if (error.code === 'out-of-memory') return Math.min(LIMIT_WHEN_SHORT, gpu.maxBytes);
    throw resumable(error, call.launch);
  };
  return job.open(standAside)?.then(() => job, fallBack) ?? job;
}

export function runOpened({ gpu, call, demand }: Job, opened: Opened): Promise<void> {
  if (typeof opened !== 'number') return execute(call, new Plan(opened));
  return import('./plans/stream.js').then(({ stream }) => stream(gpu, call, demand.settings, opened));
}

function canReplay({ call, demand, regions, pacer }: Job): boolean {
  const { launch, swap, signal, onProgress, descriptor } = call;
  if (demand.isHeavy || pacer.grain || launch.passes > 1 || swap || signal || onProgress) return false;
  return !descriptor.summary.logs && regions.every(({ host }) => host !== undefined && host.length < LARGE_WRITE);
}

function runOnce(gpu: Gpu, call: Call, settings: PassSettings): Promise<void> {
  checkCanContinue(call);
  const last = lastCalls.get(call.owner);
  const replaying = last?.replay?.run(gpu, call, settings);
  if (replaying) return replaying;
  const like = precedentFor(gpu, call);
  if ((!like && !specialisationOf(gpu, call)) || (!chunksToOverlap && isLarge(call)))
    return deviceLock.without(load(gpu, call)).then(() => runOnce(gpu, call, settings));
  const job = jobFor(gpu, call, settings, { like, mayStartQuick: true });
  const repeats = last?.values === call.values && canReplay(job);
  if (repeats && !replays) {
    const loading = import('./submits/replay.js').then((loaded) => (replays = loaded));
    return deviceLock.without(loading).then(() => runOnce(gpu, call, settings));
  }
  const run = (opened: Opened): Promise<void> => {
    if (opened !== job) return runOpened(job, opened);
    remember(job, repeats ? new replays!.Replay(job) : undefined);
    return execute(call, new Plan(job));
  };
  const opening = openJob(job);
  return opening instanceof Promise ? opening.then(run) : run(opening);
}

async function runAbortable(gpu: Gpu, call: Call, settings: PassSettings): Promise<void> {
  if (!specialisationOf(gpu, call)) await deviceLock.without(specialise(gpu, call));
  const kernel = specialisationOf(gpu, call)!;
  if (!kernel.outline.hasOpenLoops) return runOnce(gpu, call, settings);
  const [{ withLoopLimits }, { DeviceBackup }] = await Promise.all([
    import('../limited-tries.js'),
    import('./memory/backup.js'),
  ]);
  // A copy of the call does not count as submitted, which a try that may be undone must not.
  const run = (mostIterations: number): Promise<void> => runOnce(gpu, { ...call, mostIterations }, settings);
  return withLoopLimits(call, 'gpu', run, new DeviceBackup(gpu));
}

/** The caller holds the device's lock. */
export function runCall(gpu: Gpu, call: Call, settings: PassSettings): Promise<void> {
  return call.signal ? runAbortable(gpu, call, settings) : runOnce(gpu, call, settings);
}
