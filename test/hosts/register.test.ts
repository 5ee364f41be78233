/** `runwide/register` where it has synchronous hooks: on Deno, and on the newest Node. */
import { describe, expect, test } from 'vitest';
import { hosts } from '../../scripts/hosts.mjs';
import { Project, SAMPLE, SAMPLE_OUTPUT } from '../builds/project.js';

const FILES = {
  ...SAMPLE,
  'package.json': '{ "type": "module", "dependencies": { "runwide": "*" } }',
  'src/main.ts': `import data from './data.json'; import old from './old.cjs'; if (data[0] !== old.seven) throw data; ${SAMPLE['src/main.ts']}`,
  'src/data.json': '[7]',
  'src/old.cjs': "exports.seven = require('./data.json')[0];",
};

test.runIf(hosts.newestNode)('the newest Node runs TypeScript with its kernels, and warns of nothing', async () => {
  const outcome = await new Project(FILES).run(hosts.newestNode!, ['--import', 'runwide/register', 'src/main.ts']);
  expect(outcome).toEqual({ status: 0, stdout: `${SAMPLE_OUTPUT}\n`, stderr: '' });
});

describe.runIf(hosts.deno)('Deno', () => {
  const QUIET = { DENO_NO_UPDATE_CHECK: '1' };

  test('runs TypeScript with its kernels, and without the hooks says how', async () => {
    const project = new Project({ ...SAMPLE, 'package.json': FILES['package.json'] });
    const run = (...args: string[]) => project.run(hosts.deno!, ['run', '-A', ...args, 'src/main.ts'], QUIET);
    expect(await run('npm:runwide', 'run')).toMatchObject({ stdout: `${SAMPLE_OUTPUT}\n` });
    expect((await run('--unstable-sloppy-imports')).stderr).toContain('deno run -A npm:runwide run');
    expect((await run('--import', 'npm:runwide/register')).stderr).toContain('deno run -A npm:runwide run');
  });

  test('runs the output of `runwide build` with no permissions', async () => {
    const project = new Project({ ...SAMPLE, 'package.json': FILES['package.json'] });
    await project.run(hosts.deno!, ['run', '-A', 'npm:runwide', 'build', 'src', '--outdir', 'out'], QUIET);
    const outcome = await project.run(hosts.deno!, ['run', '--no-prompt', 'out/main.js'], QUIET);
    expect(outcome).toMatchObject({ stdout: `${SAMPLE_OUTPUT}\n` });
  });
});
