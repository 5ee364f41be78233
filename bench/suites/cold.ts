/** A whole job in a fresh process, with all its set-up. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Backend, ProfileInfo } from 'runwide';
import { JOBS, type Job } from '../choice/jobs.js';
import { checkSamples } from '../harness/data.js';
import { row, type Contender, type Row, type Suite, type Target, type RowResults } from '../harness/suite.js';
import { figure, timeOf } from '../harness/targets.js';

const HOLD = 'longest hold on the event loop';
const START = 'first call, beyond its work';
const [LOOP, WARM] = ['plain loop', 'wasm, warm cache'];
/** One pause of the machine would decide a job of under a tenth of a second. */
const BRIEF_RUNS = 3;
/** The `wasm` contender fills it, for the one that comes next. */
const sharedCache = join(tmpdir(), `runwide-bench-${process.ppid}`);

function useCache(contender: string, isKept: boolean): () => void {
  const isShared = contender === WARM || (contender === 'wasm' && isKept);
  const folder = (process.env.RUNWIDE_CACHE = isShared ? sharedCache : mkdtempSync(join(tmpdir(), 'runwide-bench-')));
  return () => (contender === 'wasm' && isKept ? undefined : rmSync(folder, { recursive: true, force: true }));
}

function watchEventLoop(): () => number {
  let [last, longest] = [performance.now(), 0];
  const look = () => ([last, longest] = [performance.now(), Math.max(longest, performance.now() - last)])[1];
  const timer = setInterval(look, 4);
  return () => (clearInterval(timer), look());
}

/** The time in which a call copied or ran items. Its steps may overlap. */
function timeAtWork(profile: readonly ProfileInfo[]): number {
  const work = profile.filter(({ type }) => type !== 'setup' && type !== 'compile').sort((a, b) => a.start - b.start);
  let [total, reached] = [0, 0];
  for (const { start, end } of work) {
    total += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return total;
}

function calling(name: string, calls: number): Contender<Job, Job['out']> {
  const options = { backend: (name === WARM ? 'wasm' : name) as Backend | 'auto' };
  return ({ kernel, range, out }) => {
    const dispose = useCache(name, calls === 1);
    // The plain loop pays for no timer and no figures, so neither may be part of the time.
    const longestHold = name === 'wasm' && watchEventLoop();
    let [firstMs, profile] = [0, [] as readonly ProfileInfo[]];
    const run = async () => {
      const start = performance.now();
      ({ profile } = await kernel.execute(range, options));
      firstMs = performance.now() - start;
      for (let call = 1; call < calls; call++) await kernel.execute(range, options);
    };
    const figures = () => ({ [START]: firstMs - timeAtWork(profile), ...(longestHold && { [HOLD]: longestHold() }) });
    return { run, result: () => out, once: true, figures, dispose };
  };
}

function looping(calls: number): Contender<Job, Job['out']> {
  return ({ loop, out }) => {
    const run = () => {
      for (let call = 0; call < calls; call++) loop(out, 0, out.length);
    };
    return { run, result: () => out, once: true };
  };
}

function allowed(label: string, others: readonly string[], ms: number, atMost: number): Target<RowResults> {
  const value = (results: RowResults) => Math.max(0, timeOf(results, 'auto') - ms) / timeOf(results, others);
  return { label: `time of auto, less ${ms} ms, over ${label}`, value, atMost };
}

/** `rivals` leaves out a back end that cannot be the best. Without `js`, the plain loop would take seconds too. */
function cold(name: keyof typeof JOBS, power: number, calls: number, rivals: readonly Backend[], processes = 1): Row {
  const hasLoop = rivals.includes('js');
  const hasWarm = calls === 1 && rivals.includes('wasm');
  const names = ['auto', ...rivals].flatMap((each) => (each === 'wasm' && hasWarm ? [each, WARM] : each));
  return row({
    name: `${name}, 2^${power}, ${calls.toLocaleString('en-US')} call${calls > 1 ? 's' : ''}`,
    isolated: true,
    processes,
    data: () => JOBS[name](2 ** power),
    check(out: Job['out'], { loop }) {
      const want = out.slice();
      checkSamples(out, out.length, (i) => (loop(want, i, i + 1), want[i]), { tolerance: 1e-4, samples: 50 });
    },
    contenders: {
      ...(hasLoop && { [LOOP]: looping(calls) }),
      ...Object.fromEntries(names.map((each) => [each, calling(each, calls)])),
    },
    targets: [
      ...(hasLoop ? [allowed('the plain loop', [LOOP], 5, 1.1)] : []),
      allowed('the best back end', rivals, 20, 1.5),
      // Dawn holds the thread while it opens its device, which `auto` may do too.
      ...(rivals.includes('wasm') ? [figure('wasm', HOLD, { atMost: 50, unit: ' ms' })] : []),
      ...(hasWarm ? [figure(WARM, START, { atMost: 40, unit: ' ms' })] : []),
    ],
  });
}

export default {
  title: 'A whole job in a fresh process',
  seconds: 45,
  note: `Each contender starts with an empty cache, unless its name says otherwise, and awaits every call.\nJobs of under a tenth of a second keep the median of ${BRIEF_RUNS} processes.`,
  rows(small) {
    if (small) return [cold('trigonometry', 12, 1, ['js', 'wasm', 'gpu']), cold('rows of a list', 8, 10, ['js'])];
    return [
      cold('trigonometry', 10, 1, ['js'], BRIEF_RUNS),
      cold('trigonometry', 20, 1, ['js', 'wasm'], BRIEF_RUNS),
      cold('trigonometry', 24, 1, ['wasm', 'gpu']),
      cold('trigonometry', 17, 10, ['js', 'wasm'], BRIEF_RUNS),
      cold('trigonometry', 20, 10, ['js', 'wasm']),
      cold('trigonometry', 14, 1000, ['js', 'wasm']),
      cold('matrix product', 16, 1, ['js', 'wasm']),
      cold('matrix product', 22, 1, ['wasm', 'gpu']),
      cold('matrix product', 16, 10, ['js', 'wasm']),
      cold('matrix product', 18, 1000, ['wasm', 'gpu']),
      cold('open loop', 14, 1, ['js'], BRIEF_RUNS),
      cold('open loop', 22, 1, ['js', 'wasm']),
      cold('open loop', 12, 1000, ['js', 'wasm']),
      cold('rows of a list', 12, 10, ['js'], BRIEF_RUNS),
      cold('rows of a list', 12, 1000, ['js']),
    ];
  },
} satisfies Suite;
