/** Times the program on each back end, each in a worker of its own. */
import type { Backend } from 'runwide';
import { askForFrame, compileProgram, runOnce, type Program } from './run.js';
import { BACKENDS, showLanes, showRaceResult, type Lane, type Lanes } from './views/race.js';
import { startRunner, type Connection } from './workers.js';
import type { Outcome } from './workers/protocol.js';
import type { Runner } from './workers/runner.js';

/** For each run or frame. */
const LIMIT_SECONDS = 20;
/** Quick programs are timed again, up to this often and for this long, since JIT compilers take a few runs. */
const REPEATS = { most: 8, ms: 1000 };

async function withinLimit(runner: Connection<Runner>, outcome: Promise<Outcome>): Promise<Outcome> {
  const timer = setTimeout(() => runner.end(new Error(`A run took over ${LIMIT_SECONDS} s.`)), 1000 * LIMIT_SECONDS);
  const result = await outcome.finally(() => clearTimeout(timer));
  if (result.failure) throw new Error(result.failure.text);
  return result;
}

/** The first run pays for set-up and compilation. The best of the later ones counts. */
async function bestTime(runner: Connection<Runner>, { code }: Program): Promise<Lane> {
  const run = (): Promise<Outcome> => runner.ask((remote) => remote.run(code));
  const { frames } = await withinLimit(runner, run());
  const again = (): Promise<Outcome> => withinLimit(runner, frames ? askForFrame(runner, frames) : run());
  if (frames) await again();
  const end = performance.now() + REPEATS.ms;
  const times: number[] = [];
  do {
    const { work } = await again();
    if (work.backends.length === 0) return 'No kernel ran there.';
    times.push(work.time);
  } while (times.length < REPEATS.most && performance.now() < end);
  return Math.min(...times);
}

async function timeLane(program: Program, backend: Backend, signal: AbortSignal): Promise<Lane> {
  const runner = startRunner(signal);
  try {
    return (await runner.ask((remote) => remote.enterRace(backend))) ?? (await bestTime(runner, program));
  } catch (error) {
    signal.throwIfAborted();
    return (error as Error).message;
  } finally {
    runner.end(undefined);
  }
}

export async function race(source: string, signal: AbortSignal): Promise<void> {
  const runner = startRunner(signal);
  const program = await compileProgram(source, signal);
  const first = program && (await runOnce(program, runner, signal));
  // Its threads and timers would compete with the lanes.
  runner.end(undefined);
  if (!first) return;
  const { work, frames } = first.outcome;
  if (work.backends.length === 0) return showLanes({}, 'nothing to race: no kernel ran');
  const basis = frames ? 'measured, for one frame' : 'measured, with copies';
  const lanes: Lanes = {};
  for (const backend of BACKENDS) {
    showLanes({ ...lanes, [backend]: 'running…' }, basis);
    lanes[backend] = await timeLane(program, backend, signal);
  }
  showLanes(lanes, basis);
  showRaceResult(lanes, first.prediction);
}
