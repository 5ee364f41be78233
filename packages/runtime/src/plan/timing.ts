import type { RuntimeCall } from '../call/call.js';
import { loadedEngine, runOn } from '../engines/index.js';
import type { Backend, ProfileInfo } from '../types.js';

/** The time in these steps that a later call would not pay again: set-up, compilation, and moves of resident data. */
export function timePaidOnce({ profile, residents, descriptor }: RuntimeCall, firstStep = 0): number {
  const isResident = (label: string): boolean =>
    descriptor.inputs.some(({ name }, i) => residents[i] && name === label);
  const isOnce = ({ type, label }: ProfileInfo): boolean =>
    type === 'setup' || type === 'compile' || (type !== 'execute' && isResident(label));
  let time = 0;
  for (let i = firstStep; i < profile.length; i++) if (isOnce(profile[i])) time += profile[i].end - profile[i].start;
  return time;
}

/** Steps may overlap, so their sum can pass the time that went by. */
export function steadyPart(elapsed: number, paidOnce: number): number {
  return Math.max(elapsed - paidOnce, elapsed / 100);
}

/** Runs a call on a back end that is loaded, and gives its steady time. */
export async function runTimed(backend: Backend, call: RuntimeCall): Promise<number> {
  const firstStep = call.profile.length;
  const start = performance.now();
  const running = runOn(loadedEngine(backend)!, call);
  if (running) await running;
  return steadyPart(performance.now() - start, timePaidOnce(call, firstStep));
}
