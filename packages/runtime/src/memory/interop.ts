/** For an application that has a `GPUDevice` of its own, such as a renderer. */
import { describe } from '../describe.js';
import { loadGpuEngine } from '../engines/index.js';
import { KernelError } from '../errors.js';
import { submit } from '../queue/queue.js';
import type { NumberArray } from '../types.js';
import { elementOf } from './arrays.js';
import { findResident, liveResidents } from './registry.js';
import { bringToHost } from './transfer.js';

/** The host's type of that name where its types include WebGPU, so that other projects need none. */
type WebGpu<Name extends string> = typeof globalThis extends Record<Name, { prototype: infer Type }> ? Type : object;

export interface DeviceLocation {
  device: WebGpu<'GPUDevice'>;
  /** Small arrays share a buffer. */
  buffer: WebGpu<'GPUBuffer'>;
  /** In bytes. */
  offset: number;
  size: number;
}

let adopted: object | undefined;

/** Runs all later `gpu` work on the application's device. Resident arrays move over to it. */
export async function useDevice(device: WebGpu<'GPUDevice'>): Promise<void> {
  if (typeof (device as Partial<GPUDevice> | undefined)?.createComputePipeline !== 'function') {
    throw new KernelError('bad-option', `useDevice() takes a GPUDevice, not ${describe(device)}.`);
  }
  const run = async (): Promise<void> => {
    if (device === adopted) return;
    for (const resident of liveResidents) {
      try {
        await bringToHost([resident]);
      } catch (error) {
        // What went with a lost device stays lost, and says so when it is read.
        if ((error as KernelError).code === 'device-lost') continue;
        throw error;
      }
      resident.device?.free();
      resident.device = undefined;
      resident.newest = 'host';
    }
    await (await loadGpuEngine()).adopt(device);
    adopted = device;
    (await import('../choice/availability.js')).forgetGpu();
  };
  return submit({ run });
}

/**
 * Where a resident array lies on the GPU, once all earlier calls have finished and its contents there
 * are current. The place holds until the array is released. Treat it as read-only.
 */
export async function gpuBufferOf(array: NumberArray): Promise<DeviceLocation> {
  const resident = elementOf(array) && findResident(array);
  if (typeof resident !== 'object') {
    throw new KernelError('bad-field', `gpuBufferOf() takes a resident array. Call put() on ${describe(array)} first.`);
  }
  const run = async (): Promise<DeviceLocation> => {
    const { device, buffer, offset } = await (await loadGpuEngine()).locate(resident);
    resident.isDrawn = true;
    return { device, buffer, offset: offset + array.byteOffset - resident.byteOffset, size: array.byteLength };
  };
  return submit({ run, reads: () => [array] });
}
