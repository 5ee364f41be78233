/** Writes results into the docs. A suite that was not run keeps its published figures. */
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { formatSuite, formatSummary } from './report.js';
import type { SuiteRecord } from './results.js';

const PAGE = 'docs/performance.md';
const PUBLISHED = 'bench/results';
const GENERATED = /(?<=<!-- results -->)[^]*(?=<!-- \/results -->)/;
const FIRST_SUITES = ['peers', 'passes', 'ops', 'cpu', 'choice'];

async function readRecords(folder: string): Promise<SuiteRecord[]> {
  const files = (await readdir(folder)).filter((file) => file.endsWith('.json'));
  const contents = await Promise.all(files.map(async (file) => JSON.parse(await readFile(join(folder, file), 'utf8'))));
  return contents.filter((content) => content.verdicts);
}

async function writeFormatted(filepath: string, text: string): Promise<void> {
  await writeFile(filepath, await format(text, { ...(await resolveConfig(filepath)), filepath }));
}

function rank({ name }: SuiteRecord): number {
  return FIRST_SUITES.includes(name) ? FIRST_SUITES.indexOf(name) : FIRST_SUITES.length;
}

/** Gives the names of the suites that `folder` had. */
export async function publish(root: string, folder: string): Promise<string[]> {
  const fresh = await readRecords(folder);
  await mkdir(join(root, PUBLISHED), { recursive: true });
  for (const { files, ...record } of fresh) {
    for (const [file, text] of Object.entries(files)) if (text) await writeFile(join(root, 'docs', file), text);
    const names = Object.fromEntries(Object.keys(files).map((file) => [file, '']));
    await writeFile(join(root, PUBLISHED, `${record.name}.json`), `${JSON.stringify({ ...record, files: names })}\n`);
  }
  const records = (await readRecords(join(root, PUBLISHED))).sort((a, b) => rank(a) - rank(b));
  const tables = [formatSummary(records), ...records.map(formatSuite)].join('\n\n');
  const page = await readFile(join(root, PAGE), 'utf8');
  await writeFormatted(
    join(root, PAGE),
    page.replace(GENERATED, () => `\n\n${tables}\n\n`),
  );
  return fresh.map(({ name }) => name);
}
