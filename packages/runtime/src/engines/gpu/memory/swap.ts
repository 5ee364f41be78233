/** After an odd number of passes the result is in the second of the swapped arrays, and belongs in the first. */
import { bytesOf } from '../../../memory/arrays.js';
import type { NumberArray } from '../../../types.js';
import type { Job } from '../job.js';
import type { Position } from '../submits/commands.js';
import { USAGE } from './buffers.js';
import { copyOnDevice, download } from './download.js';
import { copyOn } from './copies.js';

/** The array's place in its resident's copy. */
function placeOf({ gpu, call }: Job, array: NumberArray) {
  const resident = call.residents[call.values.indexOf(array)];
  if (!resident || array.length === 0) return undefined;
  const [copy, offset] = [copyOn(gpu, resident)!, array.byteOffset - resident.byteOffset];
  return { copy, offset, position: copy.pieceAt(offset, bytesOf(array)) };
}

async function copyResident({ gpu }: Job, from: Position, to: Position, bytes: number): Promise<void> {
  if (from.buffer !== to.buffer) return copyOnDevice(gpu, [from, to, bytes]);
  // WebGPU does not copy within one buffer.
  const pooled = await gpu.pool.take(bytes, USAGE.storage);
  const spare = { buffer: pooled.buffer, offset: 0 };
  await copyOnDevice(gpu, [from, spare, bytes], [spare, to, bytes]).finally(() => gpu.pool.give(pooled));
}

/** Both arrays must be back where they live: plain ones on the host, resident ones in their copies. */
export async function finishSwap(job: Job): Promise<void> {
  const [first, second] = job.call.swap!;
  const [to, from] = [placeOf(job, first), placeOf(job, second)];
  const { byteLength } = first;
  if (to && from && (to.position.offset | from.position.offset | byteLength) % 4 === 0) {
    return copyResident(job, from.position, to.position, byteLength);
  }
  const contents = from ? new Uint8Array(byteLength) : bytesOf(second);
  if (from) await download(job.gpu, [{ ...from.position, host: contents }]);
  if (to) await to.copy.upload(contents, to.offset);
  else bytesOf(first).set(contents);
}
