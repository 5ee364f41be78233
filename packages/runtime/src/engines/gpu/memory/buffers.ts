/** Lends device buffers. Making one costs far more than a small call, so idle ones are kept for a while. */
import { KernelError } from '../../../errors.js';
import type { Gpu } from '../device/device.js';

/** `GPUBufferUsage`, which Node does not define. */
export const USAGE = {
  /** Storage that can be copied, and that a renderer can take as vertices, indexes or indirect arguments. */
  storage: 0x4 | 0x8 | 0x10 | 0x20 | 0x80 | 0x100,
  download: 0x1 | 0x8,
  upload: 0x2 | 0x4,
  uniform: 0x8 | 0x40,
  timestamps: 0x4 | 0x200,
} as const;

/** `GPUMapMode`. */
export const MAP = { read: 1, write: 2 } as const;

export interface PooledBuffer {
  /** Never reused, so it can key a cache. */
  readonly id: number;
  readonly buffer: GPUBuffer;
  readonly size: number;
  readonly usage: number;
  /** The kernel that had it last, and the pool's `sweeps` when that gave it back. */
  borrower: number;
  since: number;
}

const IDLE_MS = 5000;
const SMALLEST = 256;
/** Past this much idle memory, a new buffer takes the place of the idle ones. */
const MAX_IDLE_BYTES = 2 ** 28;

let count = 0;

const borrowers = new WeakMap<object, number>();

/** A number for a kernel object, so that idle buffers do not keep it alive. */
export function borrowerOf(owner: object): number {
  if (!borrowers.has(owner)) borrowers.set(owner, ++count);
  return borrowers.get(owner)!;
}

export function recordOf(buffer: GPUBuffer, size = buffer.size, usage = buffer.usage): PooledBuffer {
  return { id: ++count, buffer, size, usage, borrower: 0, since: 0 };
}

export const roundUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit;

/** Sizes rise in eighths, so that a buffer fits many requests and wastes little. */
function sizeClass(bytes: number): number {
  return roundUp(bytes || 1, Math.max(SMALLEST, (2 ** 28) >>> Math.min(28, Math.clz32(bytes))));
}

export class BufferPool {
  /** By size and usage, each with the lowest id last: like calls then get the same buffers, and bind groups. */
  readonly #idle = new Map<number, PooledBuffer[]>();
  #idleBytes = 0;
  /** How often it has looked for buffers that have been idle since the time before. It spares `give` a clock. */
  #sweeps = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly gpu: Gpu) {}

  /** An idle buffer of unspecified contents, if there is one. */
  reuse(bytes: number, usage: number): PooledBuffer | undefined {
    const pooled = this.#shelf(this.#sizeFor(bytes), usage).pop();
    if (pooled) this.#idleBytes -= pooled.size;
    return pooled;
  }

  /** Rejects with `out-of-memory`. */
  async take(bytes: number, usage: number): Promise<PooledBuffer> {
    const idle = this.reuse(bytes, usage);
    if (idle) return idle;
    if (this.#idleBytes > MAX_IDLE_BYTES) this.trim();
    const { gpu } = this;
    const size = this.#sizeFor(bytes);
    let buffer!: GPUBuffer;
    let shortage!: Promise<GPUError | null>;
    const error = await gpu.watch(() => {
      shortage = gpu.scoped('out-of-memory', () => (buffer = gpu.device.createBuffer({ size, usage })));
    });
    if (error) throw error;
    const cause = await shortage;
    if (!cause) return recordOf(buffer, size, usage);
    if (this.#idleBytes === 0)
      throw new KernelError('out-of-memory', `The GPU has no room for ${bytes} more bytes.`, { cause });
    this.trim();
    return this.take(bytes, usage);
  }

  /** Work that is already submitted may still use it. */
  give(pooled: PooledBuffer, borrower = 0): void {
    pooled.borrower = borrower;
    pooled.since = this.#sweeps;
    const shelf = this.#shelf(pooled.size, pooled.usage);
    let at = shelf.length;
    for (; at > 0 && shelf[at - 1].id < pooled.id; at--) shelf[at] = shelf[at - 1];
    shelf[at] = pooled;
    this.#idleBytes += pooled.size;
    this.#trimLater();
  }

  /** Destroys idle buffers. */
  trim(selects: (pooled: PooledBuffer) => boolean = () => true): void {
    for (const [key, shelf] of this.#idle) {
      for (const { buffer, size } of shelf.filter(selects)) {
        buffer.destroy();
        this.#idleBytes -= size;
      }
      const kept = shelf.filter((pooled) => !selects(pooled));
      if (kept.length > 0) this.#idle.set(key, kept);
      else this.#idle.delete(key);
    }
  }

  #trimLater(): void {
    if (this.#timer !== undefined) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.trim(({ since }) => since < this.#sweeps);
      this.#sweeps++;
      if (this.#idleBytes > 0) this.#trimLater();
    }, IDLE_MS);
    // It must not keep a process alive. A browser's timer is a number.
    this.#timer.unref?.();
  }

  #sizeFor(bytes: number): number {
    return Math.min(sizeClass(bytes), Math.max(bytes, this.gpu.maxBytes));
  }

  #shelf(size: number, usage: number): PooledBuffer[] {
    const key = size * 1024 + usage;
    let shelf = this.#idle.get(key);
    if (!shelf) this.#idle.set(key, (shelf = []));
    return shelf;
  }
}
