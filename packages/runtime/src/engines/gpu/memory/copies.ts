/** The size and place of a resident array's copy on the device. */
import type { Resident } from '../../../memory/resident.js';
import type { Gpu } from '../device/device.js';
import { roundUp } from './buffers.js';
import type { Copy } from './residents.js';

const LARGEST_IN_SLAB = 4096;
/** A vector access may touch all 16 bytes around an element. */
export const ALIGNMENT = 16;

/** A copy starts with this many spare bytes, so that a view of any type lies on whole words. */
export const leadOf = (resident: Resident): number => resident.byteOffset % 4;
/** The application's own buffer may end inside a vector. */
export const bytesFor = (resident: Resident): number =>
  resident.isAdopted ? resident.byteLength : roundUp(leadOf(resident) + resident.byteLength, ALIGNMENT);
export const fitsInSlab = (resident: Resident): boolean => bytesFor(resident) <= LARGEST_IN_SLAB;

/** The resident's copy, if it has one on this device. */
export function copyOn(gpu: Gpu, { device }: Resident): Copy | undefined {
  return (device as Partial<Copy> | undefined)?.gpu === gpu ? (device as Copy) : undefined;
}
