/** Cuts the plan of a call whose arrays do not fit on the device, so that it runs from the host's memory a window at a time. */
import { writesInput } from '../../../call/call.js';
import { itemCount } from '../../../call/launch.js';
import { extentOf, type Grain } from '../../../call/slices.js';
import type { ResidentArray } from '../../../memory/registry.js';
import { sizeOf } from '../../../memory/spans.js';
import { bringToHost } from '../../../memory/transfer.js';
import { hostView } from '../../../residents/host-view.js';
import type { NumberArray } from '../../../types.js';
import type { Call } from '../../engine.js';
import { isEngineFailure, resumable } from '../../failures.js';
import type { PassSettings } from '../../pass-settings.js';
import type { Gpu } from '../device/device.js';
import { deviceLock } from '../device/lock.js';
import { Job } from '../job.js';
import { copyOn } from '../memory/copies.js';
import { nameOf, windowOf } from '../memory/regions.js';
import { tooLarge } from '../memory/residents.js';
import { execute } from '../submits/executor.js';
import { cheapestGrain, chunkingOf, chunksOf, sample, type Chunking } from './chunks.js';
import { Plan } from './plan.js';

const WINDOW_BYTES = 16 * 2 ** 20;

/** Gives each large region a window that every chunk fits in. Throws `out-of-memory` if one would not fit a binding. */
function chunksToStream(job: Job, limit: number): Chunking | undefined {
  const { gpu, call, regions } = job;
  const large = regions.filter(({ bytes }) => bytes > limit);
  if (large.length === 0) return undefined;
  const widest = (grain: Grain, items: number): number => {
    const footprints = sample(job, grain, items);
    return Math.max(...large.map((region) => sizeOf(windowOf(region, footprints))));
  };
  const [grain, least] = cheapestGrain(call, (each) => widest(each, 1));
  const target = least > gpu.maxBytes ? Infinity : Math.min(gpu.maxBytes, Math.max(WINDOW_BYTES, 2 * least));
  let items = itemCount(call.launch);
  const fewest = (items * grain.step) / extentOf(call.launch, grain.dimension);
  while (items > fewest && widest(grain, items) > target) items /= 2;
  const chunks = chunksOf(job, grain, items);
  for (const region of large) {
    region.isWindowed = true;
    region.bytes = chunks.reduce((most, { footprints }) => Math.max(most, sizeOf(windowOf(region, footprints))), 0);
    const name = nameOf(region, call);
    if (region.bytes > gpu.maxBytes)
      throw tooLarge(gpu, `\`${name}\` cannot be cut into chunks: it`, region.bytes, name);
  }
  return chunkingOf(job, grain, chunks);
}

function onHost({ values, residents }: Call, array: NumberArray): NumberArray {
  return hostView(array, residents[values.indexOf(array)]);
}

/** The job for one pass, in which every array is plain, and those of more than `limit` bytes have windows. */
export function streamingJob(gpu: Gpu, call: Call, settings: PassSettings, limit: number, pass = 0): Job {
  const swap = pass % 2 === 1 ? call.swap : undefined;
  const values = call.values.map((value) => {
    if (typeof value === 'number') return value;
    return onHost(call, swap?.includes(value) ? swap[1 - swap.indexOf(value)] : value);
  });
  return new Job(gpu, { ...call, values, residents: [], swap: undefined }, settings, {
    cut: (job) => chunksToStream(job, limit),
  });
}

/** Their copies on the device are of no use to a streamed call, which may need the room. */
async function moveToHost(gpu: Gpu, { residents, profile }: Call): Promise<void> {
  await bringToHost(residents as readonly ResidentArray[], profile);
  for (const resident of residents) {
    const copy = resident && copyOn(gpu, resident);
    if (!copy || copy.isExposed || deviceLock.paused > 0) continue;
    copy.free();
    resident.device = undefined;
    resident.newest = 'host';
  }
}

export async function stream(gpu: Gpu, call: Call, settings: PassSettings, limit: number): Promise<void> {
  const { launch, residents, swap } = call;
  for (let pass = 0; pass < launch.passes; pass++) {
    let job;
    try {
      job = streamingJob(gpu, call, settings, limit, pass);
      if (pass === 0) await moveToHost(gpu, call);
      await job.open();
    } catch (error) {
      throw pass === 0 && isEngineFailure(error) ? resumable(error, launch) : error;
    }
    const chunks = job.chunking?.chunks.length ?? 1;
    if (pass === 0 && chunks > 1) call.notes.push(`streamed in ${chunks} chunks`);
    residents.forEach((resident, input) => resident && writesInput(call, input) && (resident.newest = 'host'));
    await execute(job.call, new Plan(job, pass, pass + 1));
  }
  if (swap && launch.passes % 2 === 1) onHost(call, swap[0]).set(onHost(call, swap[1]));
}
