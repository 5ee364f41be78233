// Bundles the published entry points.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { root } from '../project.mjs';
import { buildCommonJs } from './commonjs.mjs';
import { buildCompilerThread } from './compiler-thread.mjs';
import { fewChunks } from './few-chunks.mjs';
import { quickTypeScript } from './quick-typescript.mjs';
import { buildStandalone } from './standalone.mjs';

const plugin = (name) => [name, `packages/tools/src/plugins/${name}.ts`];

const TOOLS = {
  ...Object.fromEntries(['esbuild', 'vite', 'rollup', 'webpack', 'rspack', 'bun', 'register'].map(plugin)),
  // These are loaded by their addresses.
  ...Object.fromEntries(['node-hooks', 'loader', 'toolchain'].map(plugin)),
  compiler: 'packages/tools/src/compiler.ts',
  cli: 'packages/tools/src/cli/main.ts',
};
const RUNTIME = {
  index: 'packages/runtime/src/index.ts',
  canvas: 'packages/runtime/src/canvas/index.ts',
  link: 'packages/compiler/src/link/index.ts',
};
const OPS = { ops: 'packages/runtime/src/ops/index.ts', gradient: 'packages/runtime/src/gradient/index.ts' };

/** A loader is loaded with `require`. It passes on the map of a file that it leaves alone. */
const LOADER = `module.exports = function (source, map) {
  const done = this.async();
  import('./loader.js')
    .then(({ transform }) => transform(this, source))
    .then((output) => done(null, output?.code ?? source, output?.map ?? map), done);
};
`;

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

/** Splitting also imports chunks for their effects alone. They have none, and users' bundlers would warn. */
async function buildSplit(options) {
  const { outputFiles } = await build({ ...options, write: false });
  mkdirSync(options.outdir, { recursive: true });
  for (const { path, text } of outputFiles) {
    const mode = text.startsWith('#!') ? 0o755 : 0o644;
    writeFileSync(path, text.replace(/^import "\.\/[^"]*";\n/gm, ''), { mode });
  }
  return outputFiles.map(({ path }) => path);
}

/** Builds one of our own plugins from its source, for the kernels in this repository. */
export async function loadPlugin(name) {
  const outdir = mkdtempSync(join(root, '.cache/plugin-'));
  process.once('exit', () => rmSync(outdir, { recursive: true }));
  await build({ ...COMMON, entryPoints: Object.fromEntries([plugin(name)]), outdir, plugins: [quickTypeScript] });
  return (await import(pathToFileURL(join(outdir, `${name}.js`)).href)).runwide;
}

export async function buildBundles(outdir, { withOps }) {
  const runwide = await loadPlugin('esbuild');
  const options = { ...COMMON, outdir, plugins: [runwide({ strict: true })] };
  const runtime = await buildSplit({
    ...options,
    entryPoints: { ...RUNTIME, ...(withOps && OPS) },
    chunkNames: 'runtime-[name]-[hash]',
    define: { RUNWIDE_COMPILER: JSON.stringify(await buildCompilerThread(outdir)) },
    plugins: [...options.plugins, fewChunks],
  });
  await buildCommonJs(outdir, runtime);
  await buildSplit({
    ...options,
    entryPoints: TOOLS,
    chunkNames: 'tools-[name]-[hash]',
    plugins: [...options.plugins, quickTypeScript],
  });
  writeFileSync(join(outdir, 'loader.cjs'), LOADER);
  writeFileSync(join(outdir, 'loader.d.cts'), 'declare function loader(source: string): void;\nexport = loader;\n');
  if (withOps) await buildStandalone(outdir);
  // tsserver loads a plugin with `require`, and calls what it gets.
  await build({
    ...COMMON,
    stdin: {
      contents: "module.exports = require('./editor.js').default;",
      resolveDir: join(root, 'packages/tools/src/plugins'),
    },
    outfile: join(outdir, 'editor.cjs'),
    format: 'cjs',
    splitting: false,
  });
}
