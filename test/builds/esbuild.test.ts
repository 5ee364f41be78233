import { symlinkSync } from 'node:fs';
import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import { build, type BuildOptions, context } from 'esbuild';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { pluginFor, Project, REFUSED, SAMPLE, SAMPLE_OUTPUT, sampleImporting } from './project.js';

async function settings(project: Project, more: BuildOptions = {}, strict = false): Promise<BuildOptions> {
  return {
    absWorkingDir: project.root,
    entryPoints: ['src/main.ts'],
    outdir: 'out',
    bundle: true,
    external: ['runwide'],
    minify: true,
    format: 'esm',
    logLevel: 'silent',
    plugins: [await pluginFor('esbuild', { strict })],
    ...more,
  };
}

async function outputOf(project: Project, more?: BuildOptions) {
  const { warnings } = await build(await settings(project, more));
  expect(warnings).toEqual([]);
  return project.output('out/main.js');
}

const RUN = "await kernel.execute(2, { backend: 'debug' }); console.log(kernel.out.join());";

test('a minified bundle, runwide included', async () => {
  expect(await outputOf(new Project(SAMPLE), { external: [], splitting: true })).toBe(SAMPLE_OUTPUT);
});

test('a build that does not bundle, for an older target', async () => {
  const more = { bundle: false, external: undefined, entryPoints: ['src/*.ts'], target: 'es2017' };
  expect(await outputOf(new Project(SAMPLE), more)).toBe(SAMPLE_OUTPUT);
});

test('a kernel behind a computed import', async () => {
  expect(await outputOf(new Project(sampleImporting('`./${name}.ts`')))).toBe(SAMPLE_OUTPUT);
});

test('a kernel in a workspace package, whose helper loads first', async () => {
  const project = new Project({
    ...sampleImporting("'own/scale'"),
    'package.json': '{ "type": "module", "exports": { "./*": { "import": "./src/*.ts" } } }',
  });
  project.link('own', project.root);
  expect(await outputOf(project)).toBe(SAMPLE_OUTPUT);
});

test('a kernel in stdin', async () => {
  const project = new Project(SAMPLE);
  const contents = SAMPLE['src/scale.ts'] + SAMPLE['src/main.ts'].replace(/.*scale.js.*/, '');
  const stdin = { contents, resolveDir: project.path('src'), sourcefile: 'scale.ts', loader: 'ts' } as const;
  expect(await outputOf(project, { stdin, entryPoints: [], outdir: undefined, outfile: 'out/main.js' })).toBe(
    SAMPLE_OUTPUT,
  );
});

test('a helper behind a symbolic link', async () => {
  const { 'src/bias.ts': bias, 'src/factor.ts': factor, ...rest } = SAMPLE;
  const project = new Project({ ...rest, 'shared/bias.ts': bias, 'shared/factor.ts': factor });
  symlinkSync(project.path('shared/bias.ts'), project.path('src/bias.ts'));
  expect(await outputOf(project)).toBe(SAMPLE_OUTPUT);
});

test('CRLF and a byte-order mark', async () => {
  const files = Object.entries(SAMPLE).map(([name, text]) => [name, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
  expect(await outputOf(new Project(Object.fromEntries(files)), { sourcemap: true })).toBe(SAMPLE_OUTPUT);
});

test('path aliases, folder imports and JSON', async () => {
  const project = new Project({
    'tsconfig.json': '{ /* a comment */ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
    'lib/base/index.ts': "export { Kernel as Base } from 'runwide'; export * from '@/half';",
    'lib/half.ts': 'export const half = (x: number) => x / 2;',
    'src/data.json': '{ "weights": [3, 5] }',
    'src/main.ts': `import { Base, half } from '@/base'; import data from './data.json';
      const kernel = new (class extends Base {
        out = new Float32Array(2);
        run() { this.out[this.getGlobalId()] = half(data.weights[this.getGlobalId()]); }
      })(); ${RUN}`,
  });
  expect(await outputOf(project)).toBe('1.5,2.5');
});

test("a workspace package's source", async () => {
  const project = new Project({
    'packages/curves/package.json': '{ "name": "curves", "type": "module", "exports": "./index.js" }',
    'packages/curves/index.js': 'const steps = [1, 2].map((x) => x * 10); export const step = (i) => steps[i];',
    'src/main.ts': `import { Kernel } from 'runwide'; import { step } from 'curves';
      const kernel = new (class extends Kernel {
        out = new Float32Array(2);
        run() { this.out[this.getGlobalId()] = step(this.getGlobalId()); }
      })(); ${RUN}`,
  });
  project.link('curves', project.path('packages/curves'));
  expect(await outputOf(project)).toBe('10,20');
});

test('plain JavaScript, with types from initialisers and JSDoc', async () => {
  const project = new Project({
    'src/main.js': `import { Kernel } from 'runwide';
      class Fine extends Kernel {
        /** @type {import('runwide').f64} */
        step = 1e-9;
        /** @param {Int32Array} counts */
        constructor(counts) { super(); this.counts = counts; this.out = new Float32Array(2); this.options = { gain: 2 }; }
        run() { const i = this.getGlobalId(); this.out[i] = Math.round((1 + this.step - 1) * 1e9) * gained(this.counts[i], this.options); }
      }
      function gained(x, { gain }) { return x * gain; }
      const kernel = new Fine(Int32Array.of(3, 4)); ${RUN}`,
  });
  expect(await outputOf(project, { entryPoints: ['src/main.js'] })).toBe('6,8');
});

test('types from the DOM and from packages', async () => {
  const project = new Project({
    'node_modules/shapes/package.json': '{ "name": "shapes", "types": "index.d.ts" }',
    'node_modules/shapes/index.d.ts': 'export interface Dot { x: number }',
    'src/main.ts': `import { Kernel } from 'runwide'; import type { Dot } from 'shapes';
      class Paint extends Kernel {
        out = new Float32Array(2);
        constructor(private image: ImageData, private dots: Dot[]) { super(); }
        run() { const i = this.getGlobalId(); this.out[i] = this.image.data[i] * this.dots[i].x; }
      }
      const kernel = new Paint({ data: Uint8ClampedArray.of(2, 3) } as ImageData, [{ x: 1 }, { x: 0.5 }]); ${RUN}`,
  });
  expect(await outputOf(project)).toBe('2,1.5');
});

test('the source map leads from both the source and the compiled code to their lines', async () => {
  const project = new Project({
    ...SAMPLE,
    'src/factor.ts': 'export function times(x: number) {\n  const big = x * 12345;\n  return big;\n}',
  });
  await build(await settings(project, { sourcemap: true, minify: false }));
  const map = new TraceMap(project.read('out/main.js.map'));
  const originsOf = (text: string) =>
    project
      .read('out/main.js')
      .split('\n')
      .flatMap((line, index) => {
        if (!line.includes(text) || line.includes('"tree"')) return [];
        const found = originalPositionFor(map, { line: index + 1, column: line.indexOf(text) });
        return [`${found.source}:${found.line}`];
      });
  expect(originsOf('biased(this')).toEqual(['../src/scale.ts:7']);
  expect(originsOf('12345').filter((origin) => origin === '../src/factor.ts:2').length).toBeGreaterThan(1);
});

test('watch mode rebuilds a kernel when a helper changes', async () => {
  const project = new Project(SAMPLE);
  const watcher = await context(await settings(project));
  onTestFinished(() => watcher.dispose());
  await watcher.rebuild();
  await watcher.watch();
  const before = project.read('out/main.js');
  project.edit('src/factor.ts', '* 2', '* 3');
  await vi.waitFor(() => expect(project.read('out/main.js')).not.toBe(before), 30_000);
  await watcher.rebuild();
  expect(await project.output('out/main.js')).toMatch(/^103,106,109/);
});

test('an unused kernel leaves the bundle', async () => {
  const project = new Project({ ...SAMPLE, 'src/main.ts': "import './scale.js';" });
  await build(await settings(project));
  expect(project.read('out/main.js')).not.toMatch(/general|Scale/);
});

describe('a kernel that cannot be converted', () => {
  const location = { file: 'src/main.ts', line: 4, column: 33, length: 8 };

  test('gives a warning, and runs as plain JavaScript', async () => {
    const project = new Project({ 'src/main.ts': REFUSED });
    expect((await build(await settings(project))).warnings).toMatchObject([
      { text: expect.stringContaining('RW105'), location },
    ]);
    expect(await project.output('out/main.js')).toMatch(/^true js .*RW105 at src\/main.ts:4/);
  });

  test('fails a strict build', async () => {
    const project = new Project({ 'src/main.ts': REFUSED });
    await expect(build(await settings(project, {}, true))).rejects.toMatchObject({ errors: [{ location }] });
  });
});

test('a wrong option is refused', async () => {
  await expect(pluginFor('esbuild', { strcit: true } as object)).rejects.toThrow(/no option `strcit`/);
});

describe('a published library', () => {
  async function userOfLibrary(main: string) {
    const library = new Project({
      'src/main.ts': `import { Kernel } from 'runwide';
        export class Fill extends Kernel {
          out = new Float32Array(2); value = 1;
          shape(x: number) { return x; }
          run() { this.out[this.getGlobalId()] = this.shape(this.value); }
        }`,
    });
    await build(await settings(library));
    return new Project({
      'node_modules/fills/package.json':
        '{ "name": "fills", "type": "module", "main": "index.js", "peerDependencies": { "runwide": "*" } }',
      'node_modules/fills/index.js': library.read('out/main.js'),
      'node_modules/fills/index.d.ts': `import { Kernel } from 'runwide';
        export declare class Fill extends Kernel { out: Float32Array; value: number; shape(x: number): number; run(): void }`,
      'src/main.js': `import { Fill } from 'fills'; ${main}`,
    });
  }
  const entry = { entryPoints: ['src/main.js'] };

  test('runs with no plugin', async () => {
    const user = await userOfLibrary(`const kernel = new Fill(); ${RUN}`);
    expect(await user.output('src/main.js')).toBe('1,1');
  });

  test('can be given other data by a subclass', async () => {
    const user = await userOfLibrary(`const kernel = new (class extends Fill { value = 2.5; })(); ${RUN}`);
    expect(await outputOf(user, entry)).toBe('2.5,2.5');
  });

  test('cannot have its methods replaced', async () => {
    const user = await userOfLibrary('export class Negated extends Fill { shape(x) { return -x; } }');
    expect((await build(await settings(user, entry))).warnings).toMatchObject([
      { text: expect.stringContaining('RW205') },
    ]);
  });
});
