import { readsInput, writesInput, type RuntimeCall } from '../call/call.js';
import type { ResidentArray } from '../memory/registry.js';

const NONE: readonly ResidentArray[] = [];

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
