/** Copies shared or resizable memory to the device, through a ring of mapped buffers. */
import type { Gpu } from '../device/device.js';
import { MAP, roundUp, USAGE, type PooledBuffer } from './buffers.js';
import { cut, rangeOf, STAGING_BYTES, unmap, type Piece } from './upload.js';

const STAGING_BUFFERS = 2;

export async function uploadByMapping(gpu: Gpu, piece: Piece): Promise<void> {
  const chunks = cut(piece, STAGING_BYTES);
  const ring: { pooled: PooledBuffer; ready: Promise<void> }[] = [];
  const failures = [];
  try {
    for (let i = 0; i < Math.min(STAGING_BUFFERS, chunks.length); i++) {
      const pooled = await gpu.pool.take(chunks[0].host.length, USAGE.upload);
      ring.push({ pooled, ready: mappedLater(gpu, pooled.buffer) });
    }
    for (const [i, { buffer, offset, host, timer }] of chunks.entries()) {
      const start = performance.now();
      const slot = ring[i % ring.length];
      const staging = slot.pooled.buffer;
      await slot.ready;
      const send = (): void => {
        new Uint8Array(rangeOf(gpu, staging)).set(host);
        staging.unmap();
        const encoder = gpu.device.createCommandEncoder();
        encoder.copyBufferToBuffer(staging, 0, buffer, offset, roundUp(host.length, 4));
        gpu.queue.submit([encoder.finish()]);
        if (i + ring.length < chunks.length) slot.ready = mappedLater(gpu, staging);
      };
      failures.push(gpu.watch(send));
      timer?.add(start, performance.now(), host.length);
    }
    for (const error of await Promise.all(failures)) if (error) throw error;
  } finally {
    for (const { pooled } of ring) {
      unmap(pooled.buffer);
      gpu.pool.give(pooled);
    }
  }
}

/** It is no unhandled rejection if nothing comes to wait for it. */
function mappedLater(gpu: Gpu, buffer: GPUBuffer): Promise<void> {
  const mapping = gpu.hasten(buffer.mapAsync(MAP.write)).catch(async (cause: unknown) => {
    throw await gpu.mappingError(cause);
  });
  mapping.catch(() => {});
  return mapping;
}
