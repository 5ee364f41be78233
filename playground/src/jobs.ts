/** One job at a time. Its workers outlive its end, for the program's timers, until it is cancelled. */
import { byId } from './views/elements.js';
import { showFailure } from './views/result.js';

/** A program is `live` while it animates, or while its timers are at work. */
type State = 'idle' | 'busy' | 'live';

/** A program counts as live for this long after the last thing that its timers did. */
const LIVE_MS = 1500;

let controller = new AbortController();
let state: State = 'idle';
let liveTimer: ReturnType<typeof setTimeout> | undefined;

export function setState(next: State): void {
  clearTimeout(liveTimer);
  liveTimer = undefined;
  state = next;
  document.body.ariaBusy = String(next === 'busy');
  byId('run').textContent = next === 'idle' ? 'Run' : 'Stop';
}

export function isRunning(): boolean {
  return state !== 'idle';
}

/** Offers Stop for a while, to a program that has ended but is still doing things. */
export function noteActivity(): void {
  if (state !== 'idle' && !liveTimer) return;
  setState('live');
  liveTimer = setTimeout(setState, LIVE_MS, 'idle');
}

export function cancel(): void {
  controller.abort();
  setState('idle');
}

export async function start(job: (signal: AbortSignal) => Promise<void>): Promise<void> {
  cancel();
  const { signal } = (controller = new AbortController());
  setState('busy');
  try {
    await job(signal);
  } catch (error) {
    if (!signal.aborted) showFailure(error instanceof Error ? error.message : String(error));
  }
  if (!signal.aborted) setState('idle');
}
