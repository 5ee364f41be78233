/** The part of the choice that every program loads. It keeps small work on `js`, and leaves the rest to `choose`. */
import type { ConvertedDescriptor } from '../../../compiler/src/tree/descriptor.js';
import type { RuntimeCall } from '../queue/call.js';
import { itemCount } from '../queue/launch.js';
import { countsOf, roughTime } from './counts.js';

/** No other back end can start and finish a call in this time. */
const TRIVIAL_MS = 0.003;
/** A kernel's calls must add up to this before it is worth loading the rest of the choice. */
const ALLOWANCE_MS = 1.5;

export const TOO_LITTLE_WORK = 'Too little work: js finishes before the GPU or another thread could start.';

const spent = new WeakMap<ConvertedDescriptor, number>();

function roughTimeOf({ descriptor, values, launch }: RuntimeCall): number {
  if (descriptor.summary.cost.dataDependent) return Infinity;
  return roughTime(countsOf(descriptor, values, launch)) * itemCount(launch) * launch.passes;
}

export function isSmall(call: RuntimeCall): boolean {
  const { inputs, launch, residents, descriptor } = call;
  if (inputs.hasResidents && residents.some((resident) => resident && resident.newest !== 'host')) return false;
  if (inputs.rough?.launch !== launch) inputs.rough = { launch, time: roughTimeOf(call) };
  if (inputs.rough.time <= TRIVIAL_MS) return true;
  const before = spent.get(descriptor) ?? 0;
  if (before >= ALLOWANCE_MS) return false;
  spent.set(descriptor, before + inputs.rough.time);
  return before + inputs.rough.time < ALLOWANCE_MS;
}
