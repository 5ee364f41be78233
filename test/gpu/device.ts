/** A real device that a test can watch, shrink, starve and lose. */
import { useDevice } from 'runwide';
import { openWebGpu } from '../../packages/runtime/src/platform/webgpu.js';

export const GPU = { backend: 'gpu' } as const;
export const MIB = 2 ** 20;

export interface Conditions {
  /** Reported in place of WebGPU's defaults. */
  limits?: Partial<Record<keyof GPUSupportedLimits, number>>;
  /** The most bytes that its buffers may hold at once. */
  memory?: number;
  /** Hides that the adapter is a software one, so that `auto` will use it. */
  asHardware?: boolean;
  features?: GPUFeatureName[];
}

export interface Watched {
  device: GPUDevice;
  /** The WGSL of each module, in order. */
  modules: string[];
  /** Submits that hold a dispatch, the dispatches, and the buffers ever made. */
  submits: number;
  dispatches: number;
  buffers: number;
  liveBytes: number;
  /** Called after each submit that holds a dispatch. */
  onSubmit?: (count: number) => void;
}

let instance: Promise<{ gpu: GPU }> | undefined;

function override<T extends object>(object: T, values: object): T {
  return new Proxy(object, { get: (target, key) => (values as T)[key as keyof T] ?? target[key as keyof T] });
}

/** Runs later `gpu` work on a new device, with WebGPU's default limits and no optional features unless it is told. */
export async function useWatchedDevice({ limits = {}, memory = Infinity, asHardware, features }: Conditions = {}) {
  const { gpu } = await (instance ??= openWebGpu());
  const device = await (await gpu.requestAdapter())!.requestDevice({ requiredFeatures: features ?? [] });
  const watched: Watched = { device, modules: [], submits: 0, dispatches: 0, buffers: 0, liveBytes: 0 };
  const { queue } = device;
  const real = {
    createBuffer: device.createBuffer.bind(device),
    createShaderModule: device.createShaderModule.bind(device),
    createCommandEncoder: device.createCommandEncoder.bind(device),
    popErrorScope: device.popErrorScope.bind(device),
    submit: queue.submit.bind(queue),
  };
  let [isStarved, dispatchesSent] = [false, 0];

  Object.defineProperties(device, {
    limits: { value: override(device.limits, limits) },
    adapterInfo: { value: override(device.adapterInfo, asHardware ? { isFallbackAdapter: false } : {}) },
    queue: { value: queue },
  });
  device.createShaderModule = (descriptor) => {
    watched.modules.push(descriptor.code);
    return real.createShaderModule(descriptor);
  };
  device.createBuffer = (descriptor) => {
    const buffer = real.createBuffer(descriptor);
    const destroy = buffer.destroy.bind(buffer);
    isStarved = watched.liveBytes + descriptor.size > memory;
    if (isStarved) return (destroy(), buffer);
    watched.buffers++;
    watched.liveBytes += descriptor.size;
    buffer.destroy = () => ((watched.liveBytes -= descriptor.size), destroy());
    return buffer;
  };
  device.popErrorScope = () => {
    const popped = real.popErrorScope();
    if (!isStarved) return popped;
    isStarved = false;
    return Promise.resolve({ message: 'Out of memory' } as GPUError);
  };
  device.createCommandEncoder = () => {
    const encoder = real.createCommandEncoder();
    const begin = encoder.beginComputePass.bind(encoder);
    encoder.beginComputePass = (descriptor) => {
      const pass = begin(descriptor);
      const dispatch = pass.dispatchWorkgroups.bind(pass);
      pass.dispatchWorkgroups = (...counts) => (watched.dispatches++, dispatch(...counts));
      return pass;
    };
    return encoder;
  };
  queue.submit = (commands) => {
    real.submit(commands);
    if (watched.dispatches === dispatchesSent) return;
    dispatchesSent = watched.dispatches;
    watched.submits++;
    watched.onSubmit?.(watched.submits);
  };
  await useDevice(device);
  return watched;
}

/** Loses the device at the submit that comes after this many more. */
export function loseAfter(watched: Watched, submits: number): void {
  const last = watched.submits + submits + 1;
  watched.onSubmit = (count) => count === last && watched.device.destroy();
}

export function counting(length: number): Int32Array {
  const array = new Int32Array(length);
  for (let i = 0; i < length; i++) array[i] = i;
  return array;
}

/** The first index at which an array is not as expected, or −1. It is quick on millions of elements. */
export function firstWrong(array: ArrayLike<number>, expected: (index: number) => number): number {
  for (let i = 0; i < array.length; i++) if (array[i] !== expected(i)) return i;
  return -1;
}
