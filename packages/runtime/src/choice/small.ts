/** The part of the choice that every program loads. It keeps small work on `js`, and leaves the rest to `choose`. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import type { Launch } from '../../../format/src/formula.js';
import { writesInput, type RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { isPrepared } from '../engines/index.js';
import type { Resident } from '../memory/resident.js';
import { countsOf, JS_OPERATION_MS, operationsOn } from '../call/counts.js';

/** No other back end can start and finish a call in this time. */
const TRIVIAL_MS = 0.003;
/** None starts in several times this, so a kernel's calls must add up to it before the rest of the choice loads. */
const ALLOWANCE_MS = 16;

export const TOO_LITTLE_WORK = 'Too little work: js finishes before the GPU or another thread could start.';

const spent = new WeakMap<ConvertedDescriptor, number>();

/** Kept with a call's inputs, which stay one object for as long as the kernel's fields do not change. */
export interface Rough {
  readonly launch: Launch;
  /** On `js`. */
  readonly time: number;
  signature: number | undefined;
}

export function roughOf({ descriptor, values, launch, inputs }: RuntimeCall): Rough {
  if (inputs.rough?.launch === launch) return inputs.rough;
  const time =
    JS_OPERATION_MS * operationsOn('js', countsOf(descriptor, values, launch)) * itemCount(launch) * launch.passes;
  return (inputs.rough = { launch, time, signature: undefined });
}

function touchesDeviceCopy(call: RuntimeCall): boolean {
  const touches = (newest: Resident['newest'], input: number): boolean =>
    newest === 'device' || (newest === 'both' && writesInput(call, input));
  return call.residents.some((resident, input) => resident && touches(resident.newest, input));
}

export function isSmall(call: RuntimeCall): boolean {
  const { inputs, descriptor } = call;
  if (descriptor.summary.cost.dataDependent || (inputs.hasResidents && touchesDeviceCopy(call))) return false;
  const { time } = roughOf(call);
  if (time <= TRIVIAL_MS) return true;
  if (isPrepared('wasm') || isPrepared('gpu')) return false;
  const total = (spent.get(descriptor) ?? 0) + time;
  spent.set(descriptor, total);
  return total < ALLOWANCE_MS;
}
