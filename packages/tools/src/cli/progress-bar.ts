import { formatTime } from '../../../runtime/src/profile/format.js';

/** Shorter calls show nothing. */
const DELAY_MS = 300;
const REDRAW_MS = 80;
const WIDTH = 24;
const ERASE_LINE = '\r\x1b[K';

/** One line on a terminal, for the call that is running. */
export class ProgressBar {
  #first?: { time: number; done: number };
  #drawnAt?: number;

  constructor(private readonly terminal: { columns?: number; write(text: string): unknown }) {}

  update(label: string, done: number, total: number, now = performance.now()): void {
    if (done >= total) return this.clear();
    if (!this.#first || done < this.#first.done) this.#first = { time: now, done };
    const elapsed = now - this.#first.time;
    if (elapsed < DELAY_MS || now - (this.#drawnAt ?? -Infinity) < REDRAW_MS) return;
    this.#drawnAt = now;
    const filled = Math.floor((WIDTH * done) / total);
    const left = (elapsed * (total - done)) / (done - this.#first.done);
    const parts = [label, '█'.repeat(filled) + '░'.repeat(WIDTH - filled), `${Math.floor((100 * done) / total)}%`];
    if (Number.isFinite(left)) parts.push(`${formatTime(left)} left`);
    // A line that wrapped could not be erased.
    this.terminal.write(ERASE_LINE + parts.join(' ').slice(0, (this.terminal.columns || 80) - 1));
  }

  clear(): void {
    if (this.#drawnAt !== undefined) this.terminal.write(ERASE_LINE);
    this.#first = this.#drawnAt = undefined;
  }
}
