/** Copies outside any call's plan: from the device to the host, and within the device. */
import type { Gpu } from '../device/device.js';
import type { Move } from '../plans/plan.js';
import { Executor } from '../submits/executor.js';
import { cut, type Piece } from './upload.js';

/** The host empties one chunk while the device fills the next. */
export const CHUNK_BYTES = 2 * 2 ** 20;
const CHUNKS_IN_FLIGHT = 3;

/** Any amount, through a few staging buffers. If it fails, some of the bytes may have arrived. */
export function download(gpu: Gpu, pieces: readonly Piece[]): Promise<void> {
  const executor = new Executor(gpu);
  return executor.finish(async () => {
    for (const chunk of pieces.flatMap((piece) => cut(piece, CHUNK_BYTES))) {
      executor.copies.read(chunk);
      await executor.send(CHUNKS_IN_FLIGHT);
    }
  });
}

export function copyOnDevice(gpu: Gpu, ...moves: Move[]): Promise<void> {
  const executor = new Executor(gpu);
  for (const move of moves) executor.copies.copy(...move);
  return executor.finish();
}
