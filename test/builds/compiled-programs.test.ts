// The compiler's thread and the programs on disk exist only in the built package.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { backends } from '../support/index.js';
import { pluginFor, Project } from './project.js';

const compiled = backends.filter((backend) => backend === 'wasm' || backend === 'gpu');
const SOURCE = `import { Kernel } from 'runwide';
  class Scale extends Kernel {
    out = new Float64Array(4);
    run() { this.out[this.getGlobalId()] = Math.sqrt(this.getGlobalId()) * 3; }
  }
  process.env.RUNWIDE_CACHE = process.argv[2];
  process.env.RUNWIDE_THREADS = '1';
  let workers = 0;
  process.on('worker', () => workers++);
  const results = [];
  for (const backend of ${JSON.stringify(compiled)}) {
    const kernel = new Scale();
    await kernel.execute(4, { backend });
    results.push(kernel.out[1]);
  }
  console.log(JSON.stringify({ workers, results: [...new Set(results)] }));`;

async function bundled(project: Project, outfile: string) {
  const plugins = [await pluginFor('esbuild', { strict: true })];
  await build({
    absWorkingDir: project.root,
    entryPoints: ['main.ts'],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    plugins,
  });
  return async (cache = 'cache') => JSON.parse((await project.node(outfile, project.path(cache))).stdout);
}

test.runIf(compiled.length > 0)(
  'a bundle compiles on a thread, once, and trusts no entry that is not its own',
  async () => {
    const project = new Project({ 'main.ts': SOURCE });
    const run = await bundled(project, 'out.js');
    expect(await run()).toEqual({ workers: 1, results: [3] });
    expect(await run()).toEqual({ workers: 0, results: [3] });

    const files = () =>
      readdirSync(project.path('cache/programs')).map((name) => project.path(`cache/programs/${name}`));
    const own = files();
    project.edit('main.ts', '* 3', '* 5');
    expect(await (await bundled(project, 'edited.js'))()).toEqual({ workers: 1, results: [5] });

    const foreign = files().filter((file) => !own.includes(file));
    own.forEach((file, i) =>
      i % 2 ? copyFileSync(foreign[i], file) : writeFileSync(file, readFileSync(file).fill(0, 40, 60)),
    );
    expect(await run()).toEqual({ workers: 1, results: [3] });

    // V8 does not check the code that it is given.
    const [code] = readdirSync(project.path('cache/compiler')).map((name) => project.path(`cache/compiler/${name}`));
    const spoiled = readFileSync(code).fill(7, 5000, 50_000);
    writeFileSync(code, spoiled);
    own.forEach((file) => writeFileSync(file, ''));
    expect(await run()).toEqual({ workers: 1, results: [3] });
    expect(readFileSync(code).equals(spoiled)).toBe(false);
    expect(await run('main.ts/impossible')).toEqual({ workers: 1, results: [3] });
  },
);
