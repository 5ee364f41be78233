/** One job at a time on the runner's worker. Stopping a job replaces the worker. */
import { wrap, type Remote } from 'comlink';
import { byId } from './views/elements.js';
import { showFailure } from './views/result.js';
import type { Runner } from './workers/runner.js';

function startWorker(): { worker: Worker; runner: Remote<Runner> } {
  const worker = new Worker(new URL('./workers/runner.ts', import.meta.url), { type: 'module' });
  return { worker, runner: wrap<Runner>(worker) };
}

let current = startWorker();
let running = false;

function setRunning(value: boolean): void {
  running = value;
  document.body.ariaBusy = String(value);
  byId('run').textContent = value ? 'Stop' : 'Run';
}

/** Tells whether there was a job to stop. */
export function stop(): boolean {
  if (!running) return false;
  current.worker.terminate();
  current = startWorker();
  setRunning(false);
  return true;
}

export async function start(job: (runner: Remote<Runner>) => Promise<void>): Promise<void> {
  stop();
  const mine = current;
  setRunning(true);
  try {
    await job(mine.runner);
  } catch (error) {
    if (mine === current) showFailure(error instanceof Error ? error.message : String(error));
  }
  if (mine === current) setRunning(false);
}
