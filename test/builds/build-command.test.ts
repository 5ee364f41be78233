/** `runwide build`, and the projects that need it: `tsc`, CommonJS and Jest. */
import { existsSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { hasGpu } from '../support/backends.js';
import { REFUSED, SAMPLE, SAMPLE_OUTPUT } from './project.js';
import { CLI, INSTALL_TIME, installTools, tool, ToolProject } from './tools.js';

beforeAll(installTools, INSTALL_TIME);

const config = (compilerOptions: object) => JSON.stringify({ compilerOptions, include: ['src'] });

const PRECISE = `import { Kernel, type f64 } from 'runwide';
export class Precise extends Kernel {
  values = Float32Array.of(2 ** 24);
  run() {
    const wide: f64 = this.values[0];
    this.values[0] = wide + 1 - wide;
  }
}
const kernel = new Precise();
void kernel.execute(1, { backend: 'wasm' }).then(() => console.log(kernel.values[0]));`;

describe('runwide build', () => {
  test('writes what a file imports too, with paths that Node can follow, and source maps', async () => {
    const project = new ToolProject({
      ...SAMPLE,
      'tsconfig.json': config({ module: 'preserve', sourceMap: true, paths: { '~/*': ['./src/*'] } }),
      'src/bias.ts': SAMPLE['src/bias.ts'].replace('./factor.js', '~/factor'),
      'src/factor.ts': `import { By } from './by'; export { Shape } from './by'; export const times = (x: number) => x * By.Two;`,
      'src/by.ts': 'export const enum By { Two = 2 } export interface Shape {}',
      'src/scale.ts': `${SAMPLE['src/scale.ts']}\nexport function fail(): never {\n  throw new Error('on purpose');\n}`,
      'fail.js': "import { fail } from './out/scale.js'; fail();",
    });
    expect(await project.output(CLI, 'build', 'src/main.ts', '--outdir', 'out')).toBe('5 files, 1 kernel');
    expect(await project.output('out/main.js')).toBe(SAMPLE_OUTPUT);
    expect((await project.node('--enable-source-maps', 'fail.js')).stderr).toMatch(/at fail \(.*src.scale\.ts:11:9\)/);
  });

  test('writes CommonJS where tsc would, which also runs where Node cannot require an ES module', async () => {
    const { 'src/main.ts': main, 'src/scale.ts': scale, ...helpers } = SAMPLE;
    const project = new ToolProject({
      ...helpers,
      'package.json': '{}',
      'tsconfig.json': config({ module: 'commonjs', target: 'es2017', rootDir: '.' }),
      'src/scale.ts': `${scale}\n${main.replace(/import \{ Scale.*/, '')}`,
    });
    await project.output(CLI, 'build', 'src', '--outdir', 'out');
    expect(await project.output('out/src/scale.js')).toBe(SAMPLE_OUTPUT);
    if ('require_module' in process.features)
      expect(await project.output('--no-experimental-require-module', 'out/src/scale.js')).toBe(SAMPLE_OUTPUT);
  });

  test.each(['esm', 'cjs'])('JSON that is imported without an attribute loads in %s', async (format) => {
    const project = new ToolProject({
      'src/by.json': '{ "by": 10 }',
      'src/main.ts': "import data from './by.json'; console.log(data.by);",
    });
    await project.output(CLI, 'build', 'src', '--outdir', 'out', '--format', format);
    expect(await project.output('--no-warnings', 'out/main.js')).toBe('10');
  });

  test('compiles CommonJS that was written by hand', async () => {
    const project = new ToolProject({
      'package.json': '{}',
      'src/bias.js': `let bias = 0;
        function setBias(value) { bias = value; }
        function biased(x) { return x + bias; }
        module.exports = { setBias, biased };`,
      'src/main.js': `const { Kernel } = require('runwide');
        const { setBias, biased } = require('./bias');
        const { by } = require('./by.json');
        class Shift extends Kernel {
          values = Int32Array.of(1, 2);
          run() { this.values[this.getGlobalId()] = biased(this.values[this.getGlobalId()]); }
        }
        setBias(by);
        const kernel = new Shift();
        kernel.execute(2, { backend: 'wasm' }).then(() => console.log(kernel.values.join()));`,
      'src/by.json': '{ "by": 10 }',
    });
    await project.output(CLI, 'build', 'src', '--outdir', 'out', '--strict');
    expect(await project.output('out/main.js')).toBe('11,12');
  });

  test('writes nothing after an error, and never replaces a source', async () => {
    const project = new ToolProject({ 'clock.ts': REFUSED, 'broken.ts': '\nconst x: = 1;', 'plain.js': 'export {};' });
    const build = (...args: string[]) => project.node(CLI, 'build', ...args);
    const failure = (status: number, text: string) => ({ status, stderr: expect.stringContaining(text) });
    expect(await build('clock.ts', '--outdir', 'out', '--strict')).toMatchObject(failure(1, 'error RW105'));
    expect(await build('broken.ts', '--outdir', 'out')).toMatchObject(failure(1, 'broken.ts(2,10)'));
    expect(existsSync(project.path('out'))).toBe(false);
    expect(await build('plain.js', '--outdir', '.')).toMatchObject(failure(2, 'would replace the source'));
  });
});

test("tsc's output has lost `f64`, which is an error, and `runwide build` keeps it", async () => {
  const settings = {
    module: 'nodenext',
    rootDir: 'src',
    outDir: 'compiled',
    types: [],
    lib: ['es2022'],
    noCheck: true,
  };
  const project = new ToolProject({ 'src/precise.ts': PRECISE, 'tsconfig.json': config(settings) });
  await project.output(tool('typescript/bin/tsc'));
  const { status, stderr } = await project.node('--import', 'runwide/register', 'compiled/precise.js');
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/lost the `f64` annotation at src.precise.ts:5.*runwide build/),
  ]);
  await project.output(CLI, 'build', 'src', '--outdir', 'compiled');
  expect(await project.output('--import', 'runwide/register', 'compiled/precise.js')).toBe('1');
});

test('Jest runs the output on every back end, and is told when a kernel is not compiled', async () => {
  const project = new ToolProject({
    ...SAMPLE,
    'package.json': '{ "jest": { "testMatch": ["**/out/*.test.js", "**/unbuilt.js"], "transform": {} } }',
    'src/scale.test.ts': `import { sum } from 'runwide/ops';
      import { setBias } from './bias';
      import { Scale } from './scale';
      test.each(process.env.BACKENDS.split(','))('%s', async (backend) => {
        setBias(100);
        const kernel = new Scale(Float32Array.of(1, 2, 3));
        await kernel.execute(3, { backend });
        expect(await sum(kernel.values, { backend })).toBe(312);
        await expect(kernel.execute(4, { backend })).rejects.toMatchObject({ code: 'out-of-bounds', line: 7 });
      }, 60_000);`,
    'unbuilt.js': `test('advice', async () => {
        const warn = jest.spyOn(console, 'warn').mockImplementation();
        await new (class extends require('runwide').Kernel { run() {} })().execute(1);
        expect(warn.mock.calls[0][0]).toMatch(/Jest.*runwide build/);
      });`,
  });
  await project.output(CLI, 'build', 'src', '--outdir', 'out');
  const jest = ['--runInBand', '--no-cache', '--no-watchman', '--json'];
  expect(JSON.parse(await project.use('jest', jest, { BACKENDS: 'js,debug,wasm,auto' })).numPassedTests).toBe(5);
  if (hasGpu) await project.use('jest', jest, { BACKENDS: 'gpu', NODE_OPTIONS: '--experimental-vm-modules' });
});

test.for([
  [
    'a missing comma',
    { 'tsconfig.json': '{\n// "a",\n"compilerOptions": {} "include": [] }' },
    /tsconfig.json cannot be read: line 3/,
  ],
  ['a missing base', { 'tsconfig.json': '{ "extends": "./gone.json" }' }, /tsconfig.json cannot be read: .*gone.json/],
  ['a broken base', { 'tsconfig.json': '{ "extends": "./base", }', 'base.json': '[' }, /base.json cannot be read/],
] as const)('a tsconfig.json with %s is an error that names it', async ([, files, message]) => {
  const project = new ToolProject({ ...SAMPLE, ...files });
  for (const args of [['run', 'src/factor.ts'], ['check'], ['build', 'src', '--outdir', 'out']])
    expect(await project.node(CLI, ...args)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
});
