/** One submit: small writes, then commands, then reads. What it reads reaches the host all together, or not at all. */
import type { KernelError } from '../../../errors.js';
import type { Gpu } from '../device/device.js';
import { TIMESTAMP_BYTES } from '../device/fixtures.js';
import { MAP, USAGE, type Lent } from '../memory/buffers.js';
import { cut, mapped, rangeOf, STAGING_BYTES, upload, write, type Piece } from '../memory/upload.js';
import { Commands, unstage, wordBytes } from './commands.js';

/** Writes from this size on go ahead in submits of their own. */
export const LARGE_WRITE = 2 ** 18;

const WELL_TIMED_MS = { device: 1, host: 20 };

/** Pieces that come back through one staging buffer, each with its place there. */
interface Load {
  readonly pieces: [piece: Piece, at: number][];
  bytes: number;
  staging?: Lent;
}

export class Submission extends Commands {
  /** When it was sent and, once it has landed, how long its dispatches took. */
  start = 0;
  deviceMs = 0;
  hasTimestamps = false;
  #ticks: BigUint64Array | undefined;
  #arrival: Promise<KernelError | undefined> | undefined;
  #earlierFailure: Promise<KernelError | undefined> | undefined;
  readonly #writes: Piece[] = [];
  readonly #loads: Load[] = [];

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
      let load = this.#loads.at(-1);
      if (!load || load.bytes + bytes > STAGING_BYTES) this.#loads.push((load = { pieces: [], bytes: 0 }));
      load.pieces.push([piece, load.bytes]);
      load.bytes += bytes;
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

  /** Resolves once it is in the device's queue. `land` or `abandon` must follow. */
  async send(): Promise<void> {
    const { gpu } = this;
    const writes = this.#writes;
    for (const piece of writes) if (piece.host.length >= LARGE_WRITE) await upload(gpu, piece);
    this.#readTimestamps();
    // Only a mapping tells finished work from a lost device.
    if (this.#loads.length === 0) this.read({ buffer: gpu.fixtures.status, offset: 0, host: new Uint8Array(4) });
    for (const load of this.#loads) {
      load.staging = gpu.pool.reuse(load.bytes, USAGE.download) ?? (await gpu.pool.take(load.bytes, USAGE.download));
    }
    let mappings!: Promise<unknown>;
    const failure = this.#watch(() => {
      for (const piece of writes) if (piece.host.length < LARGE_WRITE) write(gpu, piece);
      this.#submit();
      const each = this.#loads.map(({ staging }) => mapped(gpu, staging!.buffer, MAP.read));
      mappings = each.length === 1 ? each[0] : Promise.all(each);
    });
    const lost = mappings.then(
      () => undefined,
      (error: KernelError) => error,
    );
    this.#arrival = Promise.all([failure, lost]).then(([refusal, loss]) => refusal ?? loss);
  }

  /** Waits for the device, and fills the pieces that were read. */
  async land(): Promise<void> {
    try {
      const error = await this.#arrival;
      if (error) throw error;
      this.deviceMs = performance.now() - this.start;
      const ranges = this.#loads.map(({ staging }) => rangeOf(this.gpu, staging!.buffer));
      this.#loads.forEach(({ pieces }, i) => pieces.forEach(([piece, at]) => deliver(piece, ranges[i], at)));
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
    await this.#arrival;
    this.#giveBack();
  }

  /** Sends it and lands it. */
  async run(): Promise<void> {
    await this.send().catch(async (error: unknown) => {
      await this.abandon();
      throw error;
    });
    return this.land();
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
    for (const { pieces, staging } of this.#loads) {
      for (const [piece, at] of pieces) this.stage(piece, staging!.buffer, at);
    }
    this.start ||= performance.now();
    this.submit();
  }

  #giveBack(): void {
    for (const { staging } of this.#loads.splice(0)) {
      if (!staging) continue;
      staging.buffer.unmap();
      this.gpu.pool.give(staging);
    }
  }
}

function deliver(piece: Piece, range: ArrayBuffer, at: number): void {
  const start = performance.now();
  unstage(piece, range, at);
  piece.meter?.add(start, performance.now(), piece.host.length);
}
