/** The entry of a built benchmark folder. It exits with 1 if a result was wrong; a missed target is only reported. */
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { basename, join } from 'node:path';
import { describeAdapter } from '../wgsl/device.js';
import { benchmarkCommand } from './options.js';
import { formatSuite } from './report.js';
import { recordOf } from './results.js';
import { runSuite } from './schedule.js';
import type { Suite } from './suite.js';

const DEFAULT_SECONDS = 30;
/** How far a suite may overrun its share of a time limit. */
const OVERRUN = 1.3;

const command = benchmarkCommand().parse();
const options = command.opts();
const selection = { small: options.small, rows: new RegExp(options.rows), contenders: new RegExp(options.contenders) };

const folder = new URL('suites/', import.meta.url);
const built = (await readdir(folder)).map((file) => basename(file, '.js'));
const unknown = command.args.find((name) => !built.includes(name));
if (unknown) command.error(`There is no suite "${unknown}" in this folder. It has: ${built.join(', ')}.`);

const processor = `${availableParallelism()} cores of ${cpus()[0]?.model}`;
const machine = `${await describeAdapter()}; ${processor}; Node ${process.versions.node}${options.small ? '; small sizes' : ''}`;

const chosen = await Promise.all(
  (command.args.length > 0 ? command.args : built).map(async (name) => {
    const url = new URL(`${name}.js`, folder).href;
    const suite: Suite = (await import(url)).default;
    return { name, url, suite, expected: suite.seconds ?? DEFAULT_SECONDS };
  }),
);
// The short suites go first, and leave the time that they do not use to the long ones.
const waiting = chosen
  .filter(({ suite }) => !suite.needsCheckout || process.env.RUNWIDE_CHECKOUT)
  .sort((a, b) => a.expected - b.expected);

for (const [position, { name, url, suite, expected }] of waiting.entries()) {
  const left = (options.timeLimit ?? Infinity) - performance.now() / 1000;
  const share = expected / waiting.slice(position).reduce((total, each) => total + each.expected, 0);
  const run = await runSuite(suite, url, selection, left * Math.min(1, share * OVERRUN));
  if (run.rows.length === 0) continue;
  const record = recordOf(name, machine, run);
  console.log(`${formatSuite(record)}\n`);
  console.error(`${name} took ${run.seconds.toFixed(0)} s.`);
  if (run.failures.length > 0) process.exitCode = 1;
  if (!options.results) continue;
  await mkdir(options.results, { recursive: true });
  await writeFile(join(options.results, `${name}.json`), JSON.stringify(record));
}
