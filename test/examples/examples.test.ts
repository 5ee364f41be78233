// Each example checks its own result, and exits with an error if it is wrong.
import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PNG } from 'pngjs';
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

async function run(name, environment, ...args) {
  const program = programs[exampleNames.indexOf(name)];
  const env = { ...process.env, ...environment };
  return (await promisify(execFile)(process.execPath, [program, '--small', ...args], { cwd, env })).stdout;
}

// `debug` finds any race.
describe.each(hasGpu ? ['auto', 'debug', 'gpu'] : ['auto', 'debug'])('on %s', { timeout: 120_000 }, (backend) => {
  test.each(exampleNames.filter((name) => name !== 'tour'))('%s is right and prints its profile', async (name) => {
    expect(await run(name, { RUNWIDE_BACKEND: backend })).toMatch(/^execute /m);
  });
});

describe('the filters of a PNG that the user names', () => {
  /** Three columns of black, then two of white. */
  const picture = new PNG({ width: 5, height: 3 });
  for (let i = 0; i < 15; i++) picture.data.set(i % 5 < 3 ? [0, 0, 0, 255] : [255, 255, 255, 255], 4 * i);
  const grey = PNG.sync.write(picture, { colorType: 0 });

  async function filter(bytes) {
    await writeFile(join(cwd, 'a phöto.png'), bytes);
    await run('filters', {}, 'a phöto.png');
    const { data } = PNG.sync.read(await readFile(join(cwd, 'a phöto-edges.png')));
    return [...data.subarray(0, 20).filter((_, i) => i % 4 === 0)];
  }

  test('find its edge, in grey and with bytes after its end', async () => {
    expect(await filter(Buffer.concat([grey, Buffer.from('\n')]))).toEqual([0, 0, 255, 255, 0]);
  });

  test('say what is wrong with it', async () => {
    await expect(filter(grey.subarray(0, 50))).rejects.toThrow(/its end is missing/);
    await expect(filter('GIF89a')).rejects.toThrow(/another kind of file/);
  });
});

test('the tour needs no GPU, and the small addition stays on js', { timeout: 120_000 }, async () => {
  const output = await run('tour', { RUNWIDE_BACKEND: 'auto', VK_ICD_FILENAMES: join(cwd, 'no driver.json') });
  expect(output).toMatch(/^add 512 +js /m);
  for (const title of ['multiply', 'trigonometry', 'matrix product']) {
    expect(output).toMatch(new RegExp(`^${title} \\S+ +(js|wasm)`, 'm'));
  }
});
