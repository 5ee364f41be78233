// Lists and builds the examples: every TypeScript file directly in examples/.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { runwide } from 'runwide/esbuild';
import { root } from './project.mjs';

export const exampleNames = readdirSync(join(root, 'examples'))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => basename(file, '.ts'));

/** Gives the path of each built program. They import the built package, as a user's would. */
export async function buildPrograms(entryPoints, outdir) {
  await build({
    entryPoints,
    outdir,
    bundle: true,
    packages: 'external',
    external: ['runwide'],
    platform: 'node',
    format: 'esm',
    sourcemap: true,
    plugins: [runwide({ strict: true })],
  });
  return entryPoints.map((path) => join(outdir, `${basename(path, '.ts')}.js`));
}

export function buildExamples(names) {
  const sources = names.map((name) => join(root, 'examples', `${name}.ts`));
  return buildPrograms(sources, join(root, '.cache/examples'));
}
