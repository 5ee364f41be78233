/** The few buffers that all work on a device shares. The device runs submits in order, so each can have all of them. */
import { powerOfTwoAbove } from '../../../../../format/src/contracts/schedule.js';
import { FAULT_WORDS, LOG_WORDS } from '../../../../../format/src/contracts/status.js';
import { USAGE, type BufferPool } from '../memory/buffers.js';
import type { Gpu } from './device.js';

export const STATUS_WORDS = FAULT_WORDS + LOG_WORDS;
export const PARAMETER_BYTES = 2 ** 20;
/** The alignment of a uniform binding on every device. */
export const PARAMETER_STRIDE = 256;
/** Two for each part of a submission. */
export const TIMESTAMPS = 32;

export class Fixtures {
  /** Where kernels leave faults and logs. It is all zeros unless `statusIsDirty`. */
  readonly status: GPUBuffer;
  statusIsDirty = false;
  /** The parameters of dispatches that have no room in immediates, and the host's draft of them. */
  readonly parameters: GPUBuffer;
  readonly draft = new DataView(new ArrayBuffer(PARAMETER_BYTES));
  readonly timestamps: { querySet: GPUQuerySet; results: GPUBuffer } | undefined;
  readonly #pool: BufferPool;
  #scratch: GPUBuffer | undefined;

  constructor({ device, pool }: Gpu) {
    this.#pool = pool;
    this.status = device.createBuffer({ size: 4 * STATUS_WORDS, usage: USAGE.storage });
    this.parameters = device.createBuffer({ size: PARAMETER_BYTES, usage: USAGE.uniform | USAGE.storage });
    // Deno counts them in the driver's ticks, and does not say how long one is.
    if (!device.features.has('timestamp-query') || 'Deno' in globalThis) return;
    this.timestamps = {
      querySet: device.createQuerySet({ type: 'timestamp', count: TIMESTAMPS }),
      results: device.createBuffer({ size: 8 * TIMESTAMPS, usage: USAGE.timestamps }),
    };
  }

  /** A buffer for programs' scratch arrays. Earlier programs keep a smaller one, so sizes double. Rejects with `out-of-memory`. */
  async scratch(bytes: number): Promise<GPUBuffer> {
    if (this.#scratch && this.#scratch.size >= bytes) return this.#scratch;
    return (this.#scratch = (await this.#pool.take(powerOfTwoAbove(bytes), USAGE.storage)).buffer);
  }
}
