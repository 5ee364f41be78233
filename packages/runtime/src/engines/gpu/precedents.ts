/** Finds what was decided for an earlier call on the same arrays, whichever kernel object made it. */
import { WeakCache } from '../../memory/weak-cache.js';
import type { Call } from '../engine.js';
import type { Gpu } from './device/device.js';
import type { Job } from './job.js';
import { copyOn } from './memory/copies.js';
import { sameLaunch } from './programs/evaluation.js';
import type { Replay } from './submits/replay.js';

/** A job that has been open, without its call, which would keep the kernel object alive. */
export type Precedent = Pick<Job, 'gpu' | 'kernel' | 'regions' | 'evaluation' | 'demand' | 'slots' | 'sides'> &
  Pick<Call, 'descriptor' | 'values' | 'residents' | 'swap'>;

interface Last {
  readonly precedent: Precedent;
  readonly values: Call['values'];
  readonly replay: Replay | undefined;
}

/** By kernel object. */
export const lastCalls = new WeakMap<object, Last>();
const byArrays = new WeakCache<Precedent>();

const keyOf = (gpu: Gpu, { descriptor, values, residents }: Call): unknown[] => [
  gpu,
  descriptor,
  ...values,
  ...residents,
];

export function sameSwap({ swap: a }: Pick<Call, 'swap'>, { swap: b }: Call): boolean {
  return a === b || (a?.[0] === b?.[0] && a?.[1] === b?.[1]);
}

/** Whether a call has the same code and range, and the same arrays in the same places. Scalars may differ. */
function isLike(precedent: Precedent, gpu: Gpu, call: Call): boolean {
  const { values, residents, evaluation, slots } = precedent;
  if (call.descriptor !== precedent.descriptor || gpu !== precedent.gpu) return false;
  if (!sameLaunch(call.launch, evaluation.launch)) return false;
  const { views } = precedent.sides[0].binding;
  for (let input = 0; input < values.length; input++) {
    const value = call.values[input];
    if (typeof value === 'number') continue;
    if (value !== values[input] || call.residents[input] !== residents[input]) return false;
    if (views[input] && views[input]!.count !== value.length) return false;
  }
  for (let i = 0; i < slots.length; i++) {
    const { region, store, start } = slots[i];
    const copy = region.resident && copyOn(gpu, region.resident);
    if (region.resident && (!copy || copy.pooled !== store.pooled || copy.start !== start)) return false;
  }
  return sameSwap(precedent, call) && precedent.kernel.suits(call);
}

/** One that is like the call and, if there is a choice, whose formulas gave what the call's would. */
export function precedentFor(gpu: Gpu, call: Call): Precedent | undefined {
  const holds = (each: Precedent): boolean =>
    each.kernel.evaluator.holds(each.evaluation, call) && isLike(each, gpu, call);
  const own = lastCalls.get(call.owner)?.precedent;
  if (own?.descriptor === call.descriptor && holds(own)) return own;
  const known = byArrays.get(keyOf(gpu, call));
  return known.findLast(holds) ?? known.findLast((each) => isLike(each, gpu, call));
}

/** The job must be open. */
export function remember(job: Job, replay?: Replay): void {
  const { gpu, call, kernel, regions, evaluation, demand, slots, sides } = job;
  const { descriptor, values, residents, swap } = call;
  let precedent = job.like;
  if (precedent?.sides !== sides || precedent.evaluation !== evaluation) {
    precedent = { gpu, kernel, regions, evaluation, demand, slots, sides, descriptor, values, residents, swap };
    byArrays.add(keyOf(gpu, call), precedent);
  }
  lastCalls.set(call.owner, { precedent, values, replay });
}
