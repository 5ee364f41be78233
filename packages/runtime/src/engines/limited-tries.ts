/**
 * Keeps a call with a signal from running an endless loop where nothing can interrupt it: on a GPU, or in WebAssembly on
 * this thread. Its loops stop at a limit. If one reaches that, what the call wrote is undone, and unless it has been
 * aborted it runs again with a higher limit.
 */
import { checkCanContinue } from '../call/call.js';
import type { KernelError } from '../errors.js';
import { yieldToEventLoop } from '../platform/event-loop.js';
import { Backup } from '../residents/backup.js';
import type { Call } from './engine.js';
import { resumable } from './failures.js';
import { firstLoopLimit, isLoopLimit } from './loop-limit.js';

/** An abort waits for one try, which so takes at most this many times as long as the one before it. */
const GROWTH = 4;
const HIGHEST_LIMIT = 2 ** 30;

/** The highest that a call of each kernel has needed. A loop that did not end says nothing of that. */
const limits = new WeakMap<Call['descriptor'], number>();

export async function withLoopLimits(
  call: Call,
  processor: 'gpu' | 'wasm',
  run: (limit: number) => Promise<void>,
  backup = new Backup(),
): Promise<void> {
  try {
    checkCanContinue(call);
    await backup.take(call).catch((error: KernelError) => Promise.reject(resumable(error, call.launch)));
    const needed = limits.get(call.descriptor) ?? 0;
    let hasGrown = false;
    for (let limit = Math.max(needed, firstLoopLimit(call, processor)); ; limit *= GROWTH) {
      try {
        await run(limit);
        if (hasGrown) limits.set(call.descriptor, limit);
        return;
      } catch (error) {
        if (!isLoopLimit(error) || limit >= HIGHEST_LIMIT) throw error;
      }
      // A timer that fell due during the try runs in the second of these turns at the latest.
      for (let turn = 0; turn < 2; turn++) await yieldToEventLoop();
      checkCanContinue(call);
      await backup.restore();
      hasGrown = true;
    }
  } finally {
    backup.free();
  }
}
