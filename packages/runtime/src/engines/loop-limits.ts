/**
 * Keeps a call with a signal from running an endless loop where nothing can interrupt it: on a GPU, or in WebAssembly on
 * this thread. Its loops stop at a limit. If one reaches that, what the call wrote is undone, and unless it has been
 * aborted it runs again with a higher limit.
 */
import { FIRST_LOOP_LIMIT } from '../../../format/src/contracts/values.js';
import { checkCanContinue, writesInput } from '../call/call.js';
import type { KernelError } from '../errors.js';
import { bytesOf } from '../memory/arrays.js';
import type { Resident } from '../memory/resident.js';
import { yieldToEventLoop } from '../platform/event-loop.js';
import { hostView } from '../residents/host-view.js';
import type { Call } from './engine.js';
import { isLoopLimit, resumable } from './failures.js';

/** An abort waits for one try, which so takes at most this many times as long as the one before it. */
const GROWTH = 4;
const HIGHEST_LIMIT = 2 ** 30;

/** The highest that a call of each kernel has needed. A loop that did not end says nothing of that. */
const limits = new WeakMap<Call['descriptor'], number>();

/** What a call writes, as it was before. */
export class Backup {
  /** An array's bytes are found again each time, since the heap's growth may detach them. */
  readonly #copies: [bytes: () => Uint8Array, copy: Uint8Array, resident: Resident | undefined][] = [];

  /** Of the arrays that the host has. */
  async take(call: Call): Promise<void> {
    for (const [input, array] of call.values.entries()) {
      const resident = call.residents[input];
      if (typeof array === 'number' || !writesInput(call, input) || resident?.newest === 'device') continue;
      const bytes = (): Uint8Array => bytesOf(hostView(array, resident));
      this.#copies.push([bytes, bytes().slice(), resident]);
    }
  }

  async restore(): Promise<void> {
    for (const [bytes, copy, resident] of this.#copies) {
      bytes().set(copy);
      if (resident) resident.newest = 'host';
    }
  }

  free(): void {}
}

export async function withLoopLimits(call: Call, backup: Backup, run: (limit: number) => Promise<void>): Promise<void> {
  try {
    checkCanContinue(call);
    await backup.take(call).catch((error: KernelError) => Promise.reject(resumable(error, call.launch)));
    for (let limit = limits.get(call.descriptor) ?? FIRST_LOOP_LIMIT; ; limit *= GROWTH) {
      try {
        await run(limit);
        return void limits.set(call.descriptor, limit);
      } catch (error) {
        if (!isLoopLimit(error) || limit >= HIGHEST_LIMIT) throw error;
      }
      // A timer that fell due during the try runs in the second of these turns at the latest.
      for (let turn = 0; turn < 2; turn++) await yieldToEventLoop();
      checkCanContinue(call);
      await backup.restore();
    }
  } finally {
    backup.free();
  }
}
