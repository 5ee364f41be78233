/** For an operation that has one form for the GPU and another for the CPU, and must pick before it queues anything. */
import { isEngineFailure } from '../engines/index.js';
import { findResident } from '../memory/registry.js';
import type { NumberArray } from '../types.js';
import { gpuFacts, hasGoodGpu, hasSoftwareAdapter, reportFailure } from './availability.js';
import { EAGERNESS } from './contest.js';
import { ratesOf } from './rates.js';

/** What the GPU would have saved so far, had it been open. */
let credit = 0;

function openInBackground(): void {
  credit = 0;
  gpuFacts().catch((error: unknown) => isEngineFailure(error) && reportFailure('gpu', error));
}

/** For an operation that must run on `gpu`. A software adapter is a CPU, and compiles barriers very slowly. */
export function adapterIsHardware(): boolean {
  if (hasSoftwareAdapter() === undefined) openInBackground();
  return !hasSoftwareAdapter();
}

/**
 * `arrays` are those that the operation reads and writes, and `cpuTime` the milliseconds that its CPU form
 * is expected to take. Repeated large operations open the GPU, and later ones then get true.
 */
export function favoursGpu(arrays: readonly NumberArray[], cpuTime: number): boolean {
  if (hasGoodGpu() === false) return false;
  const { setup, call, copy } = ratesOf('gpu');
  let gain = cpuTime - call;
  for (const array of arrays) {
    const resident = findResident(array);
    if (typeof resident !== 'object') gain -= 2 * array.byteLength * copy;
    else if (resident.newest === 'device') gain += array.byteLength * copy + call;
  }
  if (gain <= 0 || hasGoodGpu()) return gain > 0;
  credit += gain;
  if (credit * EAGERNESS > setup) openInBackground();
  return false;
}
