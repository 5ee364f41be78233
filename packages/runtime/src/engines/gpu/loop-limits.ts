/**
 * Keeps a call with a signal from running an endless loop on the device. Its loops stop at a limit. If one reaches that,
 * what the call wrote is undone, and unless it has been aborted it runs again with a higher limit.
 */
import { checkCanContinue, writesInput } from '../../call/call.js';
import type { KernelError } from '../../errors.js';
import { bytesOf } from '../../memory/arrays.js';
import type { Resident } from '../../memory/resident.js';
import { hostView } from '../../residents/host-view.js';
import type { Call } from '../engine.js';
import { resumable } from '../failures.js';
import type { Gpu } from './device/device.js';
import { USAGE, type PooledBuffer } from './memory/buffers.js';
import { download } from './memory/download.js';
import { attach, bytesFor, copyOn, isLost, leadOf } from './memory/residents.js';
import type { Specialisation } from './programs/specialisation.js';
import { isLoopLimit } from './submits/status.js';
import { Submission } from './submits/submission.js';

/** An abort waits for one try, which so takes at most this many times as long as the one before it. */
const GROWTH = 4;
const HIGHEST_LIMIT = 2 ** 30;

/** What a call writes, as it was before. */
class Backup {
  readonly #onHost: [bytes: Uint8Array, copy: Uint8Array][] = [];
  readonly #onDevice = new Map<Resident, PooledBuffer>();
  readonly #residents = new Set<Resident>();

  constructor(private readonly gpu: Gpu) {}

  async take(call: Call): Promise<void> {
    const { gpu } = this;
    for (const [input, array] of call.values.entries()) {
      const resident = call.residents[input];
      if (typeof array === 'number' || !writesInput(call, input) || (resident && isLost(gpu, resident))) continue;
      if (resident) this.#residents.add(resident);
      if (resident?.newest !== 'device') {
        const bytes = bytesOf(hostView(array, resident));
        this.#onHost.push([bytes, bytes.slice()]);
      } else if (!this.#onDevice.has(resident)) {
        // A picture that nothing has read has no buffer yet.
        const copy = copyOn(gpu, resident) ?? (await attach(gpu, resident, false));
        const pooled = await gpu.pool.take(bytesFor(resident), USAGE.storage);
        this.#onDevice.set(resident, pooled);
        const submission = new Submission(gpu);
        submission.copy(copy.whole(), { buffer: pooled.buffer, offset: 0 }, bytesFor(resident));
        await submission.run();
      }
    }
  }

  async restore(): Promise<void> {
    for (const [bytes, copy] of this.#onHost) bytes.set(copy);
    for (const [resident, { buffer }] of this.#onDevice) {
      await download(this.gpu, [{ buffer, offset: leadOf(resident), host: resident.host }]);
    }
    for (const resident of this.#residents) resident.newest = 'host';
  }

  free(): void {
    for (const pooled of this.#onDevice.values()) this.gpu.pool.give(pooled);
  }
}

export async function withLoopLimits(
  gpu: Gpu,
  kernel: Specialisation,
  call: Call,
  run: () => Promise<void>,
): Promise<void> {
  const backup = new Backup(gpu);
  const usualLimit = kernel.mostIterations;
  try {
    checkCanContinue(call);
    await backup.take(call).catch((error: KernelError) => Promise.reject(resumable(error, call.launch)));
    for (; ; kernel.mostIterations *= GROWTH) {
      try {
        return await run();
      } catch (error) {
        if (!isLoopLimit(error) || kernel.mostIterations >= HIGHEST_LIMIT) throw error;
      }
      checkCanContinue(call);
      await backup.restore();
    }
  } catch (error) {
    // A loop that did not end says nothing of what the next call needs.
    kernel.mostIterations = usualLimit;
    throw error;
  } finally {
    backup.free();
  }
}
