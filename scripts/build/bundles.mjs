// Bundles the published entry points.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { root } from '../project.mjs';

const TOOLS = {
  esbuild: 'packages/compiler/src/plugins/esbuild.ts',
  vite: 'packages/compiler/src/plugins/vite.ts',
  rollup: 'packages/compiler/src/plugins/rollup.ts',
  webpack: 'packages/compiler/src/plugins/webpack.ts',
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
  target: 'es2022',
};

/** The plugins and the command. */
export async function buildTools(outdir) {
  await build({ ...COMMON, entryPoints: TOOLS, outdir, chunkNames: 'tools/[name]-[hash]' });
}

/** The runtime, whose `ops` are kernels, so it needs the tools in `outdir`. */
export async function buildRuntime(outdir, { withOps }) {
  const { runwide } = await import(pathToFileURL(join(outdir, 'esbuild.js')));
  const plugins = [runwide({ strict: true })];
  const entryPoints = { ...RUNTIME, ...(withOps && OPS) };
  await build({ ...COMMON, entryPoints, outdir, chunkNames: 'runtime/[name]-[hash]', plugins });
}
