// Bundles the published entry points.
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { root } from '../project.mjs';

const plugin = (name) => [name, `packages/compiler/src/plugins/${name}.ts`];

const TOOLS = {
  ...Object.fromEntries(['esbuild', 'vite', 'rollup', 'webpack', 'register', 'node-hooks'].map(plugin)),
  compiler: 'packages/compiler/src/index.ts',
  cli: 'packages/compiler/src/cli/main.ts',
};
const RUNTIME = { index: 'packages/runtime/src/index.ts' };
const OPS = { ops: 'packages/runtime/src/ops/index.ts' };

const COMMON = {
  absWorkingDir: root,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'neutral',
  packages: 'external',
  external: ['runwide'],
  target: 'es2022',
};

/** Builds one of our own plugins from its source, for the kernels in this repository. */
export async function loadPlugin(name) {
  const outdir = mkdtempSync(join(root, '.cache/plugin-'));
  process.once('exit', () => rmSync(outdir, { recursive: true }));
  await build({ ...COMMON, entryPoints: Object.fromEntries([plugin(name)]), outdir });
  return (await import(pathToFileURL(join(outdir, `${name}.js`)).href)).runwide;
}

export async function buildBundles(outdir, { withOps }) {
  const runwide = await loadPlugin('esbuild');
  const options = { ...COMMON, outdir, plugins: [runwide({ strict: true })] };
  await build({ ...options, entryPoints: { ...RUNTIME, ...(withOps && OPS) }, chunkNames: 'runtime-[name]-[hash]' });
  await build({ ...options, entryPoints: TOOLS, chunkNames: 'tools-[name]-[hash]' });
  // tsserver loads a plugin with `require`, and calls what it gets.
  await build({
    ...COMMON,
    stdin: { contents: "module.exports = require('./editor.js').default;", resolveDir: join(root, 'packages/compiler/src/plugins') },
    outfile: join(outdir, 'editor.cjs'),
    format: 'cjs',
    splitting: false,
  });
}
