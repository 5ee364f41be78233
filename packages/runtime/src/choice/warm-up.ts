/** Sets a processor up in the background, while calls go on running elsewhere. */
import type { RuntimeCall } from '../call/call.js';
import { isEngineFailure } from '../engines/index.js';
import { KernelError } from '../errors.js';
import { yieldToEventLoop } from '../platform/threads.js';
import { open, reportFailure } from './availability.js';
import type { Processor } from './rates.js';

const MS_BETWEEN_TURNS = 0.5;

let warming: Processor | undefined;
let lastTurn = 0;

export function warmingProcessor(): Processor | undefined {
  return warming;
}

/** No caller waits for a background task, so whatever goes wrong there only rules the processor out. */
export async function tryToOpen(processor: Processor, call: RuntimeCall, inBackground = false): Promise<boolean> {
  try {
    return await open(processor, call, inBackground);
  } catch (cause) {
    const error = isEngineFailure(cause) ? cause : new KernelError('unsupported', String(cause), { cause });
    reportFailure(processor, error, call);
    return false;
  }
}

export function warmUp(processor: Processor, call: RuntimeCall): void {
  if (warming) return;
  warming = processor;
  const unobserved = { ...call, profile: [], notes: [], signal: undefined, onProgress: undefined };
  void tryToOpen(processor, unobserved, true).then(() => (warming = undefined));
}

/**
 * A loop of `await`s never reaches the event loop, which loading and compiling need. This gives it turns,
 * for up to half the time that the next call is expected to take.
 */
export async function letWarmUpProceed(callTime: number): Promise<void> {
  const start = performance.now();
  if (start - lastTurn < MS_BETWEEN_TURNS) return;
  do await yieldToEventLoop();
  while (warming && performance.now() - start < callTime / 2);
  lastTurn = performance.now();
}
