/** For an application that has a `GPUDevice` of its own, such as a renderer. */
import { describe } from '../describe.js';
import type { GpuEngine } from '../engines/engine.js';
import type { DevicePlace, Interop } from '../engines/gpu/interop.js';
import { loadedEngine, loadGpuEngine } from '../engines/index.js';
import { KernelError } from '../errors.js';
import { submit } from '../queue/queue.js';
import type { TypedArray } from '../types.js';
import { checkNewArray, elementOf, storedView } from './arrays.js';
import { findResident, liveResidents, type ResidentArray } from './registry.js';
import { put } from './residency.js';
import { bringToHost } from './transfer.js';

/** The host's type of that name where its types include it, so that other projects need no such types. */
export type HostType<Name extends string, Else = object> =
  typeof globalThis extends Record<Name, { prototype: infer Type }> ? Type : Else;

export interface DeviceLocation {
  device: HostType<'GPUDevice'>;
  buffer: HostType<'GPUBuffer'>;
  /** In bytes. */
  offset: number;
  size: number;
}

/** The `GPUBufferUsage` flags that kernels, `get` and `put` need. */
const NEEDED_USAGE = { STORAGE: 0x80, COPY_SRC: 0x4, COPY_DST: 0x8 };

let applicationDevice: object | undefined;
/** Whether the application can have made a buffer on the device that kernels use. */
let sharesDevice = false;
/** The memory of the resident array that each shared buffer holds. */
const holders = new WeakMap<object, WeakRef<ArrayBufferLike>>();

/** `undefined` while no resident array can be on the GPU, and the application has given no device. */
export function loadedInterop(): Interop | undefined {
  return (loadedEngine('gpu') as GpuEngine | undefined)?.interop;
}

export async function loadInterop(): Promise<Interop> {
  return (await loadGpuEngine()).loadInterop();
}

/** Runs all later `gpu` work on the application's device. Resident arrays move over to it. */
export async function useDevice(device: HostType<'GPUDevice'>): Promise<void> {
  if (typeof (device as Partial<GPUDevice> | undefined)?.createComputePipeline !== 'function') {
    throw new KernelError('bad-option', `useDevice() takes a GPUDevice, not ${describe(device)}.`);
  }
  sharesDevice = true;
  const run = async (): Promise<void> => {
    await loadInterop();
    if (device === applicationDevice) return;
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
    applicationDevice = device;
    (await import('../choice/availability.js')).forgetGpu();
  };
  return submit({ run });
}

/**
 * Where a resident array lies on the GPU. It resolves once earlier calls have been submitted, so that commands
 * submitted from then on see their results. The place holds until the array is released. Treat it as read-only.
 */
export async function gpuBufferOf(given: TypedArray): Promise<DeviceLocation> {
  const array = storedView(given);
  const resident = elementOf(array) && findResident(array);
  if (typeof resident !== 'object') {
    throw new KernelError('bad-field', `gpuBufferOf() takes a resident array. Call put() on ${describe(array)} first.`);
  }
  sharesDevice = true;
  const readyPlace = (): DevicePlace | undefined =>
    loadedInterop()?.hasOwnBuffer(resident) ? loadedInterop()!.currentPlace(resident) : undefined;
  const share = ({ gpu, buffer, offset }: DevicePlace): DeviceLocation => {
    loadedInterop()!.pin(resident);
    resident.isDrawn = true;
    holders.set(buffer, resident.buffer);
    const { byteOffset, byteLength: size } = array;
    return { device: gpu.device, buffer, offset: offset + byteOffset - resident.byteOffset, size };
  };
  const run = (): DeviceLocation | Promise<DeviceLocation> => {
    const place = readyPlace();
    return place ? share(place) : loadInterop().then(async (interop) => share(await interop.bringToDevice(resident)));
  };
  return submit({
    run,
    canFollowSubmit: () => !!readyPlace(),
    reads: () => [array],
    residents: () => [[resident, false]],
  });
}

function checkAdoptable(buffer: GPUBuffer, unit: number): void {
  const refuse = (problem: string): never => {
    throw new KernelError('bad-option', `adopt() ${problem}.`);
  };
  if (typeof (buffer as Partial<GPUBuffer> | undefined)?.mapAsync !== 'function') {
    refuse(`takes a GPUBuffer, not ${describe(buffer)}`);
  }
  if (!sharesDevice) refuse("needs the buffer's device. Call useDevice(device) first");
  const missing = Object.entries(NEEDED_USAGE).flatMap(([name, flag]) => (buffer.usage & flag ? [] : name));
  if (missing.length > 0) refuse(`was given a buffer whose usage lacks ${missing.join(' and ')}`);
  if (buffer.size === 0 || buffer.size % unit !== 0) {
    refuse(`takes a buffer whose size is a positive multiple of ${unit} bytes, not ${buffer.size}`);
  }
  if (buffer.mapState !== 'unmapped') refuse('was given a buffer that is mapped. Call unmap() first');
  const memory = holders.get(buffer)?.deref();
  if (memory && findResident(new Uint8Array(memory))) {
    refuse('was given a buffer that already holds a resident array. Use a view of that array, or release() it');
  }
}

/**
 * A resident array that lives in the application's buffer. Calls on every back end see what the buffer holds, and
 * leave their results in it. `release` ends that, and never destroys the buffer.
 */
export function adopt<T extends TypedArray>(buffer: HostType<'GPUBuffer'>, type: { readonly prototype: T }): T {
  const Type = checkNewArray('adopt', type, 0);
  checkAdoptable(buffer, Math.max(4, Type.BYTES_PER_ELEMENT));
  const array = put(new Type(buffer.size / Type.BYTES_PER_ELEMENT));
  const resident = findResident(array) as ResidentArray;
  resident.diverged = resident.isDrawn = true;
  holders.set(buffer, resident.buffer);
  const run = async (): Promise<void> => (await loadInterop()).adoptBuffer(resident, buffer);
  // As for `put`, a failure reaches the calls that read the array.
  submit({ run, writes: () => [array], residents: () => [[resident, true]] }).catch(() => {});
  return array as T;
}
