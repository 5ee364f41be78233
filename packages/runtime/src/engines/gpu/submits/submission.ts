/** One submit: small writes, then commands, then reads. What it reads reaches the host all together, or not at all. */
import type { KernelError } from '../../../errors.js';
import { refusedError, type Gpu } from '../device/device.js';
import { TIMESTAMPS } from '../device/fixtures.js';
import { MAP, USAGE, type PooledBuffer } from '../memory/buffers.js';
import { cut, rangeOf, unmap, STAGING_BYTES, upload, writeBytes, type Piece } from '../memory/upload.js';
import { Commands, unstage, wordBytes } from './commands.js';

/** Writes from this size on go ahead in submits of their own. */
export const LARGE_WRITE = 2 ** 18;

const isLarge = ({ host }: Piece): boolean => host.length >= LARGE_WRITE;
/** Takes a word that no one looks at. */
const NOTHING = new Uint8Array(4);

const WELL_TIMED_MS = { device: 1, host: 20 };

/** Pieces that come back through one staging buffer, each with its place there. */
interface Readback {
  readonly pieces: { piece: Piece; at: number }[];
  bytes: number;
  staging?: PooledBuffer;
}

function busyMs(ticks: BigInt64Array): number {
  let ms = 0;
  for (let i = 0; i < ticks.length; i += 2) ms += Number(ticks[i + 1] - ticks[i]) / 1e6;
  return ms;
}

export class Submission extends Commands {
  /** When it was sent and, once it has completed, how long its dispatches took. */
  start = 0;
  deviceMs = 0;
  hasTimestamps = false;
  /** Each part that is sent has a pair, so that the device's waits between them do not count. */
  #timestamps = 0;
  #isPartTimed = false;
  #ticks: BigInt64Array | undefined;
  readonly #refusals: Promise<GPUError | null>[] = [];
  readonly #losses: Promise<KernelError | undefined>[] = [];
  #writes: Piece[] = [];
  readonly #readbacks: Readback[] = [];

  /** Timestamps cost more than small work does, so they are taken only if it is `timed`. */
  constructor(
    gpu: Gpu,
    private timed = false,
  ) {
    super(gpu);
  }

  /** Takes timestamps of the dispatches that follow. */
  startTiming(): void {
    if (!this.timed) this.encoder();
    this.timed = true;
  }

  /** Happens before all its commands. The offset is a multiple of 4, and the last word is overwritten whole. */
  write(piece: Piece): void {
    if (piece.host.length > 0) this.#writes.push(piece);
  }

  /** Happens after all its commands, at any offset. */
  read(whole: Piece): void {
    if (whole.host.length === 0) return;
    for (const piece of cut(whole, STAGING_BYTES - 8)) {
      const bytes = wordBytes(piece);
      let readback = this.#readbacks.at(-1);
      if (!readback || readback.bytes + bytes > STAGING_BYTES)
        this.#readbacks.push((readback = { pieces: [], bytes: 0 }));
      readback.pieces.push({ piece, at: readback.bytes });
      readback.bytes += bytes;
    }
  }

  /** Lets the device start on the commands so far, unless they wait for large writes. No read may have been asked for. */
  sendAhead(): void {
    if (!this.#writes.some(isLarge) && this.#timestamps < TIMESTAMPS) this.#watch(() => this.#submit());
  }

  #watch(work: () => void): void {
    this.#refusals.push(this.gpu.scoped('validation', work));
  }

  /** Puts it in the device's queue, and gives no promise if that needed no wait. `complete` or `abandon` must follow. */
  send(): Promise<void> | undefined {
    const { pool, fixtures } = this.gpu;
    this.#readTimestamps();
    // Only a mapping tells finished work from a lost device.
    if (this.#readbacks.length === 0) this.read({ buffer: fixtures.status, offset: 0, host: NOTHING });
    const isReady =
      !this.#writes.some(isLarge) &&
      this.#readbacks.every((readback) => (readback.staging = pool.reuse(readback.bytes, USAGE.download)));
    return isReady ? void this.#sendNow() : this.#sendSlowly();
  }

  async #sendSlowly(): Promise<void> {
    const { gpu } = this;
    for (const piece of this.#writes) if (isLarge(piece)) await upload(gpu, piece);
    for (const readback of this.#readbacks) readback.staging ??= await gpu.pool.take(readback.bytes, USAGE.download);
    this.#sendNow();
  }

  #sendNow(): void {
    const { gpu } = this;
    this.#watch(() => {
      this.#submit();
      for (const { staging } of this.#readbacks) {
        this.#losses.push(gpu.hasten(staging!.buffer.mapAsync(MAP.read)).catch((cause) => gpu.mappingError(cause)));
      }
    });
  }

  /** Waits for the device, and fills the pieces that were read. */
  async complete(): Promise<void> {
    try {
      let refusal: GPUError | null = null;
      let loss: KernelError | undefined;
      for (let i = 0; i < this.#refusals.length; i++) refusal ??= await this.#refusals[i];
      for (let i = 0; i < this.#losses.length; i++) loss = (await this.#losses[i]) ?? loss;
      if (refusal) throw refusedError(refusal);
      if (loss) throw loss;
      let now = performance.now();
      this.deviceMs = now - this.start;
      const ranges = this.#readbacks.map(({ staging }) => rangeOf(this.gpu, staging!.buffer));
      for (let i = 0; i < ranges.length; i++) {
        for (const { piece, at } of this.#readbacks[i].pieces) {
          unstage(piece, ranges[i], at);
          piece.timer?.add(now, (now = performance.now()), piece.host.length);
        }
      }
      // Timestamps may be coarse, or even run backwards.
      const ms = this.#ticks ? busyMs(this.#ticks) : 0;
      this.hasTimestamps = ms > 0 && ms < this.deviceMs;
      if (this.hasTimestamps) this.deviceMs = ms;
    } finally {
      this.#giveBack();
    }
  }

  /** Whether `deviceMs` is long enough to be more than overhead and noise. */
  get isWellTimed(): boolean {
    return this.deviceMs > (this.hasTimestamps ? WELL_TIMED_MS.device : WELL_TIMED_MS.host);
  }

  /** Waits for the device, and delivers nothing. */
  async abandon(): Promise<void> {
    await Promise.all(this.#losses);
    this.#giveBack();
  }

  protected override timestampWrites(): GPUComputePassTimestampWrites | undefined {
    const querySet = this.timed && this.gpu.fixtures.timestamps?.querySet;
    if (!querySet) return undefined;
    const beginningOfPassWriteIndex = this.#isPartTimed ? undefined : (this.#timestamps += 2) - 2;
    this.#isPartTimed = true;
    return { querySet, beginningOfPassWriteIndex, endOfPassWriteIndex: this.#timestamps - 1 };
  }

  #readTimestamps(): void {
    if (this.#timestamps === 0) return;
    this.#ticks = new BigInt64Array(this.#timestamps);
    const { querySet, results } = this.gpu.fixtures.timestamps!;
    this.encoder().resolveQuerySet(querySet, 0, this.#timestamps, results, 0);
    this.read({ buffer: results, offset: 0, host: new Uint8Array(this.#ticks.buffer) });
  }

  #submit(): void {
    let now = performance.now();
    for (const piece of this.#writes) {
      if (isLarge(piece)) continue;
      writeBytes(this.gpu, piece);
      piece.timer?.add(now, (now = performance.now()), piece.host.length);
    }
    this.#writes = [];
    this.#isPartTimed = false;
    this.start ||= now;
    for (const { pieces, staging } of this.#readbacks) {
      for (const { piece, at } of pieces) this.stage(piece, staging!.buffer, at);
    }
    this.submit();
  }

  #giveBack(): void {
    for (const { staging } of this.#readbacks) {
      if (!staging) continue;
      unmap(staging.buffer);
      this.gpu.pool.give(staging);
    }
  }
}
