/** The entry of a built benchmark folder. It exits with 1 if a result was wrong; a missed target is only reported. */
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { basename, join } from 'node:path';
import { describeAdapter } from '../wgsl/device.js';
import { benchmarkCommand } from './options.js';
import { formatSuite } from './report.js';
import { runSuite } from './schedule.js';

const command = benchmarkCommand().parse();
const options = command.opts();
const selection = { small: options.small, rows: new RegExp(options.rows), contenders: new RegExp(options.contenders) };

const folder = new URL('suites/', import.meta.url);
const built = (await readdir(folder)).map((file) => basename(file, '.js'));
const unknown = command.args.find((name) => !built.includes(name));
if (unknown) command.error(`There is no suite "${unknown}" in this folder. It has: ${built.join(', ')}.`);

const processor = `${availableParallelism()} cores of ${cpus()[0]?.model}`;
const machine = `${await describeAdapter()}; ${processor}; Node ${process.versions.node}${options.small ? '; small sizes' : ''}`;

for (const name of command.args.length > 0 ? command.args : built) {
  const run = await runSuite(new URL(`${name}.js`, folder).href, selection);
  if (run.rows.length === 0) continue;
  const { suite, results, failures } = run;
  const markdown = `${formatSuite(run)}\n\nMeasured by \`npm run bench -- ${name}\` on ${machine}.\n`;
  console.log(markdown);
  if (failures.length > 0) process.exitCode = 1;
  if (!options.results) continue;

  const json = JSON.stringify({ machine, results, failures }, undefined, 2);
  const files = { [`${name}.md`]: markdown, [`${name}.json`]: json, ...suite.files?.(results) };
  await mkdir(options.results, { recursive: true });
  for (const [file, text] of Object.entries(files)) await writeFile(join(options.results, file), text);
}
