/** What `explain` predicts for each back end, and a race that measures them. */
import type { Remote } from 'comlink';
import type { Backend } from 'runwide';
import type { Runner, Verdict } from '../workers/runner.js';
import { bar, byId, duration, row } from './elements.js';
import { busyTime } from './result.js';

const BACKENDS: readonly Backend[] = ['js', 'wasm', 'gpu'];
const LIMIT = 10_000;
const BASES = { predicted: 'predicted, for one call', measured: 'measured, with copies' };

/** A time in milliseconds, or why there is none. */
type Lane = number | string;
type Lanes = Partial<Record<Backend, Lane>>;

function besideJs(gain: number): string {
  const factor = Math.max(gain, 1 / gain);
  if (!Number.isFinite(factor)) return '';
  return ` · ${factor.toFixed(factor < 10 ? 1 : 0)}× ${gain < 1 ? 'slower' : 'faster'}`;
}

function showLanes(lanes: Lanes, basis?: keyof typeof BASES): void {
  const slowest = Math.max(...Object.values(lanes).filter((lane) => typeof lane === 'number'));
  const rows = BACKENDS.map((backend) => {
    const lane = lanes[backend] ?? '';
    if (typeof lane === 'string') return row(backend, [lane], '');
    const label = duration(lane) + (backend === 'js' ? '' : besideJs(Number(lanes.js) / lane));
    return row(backend, [bar(`${backend} ${basis}`, 0, lane / slowest, label)], label);
  });
  byId('lanes').replaceChildren(...rows);
  byId('basis').textContent = basis ? BASES[basis] : '';
}

export function clearRace(): void {
  showLanes({});
  byId('verdict').textContent = '';
}

export function showPrediction({ text, times }: Verdict): void {
  byId('verdict').textContent = text;
  if (Object.keys(times).length > 0) showLanes({ wasm: 'not usable', gpu: 'not usable', ...times }, 'predicted');
}

/** The first run pays for set-up and compilation, so the second is timed. */
async function timeLane(runner: Remote<Runner>, code: string, backend: Backend): Promise<Lane> {
  try {
    await runner.run(code, backend, LIMIT);
    return busyTime((await runner.run(code, backend, LIMIT)).steps);
  } catch (error) {
    return (error as Error).name === 'TimeoutError' ? `over ${LIMIT / 1000} s` : (error as Error).message;
  }
}

export async function race(runner: Remote<Runner>, code: string): Promise<void> {
  const lanes: Lanes = {};
  for (const backend of BACKENDS) {
    showLanes({ ...lanes, [backend]: 'running…' }, 'measured');
    lanes[backend] = await timeLane(runner, code, backend);
  }
  showLanes(lanes, 'measured');
}
