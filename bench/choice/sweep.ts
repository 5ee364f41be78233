/** Times one kernel at growing sizes: under `auto`, on each back end, and as `explain` predicts it. */
import type { Backend } from 'runwide';
import { reserve, type Instance, type Workload } from './workloads.js';

export const BACKENDS = ['js', 'wasm', 'gpu'] as const;
type Choice = Backend | 'auto';

/** `auto` has settled once this many calls and this long have gone by on one back end, with no compilation. */
const SETTLED = { calls: 8, ms: 100 };
/** It gets no more than this many calls, or this long in calls that compile nothing. */
const PATIENCE = { calls: 16, ms: 500 };
const ROUNDS = { first: 2, final: 14 };
/** A back end within this factor of the best is timed again. */
const CLOSE = 2;
const BLOCK_MS = 2;
/** A back end this far behind, whose one call takes this long, is left out at all larger sizes. */
const HOPELESS = { factor: 3, ms: 20 };
/** Calls this long are timed in the first heat only. */
const SLOW_MS = 40;

export const timeKey = (who: string, items: number) => `${who} ${items}`;
export const predictionKey = (backend: string, items: number) => `explain ${backend} ${items}`;

class Runner {
  calls = 0;
  /** Where `auto` has settled. */
  lastBackend: Backend | undefined;

  constructor(readonly instance: Instance) {}

  /** The mean time of at least `calls` calls that last at least `ms`. */
  async time(backend: Choice, calls: number, ms: number): Promise<number> {
    const { kernel, range } = this.instance;
    const options = { backend };
    const start = performance.now();
    let done = 0;
    do {
      // The clock is read less often as quick calls add up.
      for (const end = done + 1 + (done >> 2); done < end; done++) await kernel.execute(range, options);
    } while (done < calls || performance.now() - start < ms);
    this.calls += done;
    return (performance.now() - start) / done;
  }

  /** Gives the mean time of the calls since the last change. */
  async settle(scale: number): Promise<number> {
    const { kernel, range } = this.instance;
    const all = { calls: 0, ms: 0 };
    let streak = { calls: 0, ms: 0, backend: '' };
    const reaches = (count: typeof all, goal: typeof all) => count.calls >= goal.calls && count.ms >= goal.ms * scale;
    while (!reaches(streak, SETTLED) && !reaches(all, PATIENCE)) {
      const start = performance.now();
      const { backend, profile } = await kernel.execute(range, { backend: 'auto' });
      const ms = performance.now() - start;
      const compiled = profile.some(({ type }) => type === 'compile');
      if (compiled || backend !== streak.backend) streak = { calls: 0, ms: 0, backend };
      this.calls++;
      this.lastBackend = backend;
      if (!compiled)
        for (const count of [all, streak]) Object.assign(count, { calls: count.calls + 1, ms: count.ms + ms });
    }
    return streak.ms / streak.calls;
  }
}

/**
 * The contenders take turns, so that a change in the machine's load reaches them all, and each keeps its best block.
 * Those that a first heat leaves close to the best then meet `auto` in a longer one, in an order that alternates.
 * A named back end would pull resident data away from `auto`, which therefore goes first, and meets only its own side.
 */
async function race(runner: Runner, backends: readonly Backend[], scale: number): Promise<number[]> {
  const settled = await runner.settle(scale);
  const isSlow = settled > SLOW_MS;
  const finalRounds = isSlow ? 0 : Math.min(ROUNDS.final, Math.floor((2 * SLOW_MS) / settled));
  const { isResident } = runner.instance;
  const times = new Map<Choice, number>();
  async function heat(contenders: readonly Choice[], rounds: number): Promise<void> {
    for (let round = 0; round < rounds; round++) {
      for (const contender of round % 2 === 0 ? contenders : contenders.toReversed()) {
        // Untimed calls move resident data, compile, and fill the caches.
        if (!isSlow || (isResident && contender !== 'auto')) await runner.time(contender, 1, BLOCK_MS);
        times.set(contender, Math.min(times.get(contender) ?? Infinity, await runner.time(contender, 1, BLOCK_MS)));
      }
    }
  }
  const isAutoOnGpu = runner.lastBackend === 'gpu';
  const near = backends.filter((backend) => !isResident || (backend === 'gpu') === isAutoOnGpu);
  const far = backends.filter((backend) => !near.includes(backend));
  await heat(['auto', ...near], ROUNDS.first);
  const close = near.filter(
    (backend) => times.get(backend)! <= CLOSE * Math.min(...near.map((each) => times.get(each)!)),
  );
  await heat(['auto', ...close], finalRounds);
  await heat(far, ROUNDS.first);
  const rivals = far.filter((backend) => times.get(backend)! <= CLOSE * times.get('auto')!);
  await heat(rivals, finalRounds);
  return ['auto' as const, ...backends].map((contender) => times.get(contender)!);
}

export async function sweep(
  workload: Workload,
  sizes: readonly number[],
  scale: number,
): Promise<Record<string, number>> {
  const figures: Record<string, number> = {};
  reserve(Math.max(...sizes));
  const trial = workload(sizes[0]);
  let backends = Object.keys((await trial.kernel.explain(trial.range)).estimates) as Backend[];
  await trial.kernel.execute(trial.range, { backend: 'js' });
  await trial.finish(1);
  for (const items of sizes) {
    const runner = new Runner(workload(items));
    const [auto, ...times] = await race(runner, backends, scale);
    const { estimates } = await runner.instance.kernel.explain(runner.instance.range);
    await runner.instance.finish(runner.calls);
    figures[timeKey('auto', items)] = auto;
    backends.forEach((backend, i) => {
      figures[timeKey(backend, items)] = times[i];
      figures[predictionKey(backend, items)] = estimates[backend]?.steady ?? NaN;
    });
    backends = backends.filter((_, i) => times[i] < HOPELESS.ms || times[i] < HOPELESS.factor * Math.min(...times));
  }
  return figures;
}
