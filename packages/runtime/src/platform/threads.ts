import type { WorkerOptions } from 'node:worker_threads';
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

/** For a Node worker that prints nothing. Joining its output to the program's would hold this thread for milliseconds. */
export function workerOptions(name: string): WorkerOptions {
  // It inherits no options, or it would load the program's `--import` hooks. Bun warns of the last two.
  return { name, execArgv: [], env: {}, ...(!('Bun' in globalThis) && { stdout: true, stderr: true }) };
}
