/** What the esbuild plugin adds to a build. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { row, type Contender, type Row, type Suite } from '../harness/suite.js';
import { figure, within } from '../harness/targets.js';

interface Shape {
  readonly kernels: number;
  /** Files without kernels. */
  readonly others: number;
  readonly plugin: boolean;
}

interface Outcome {
  readonly descriptors: number;
  readonly expected: number;
}

function kernelSource(n: number): string {
  return `import { Kernel } from 'runwide';
    import { clamp } from './helpers.js';
    export class Blur${n} extends Kernel {
      constructor(readonly image: Float32Array, readonly out: Float32Array, readonly width: number) { super(); }
      run(): void {
        const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
        let sum = 0;
        for (let dx = -2; dx <= 2; dx++) sum += this.image[y * this.width + clamp(x + dx, 0, this.width - 1)];
        this.out[y * this.width + x] = Math.sqrt(sum) / ${n + 5};
      }
    }`;
}

function otherSource(n: number): string {
  const methods = Array.from(
    { length: 20 },
    (_, m) => `  step${m}(text: string): string { return text.repeat(clamp(${m}, 0, ${n})); }`,
  );
  return `import { clamp, Widget } from './helpers.js';\nexport class Widget${n} extends Widget {\n${methods.join('\n')}\n}`;
}

/** Prints the milliseconds of a first build, imports included, and the median of rebuilds after edits. */
function buildScript(plugin: boolean): string {
  return `
    import { appendFileSync } from 'node:fs';
    const start = performance.now();
    const { context } = await import('esbuild');
    const plugins = ${plugin} ? [(await import('runwide/esbuild')).runwide({ strict: true })] : [];
    const builder = await context({ entryPoints: ['main.ts'], outfile: 'out.js', bundle: true, format: 'esm', external: ['runwide'], plugins });
    await builder.rebuild();
    const build = performance.now() - start;
    const rebuilds = [];
    for (let edit = 0; edit < Number(process.argv[2]); edit++) {
      appendFileSync('kernel0.ts', '\\nexport const edit' + edit + ' = 1;');
      const before = performance.now();
      await builder.rebuild();
      rebuilds.push(performance.now() - before);
    }
    await builder.dispose();
    console.log(JSON.stringify({ build, rebuild: rebuilds.sort((a, b) => a - b)[rebuilds.length >> 1] }));`;
}

function createProject({ kernels, others, plugin }: Shape): string {
  const checkout = process.env.RUNWIDE_CHECKOUT!;
  const folder = mkdtempSync(join(tmpdir(), 'runwide-build-'));
  const modules = [
    ...Array.from({ length: kernels }, (_, n) => [`kernel${n}.ts`, kernelSource(n)]),
    ...Array.from({ length: others }, (_, n) => [`widget${n}.ts`, otherSource(n)]),
  ];
  const files = [
    ...modules,
    ['main.ts', modules.map(([name]) => `export * from './${name}';`).join('\n')],
    [
      'helpers.ts',
      'export const clamp = (x: number, low: number, high: number) => Math.min(Math.max(x, low), high);\nexport class Widget {}',
    ],
    ['build.mjs', buildScript(plugin)],
  ];
  for (const [name, text] of files) writeFileSync(join(folder, name), text);
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(checkout, join(folder, 'node_modules/runwide'), 'junction');
  symlinkSync(join(checkout, 'node_modules/esbuild'), join(folder, 'node_modules/esbuild'), 'junction');
  return folder;
}

/** Each run is a new Node process, so nothing is warm. */
function coldBuild(shape: Shape, edits = 0): Contender<undefined, Outcome> {
  return () => {
    const folder = createProject(shape);
    let times: Record<string, number> = {};
    return {
      once: true,
      run: () =>
        (times = JSON.parse(
          execFileSync(process.execPath, ['build.mjs', String(edits)], { cwd: folder, encoding: 'utf8' }),
        )),
      figures: () => times,
      result: () => ({
        descriptors: readFileSync(join(folder, 'out.js'), 'utf8').split('runwide.descriptor').length - 1,
        expected: shape.plugin ? shape.kernels : 0,
      }),
      dispose: () => rmSync(folder, { recursive: true }),
    };
  };
}

function builds(name: string, contenders: Record<string, Contender<undefined, Outcome>>, targets: Row['targets']): Row {
  function check({ descriptors, expected }: Outcome): void {
    if (descriptors !== expected) throw new Error(`${descriptors} kernels were compiled, not ${expected}.`);
  }
  return row({ name, contenders, targets, data: () => undefined, check });
}

export default {
  title: 'Build times',
  note: 'Each time is a whole Node process that builds with esbuild. Every kernel is a blur in a file of its own.',
  seconds: 20,
  needsCheckout: true,
  rows(small) {
    const [few, many, others] = small ? [2, 20, 50] : [20, 200, 1000];
    const project = (kernels: number, files = 0, plugin = true): Shape => ({ kernels, others: files, plugin });
    return [
      builds('one kernel, then 9 edits', { runwide: coldBuild(project(1), 9) }, [
        figure('runwide', 'build', { atMost: 1500, unit: 'ms' }),
        figure('runwide', 'rebuild', { atMost: 150, unit: 'ms' }),
      ]),
      builds(
        'many kernels',
        { [`${few} kernels`]: coldBuild(project(few)), [`${many} kernels`]: coldBuild(project(many)) },
        [within(`${many} kernels`, `${few} kernels`, 12)],
      ),
      builds(
        `${others.toLocaleString('en-US')} files without kernels`,
        { runwide: coldBuild(project(0, others)), 'no plugin': coldBuild(project(0, others, false)) },
        [
          {
            label: 'added to each file',
            value: (results) => ((results.runwide?.ms ?? NaN) - (results['no plugin']?.ms ?? NaN)) / others,
            atMost: 0.5,
            unit: 'ms',
          },
        ],
      ),
    ];
  },
} satisfies Suite;
