/** rspack, Bun, Rolldown and the library bundlers, each as its users run it. */
import { beforeAll, describe, expect, test } from 'vitest';
import { REFUSED, SAMPLE, SAMPLE_OUTPUT } from './project.js';
import { INSTALL_TIME, installTools, tool, ToolProject } from './tools.js';

beforeAll(installTools, INSTALL_TIME);

describe('rspack', () => {
  const script = (entry: string, options = '', between = '') => `
    import { writeFileSync } from 'node:fs';
    import { rspack } from '@rspack/core';
    import { runwide } from 'runwide/${entry}';
    const compiler = rspack({
      mode: 'production', target: 'node', entry: './src/main.ts', cache: true,
      output: { path: import.meta.dirname + '/out', filename: 'main.cjs', chunkFilename: '[id].cjs' },
      resolve: { extensionAlias: { '.js': ['.ts', '.js'] } },
      module: { rules: [{ test: /\\.ts$/, loader: 'builtin:swc-loader', options: { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } } }] },
      plugins: [runwide(${options})],
    });
    const built = () => new Promise((resolve) => (done = resolve));
    let done;
    const watching = compiler.watch({}, (error, stats) => done(error ?? stats.toString('errors-warnings')));
    console.log(await built());
    ${between}
    watching.close();`;

  test('builds a kernel, and rebuilds a module when a new kernel needs its private variable', async () => {
    const plain = 'export class Scale { values = []; async execute() {} }';
    const edit = `await new Promise((resolve) => setTimeout(resolve, 1000));
      writeFileSync('src/scale.ts', ${JSON.stringify(SAMPLE['src/scale.ts'])}); console.log(await built());`;
    const project = new ToolProject({ ...SAMPLE, 'src/scale.ts': plain, 'build.js': script('rspack', '', edit) });
    expect(await project.output('build.js')).toMatch(/^(Rspack compiled successfully\n?){2}$/);
    expect(await project.output('out/main.cjs')).toBe(SAMPLE_OUTPUT);
  });

  test("takes webpack's plugin too, and warns of a refusal, or with strict fails", async () => {
    const files = { 'warn.js': script('webpack'), 'fail.js': script('rspack', '{ strict: true }') };
    const project = new ToolProject({ 'src/main.ts': REFUSED, ...files });
    expect(await project.output('warn.js')).toMatch(/^WARNING[^]*src\/main.ts:4:33: warning RW105/);
    expect(await project.output('fail.js')).toMatch(/^ERROR[^]*error RW105/);
  });
});

describe('Bun', () => {
  test('runs kernels with the preload, beside CommonJS files, and without it says how', async () => {
    const project = new ToolProject({
      ...SAMPLE,
      'src/main.ts': `import old from '../old/index.js'; if (old.one !== 1) throw old; ${SAMPLE['src/main.ts']}`,
      'old/package.json': '{}',
      'old/index.js': 'module.exports = { one: 1 };',
    });
    for (const entry of ['runwide/bun', 'runwide/register'])
      expect(await project.use('bun', ['--preload', entry, 'src/main.ts'])).toBe(SAMPLE_OUTPUT);
    expect((await project.run(tool('.bin/bun'), ['src/main.ts'])).stderr).toContain('--preload runwide/bun');
  });

  test('bundles them, and with strict fails on a refusal', async () => {
    const project = new ToolProject({
      ...SAMPLE,
      'src/clock.ts': REFUSED,
      'build.ts': `import { runwide } from 'runwide/bun';
        await Bun.build({ entrypoints: [process.argv[2]], outdir: 'out', minify: true, plugins: [runwide({ strict: true })] });`,
    });
    await project.use('bun', ['build.ts', 'src/main.ts']);
    expect(await project.output('out/main.js')).toBe(SAMPLE_OUTPUT);
    const { status, stderr } = await project.run(tool('.bin/bun'), ['build.ts', 'src/clock.ts']);
    expect([status, stderr]).toEqual([1, expect.stringContaining('error RW105')]);
  });
});

test.for([
  ['rolldown', 'rollup', "input: 'src/main.ts', external: 'runwide', output: { dir: 'out' }, plugins", ['--config']],
  ['tsdown', 'rollup', "entry: 'src/main.ts', outDir: 'out', fixedExtension: false, plugins", []],
  ['tsup', 'esbuild', "entry: ['src/main.ts'], outDir: 'out', format: 'esm', esbuildPlugins", []],
] as const)('%s takes runwide/%s', async ([name, entry, settings, args]) => {
  const project = new ToolProject({
    ...SAMPLE,
    'package.json': '{ "type": "module", "peerDependencies": { "runwide": "*" } }',
    [`${name}.config.js`]: `import { runwide } from 'runwide/${entry}'; export default { ${settings}: [runwide()] };`,
  });
  await project.use(name, [...args]);
  expect(await project.output('out/main.js')).toBe(SAMPLE_OUTPUT);
});
