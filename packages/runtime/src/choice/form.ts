/** For an operation that has one form for the GPU and another for the CPU, and must pick before it queues anything. */
import { isEngineFailure } from '../engines/failures.js';
import { findResident } from '../memory/registry.js';
import type { NumberArray } from '../types.js';
import { gpuFacts, gpuFlaw, knownGpu, reportFailure } from './availability.js';
import { LAG } from './policy.js';
import { ratesOf } from './rates.js';

/** What the GPU would have saved so far, had it been open. */
let savings = 0;

function openInBackground(): void {
  savings = 0;
  gpuFacts().catch((error: unknown) => isEngineFailure(error) && reportFailure('gpu', error));
}

/** For an operation that must run on `gpu`. A software adapter is a CPU, and compiles barriers very slowly. */
export function adapterIsHardware(): boolean {
  if (!knownGpu()) openInBackground();
  return !knownGpu()?.software;
}

/** `cpuTime` is expected of the operation's CPU form. Repeated large operations open the GPU, and later ones get true. */
export function favoursGpu(array: NumberArray, cpuTime: number): boolean {
  if (gpuFlaw()) return false;
  const { setup, call, copy } = ratesOf('gpu');
  const resident = findResident(array);
  const moves = typeof resident !== 'object' ? -2 : Number(resident.newest === 'device');
  const gain = cpuTime + moves * array.byteLength * copy - (moves > 0 ? 0 : call);
  if (gain <= 0 || knownGpu()) return gain > 0;
  savings += gain;
  if (savings > (LAG.holding - 1) * setup) openInBackground();
  return false;
}
