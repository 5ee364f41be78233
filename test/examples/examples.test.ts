// Each example checks its own result, and exits with an error if it is wrong.
import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { buildExamples, exampleNames } from '../../scripts/examples.mjs';
import { hasGpu } from '../support/index.js';

let programs;
let cwd;

beforeAll(async () => {
  programs = await buildExamples(exampleNames);
  cwd = await mkdtemp(join(tmpdir(), 'runwide examples '));
}, 120_000);

afterAll(() => rm(cwd, { recursive: true, force: true }));

async function run(name, environment) {
  const program = programs[exampleNames.indexOf(name)];
  const env = { ...process.env, ...environment };
  return (await promisify(execFile)(process.execPath, [program, '--small'], { cwd, env })).stdout;
}

// `debug` finds any race.
describe.each(hasGpu ? ['auto', 'debug', 'gpu'] : ['auto', 'debug'])('on %s', { timeout: 120_000 }, (backend) => {
  test.each(exampleNames.filter((name) => name !== 'tour'))('%s is right and prints its profile', async (name) => {
    expect(await run(name, { RUNWIDE_BACKEND: backend })).toMatch(/^execute /m);
  });
});

test('the tour needs no GPU, and the small addition stays on js', { timeout: 120_000 }, async () => {
  const output = await run('tour', { RUNWIDE_BACKEND: 'auto', VK_ICD_FILENAMES: join(cwd, 'no driver.json') });
  expect(output).toMatch(/^add 512 +js /m);
  for (const title of ['multiply', 'trigonometry', 'matrix product']) {
    expect(output).toMatch(new RegExp(`^${title} \\S+ +(js|wasm)`, 'm'));
  }
});
