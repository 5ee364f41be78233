import type { Backend, ProfileInfo } from '../types.js';
import { formatBytes, formatCount, formatTable, formatTime } from './format.js';

/** Copies below this size cost more in overhead than in bytes. */
const TINY_COPY_BYTES = 4096;
const MANY_COPIES = 1000;

export interface Total {
  type: ProfileInfo['type'];
  label: string;
  backend?: Backend;
  count: number;
  milliseconds: number;
  bytes: number;
}

/** The time in which at least one step was running. Copies overlap compute, so it can be less than their sum. */
function busyTime(steps: readonly ProfileInfo[]): number {
  let [busy, reached] = [0, -Infinity];
  for (const { start, end } of [...steps].sort((a, b) => a.start - b.start)) {
    busy += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return busy;
}

export class Totals {
  readonly #rows = new Map<string, Total>();
  calls = 0;
  busy = 0;

  get rows(): Total[] {
    return [...this.#rows.values()];
  }

  add(steps: readonly ProfileInfo[], backend?: Backend): void {
    this.calls++;
    this.busy += busyTime(steps);
    for (const { type, label, start, end, bytes = 0 } of steps) {
      const key = `${backend} ${type} ${label}`;
      const row = this.#rows.get(key) ?? { type, label, backend, count: 0, milliseconds: 0, bytes: 0 };
      this.#rows.set(key, row);
      row.count++;
      row.milliseconds += end - start;
      row.bytes += bytes;
    }
  }
}

function formatRow({ type, label, backend, count, milliseconds, bytes }: Total, sum: number): string[] {
  const share = sum > 0 ? `${Math.round((100 * milliseconds) / sum)}%` : '';
  const rate = bytes > 0 && milliseconds > 0 ? `${formatBytes((1000 * bytes) / milliseconds)}/s` : '';
  const size = bytes > 0 ? formatBytes(bytes) : '';
  return [type, label, backend ?? '', formatCount(count), formatTime(milliseconds), share, size, rate];
}

function tinyCopiesNote(rows: readonly Total[]): string[] {
  const tiny = rows.filter(({ bytes, count }) => bytes > 0 && bytes / count < TINY_COPY_BYTES);
  const count = tiny.reduce((sum, row) => sum + row.count, 0);
  if (count < MANY_COPIES) return [];
  const time = formatTime(tiny.reduce((sum, row) => sum + row.milliseconds, 0));
  return [`${formatCount(count)} tiny copies took ${time}. One large array moves the same bytes far faster.`];
}

export function formatTotals({ rows, calls, busy }: Totals): string {
  if (rows.length === 0) return 'No steps were recorded.';
  const sum = rows.reduce((total, row) => total + row.milliseconds, 0);
  const heading = ['step', 'of', 'on', 'count', 'time', 'share', 'bytes', 'rate'];
  const table = formatTable([heading, ...rows.map((row) => formatRow(row, sum))], 3);
  const overlap = sum > busy * 1.01 ? ` (${formatTime(sum)} of steps, which overlap)` : '';
  const footer = `${formatCount(calls)} ${calls === 1 ? 'call' : 'calls'} in ${formatTime(busy)}${overlap}.`;
  return [table, footer, ...tinyCopiesNote(rows)].join('\n');
}
