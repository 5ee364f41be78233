/** Runs the program on each back end in turn, and sets the times beside what `explain` predicts. */
import type { Remote } from 'comlink';
import type { Backend } from 'runwide';
import type { Runner } from '../workers/runner.js';
import { bar, byId, duration, row } from './elements.js';
import { busyTime } from './result.js';

const BACKENDS: readonly Backend[] = ['js', 'wasm', 'gpu'];
const LIMIT = 10_000;

/** A time in milliseconds, or why there is none. */
type Lane = number | string;

function showLanes(lanes: ReadonlyMap<Backend, Lane>): void {
  const slowest = Math.max(...[...lanes.values()].filter((lane) => typeof lane === 'number'));
  const rows = BACKENDS.map((backend) => {
    const lane = lanes.get(backend) ?? '';
    if (typeof lane === 'string') return row(backend, [lane], '');
    return row(backend, [bar(backend, 0, lane / slowest, 'The second run, with its copies')], duration(lane));
  });
  byId('lanes').replaceChildren(...rows);
}

export function clearRace(): void {
  showLanes(new Map());
  byId('verdict').textContent = '';
}

/** The first run pays for set-up and compilation, so the second is timed. */
async function timeLane(runner: Remote<Runner>, code: string, backend: Backend): Promise<Lane> {
  try {
    await runner.run(code, backend, LIMIT);
    return busyTime((await runner.run(code, backend, LIMIT)).steps);
  } catch (error) {
    return (error as Error).name === 'TimeoutError' ? `over ${duration(LIMIT)}` : (error as Error).message;
  }
}

export async function race(runner: Remote<Runner>, code: string): Promise<void> {
  const lanes = new Map<Backend, Lane>();
  for (const backend of BACKENDS) {
    showLanes(lanes.set(backend, 'running…'));
    showLanes(lanes.set(backend, await timeLane(runner, code, backend)));
  }
  await runner.run(code);
  byId('verdict').textContent = (await runner.explain()) ?? '';
}
