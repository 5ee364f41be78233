/** The picture, the program's output, and the line that says how it went. */
import { MOST_LINES, type Message, type Work } from '../workers/protocol.js';
import { byId, duration, element } from './elements.js';
import { showTimeline } from './timeline.js';

let goToLine: (line: number) => void = () => {};
let hasShownError = false;

export function onLineChosen(listener: typeof goToLine): void {
  goToLine = listener;
}

function lineButton(line: number): HTMLElement {
  return Object.assign(element('button', 'line', `line ${line}`), { onclick: () => goToLine(line) });
}

/** On a narrow page the result lies above the editor, out of sight of the Run button. */
function reveal(node: HTMLElement): void {
  node.scrollIntoView({ block: 'nearest' });
}

/** Shown where there is no picture. */
export function showNote(note: string): void {
  byId('note').textContent = note;
}

export function showPicker(isShown: boolean): void {
  byId('picker').hidden = !isShown;
}

export function showPicture(picture: ImageBitmap | undefined): void {
  const [canvas, glow] = ['picture', 'glow'].map((id) => byId<HTMLCanvasElement>(id));
  canvas.hidden = glow.hidden = !picture;
  showNote(picture ? '' : 'To draw here, export a default function that gives {\xa0width,\xa0height,\xa0pixels\xa0}.');
  if (!picture) return;
  const { width, height } = picture;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  for (const each of [canvas, glow]) {
    const context = each.getContext('2d')!;
    context.globalCompositeOperation = 'copy';
    context.drawImage(picture, 0, 0, each.width, each.height);
  }
  picture.close();
}

export function addOutput({ level, text }: Message, line: Promise<number | undefined>): void {
  const output = byId('output');
  if (output.childElementCount > MOST_LINES) return;
  const entry = element('div', level === 'log' ? '' : level, text);
  output.append(entry);
  void line.then((number) => {
    if (number) entry.append(' ', lineButton(number));
    if (level !== 'error' || hasShownError || !entry.isConnected) return;
    hasShownError = true;
    reveal(entry);
  });
}

export function showWork({ steps, time, setupTime, backends }: Work, framesPerSecond?: number): void {
  showTimeline(steps);
  if (backends.length === 0) return byId('reason').replaceChildren('No kernel ran.');
  const badges = backends.map((backend) => element('b', `badge ${backend}`, backend));
  const setup = setupTime > 0 ? `, and ${duration(setupTime)} to set up and compile` : '';
  const text = framesPerSecond
    ? `${framesPerSecond.toFixed(framesPerSecond < 10 ? 1 : 0)} frames a second. The calls took ${duration(time)} a frame.`
    : `The calls took ${duration(time)}${setup}.`;
  // A screen reader would read out every second's figures.
  byId('reason').ariaLive = framesPerSecond ? 'off' : 'polite';
  byId('reason').replaceChildren(...badges, text);
}

export function showFailure(text: string, line?: number): void {
  showNote('');
  const reason = byId('reason');
  reason.ariaLive = 'polite';
  reason.replaceChildren(element('b', 'badge error', 'error'), text, ...(line ? [' ', lineButton(line)] : []));
  reveal(reason);
}

/** What the program has printed and drawn so far stays. */
export function showStopped(): void {
  showNote('');
  showTimeline([]);
  byId('reason').replaceChildren('Stopped.');
}

export function clearResult(note: string): void {
  hasShownError = false;
  showPicture(undefined);
  showNote(note);
  showTimeline([]);
  for (const id of ['output', 'reason']) byId(id).replaceChildren();
}
