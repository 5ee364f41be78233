/** The device's copies of resident arrays. Small ones share slabs, so a million of them need few buffers. */
import { KernelError } from '../../../errors.js';
import { Allocator } from '../../../memory/allocator.js';
import type { DeviceCopy, Resident } from '../../../memory/resident.js';
import { perGpu, type Gpu } from '../device/device.js';
import { roundUp, USAGE, type PooledBuffer } from './buffers.js';
import { ALIGNMENT, bytesFor, copyOn, fitsInSlab, leadOf } from './copies.js';
import { copyOnDevice, download } from './download.js';
import { upload, write, WRITE_BYTES, type Piece } from './upload.js';

const SLAB_BYTES = 4 * 2 ** 20;

interface Slab {
  readonly pooled: PooledBuffer;
  readonly space: Allocator;
}

/** Those that were last seen to have room come last. */
const slabsOf = perGpu((): Slab[] => []);

export class Copy implements DeviceCopy {
  /** Nothing has been put in it yet. */
  isBlank = true;
  /** The application has been given its buffer, which so must never be lent to anything else. */
  isExposed = false;

  constructor(
    readonly gpu: Gpu,
    protected readonly resident: Resident,
    readonly pooled: PooledBuffer,
    readonly start = 0,
    readonly slab?: Slab,
  ) {}

  pieceAt(offset: number, host: Uint8Array): Piece {
    return { buffer: this.pooled.buffer, offset: this.start + leadOf(this.resident) + offset, host };
  }

  /** The host's copy, from the start of its first word. */
  whole(): Piece {
    const { host } = this.resident;
    const lead = leadOf(this.resident);
    return this.pieceAt(-lead, new Uint8Array(host.buffer, host.byteOffset - lead, lead + host.length));
  }

  async download(target: Uint8Array, offset: number): Promise<void> {
    if (this.gpu.loss !== undefined || this.isBlank) throw this.gpu.lostError();
    await download(this.gpu, [this.pieceAt(offset, target)]);
  }

  upload(source: Uint8Array, offset: number): Promise<void> | undefined {
    if (this.gpu.loss !== undefined) throw this.gpu.lostError();
    if (this.isBlank) return undefined;
    const piece = this.pieceAt(offset, source);
    if (piece.offset % 4 !== 0 || source.length % 4 !== 0) return this.#uploadIntoWords(piece);
    return source.length > WRITE_BYTES ? upload(this.gpu, piece) : void write(this.gpu, piece);
  }

  /** The device writes whole words, so the neighbours in the first and the last go with it. */
  async #uploadIntoWords({ buffer, offset, host }: Piece): Promise<void> {
    const start = offset & ~3;
    const words = new Uint8Array(roundUp(offset + host.length, 4) - start);
    const edge = (at: number): Piece => ({ buffer, offset: start + at, host: words.subarray(at, at + 4) });
    await download(this.gpu, [edge(0), edge(words.length - 4)]);
    words.set(host, offset - start);
    await upload(this.gpu, { buffer, offset: start, host: words });
  }

  free(): void {
    const { gpu, slab, pooled } = this;
    if (!slab) return this.isExposed ? pooled.buffer.destroy() : gpu.pool.give(pooled);
    slab.space.free(this.start, bytesFor(this.resident));
    const slabs = slabsOf(gpu);
    if (slab === slabs.at(-1)) return;
    slabs.splice(slabs.indexOf(slab), 1);
    if (slab.space.used > 0) slabs.push(slab);
    else gpu.pool.give(pooled);
  }
}

function inSlab(gpu: Gpu, resident: Resident): Copy | undefined {
  const slabs = slabsOf(gpu);
  for (let i = slabs.length - 1; i >= 0; i--) {
    const start = slabs[i].space.allocate(bytesFor(resident));
    if (start !== undefined) return new Copy(gpu, resident, slabs[i].pooled, start, slabs[i]);
  }
  return undefined;
}

async function createCopy(gpu: Gpu, resident: Resident, mayShare: boolean): Promise<Copy> {
  if (!mayShare || !fitsInSlab(resident)) {
    return new Copy(gpu, resident, await gpu.pool.take(bytesFor(resident), USAGE.storage));
  }
  const copy = inSlab(gpu, resident);
  if (copy) return copy;
  const pooled = await gpu.pool.take(SLAB_BYTES, USAGE.storage);
  slabsOf(gpu).push({ pooled, space: new Allocator(0, pooled.size, ALIGNMENT) });
  return inSlab(gpu, resident)!;
}

/** Gives a resident room on this device. */
export async function attach(gpu: Gpu, resident: Resident, mayShare: boolean): Promise<Copy> {
  const copy = await createCopy(gpu, resident, mayShare);
  if (resident.newest === 'device' && resident.device?.fill) {
    await resident.device.fill(gpu, copy.pooled.buffer, copy.start).catch((error: unknown) => {
      copy.free();
      throw error;
    });
    copy.isBlank = false;
  }
  resident.device?.free();
  resident.device = copy;
  return copy;
}

/** Whether the only current copy went with an earlier device. */
export function isLost(gpu: Gpu, resident: Resident): boolean {
  return resident.newest === 'device' && !resident.device?.fill && (copyOn(gpu, resident)?.isBlank ?? true);
}

/** Gives a resident that is in a slab a buffer of its own. No unsent work may use it. */
export async function leaveSlab(gpu: Gpu, resident: Resident): Promise<Copy> {
  const old = copyOn(gpu, resident)!;
  const copy = await createCopy(gpu, resident, false);
  await copyOnDevice(gpu, [old.whole(), copy.whole(), bytesFor(resident)]).catch((error: unknown) => {
    copy.free();
    throw error;
  });
  copy.isBlank = old.isBlank;
  old.free();
  return (resident.device = copy);
}

export function tooLarge(gpu: Gpu, subject: string, bytes: number, array?: string): KernelError {
  const message = `${subject} needs ${bytes} bytes on the GPU at once, and the limit for one binding is ${gpu.maxBytes}.`;
  return new KernelError('out-of-memory', message, { array });
}
