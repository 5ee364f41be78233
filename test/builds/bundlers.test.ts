import typescript from '@rollup/plugin-typescript';
import { transform } from 'esbuild';
import { type Plugin, rollup, type RollupCache } from 'rollup';
import * as vite from 'vite';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import webpack from 'webpack';
import { hasBrowser, launchChromium } from '../support/browser.js';
import { pluginFor, Project, REFUSED, SAMPLE, SAMPLE_OUTPUT } from './project.js';

/** Builds `src/main.ts` into a minified `out/main.js`, again at each call, and gives the warnings. */
type Builder = () => Promise<string[]>;

async function viteBuilder(project: Project, strict: boolean): Promise<Builder> {
  const plugins = [await pluginFor('vite', { strict })];
  return async () => {
    const warnings: string[] = [];
    const customLogger = { ...vite.createLogger('silent'), warn: (text: string) => void warnings.push(text) };
    const rollupOptions = {
      input: project.path('src/main.ts'),
      checks: { bundlerTimings: false },
      output: { entryFileNames: 'main.js' },
    };
    await vite.build({
      root: project.root,
      configFile: false,
      customLogger,
      plugins,
      build: { outDir: 'out', modulePreload: false, minify: true, sourcemap: true, rollupOptions },
    });
    return warnings;
  };
}

const minify: Plugin = { name: 'minify', renderChunk: async (code) => (await transform(code, { minify: true })).code };

async function rollupBuilder(project: Project, strict: boolean, stripper?: Plugin): Promise<Builder> {
  const withEsbuild: Plugin = {
    name: 'typescript',
    resolveId: (id) => (id.startsWith('./') ? project.path(`src/${id.replace(/\.js$/, '.ts')}`) : null),
    transform: (code) => transform(code, { loader: 'ts' }).then((result) => result.code),
  };
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(project.root);
  const plugins = [await pluginFor('rollup', { strict }), stripper ?? withEsbuild, minify];
  cwd.mockRestore();
  let cache: RollupCache | undefined;
  return async () => {
    const warnings: string[] = [];
    const onwarn = ({ message }: { message: string }) => void warnings.push(message);
    const bundle = await rollup({ input: project.path('src/main.ts'), external: ['runwide'], plugins, onwarn, cache });
    await bundle.write({ dir: project.path('out') });
    await bundle.close();
    cache = bundle.cache;
    return warnings;
  };
}

async function webpackBuilder(
  project: Project,
  strict: boolean,
  loader = project.path('loader.cjs'),
): Promise<Builder> {
  project.link('esbuild');
  project.write({
    'loader.cjs': "module.exports = (code) => require('esbuild').transformSync(code, { loader: 'ts' }).code;",
  });
  const compiler = webpack({
    mode: 'production',
    context: project.root,
    entry: './src/main.ts',
    cache: true,
    output: { path: project.path('out'), filename: 'main.js', module: true },
    experiments: { outputModule: true },
    externals: { runwide: 'module runwide' },
    optimization: { concatenateModules: false },
    resolve: { extensionAlias: { '.js': ['.ts', '.js'] } },
    module: { rules: [{ test: /\.ts$/, use: loader }] },
    plugins: [await pluginFor('webpack', { strict })],
  });
  onTestFinished(() => new Promise((resolve) => compiler.close(() => resolve())));
  return () =>
    new Promise((resolve, reject) => {
      compiler.purgeInputFileSystem();
      compiler.run((error, stats) => {
        const failure = error ?? stats!.compilation.errors[0];
        if (failure) reject(failure);
        else resolve(stats!.compilation.warnings.map(({ message }) => message));
      });
    });
}

describe.each([
  ['Vite', viteBuilder],
  ['Rollup', rollupBuilder],
  ['webpack', webpackBuilder],
])('%s', (_, builderFor) => {
  test('builds a kernel, minified', async () => {
    const project = new Project(SAMPLE);
    expect(await (await builderFor(project, false))()).toEqual([]);
    expect(await project.output('out/main.js')).toBe(SAMPLE_OUTPUT);
  });

  test('rebuilds a module when a kernel starts to need its private variable', async () => {
    const project = new Project(SAMPLE);
    project.edit('src/scale.ts', 'biased(this.values[i])', 'this.values[i]');
    const build = await builderFor(project, false);
    await build();
    project.write({ 'src/scale.ts': SAMPLE['src/scale.ts'] });
    await build();
    expect(await project.output('out/main.js')).toBe(SAMPLE_OUTPUT);
  });

  test('warns of a refusal, or with strict fails', async () => {
    const project = new Project({ 'src/main.ts': REFUSED });
    expect((await (await builderFor(project, false))()).join()).toContain('src/main.ts:4:33: warning RW105');
    const strict = await builderFor(new Project({ 'src/main.ts': REFUSED }), true);
    await expect(strict()).rejects.toThrow(/error RW105/);
  });
});

test("Rollup's own TypeScript plugin, which strips types before others see them", async () => {
  const compilerOptions = {
    target: 'es2022',
    module: 'preserve',
    types: [],
    lib: ['es2022'],
    noCheck: true,
    rootDir: 'src',
  };
  const project = new Project({ ...SAMPLE, 'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }) });
  const stripper = typescript({
    tsconfig: project.path('tsconfig.json'),
    filterRoot: project.root,
    outDir: project.path('out'),
  });
  await (
    await rollupBuilder(project, true, stripper)
  )();
  expect(await project.output('out/main.js')).toBe(SAMPLE_OUTPUT);
});

test("webpack's ts-loader checks the types of the source, and not of what the plugin adds", async () => {
  const checks = { strict: true, noUnusedLocals: true, noImplicitOverride: true, skipLibCheck: true };
  const compilerOptions = {
    ...checks,
    target: 'es2020',
    module: 'esnext',
    moduleResolution: 'bundler',
    rootDir: 'src',
  };
  const project = new Project({
    ...SAMPLE,
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }),
    'src/scale.ts': `${SAMPLE['src/scale.ts']}
      export class Shift extends Scale { #by = 1; override run() { this.values[this.getGlobalId()] += this.#by; } }
      export const last: number = 1;`,
  });
  project.link('ts-loader');
  const build = await webpackBuilder(project, true, project.path('node_modules/ts-loader'));
  await build();
  expect(await project.output('out/main.js')).toBe(SAMPLE_OUTPUT);
  project.edit('src/scale.ts', 'last: number', 'last: string');
  await expect(build()).rejects.toThrow(/TS2322/);
});

test.runIf(hasBrowser)("Vite's dev server replaces a kernel in the page when a helper changes", async () => {
  const project = new Project({
    ...SAMPLE,
    'index.html': '<script type="module" src="/src/main.ts"></script>',
    'src/main.ts': `import { setBias } from './bias.js';
      import { Scale } from './scale.js';
      setBias(100);
      const kernel = new Scale(Float32Array.of(1, 2, 3));
      await kernel.execute(3, { backend: 'debug' });
      document.body.append(kernel.values.join() + ';');
      import.meta.hot.accept();`,
  });
  const server = await vite.createServer({
    root: project.root,
    configFile: false,
    logLevel: 'silent',
    plugins: [await pluginFor('vite')],
    server: { host: '127.0.0.1', port: 0, fs: { strict: false } },
  });
  onTestFinished(() => server.close());
  await server.listen();
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(server.resolvedUrls!.local[0]);
  const shown = () => expect.poll(() => page.innerText('body'), { timeout: 30_000 });
  await shown().toBe('102,104,106;');
  project.edit('src/factor.ts', '* 2', '* 3');
  // A reload of the page would have lost the first result.
  await shown().toBe('102,104,106;103,106,109;');
});
