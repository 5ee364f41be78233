/** Brings resident data back from the device. */
import { KernelError } from '../errors.js';
import type { ProfileInfo } from '../types.js';
import type { ResidentArray } from './registry.js';

export function lostWithDevice({ name = 'array' }: ResidentArray, cause: unknown): KernelError {
  const message = `The GPU was lost while it held the only current copy of \`${name}\`. Fill the array and put() it again.`;
  return new KernelError('device-lost', message, { array: name, cause });
}

/** Names the array in a `device-lost` error, if the device held the only current copy of one. */
export function namingLostData(error: unknown, deviceOnly: readonly ResidentArray[]): unknown {
  const isNameless = error instanceof KernelError && error.code === 'device-lost' && !error.array;
  return isNameless && deviceOnly.length > 0 ? lostWithDevice(deviceOnly[0], error) : error;
}

/** Reads from the device's copy. */
export async function download(resident: ResidentArray, target: Uint8Array, offset: number): Promise<void> {
  try {
    await resident.device!.download(target, offset);
  } catch (error) {
    throw namingLostData(error, [resident]);
  }
}

async function downloadAll(residents: Iterable<ResidentArray>, profile: ProfileInfo[]): Promise<void> {
  for (const resident of residents) {
    const start = performance.now();
    await download(resident, resident.host, 0);
    resident.newest = 'both';
    const label = resident.name ?? 'array';
    profile.push({ type: 'download', label, start, end: performance.now(), bytes: resident.byteLength });
  }
}

/** Makes the host copies current. Gives no promise if they already are. */
export function bringToHost(
  residents: Iterable<ResidentArray | undefined>,
  profile: ProfileInfo[] = [],
): Promise<void> | undefined {
  let away: Set<ResidentArray> | undefined;
  for (const resident of residents) if (resident?.newest === 'device') (away ??= new Set()).add(resident);
  return away && downloadAll(away, profile);
}
