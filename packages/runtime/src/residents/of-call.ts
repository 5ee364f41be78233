import { readsInput, writesInput, type RuntimeCall } from '../call/call.js';
import type { Call } from '../engines/engine.js';
import type { ResidentArray } from '../memory/registry.js';
import type { NumberArray } from '../types.js';

const NONE: readonly ResidentArray[] = [];

export function arraysWhere(uses: typeof readsInput, call: Call): NumberArray[] {
  return call.values.filter((value, input): value is NumberArray => typeof value !== 'number' && uses(call, input));
}

/** The residents whose contents a call reads or writes, each once. */
export function residentsUsed(call: RuntimeCall): readonly ResidentArray[] {
  let used = NONE;
  for (let i = 0; i < call.residents.length; i++) {
    const resident = call.residents[i];
    if (resident && !used.includes(resident) && (readsInput(call, i) || writesInput(call, i)))
      used = [...used, resident];
  }
  return used;
}

export function residentsWritten(call: RuntimeCall): ResidentArray[] {
  return call.residents.filter((resident, i): resident is ResidentArray => !!resident && writesInput(call, i));
}

/** Whether running it on the CPU would have to fetch a device's copy, or would make one stale. */
export function touchesDeviceCopy(call: RuntimeCall): boolean {
  const touches = (newest: ResidentArray['newest'], input: number): boolean =>
    newest === 'device' || (newest === 'both' && writesInput(call, input));
  return call.residents.some((resident, input) => resident && touches(resident.newest, input));
}
