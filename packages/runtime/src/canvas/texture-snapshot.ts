/** What a `GPUTexture` held at the call. A canvas's texture would expire before a later turn in the queue. */
import { KernelError } from '../errors.js';
import { loadedInterop } from '../memory/interop.js';
import type { Snapshot } from './snapshot.js';
import { unpackTexture } from './unpack.js';
import { BUFFER, checked, TEXTURE } from './webgpu.js';

export function isTexture(source: unknown): source is GPUTexture {
  return typeof (source as Partial<GPUTexture> | undefined)?.createView === 'function';
}

function checkReadable({ dimension, sampleCount, format, usage }: GPUTexture): void {
  const refuse = (problem: string): never => {
    throw new KernelError('bad-field', `pixelsOf() was given a texture ${problem}.`);
  };
  if (dimension !== '2d' || sampleCount !== 1) refuse('that is not 2D with one sample for each pixel');
  if (/int$|depth|stencil/.test(format)) refuse(`of the format ${format}, which holds no colours`);
  if (!(usage & (TEXTURE.binding | TEXTURE.copySource))) refuse('whose usage has neither TEXTURE_BINDING nor COPY_SRC');
}

/** Throws or rejects with `bad-field`. */
export function snapshotOfTexture(texture: GPUTexture): Promise<Snapshot> {
  checkReadable(texture);
  const interop = loadedInterop();
  const gpu = interop?.currentGpu();
  if (!gpu) {
    throw new KernelError('bad-field', "pixelsOf() needs the texture's device. Await useDevice(device) first.");
  }
  const { device } = gpu;
  const { width, height } = texture;
  const size = 4 * width * height;
  let held!: GPUBuffer;
  const unpacking = gpu.watch(() => {
    held = device.createBuffer({ size, usage: BUFFER.storage | BUFFER.copySource });
    unpackTexture(device, texture, held, 0);
  });
  const snapshot: Snapshot = {
    width,
    height,
    async read() {
      const host = new Uint8Array(size);
      await interop!.download(gpu, [{ buffer: held, offset: 0, host }]);
      return host;
    },
    copyTo: (target, buffer, offset) =>
      checked(target, () => {
        const encoder = device.createCommandEncoder();
        encoder.copyBufferToBuffer(held, 0, buffer, offset, size);
        device.queue.submit([encoder.finish()]);
      }),
    close: () => held.destroy(),
  };
  return unpacking.then((cause) => {
    if (!cause) return snapshot;
    snapshot.close();
    throw new KernelError('bad-field', `pixelsOf() cannot read its texture. ${cause.message}`, { cause });
  });
}
