/** When to measure this machine's rates. The probes load only then. */
import type { RuntimeCall } from '../call/call.js';
import { cacheFolder } from '../platform/cache.js';
import { isReady } from './availability.js';
import { isCalibrated, type Processor } from './rates.js';

/** The probes take a few tenths of a second, which must be a small share of a program's time in kernels. */
const WORK_BETWEEN_CALIBRATIONS_MS = 3000;

let worked = 0;

export function countTime(time: number): void {
  worked += time;
}

/** It must run at a task's turn in the queue. */
export async function calibrate(processor: Processor): Promise<void> {
  if (!isCalibrated(processor)) await (await import('./probes.js')).runProbes(processor);
}

/** Rates serve the first calls of later runs, so `auto` measures them only where it can keep them. */
export function calibrateIfDue(processor: Processor, call: RuntimeCall): Promise<void> | undefined {
  if (worked < WORK_BETWEEN_CALIBRATIONS_MS || call.signal || isCalibrated(processor)) return undefined;
  worked = 0;
  if (!cacheFolder() || !isReady(processor, call.descriptor)) return undefined;
  const start = performance.now();
  const finish = (): void => {
    call.profile.push({ type: 'setup', label: `measure the rates of ${processor}`, start, end: performance.now() });
  };
  // If the processor has failed, the call itself finds out and recovers.
  return calibrate(processor).then(finish, finish);
}
