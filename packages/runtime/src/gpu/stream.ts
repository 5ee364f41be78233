/** Runs a call whose arrays do not fit on the device, from the host's memory, a window at a time. */
import type { Call } from '../engine.js';
import { resumable } from '../errors.js';
import { hostView } from '../memory/arrays.js';
import type { ResidentArray } from '../memory/registry.js';
import { bringToHost } from '../memory/transfer.js';
import { writesInput } from '../queue/call.js';
import { isEngineFailure } from '../queue/engines.js';
import type { NumberArray } from '../types.js';
import type { Gpu } from './device.js';
import { Job } from './job.js';
import { Run } from './run.js';
import type { PassSettings } from './tuning-settings.js';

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
  return new Job(gpu, { ...call, values, residents: [], swap: undefined }, settings, undefined, limit);
}

export async function stream(gpu: Gpu, call: Call, settings: PassSettings, limit: number): Promise<void> {
  const { launch, residents, swap } = call;
  for (let pass = 0; pass < launch.passes; pass++) {
    let job;
    try {
      job = streamingJob(gpu, call, settings, limit, pass);
      if (pass === 0) await bringToHost(residents as readonly ResidentArray[], call.profile);
      await job.open();
    } catch (error) {
      throw pass === 0 && isEngineFailure(error) ? resumable(error, launch) : error;
    }
    const chunks = job.chunking?.chunks.length ?? 1;
    if (pass === 0 && chunks > 1) call.notes.push(`streamed in ${chunks} chunks`);
    residents.forEach((resident, input) => resident && writesInput(call, input) && (resident.newest = 'host'));
    await new Run(job, pass, pass + 1).run().finally(() => job.close());
  }
  if (swap && launch.passes % 2 === 1) onHost(call, swap[0]).set(onHost(call, swap[1]));
}
