/** Takes one call from its arrays to its results, in whatever way they fit on the device. */
import type { Call } from '../engine.js';
import { resumable } from '../errors.js';
import { isEngineFailure } from '../queue/engines.js';
import { checkNoneLost } from './admission.js';
import type { Gpu } from './device.js';
import { Job } from './job.js';
import { regionsOf } from './regions.js';
import { Run } from './run.js';
import type { PassSettings } from './tuning-settings.js';

/** When memory has run out, larger arrays than this are streamed. */
const LIMIT_WHEN_SHORT = 16 * 2 ** 20;

/** Gives nothing if some array is too large for a binding. */
function wholeJob(gpu: Gpu, call: Call, settings: PassSettings): Job | undefined {
  const regions = regionsOf(call);
  return regions.every(({ bytes }) => bytes <= gpu.maxBytes) ? new Job(gpu, call, settings, regions) : undefined;
}

/** Compiles a call's programs. It takes no memory, and touches no array. */
export async function compileCall(gpu: Gpu, call: Call, settings: PassSettings): Promise<Job> {
  const job = wholeJob(gpu, call, settings) ?? (await import('./stream.js')).streamingJob(gpu, call, settings, gpu.maxBytes);
  await job.compile();
  return job;
}

/** Gives an open job, or else the size of array past which the call must be streamed. */
export async function openCall(gpu: Gpu, call: Call, settings: PassSettings): Promise<Job | number> {
  const job = wholeJob(gpu, call, settings);
  if (!job) return gpu.maxBytes;
  checkNoneLost(job);
  try {
    await job.open();
    return job;
  } catch (error) {
    if (!isEngineFailure(error)) throw error;
    if (error.code === 'out-of-memory') return Math.min(LIMIT_WHEN_SHORT, gpu.maxBytes);
    throw resumable(error, call.launch);
  }
}

export async function runOpened(gpu: Gpu, call: Call, settings: PassSettings, opened: Job | number): Promise<void> {
  if (typeof opened === 'number') return (await import('./stream.js')).stream(gpu, call, settings, opened);
  try {
    await new Run(opened).run();
  } finally {
    opened.close();
  }
}
