/** What `explain` predicts for each back end, what a race measures, and the verdict that goes with each. */
import type { Backend } from 'runwide';
import type { Prediction, Work } from '../workers/protocol.js';
import { bar, byId, CLOCK_STEP, duration, element, row } from './elements.js';

export const BACKENDS: readonly Backend[] = ['js', 'wasm', 'gpu'];

/** Times that are closer than this factor swap places from one race to the next. */
const TIE = 1.1;

/** A time in milliseconds, or why there is none. */
export type Lane = number | string;
export type Lanes = Partial<Record<Backend, Lane>>;

const factorText = (factor: number): string => `${factor.toFixed(factor < 10 ? 1 : 0)}×`;

function besideJs(time: number, js: Lane | undefined): string {
  if (typeof js !== 'number' || Math.min(time, js) < CLOCK_STEP) return '';
  const factor = Math.max(js / time, time / js);
  return factor < TIE ? ' · the same' : ` · ${factorText(factor)} ${time > js ? 'slower' : 'faster'}`;
}

export function showLanes(lanes: Lanes, basis = '', className = ''): void {
  const slowest = Math.max(CLOCK_STEP, ...Object.values(lanes).filter((lane) => typeof lane === 'number'));
  const rows = BACKENDS.map((backend) => {
    const lane = lanes[backend] ?? '';
    if (typeof lane === 'string') return row(backend, [lane], '');
    const label = duration(lane) + (backend === 'js' ? '' : besideJs(lane, lanes.js));
    return row(backend, [bar(`${backend} ${className}`, 0, lane / slowest, label)], label);
  });
  byId('lanes').replaceChildren(...rows);
  byId('basis').textContent = basis;
}

function showVerdict(paragraphs: readonly (string | undefined | false)[], basis = ''): void {
  const texts = paragraphs.flatMap((text) => (text ? text.split('\n\n') : []));
  byId('verdict').replaceChildren(
    ...texts.map((text) => element('div', /^\S.* {2}/.test(text) ? 'table' : '', `${text}\n`)),
  );
  byId('verdict-basis').textContent = basis;
}

export function clearRace(): void {
  showLanes({});
  showVerdict([]);
}

export function showPrediction({ text, times }: Prediction, { reason }: Work): void {
  const choice = reason && `The reason that the longest call gave, before it ran: ${reason}`;
  showVerdict([text, choice], text && 'predicted by explain()');
  if (Object.keys(times).length === 0) return;
  showLanes({ wasm: 'not usable', gpu: 'not usable', ...times }, 'predicted, for one call', 'predicted');
}

function headline([[best, time], second]: readonly (readonly [Backend, number])[]): string {
  if (!second) return `Only ${best} could run it, in ${duration(time)}.`;
  const [next, nextTime] = second;
  if (nextTime < TIE * Math.max(time, CLOCK_STEP)) return `${best} and ${next} are level, at about ${duration(time)}.`;
  const margin = time < CLOCK_STEP ? `against ${duration(nextTime)} on` : `${factorText(nextTime / time)} as fast as`;
  return `${best} is the fastest: ${duration(time)}, ${margin} ${next}.`;
}

/** The measurement replaces the prediction, whose advice stays only if it had the winner right. */
export function showRaceResult(lanes: Lanes, { best, text }: Prediction): void {
  const timed = BACKENDS.flatMap((backend) =>
    typeof lanes[backend] === 'number' ? [[backend, lanes[backend]] as const] : [],
  );
  timed.sort((a, b) => a[1] - b[1]);
  if (timed.length === 0) return showVerdict(['No back end finished the race.']);
  // The advice follows the heading and the table.
  const advice = text.split('\n\n').slice(2).join('\n\n');
  showVerdict(
    [
      headline(timed),
      'Each time is the best of a few runs of all the calls, with their copies. Set-up and compilation come before.',
      best === timed[0][0] ? advice : best && `For the longest call alone, explain() had predicted ${best}.`,
    ],
    'measured in the race',
  );
}
