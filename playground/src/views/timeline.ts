import type { ProfileInfo } from 'runwide';
import { busyTime } from '../spans.js';
import { bar, byId, duration, row } from './elements.js';

const TYPES: readonly ProfileInfo['type'][] = ['setup', 'compile', 'upload', 'execute', 'download'];

export function showTimeline(steps: readonly ProfileInfo[]): void {
  const first = steps.reduce((least, { start }) => Math.min(least, start), Infinity);
  const span = steps.reduce((most, { end }) => Math.max(most, end - first), 0);
  const rows = TYPES.flatMap((type) => {
    const own = steps.filter((step) => step.type === type);
    const bars = own.map(({ label, start, end }) =>
      bar(type, (start - first) / span, (end - first) / span, `${label}: ${duration(end - start)}`),
    );
    return own.length > 0 ? row(type, bars, duration(busyTime(own))) : [];
  });
  byId('timeline').replaceChildren(...rows);
  byId('total').textContent = steps.length > 0 ? duration(span) : '';
}
