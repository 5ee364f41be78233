/** Keeps results in the repository, and fills in the tables of the docs. A suite that was not run keeps its figures. */
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { fillExcerpts } from './excerpts.js';
import { formatSuite, formatSummary } from './report.js';
import type { SuiteRecord } from './results.js';

const PAGE = 'docs/performance.md';
const PUBLISHED = 'bench/results';

async function readRecords(folder: string): Promise<SuiteRecord[]> {
  const files = (await readdir(folder)).filter((file) => file.endsWith('.json'));
  const contents = await Promise.all(files.map(async (file) => JSON.parse(await readFile(join(folder, file), 'utf8'))));
  return contents.filter((content) => content.verdicts);
}

/** Gives the names of the suites that `folder` had. */
export async function publish(root: string, folder: string): Promise<string[]> {
  const fresh = await readRecords(folder);
  await mkdir(join(root, PUBLISHED), { recursive: true });
  for (const { files, ...record } of fresh) {
    for (const [file, text] of Object.entries(files)) if (text) await writeFile(join(root, PUBLISHED, file), text);
    await writeFile(join(root, PUBLISHED, `${record.name}.json`), `${JSON.stringify({ ...record, files: {} })}\n`);
  }
  const filepath = join(root, PAGE);
  const page = fillExcerpts(await readFile(filepath, 'utf8'), await readRecords(join(root, PUBLISHED)));
  await writeFile(filepath, await format(page, { ...(await resolveConfig(filepath)), filepath }));
  return fresh.map(({ name }) => name);
}

/** Every published table of these suites. */
export async function publishedTables(root: string, suites: readonly string[]): Promise<string> {
  const records = (await readRecords(join(root, PUBLISHED))).filter(({ name }) => suites.includes(name));
  return [formatSummary(records), ...records.map(formatSuite)].join('\n\n');
}
