import { execFile } from 'node:child_process';
import { copyFile, mkdtemp, readdir, readFile, rm, symlink, writeFile, mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { whyNoGpu } from '../../packages/runtime/src/platform/gpu-presence.js';
import { loadPlugin } from '../../scripts/build/bundles.mjs';
import { root } from '../../scripts/project.mjs';
import { backends } from '../support/index.js';

let folder;
/** Only the first has the `webgpu` package beside it. */
let program;
let programWithoutDawn;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'runwide faults '));
  program = join(folder, 'app/main.mjs');
  programWithoutDawn = join(folder, 'main.mjs');
  const runwide = await loadPlugin('esbuild');
  await build({
    entryPoints: [join(root, 'test/faults/scenarios.ts')],
    outfile: program,
    bundle: true,
    format: 'esm',
    platform: 'node',
    alias: { runwide: join(root, 'packages/runtime/src/index.ts') },
    plugins: [runwide({ strict: true })],
  });
  await copyFile(program, programWithoutDawn);
  await mkdir(join(folder, 'app/node_modules'));
  await symlink(join(root, 'node_modules/webgpu'), join(folder, 'app/node_modules/webgpu'), 'junction');
});

afterAll(() => rm(folder, { recursive: true, force: true }));

/** Rejects unless the process ends by itself with 0. */
async function run(file, args, environment = {}) {
  const env = { ...process.env, NODE_PATH: '', RUNWIDE_CACHE: join(folder, 'cache'), ...environment };
  const { stdout } = await promisify(execFile)(process.execPath, [file, ...args], {
    env,
    cwd: folder,
    timeout: 55_000,
  });
  return JSON.parse(stdout);
}

function expectToDoWithoutGpu(seen, cause) {
  expect(seen).toMatchObject({ code: 'unavailable', backend: 'wasm', isRight: true });
  for (const text of [seen.message, seen.reason, seen.explanation]) expect(text).toMatch(cause);
}

test('without Dawn, gpu rejects and auto says why it uses the CPU', async () => {
  expectToDoWithoutGpu(await run(programWithoutDawn, ['withoutGpu']), /Dawn.*did not load/);
});

test.runIf(process.platform === 'linux')(
  'without a driver, gpu rejects and auto says why it uses the CPU',
  async () => {
    const missing = join(folder, 'no driver.json');
    const environment = { VK_ICD_FILENAMES: missing, VK_DRIVER_FILES: missing };
    const seen = await run(program, ['withoutGpu'], environment);
    expectToDoWithoutGpu(seen, /no adapter/);
  },
);

test.runIf(whyNoGpu())('on a machine with no GPU, auto does not look for one, or blame the copies', async () => {
  const { reason, labels } = await run(program, ['heavyCall']);
  expect(reason).toMatch(/the GPU is not used, because this machine has none/);
  expect(labels).not.toContain('open the GPU');
});

test('under auto a worker thread leaves the GPU alone, and can be ended at any time', async () => {
  expect(await run(program, ['endWorker'])).toMatch(/the GPU is not used, because this is a worker thread/);
});

describe('the cache', () => {
  const useCache = (cache) => run(programWithoutDawn, ['useCache'], { RUNWIDE_CACHE: cache });

  test('may be shared by two processes, and corrupt', async () => {
    const cache = join(folder, 'shared');
    expect(await Promise.all([useCache(cache), useCache(cache)])).toEqual([true, true]);
    const files = (await readdir(cache)).map((name) => join(cache, name));
    const entries = await Promise.all(files.map(async (file) => JSON.parse(await readFile(file, 'utf8'))));
    expect(entries.map(({ value }) => value.isCalibrated)).toEqual([true, true]);

    await writeFile(files[0], '{"key": "rat');
    await writeFile(files[1], JSON.stringify({ ...entries[1], value: { isCalibrated: true, rates: { call: -1 } } }));
    expect(await useCache(cache)).toBe(true);
    for (const file of files) expect(JSON.parse(await readFile(file, 'utf8')).value.rates.call).toBeGreaterThan(0);
  });

  // Permissions would not stop root, but nobody can make a folder inside a file.
  test('may be impossible to write', async () => expect(await useCache(join(program, 'cache'))).toBe(true));
});

describe.each(backends.filter((backend) => backend === 'gpu' || backend === 'wasm'))('on %s', (backend) => {
  test('worker threads and the main thread run kernels at once', async () => {
    expect(await run(program, ['inWorkers', backend])).toEqual([true, true, true]);
  });

  test('the process can exit in the middle of work', async () => {
    expect(await run(program, ['exitDuringWork', backend])).toBe('exiting');
  });

  test('the process ends by itself, without dispose', async () => {
    expect(await run(program, ['endWithoutDispose', backend])).toBe(true);
  });
});
