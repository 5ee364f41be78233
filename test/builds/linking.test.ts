import { execFileSync } from 'node:child_process';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { pluginFor, Project } from './project.js';

test("a published library's kernel is compiled with the function that its user gives it", async () => {
  const project = new Project({
    'library.ts': `import { Kernel } from 'runwide';
      export const map = (data: Float64Array, f: (x: number) => number) => new (class extends Kernel {
        run() { data[this.getGlobalId()] = f(data[this.getGlobalId()]); }
      })().execute(data.length, { backend: 'wasm' });`,
    'node_modules/maps/package.json':
      '{ "type": "module", "main": "library.js", "peerDependencies": { "runwide": "*" } }',
    'node_modules/maps/library.d.ts':
      'export declare function map(data: Float64Array, f: (x: number) => number): Promise<object>;',
    'main.ts': `import { map } from 'maps';
      const [data, gain] = [Float64Array.of(1, 2), Number("3")];
      await map(data, (x) => x * gain);
      console.log(data.join());`,
  });
  const common = {
    absWorkingDir: project.root,
    bundle: true,
    format: 'esm',
    packages: 'external',
    minify: true,
  } as const;
  await build({
    ...common,
    entryPoints: ['library.ts'],
    outdir: 'node_modules/maps',
    plugins: [await pluginFor('esbuild')],
  });
  await build({ ...common, entryPoints: ['main.ts'], outfile: 'main.mjs', plugins: [await pluginFor('esbuild')] });
  expect(execFileSync(process.execPath, [project.path('main.mjs')], { encoding: 'utf8' })).toBe('3,6\n');
});
