/** After an odd number of passes the result is in the second of the swapped arrays, and belongs in the first. */
import { bytesOf } from '../../../memory/arrays.js';
import type { NumberArray } from '../../../types.js';
import type { Job } from '../job.js';
import type { Position } from '../submits/commands.js';
import { Submission } from '../submits/submission.js';
import { USAGE } from './buffers.js';
import { download } from './download.js';
import { copyOn } from './copies.js';

/** The array's place in its resident's copy. */
function placeOf({ gpu, call }: Job, array: NumberArray) {
  const resident = call.residents[call.values.indexOf(array)];
  if (!resident || array.length === 0) return undefined;
  const [copy, offset] = [copyOn(gpu, resident)!, array.byteOffset - resident.byteOffset];
  return { copy, offset, position: copy.pieceAt(offset, bytesOf(array)) };
}

async function copyOnDevice({ gpu }: Job, from: Position, to: Position, bytes: number): Promise<void> {
  // WebGPU does not copy within one buffer.
  const temporary = from.buffer === to.buffer ? await gpu.pool.take(bytes, USAGE.storage) : undefined;
  const submission = new Submission(gpu);
  const source = temporary ? { buffer: temporary.buffer, offset: 0 } : from;
  if (temporary) submission.copy(from, source, bytes);
  submission.copy(source, to, bytes);
  await submission.run().finally(() => temporary && gpu.pool.give(temporary));
}

/** Both arrays must be back where they live: plain ones on the host, resident ones in their copies. */
export async function finishSwap(job: Job): Promise<void> {
  const [first, second] = job.call.swap!;
  const [to, from] = [placeOf(job, first), placeOf(job, second)];
  const { byteLength } = first;
  if (to && from && (to.position.offset | from.position.offset | byteLength) % 4 === 0) {
    return copyOnDevice(job, from.position, to.position, byteLength);
  }
  const contents = from ? new Uint8Array(byteLength) : bytesOf(second);
  if (from) await download(job.gpu, [{ ...from.position, host: contents }]);
  if (to) await to.copy.upload(contents, to.offset);
  else bytesOf(first).set(contents);
}
