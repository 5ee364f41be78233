/** Copies any amount from the device to the host, through a few staging buffers. */
import type { Gpu } from '../device/device.js';
import { Executor } from '../submits/executor.js';
import { cut, type Piece } from './upload.js';

/** The host empties one chunk while the device fills the next. */
export const CHUNK_BYTES = 2 * 2 ** 20;
const CHUNKS_IN_FLIGHT = 3;

/** If it fails, some of the bytes may have arrived. */
export async function download(gpu: Gpu, pieces: readonly Piece[]): Promise<void> {
  const executor = new Executor(gpu);
  try {
    for (const chunk of pieces.flatMap((piece) => cut(piece, CHUNK_BYTES))) {
      executor.read(chunk);
      await executor.send(CHUNKS_IN_FLIGHT);
    }
    await executor.drain();
  } catch (error) {
    await executor.abandon(error);
    throw error;
  }
}
