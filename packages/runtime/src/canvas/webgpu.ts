/** What the GPU's ways in and out share. They import none of the engine, which so loads only if a kernel needs it. */
import type { Gpu } from '../engines/gpu/device/device.js';
import { KernelError } from '../errors.js';
import { sizeText, type Size } from './pixels.js';

/** `GPUBufferUsage` and `GPUTextureUsage`, which Node does not define. */
export const BUFFER = { copySource: 0x4, copyTarget: 0x8, uniform: 0x40, storage: 0x80 } as const;
export const TEXTURE = { copySource: 0x1, copyTarget: 0x2, binding: 0x4, attachment: 0x10 } as const;

export function perDevice<T>(create: (device: GPUDevice) => T): (device: GPUDevice) => T {
  const made = new WeakMap<GPUDevice, T>();
  return (device) => {
    if (!made.has(device)) made.set(device, create(device));
    return made.get(device)!;
  };
}

/** Runs `work` at once, and rejects if the device refuses it. */
export async function checked(gpu: Gpu, work: () => void): Promise<void> {
  const error = await gpu.watch(work);
  if (error) throw error;
}

export function checkFitsTexture({ limits }: GPUDevice, size: Size): void {
  const limit = limits.maxTextureDimension2D;
  if (Math.max(size.width, size.height) <= limit) return;
  throw new KernelError(
    'out-of-memory',
    `The picture has ${sizeText(size)} pixels, and this GPU allows ${limit} a side.`,
  );
}

const uniformsOf = perDevice((device) => device.createBuffer({ size: 16, usage: BUFFER.uniform | BUFFER.copyTarget }));

/** Binds up to four words, and then the resources. The words hold until the next call, so submit first. */
export function bindGroup(
  device: GPUDevice,
  pipeline: GPUPipelineBase,
  words: readonly number[],
  ...resources: GPUBindingResource[]
): GPUBindGroup {
  const buffer = uniformsOf(device);
  device.queue.writeBuffer(buffer, 0, Uint32Array.from(words));
  const entries = [{ buffer }, ...resources].map((resource, binding) => ({ binding, resource }));
  return device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
}
