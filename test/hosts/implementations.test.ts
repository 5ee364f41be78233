/** Runs the cases on the two other implementations of WebGPU, and on their JavaScript and Wasm engines. */
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, describe, expect, test } from 'vitest';
import { hosts } from '../../scripts/hosts.mjs';
import { checkout, pluginFor, Project } from '../builds/project.js';
import { INSTALL_TIME, installTools, tool } from '../builds/tools.js';
import { importInFirefox } from './firefox.js';
import type { Results } from './runner.js';

const SLOW = { timeout: 900_000 };
const SUITES = ['gpu', 'wasm', 'auto'];
const LAVAPIPE = { VK_ICD_FILENAMES: hosts.lavapipe!, LD_LIBRARY_PATH: '' };

/** pnpm keeps a package beside its dependencies. */
const besideExpect = join(
  realpathSync(join(realpathSync(join(checkout, 'node_modules/vitest')), '../@vitest/expect')),
  '../..',
);

const ENTRY = `
  import { runSuites } from './runner.js';
  import '../cases/cases.test.js';
  export default await runSuites(${JSON.stringify(SUITES)});`;

function expectAllToPass({ passed, failures }: Results) {
  expect(failures).toEqual([]);
  expect(passed.gpu).toBeGreaterThan(50);
  expect(passed).toEqual(Object.fromEntries(SUITES.map((name) => [name, passed.gpu])));
}

// `npm test` says so where these are missing, and in CI fails.
describe.runIf(hosts.lavapipe)('the cases', () => {
  const project = new Project({ 'deno.js': "console.log(JSON.stringify((await import('./cases.js')).default));" });

  beforeAll(async () => {
    await installTools();
    await build({
      absWorkingDir: checkout,
      stdin: { contents: ENTRY, resolveDir: import.meta.dirname },
      outfile: project.path('cases.js'),
      bundle: true,
      format: 'esm',
      logLevel: 'error',
      alias: { vitest: './test/hosts/runner.ts', 'node:assert/strict': './test/hosts/node-parts.ts' },
      nodePaths: [besideExpect, tool('')],
      define: { 'process.env.RUNWIDE_TEST_BACKENDS': '"wasm,gpu"' },
      banner: { js: 'globalThis.process ??= { env: {} };' },
      plugins: [await pluginFor('esbuild')],
    });
  }, INSTALL_TIME);

  test.runIf(hosts.deno)('pass on Deno', SLOW, async () => {
    const { status, stdout, stderr } = await project.run(
      hosts.deno!,
      ['run', '--unstable-webgpu', '--allow-all', 'deno.js'],
      LAVAPIPE,
    );
    expect(status, stderr).toBe(0);
    expectAllToPass(JSON.parse(stdout.trim().split('\n').at(-1)!));
  });

  test.runIf(hosts.firefox)('pass on Firefox', SLOW, async () => {
    expectAllToPass(await importInFirefox(project, 'cases.js', LAVAPIPE));
  });
});
