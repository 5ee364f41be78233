/** A long run of random programs, in several processes. `scripts/fuzz.mjs` builds and starts it. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import type { Backend } from 'runwide';
import { useWatchedDevice } from '../gpu/device.js';
import { check } from './check.js';
import { NAMED, programFor } from './families.js';
import { load } from './load.js';
import { describe, shrink } from './shrink.js';

const BATCH = 10;
/** The families that are about the optimising passes. */
const OPTIMISED = ['loops', 'tensors', 'layers', 'own-rows'];

const { values: options } = parseArgs({
  options: {
    from: { type: 'string', default: '1' },
    count: { type: 'string', default: '1000' },
    backends: { type: 'string', default: 'js,debug,wasm,gpu' },
    processes: { type: 'string', default: '1' },
    seconds: { type: 'string', default: 'Infinity' },
    /** The seconds that shrinking may take for each failure. */
    shrink: { type: 'string', default: '30' },
    /** One of `NAMED`. Those of `loops` and `tensors` are all optimised, and those of `rows` shared among threads. */
    family: { type: 'string' },
    /** Prints the faults that stand for an answer. */
    faults: { type: 'boolean' },
    /** Gives a software adapter the schedules that a real GPU would get. */
    hardware: { type: 'boolean' },
    share: { type: 'string' },
  },
});
const [from, count, processes] = [options.from, options.count, options.processes].map(Number);
const family = options.family as keyof typeof NAMED | undefined;
if (family && !(family in NAMED)) throw new Error(`--family takes one of: ${Object.keys(NAMED).join(', ')}.`);

/** Runs every `processes`th batch, and tells the parent whether each program passed. */
async function runShare(share: number): Promise<void> {
  const isEager = process.env.RUNWIDE_PASSES === 'eager';
  if (options.hardware) await useWatchedDevice({ asHardware: true });
  const deadline = 1000 * Number(options.seconds);
  for (let first = share * BATCH; first < count; first += processes * BATCH) {
    const seeds = Array.from({ length: Math.min(BATCH, count - first) }, (_, i) => from + first + i);
    for (const [i, loaded] of load(seeds.map((seed) => programFor(seed, family))).entries()) {
      if (performance.now() > deadline) return;
      process.send!({ started: seeds[i] });
      if (isEager) process.env.RUNWIDE_PASSES = `eager,variant=${seeds[i] % 2 ? seeds[i] >> 1 : 0}`;
      if (family === 'rows') process.env.RUNWIDE_PASSES = `eager,split,variant=${seeds[i]}`;
      let faulted = false;
      const failure = await check(
        loaded,
        options.backends.split(',') as Backend[],
        (backend, { message, line = 0 }) => {
          if (options.faults && !faulted)
            console.log(`Seed ${seeds[i]} on ${backend}: ${message} In: ${loaded.lineAt(line)}`);
          faulted = true;
        },
      );
      if (failure) {
        const until = Math.min(deadline, performance.now() + 1000 * Number(options.shrink));
        console.log(`Seed ${seeds[i]}: ${describe(await shrink({ program: loaded.program, failure }, until))}\n`);
      }
      process.send!({ outcome: failure ? 'failed' : faulted ? 'faulted' : 'passed' });
    }
  }
}

async function runAll(): Promise<void> {
  const totals = { passed: 0, faulted: 0, failed: 0 };
  async function supervise(share: number): Promise<void> {
    // Small calls skip the optimising passes unless they are asked for, so every other process asks.
    const env = {
      ...((OPTIMISED.includes(family!) || share % 2 === 0) && { RUNWIDE_PASSES: 'eager' }),
      ...process.env,
    };
    const child = fork(process.argv[1], [...process.argv.slice(2), `--share=${share}`], {
      env,
      execArgv: ['--max-semi-space-size=64'],
    });
    let seed: number | undefined;
    child.on('message', ({ started, outcome }: { started?: number; outcome?: keyof typeof totals }) => {
      seed = started ?? seed;
      if (outcome) totals[outcome]++;
    });
    const [status, signal] = await once(child, 'close');
    if (status === 0) return;
    totals.failed++;
    console.log(`A process ended with ${signal ?? status}, at seed ${seed}.`);
  }
  await Promise.all(Array.from({ length: processes }, (_, share) => supervise(share)));
  console.log(
    `${totals.passed} programs matched, ${totals.faulted} more matched or gave a fault that they allow, and ${totals.failed} failed, on ${options.backends}.`,
  );
  process.exitCode = totals.failed > 0 ? 1 : 0;
}

if (options.share === undefined) await runAll();
else await runShare(Number(options.share));
