import { KernelError } from '../errors.js';
import { environment, nodeModule } from './node.js';

/** Whether threads can share memory: always in Node, and on a page that is cross-origin isolated. */
export function canShareMemory(): boolean {
  return typeof SharedArrayBuffer === 'function';
}

/** How many threads CPU work may use: `RUNWIDE_THREADS`, else one a core. */
export function threadCount(): number {
  if (!canShareMemory()) return 1;
  const setting = environment('RUNWIDE_THREADS');
  if (setting === undefined) return nodeModule('os')?.availableParallelism() ?? navigator.hardwareConcurrency;
  if (/^[1-9]\d*$/.test(setting)) return Number(setting);
  throw new KernelError('bad-option', `RUNWIDE_THREADS must be a whole number from 1 up, not "${setting}".`);
}

// Read once, so that the fake timers of an application's tests cannot stall the queue.
const { setImmediate } = globalThis as { setImmediate?: (callback: () => void) => void };

/** Lets timers, events and finalisers run, without the delay that browsers add to nested timers. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => {
    if (setImmediate) return void setImmediate(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}
