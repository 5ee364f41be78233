/** One WebGPU device: what it can do, whether it still works, and all that is kept on it. */
import type { Device } from '../../../../../format/src/contracts/schedule.js';
import { KernelError } from '../../../errors.js';
import { isSoftware } from '../../../platform/webgpu.js';
import { BufferPool } from '../memory/buffers.js';
import { Fixtures } from './fixtures.js';

/** What the instance that made a device knows, and the device itself does not say. */
export interface Origin {
  readonly immediates: boolean;
  readonly vulkan: boolean;
  readonly dirtyGroupMemory: boolean;
}

/** Bindings that a kernel may need besides its arrays: its status and its tables. */
const RESERVED_BINDINGS = 2;
/** Group memory that legalising may add after scheduling. */
const RESERVED_GROUP_BYTES = 2048;
/** Byte positions in a binding are `i32`s. */
const MAX_ADDRESSABLE = 2 ** 31 - 16;
/** How long after a failed mapping the news of a loss may take. */
const LOSS_NOTICE_MS = 100;

const IS_FIREFOX = !!globalThis.navigator?.userAgent?.includes('Firefox/');
/** The longest wait between two empty submits. */
const MAX_NUDGE_MS = 8;

export function refusedError(cause: GPUError): KernelError {
  return new KernelError('unavailable', `WebGPU refused the work: ${cause.message}`, { cause });
}

export class Gpu {
  readonly name: string;
  readonly software: boolean;
  readonly abilities: Device;
  /** The most bytes in a binding, and the most bindings of arrays in a kernel. */
  readonly maxBytes: number;
  readonly maxBindings: number;
  readonly immediateBytes: number;
  readonly componentStores: boolean;
  readonly dirtyGroupMemory: boolean;
  readonly queue: GPUQueue;
  readonly pool: BufferPool;
  readonly fixtures: Fixtures;
  /** Why the device was lost, once it has been. */
  loss: string | undefined;

  constructor(
    readonly device: GPUDevice,
    origin: Origin,
  ) {
    const { limits, features } = device;
    // Chrome before 132 has no `adapterInfo`.
    const info: Partial<GPUAdapterInfo> = device.adapterInfo ?? {};
    this.name = [info.vendor, info.device || info.architecture, info.description].filter(Boolean).join(' ') || 'a GPU';
    this.software = isSoftware(info);
    this.abilities = {
      maxThreads: Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
      maxGroupBytes: limits.maxComputeWorkgroupStorageSize - RESERVED_GROUP_BYTES,
      subgroups: features.has('subgroups'),
      leastSubgroup: info.subgroupMinSize,
      software: this.software,
    };
    this.maxBytes = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, MAX_ADDRESSABLE) & ~15;
    this.maxBindings = limits.maxStorageBuffersPerShaderStage - RESERVED_BINDINGS;
    this.immediateBytes = (origin.immediates && limits.maxImmediateSize) || 0;
    // Metal may store a whole vector for one component. NVIDIA's cards never run under it.
    this.componentStores = origin.vulkan || info.vendor === 'nvidia';
    this.dirtyGroupMemory = origin.dirtyGroupMemory;
    this.queue = device.queue;
    this.pool = new BufferPool(this);
    this.fixtures = new Fixtures(this);
    void device.lost.then(({ message, reason }) => (this.loss = message.split('\n')[0] || reason));
  }

  lostError(cause?: unknown): KernelError {
    return new KernelError('device-lost', `The GPU was lost: ${this.loss ?? 'it stopped answering'}`, { cause });
  }

  /** Firefox looks for finished work only every 100 ms, and at a submit, so it gets empty ones until `work` settles. */
  hasten<T>(work: Promise<T>): Promise<T> {
    if (!IS_FIREFOX) return work;
    let timer: ReturnType<typeof setTimeout>;
    const nudge = (delay: number): void => {
      timer = setTimeout(() => (this.queue.submit([]), nudge(Math.min(delay + 1, MAX_NUDGE_MS))), delay);
    };
    nudge(0);
    return work.finally(() => clearTimeout(timer));
  }

  /** A mapping fails only with its device, or after an error that `watch` reports. */
  async mappingError(cause: unknown): Promise<KernelError> {
    await Promise.race([this.device.lost, new Promise((resolve) => setTimeout(resolve, LOSS_NOTICE_MS))]);
    return this.lostError(cause);
  }

  /**
   * Gives the error that `work` causes on the device, which would otherwise drop the work in silence. The
   * scopes close before anything else runs, since the application may be using the device too.
   */
  watch(work: () => void): Promise<KernelError | undefined> {
    return this.scoped('validation', work).then((cause) => (cause ? refusedError(cause) : undefined));
  }

  scoped(filter: GPUErrorFilter, work: () => void): Promise<GPUError | null> {
    const { device } = this;
    let popped;
    device.pushErrorScope(filter);
    try {
      work();
    } finally {
      popped = device.popErrorScope();
    }
    // Chromium rejects it when the device is really lost. The mapping that follows any work reports that.
    return popped.catch(() => null);
  }
}

/** State that lives and dies with a device. */
export function perGpu<T>(create: (gpu: Gpu) => T): (gpu: Gpu) => T {
  const made = new WeakMap<Gpu, T>();
  return (gpu) => {
    if (!made.has(gpu)) made.set(gpu, create(gpu));
    return made.get(gpu)!;
  };
}
