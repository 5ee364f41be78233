/** Makes and frees the runtime's copies of resident arrays. */
import { KernelError } from '../errors.js';
import { installResidentSupport } from '../residents/install.js';
import { heap } from './heap.js';
import { liveResidents, type ResidentArray } from './registry.js';

/** The widest element. A copy keeps its array's alignment, so that a view of any type has a place in it. */
const ALIGNMENT = 8;

let collector: FinalizationRegistry<ResidentArray> | undefined;

export function outOfMemory(bytes: number, cause: unknown): KernelError {
  return new KernelError('out-of-memory', `There is no room in host memory for ${bytes} bytes.`, { cause });
}

/** Memory of unspecified contents: in the heap where there is room. */
function reserve(bytes: number): Uint8Array {
  try {
    return heap()?.allocateLasting(bytes) ?? new Uint8Array(bytes);
  } catch (cause) {
    throw outOfMemory(bytes, cause);
  }
}

/** A resident for part of a buffer. It is freed when the buffer is collected. */
export function createResident(buffer: ArrayBufferLike, byteOffset: number, byteLength: number): ResidentArray {
  installResidentSupport();
  const lead = byteOffset % ALIGNMENT;
  const resident: ResidentArray = {
    byteOffset,
    byteLength,
    host: reserve(lead + byteLength).subarray(lead),
    newest: 'host',
    device: undefined,
    buffer: new WeakRef(buffer),
    name: undefined,
    diverged: false,
    exchanged: 0,
    regret: 0,
  };
  (collector ??= new FinalizationRegistry(freeResident)).register(buffer, resident, resident);
  return resident;
}

export function freeResident(resident: ResidentArray): void {
  const { host } = resident;
  const lead = resident.byteOffset % ALIGNMENT;
  collector?.unregister(resident);
  liveResidents.delete(resident);
  resident.device?.free();
  resident.device = resident.lastSeen = undefined;
  if (heap()?.holds(host)) heap()!.free(host.byteOffset - lead, lead + host.length);
}
