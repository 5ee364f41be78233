/** The picture, and the timeline of the profile. */
import type { ProfileInfo } from 'runwide';
import type { Outcome, Picture } from '../workers/runner.js';
import { bar, byId, duration, element, row } from './elements.js';

const TYPES: readonly ProfileInfo['type'][] = ['setup', 'compile', 'upload', 'execute', 'download'];

/** The time during which any of the steps was under way. */
export function busyTime(steps: readonly ProfileInfo[]): number {
  let [total, reached] = [0, -Infinity];
  for (const { start, end } of steps.toSorted((a, b) => a.start - b.start)) {
    total += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return total;
}

function showTimeline(steps: readonly ProfileInfo[]): void {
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

function showPicture(picture: Picture | undefined): void {
  const [canvas, glow] = ['picture', 'glow'].map((id) => byId<HTMLCanvasElement>(id));
  canvas.hidden = glow.hidden = !picture;
  byId('result').classList.remove('stale');
  if (!picture) return;
  const { width, height, pixels } = picture;
  const image = new ImageData(width, height);
  image.data.set(pixels);
  Object.assign(canvas, { width, height }).getContext('2d')!.putImageData(image, 0, 0);
  glow.getContext('2d')!.drawImage(canvas, 0, 0, glow.width, glow.height);
}

/** The picture is an earlier program's, until a run succeeds. */
export function dimPicture(): void {
  byId('result').classList.add('stale');
}

export function showOutcome({ picture, steps, report, output }: Outcome): void {
  showPicture(picture);
  const reason = report ? [element('b', `badge ${report.backend}`, report.backend), report.reason] : ['No kernel ran.'];
  byId('reason').replaceChildren(...reason);
  byId('output').textContent = output.join('\n');
  showTimeline(steps);
}

export function showFailure(message: string): void {
  byId('reason').replaceChildren(element('b', 'badge error', 'error'), message);
  byId('output').textContent = '';
  showTimeline([]);
}
