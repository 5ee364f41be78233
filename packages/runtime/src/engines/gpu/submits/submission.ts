/** One submit: small writes, then commands, then reads. What it reads reaches the host all together, or not at all. */
import type { KernelError } from '../../../errors.js';
import type { Gpu } from '../device/device.js';
import { TIMESTAMP_BYTES } from '../device/fixtures.js';
import { MAP, USAGE, type PooledBuffer } from '../memory/buffers.js';
import { cut, mapped, rangeOf, unmap, STAGING_BYTES, upload, write, type Piece } from '../memory/upload.js';
import { Commands, unstage, wordBytes } from './commands.js';

/** Writes from this size on go ahead in submits of their own. */
export const LARGE_WRITE = 2 ** 18;

const WELL_TIMED_MS = { device: 1, host: 20 };

/** Pieces that come back through one staging buffer, each with its place there. */
interface Readback {
  readonly pieces: [piece: Piece, at: number][];
  bytes: number;
  staging?: PooledBuffer;
}

export class Submission extends Commands {
  /** When it was sent and, once it has completed, how long its dispatches took. */
  start = 0;
  deviceMs = 0;
  hasTimestamps = false;
  #ticks: BigUint64Array | undefined;
  #completion: Promise<KernelError | undefined> | undefined;
  #earlierFailure: Promise<KernelError | undefined> | undefined;
  readonly #writes: Piece[] = [];
  readonly #readbacks: Readback[] = [];

  /** Timestamps cost more than small work does, so they are taken only if it is `timed`. */
  constructor(
    gpu: Gpu,
    private readonly timed = false,
  ) {
    super(gpu);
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
      readback.pieces.push([piece, readback.bytes]);
      readback.bytes += bytes;
    }
  }

  /** Lets the device start on the commands so far, unless they wait for writes. No read may have been asked for. */
  sendAhead(): void {
    if (this.#writes.length > 0) return;
    this.#earlierFailure = this.#watch(() => this.#submit());
  }

  #watch(work: () => void): Promise<KernelError | undefined> {
    const failure = this.gpu.watch(work);
    return this.#earlierFailure?.then((earlier) => earlier ?? failure) ?? failure;
  }

  /** Resolves once it is in the device's queue. `complete` or `abandon` must follow. */
  async send(): Promise<void> {
    const { gpu } = this;
    const writes = this.#writes;
    for (const piece of writes) if (piece.host.length >= LARGE_WRITE) await upload(gpu, piece);
    this.#readTimestamps();
    // Only a mapping tells finished work from a lost device.
    if (this.#readbacks.length === 0) this.read({ buffer: gpu.fixtures.status, offset: 0, host: new Uint8Array(4) });
    for (const readback of this.#readbacks) {
      readback.staging =
        gpu.pool.reuse(readback.bytes, USAGE.download) ?? (await gpu.pool.take(readback.bytes, USAGE.download));
    }
    let mappings!: Promise<unknown>;
    const failure = this.#watch(() => {
      for (const piece of writes) if (piece.host.length < LARGE_WRITE) write(gpu, piece);
      this.#submit();
      const each = this.#readbacks.map(({ staging }) => mapped(gpu, staging!.buffer, MAP.read));
      mappings = each.length === 1 ? each[0] : Promise.all(each);
    });
    const lost = mappings.then(
      () => undefined,
      (error: KernelError) => error,
    );
    this.#completion = Promise.all([failure, lost]).then(([refusal, loss]) => refusal ?? loss);
  }

  /** Waits for the device, and fills the pieces that were read. */
  async complete(): Promise<void> {
    try {
      const error = await this.#completion;
      if (error) throw error;
      this.deviceMs = performance.now() - this.start;
      const ranges = this.#readbacks.map(({ staging }) => rangeOf(this.gpu, staging!.buffer));
      this.#readbacks.forEach(({ pieces }, i) => pieces.forEach(([piece, at]) => deliver(piece, ranges[i], at)));
      // Timestamps may be coarse, or even run backwards.
      const ms = this.#ticks ? Number(this.#ticks[1] - this.#ticks[0]) / 1e6 : 0;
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
    await this.#completion;
    this.#giveBack();
  }

  /** Sends it and completes it. */
  async run(onSent?: () => void): Promise<void> {
    await this.send().catch(async (error: unknown) => {
      await this.abandon();
      throw error;
    });
    onSent?.();
    return this.complete();
  }

  protected override timestampWrites(): GPUComputePassTimestampWrites | undefined {
    const querySet = this.timed && this.gpu.fixtures.timestamps?.querySet;
    if (!querySet) return undefined;
    const beginningOfPassWriteIndex = this.#ticks ? undefined : 0;
    this.#ticks ??= new BigUint64Array(2);
    return { querySet, beginningOfPassWriteIndex, endOfPassWriteIndex: 1 };
  }

  #readTimestamps(): void {
    if (!this.#ticks) return;
    const { querySet, results } = this.gpu.fixtures.timestamps!;
    this.encoder().resolveQuerySet(querySet, 0, 2, results, 0);
    this.read({ buffer: results, offset: 0, host: new Uint8Array(this.#ticks.buffer, 0, TIMESTAMP_BYTES) });
  }

  #submit(): void {
    for (const { pieces, staging } of this.#readbacks) {
      for (const [piece, at] of pieces) this.stage(piece, staging!.buffer, at);
    }
    this.start ||= performance.now();
    this.submit();
  }

  #giveBack(): void {
    for (const { staging } of this.#readbacks.splice(0)) {
      if (!staging) continue;
      unmap(staging.buffer);
      this.gpu.pool.give(staging);
    }
  }
}

function deliver(piece: Piece, range: ArrayBuffer, at: number): void {
  const start = performance.now();
  unstage(piece, range, at);
  piece.timer?.add(start, performance.now(), piece.host.length);
}
