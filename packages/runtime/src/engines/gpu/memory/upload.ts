/** Copies from the host to the device. */
import { partOf, type Baseline } from '../../../memory/baseline.js';
import type { StepTimer } from '../../../profile/step-timer.js';
import type { Gpu } from '../device/device.js';
import { roundUp } from './buffers.js';

/** Bytes of the host and their place in a buffer. */
export interface Piece {
  readonly buffer: GPUBuffer;
  readonly offset: number;
  readonly host: Uint8Array;
  readonly timer?: StepTimer;
  /** For plain memory of which the kernel may store only parts. An upload fills it. */
  readonly baseline?: Baseline;
}

/** Dawn stages writes in a ring that it reuses. A larger one gets fresh memory, which is five times slower. */
export const WRITE_BYTES = 2 ** 20;
/** How much may wait in that ring. */
export const BYTES_IN_FLIGHT = 8 * WRITE_BYTES;
export const STAGING_BYTES = 4 * 2 ** 20;

let byMapping: typeof import('./upload-by-mapping.js') | undefined;
let bounce: Uint8Array<ArrayBuffer> | undefined;

/** `writeBuffer` takes no resizable memory in a browser, and Dawn crashes if it is given shared memory. */
function needsStaging({ buffer }: Uint8Array): boolean {
  return buffer[Symbol.toStringTag] !== 'ArrayBuffer' || (buffer as { resizable?: boolean }).resizable === true;
}

export function cut(piece: Piece, bytes: number): Piece[] {
  const { offset, host } = piece;
  if (host.length <= bytes) return [piece];
  return Array.from({ length: Math.ceil(host.length / bytes) }, (_, i) => {
    const [start, end] = [i * bytes, (i + 1) * bytes];
    const baseline = partOf(piece.baseline, start, end);
    return { ...piece, offset: offset + start, host: host.subarray(start, end), baseline };
  });
}

/** The bytes to send for a piece, now. */
function bytesToSend({ host, baseline }: Piece): Uint8Array {
  baseline?.bytes.set(host);
  return baseline?.bytes ?? host;
}

/** Writes at most `WRITE_BYTES` at a multiple of 4. The rest of the last word is overwritten too. */
export function writeBytes(gpu: Gpu, piece: Piece): void {
  const { buffer, offset } = piece;
  const host = bytesToSend(piece);
  const size = roundUp(host.length, 4);
  const isDirect = size === host.length && !needsStaging(host);
  if (!isDirect) (bounce ??= new Uint8Array(WRITE_BYTES)).set(host);
  gpu.queue.writeBuffer(buffer, offset, isDirect ? host : bounce!, 0, size);
}

/** As `writeBytes`, and counts for the piece's timer. */
export function write(gpu: Gpu, piece: Piece): void {
  const start = performance.now();
  writeBytes(gpu, piece);
  piece.timer?.add(start, performance.now(), piece.host.length);
}

/** As `write`, for any size. It resolves once the host's bytes are no longer needed. */
export async function upload(gpu: Gpu, piece: Piece): Promise<void> {
  if (needsStaging(piece.baseline?.bytes ?? piece.host))
    return (byMapping ??= await import('./upload-by-mapping.js')).uploadByMapping(gpu, piece);
  let earlier: Promise<unknown> | undefined;
  for (const part of cut(piece, BYTES_IN_FLIGHT)) {
    const waiting = earlier;
    const failure = gpu.watch(() => {
      for (const chunk of cut(part, WRITE_BYTES)) {
        write(gpu, chunk);
        gpu.queue.submit([]);
      }
    });
    if (piece.host.length > BYTES_IN_FLIGHT) earlier = gpu.hasten(gpu.queue.onSubmittedWorkDone());
    const [error] = await Promise.all([failure, waiting]);
    if (error) throw error;
  }
}

/** Deno throws if the buffer is not mapped. */
export function unmap(buffer: GPUBuffer): void {
  if (buffer.mapState !== 'unmapped') buffer.unmap();
}

/** A loss unmaps every buffer, even one whose mapping has only just succeeded. */
export function rangeOf(gpu: Gpu, buffer: GPUBuffer): ArrayBuffer {
  try {
    return buffer.getMappedRange();
  } catch (cause) {
    throw gpu.lostError(cause);
  }
}
