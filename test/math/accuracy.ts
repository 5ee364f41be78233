/** Prints each operation's largest error as a table, and fails if one passes its bound. `scripts/measure-math.mjs` runs it. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import type { Backend } from 'runwide';
import { allowedSteps, ALL } from './formulas.js';
import { worstError, type Worst } from './measure.js';
import { operands, type Precision } from './operands.js';
import { wholeResults } from './whole-results.js';

const { values: options } = parseArgs({
  options: {
    operands: { type: 'string', default: '10000000' },
    precisions: { type: 'string', default: 'f32,f64' },
    backends: { type: 'string', default: 'gpu,wasm' },
    only: { type: 'string', default: '' },
    share: { type: 'string' },
  },
});
const precisions = options.precisions.split(',') as Precision[];
const backends = options.backends.split(',') as Backend[];
const names = Object.keys(ALL).filter((name) => new RegExp(options.only).test(name));
const shares = Math.min(Math.max(1, Math.floor(availableParallelism() / precisions.length)), names.length);

type Result = [name: string, precision: Precision, backend: Backend, worst: Worst, ofWhole?: Worst];

async function measure(precision: Precision, share: number) {
  const given = operands(precision, Number(options.operands));
  for (const name of names.filter((_, i) => i % shares === share)) {
    const whole = wholeResults(name, precision);
    for (const backend of backends) {
      const worst = await worstError(ALL[name], backend, given);
      const result: Result = [name, precision, backend, worst, whole && (await worstError(ALL[name], backend, whole))];
      await new Promise((sent) => process.send!(result, sent));
    }
  }
  process.disconnect();
}

async function report() {
  const steps = new Map<string, number>();
  const columns = precisions.flatMap((precision) => backends.map((backend) => `${precision} ${backend}`));

  function record([name, precision, backend, worst, ofWhole]: Result) {
    steps.set(`${name} ${precision} ${backend}`, worst.steps);
    for (const [found, allowed] of [
      [worst, allowedSteps(name, precision)],
      [ofWhole, 0],
    ] as const) {
      if (!found || found.steps <= allowed) continue;
      console.error(`${name} on ${precision} ${backend}:`, found);
      process.exitCode = 1;
    }
    const row = columns.map((column) => steps.get(`${name} ${column}`));
    if (row.every((cell) => cell !== undefined)) console.log(`| \`${name}\` | ${row.join(' | ')} |`);
  }

  console.log(`| Operation | ${columns.join(' | ')} |\n|---${'|--:'.repeat(columns.length)}|`);
  const children = precisions.flatMap((precision) =>
    Array.from({ length: shares }, (_, share) => {
      const args = [...process.argv.slice(2), '--share', `${precision}:${share}`];
      return fork(process.argv[1], args, { serialization: 'advanced' }).on('message', record);
    }),
  );
  for (const [code] of await Promise.all(children.map((child) => once(child, 'exit'))))
    if (code !== 0) process.exitCode = 1;
}

const [precision, share] = options.share?.split(':') ?? [];
await (share ? measure(precision as Precision, Number(share)) : report());
