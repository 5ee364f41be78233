import type { Measurement, Row, Trial } from './suite.js';

const WARM_UP_MS = 100;
const SAMPLING_MS = 250;
const MIN_SAMPLES = 5;
/** Slow work stops sampling here, even short of `MIN_SAMPLES`. */
const LIMIT_MS = 1000;
/** Quicker runs are timed in batches, so that reading the clock does not count. */
const SHORTEST_SAMPLE_MS = 0.5;

/** The mean milliseconds of `count` runs. Synchronous work pays for no `await`. */
async function time(trial: Trial, count: number): Promise<number> {
  const start = performance.now();
  for (let i = 0; i < count; i++) {
    const pending = trial.run();
    if (pending instanceof Promise) await pending;
  }
  return (performance.now() - start) / count;
}

async function steadySamples(trial: Trial, firstRunMs: number, small: boolean): Promise<number[]> {
  const scale = small ? 0.1 : 1;
  let latest = firstRunMs;
  const batch = () => Math.ceil(SHORTEST_SAMPLE_MS / Math.max(latest, 1e-5));

  const warm = performance.now() + (trial.warmUp ?? WARM_UP_MS) * scale;
  while (performance.now() < warm) latest = await time(trial, batch());

  const samples: number[] = [];
  const start = performance.now();
  const budget = () => (samples.length < MIN_SAMPLES ? LIMIT_MS : SAMPLING_MS) * scale;
  do samples.push((latest = await time(trial, batch())));
  while (performance.now() - start < budget());
  return samples.sort((a, b) => a - b);
}

/** Sets a contender up, times it, and checks its result. */
export async function measure(
  row: Row,
  contender: string,
  small: boolean,
  onTiming: (isTiming: boolean) => Promise<unknown>,
): Promise<Measurement> {
  const setUp = row.contenders[contender];
  if ('milliseconds' in setUp) {
    await onTiming(true);
    const ms = setUp.milliseconds();
    return { ms, firstMs: ms, samples: 1, peakBytes: 0, figures: {} };
  }
  const data = row.data();
  await onTiming(true);
  const start = performance.now();
  const trial = await setUp(data);
  try {
    const firstRunMs = await time(trial, 1);
    const firstMs = performance.now() - start;
    const samples = trial.once ? [firstRunMs] : await steadySamples(trial, firstRunMs, small);
    await onTiming(false);
    const peakBytes = process.resourceUsage().maxRSS * 1024;
    const figures = (await trial.figures?.()) ?? {};
    row.check(await trial.result(), data);
    const ms = samples[samples.length >> 1] / (trial.repeats ?? 1);
    return { ms, firstMs, samples: samples.length, peakBytes, figures };
  } finally {
    await trial.dispose?.();
  }
}
