/** Shares resident arrays with the application's own GPU work, in both directions. */
import type { ResidentArray } from '../../memory/registry.js';
import type { Resident } from '../../memory/resident.js';
import { lostWithDevice } from '../../memory/transfer.js';
import { isInUse, onTaskEnd } from '../../queue/queue.js';
import type { Gpu } from './device/device.js';
import { currentGpu, openGpu } from './device/open.js';
import { recordOf } from './memory/buffers.js';
import { bytesFor, copyOn } from './memory/copies.js';
import { download } from './memory/download.js';
import { attach, Copy, isLost, leaveSlab, tooLarge } from './memory/residents.js';
import { BYTES_IN_FLIGHT, cut, upload, WRITE_BYTES, writeBytes, type Piece } from './memory/upload.js';

/** Where a resident starts on the device. */
export interface DevicePlace {
  readonly gpu: Gpu;
  readonly buffer: GPUBuffer;
  readonly offset: number;
}

/** It waits for nothing, so a canvas texture that the caller holds does not expire. */
function writeAtOnce(gpu: Gpu, piece: Piece): void {
  for (const chunk of cut(piece, WRITE_BYTES)) writeBytes(gpu, chunk);
}

function placeOfCopy(copy: Copy): DevicePlace {
  const { buffer, offset } = copy.pieceAt(0, new Uint8Array());
  return { gpu: copy.gpu, buffer, offset };
}

function workingCopy(resident: Resident): Copy | undefined {
  const gpu = currentGpu();
  return gpu && copyOn(gpu, resident);
}

const adopted = new Set<Resident>();

/** The application may draw from its buffer, or write to it, at any time between tasks. */
function returnAdopted(): void {
  for (const resident of adopted) {
    const copy = workingCopy(resident);
    if (!copy || isInUse(resident)) continue;
    if (resident.newest === 'host') writeAtOnce(copy.gpu, copy.whole());
    resident.newest = 'device';
  }
}

class AdoptedCopy extends Copy {
  override isBlank = false;
  override isExposed = true;

  override free(): void {
    adopted.delete(this.resident);
    this.resident.isAdopted = false;
  }
}

export const interop = {
  currentGpu,
  openGpu,
  download,
  writeAtOnce,

  /** Its place, if the work that has been submitted leaves its current contents there. */
  currentPlace(resident: Resident): DevicePlace | undefined {
    const copy = workingCopy(resident);
    return copy && !copy.isBlank && resident.newest !== 'host' ? placeOfCopy(copy) : undefined;
  },

  /** Whether it has a buffer to itself, which a renderer can bind from its start. */
  hasOwnBuffer: (resident: Resident): boolean => !workingCopy(resident)?.slab,

  /** Keeps it in the buffer that it has, for as long as it stays resident. */
  pin(resident: Resident): void {
    workingCopy(resident)!.isExposed = true;
  },

  /** Its place, if it has been pinned there, whatever its contents. */
  pinnedPlace(resident: Resident): DevicePlace | undefined {
    const copy = workingCopy(resident);
    return copy?.isExposed ? placeOfCopy(copy) : undefined;
  },

  /** Brings it up to date on the device, in a buffer of its own. */
  async bringToDevice(resident: Resident): Promise<DevicePlace> {
    const gpu = await openGpu();
    if (isLost(gpu, resident)) throw lostWithDevice(resident as ResidentArray, undefined);
    if (bytesFor(resident) > gpu.maxBytes) throw tooLarge(gpu, 'The array', bytesFor(resident));
    let copy = copyOn(gpu, resident) ?? (await attach(gpu, resident, false));
    if (copy.slab) copy = await leaveSlab(gpu, resident);
    if (resident.newest === 'host' || copy.isBlank) {
      if (resident.byteLength > BYTES_IN_FLIGHT) await upload(gpu, copy.whole());
      else writeAtOnce(gpu, copy.whole());
      resident.newest = 'both';
    }
    copy.isBlank = false;
    return placeOfCopy(copy);
  },

  /** Makes the application's buffer the resident's copy on the device, and the current one. */
  async adoptBuffer(resident: Resident, buffer: GPUBuffer): Promise<void> {
    resident.device = new AdoptedCopy(await openGpu(), resident, recordOf(buffer));
    resident.newest = 'device';
    resident.isAdopted = true;
    adopted.add(resident);
    onTaskEnd(returnAdopted);
  },
};

export type Interop = typeof interop;
