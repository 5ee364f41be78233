// Builds the long run of random programs into .cache/fuzz, and starts it with these arguments: see test/fuzz/main.ts.
// With --build-only, the folder can be copied to any machine that has Node and the webgpu package.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { build } from 'esbuild';
import { loadPlugin } from './build/bundles.mjs';
import { generateLibrary } from './build/library.mjs';
import { root } from './project.mjs';

await generateLibrary();
const runwide = await loadPlugin('esbuild');
const outfile = join(root, '.cache/fuzz/main.mjs');
await build({
  absWorkingDir: root,
  entryPoints: ['test/fuzz/main.ts'],
  outfile,
  bundle: true,
  format: 'esm',
  platform: 'node',
  minifyWhitespace: true,
  lineLimit: 200,
  external: ['webgpu'],
  alias: { runwide: './packages/runtime/src/index.ts' },
  plugins: [runwide()],
  // TypeScript is a CommonJS module.
  banner: {
    js: `import { createRequire as makeRequire } from 'node:module';
      const require = makeRequire(import.meta.url), __filename = process.argv[1], __dirname = '.';`,
  },
});
const args = process.argv.slice(2);
if (!args.includes('--build-only'))
  process.exitCode = spawnSync(process.execPath, [outfile, ...args], { stdio: 'inherit' }).status;
