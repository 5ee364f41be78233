/** Notes what a call does to resident arrays, and under `debug` finds a forgotten `put`. */
import { KernelError } from '../errors.js';
import { bytesOf } from '../memory/arrays.js';
import type { ResidentArray } from '../memory/registry.js';
import type { NumberArray } from '../types.js';
import { readsInput, writesInput, type Request } from './call.js';

/** Once a kernel has written the host copy, only the user's array itself can say what `put` saw. */
function lastSeenOf(resident: ResidentArray, array: NumberArray): Uint8Array {
  const own = new Uint8Array(array.buffer, resident.byteOffset, resident.byteLength);
  return (resident.lastSeen ??= (resident.diverged ? own : resident.host).slice());
}

function checkSent(kernel: string, name: string, array: NumberArray, resident: ResidentArray): void {
  const seen = lastSeenOf(resident, array).subarray(array.byteOffset - resident.byteOffset);
  const byte = bytesOf(array).findIndex((value, i) => value !== seen[i]);
  if (byte < 0) return;
  const index = Math.floor(byte / array.BYTES_PER_ELEMENT);
  throw new KernelError(
    'bad-field',
    `${kernel}: the host changed \`${name}[${index}]\` after the last put() or get(), and the kernel would not ` +
      `see that, because the array is resident. Call put(${name}) first.`,
    { array: name, index },
  );
}

/** Runs at the call, since the user may refill the array for a later `put` before the call's turn. */
export function noteResidentUse({ descriptor, capture, options }: Request): void {
  const arrays = { descriptor, values: capture.values, swap: options.swap };
  const note = (input: number, name: string, array: unknown, resident: ResidentArray | undefined): void => {
    if (!resident) return;
    resident.name = name;
    if (options.backend === 'debug') {
      lastSeenOf(resident, array as NumberArray);
      if (readsInput(arrays, input)) checkSent(descriptor.name, name, array as NumberArray, resident);
    }
    if (writesInput(arrays, input)) resident.diverged = true;
  };
  capture.residents.forEach((resident, i) => note(i, descriptor.inputs[i].name, capture.values[i], resident));
  for (const { input, items, residents } of capture.nested) {
    const { name } = descriptor.inputs[input];
    residents?.forEach((resident, row) => resident && note(input, `${name}[${row}]`, items[row], resident));
  }
}
