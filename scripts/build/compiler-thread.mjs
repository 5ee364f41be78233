// Bundles the compiler as one file, for a worker thread.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from '../project.mjs';

async function bundle(file, options) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [`packages/runtime/src/compile/${file}`],
    bundle: true,
    platform: 'neutral',
    target: 'es2022',
    minify: true,
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

/** Gives its hash, which names the file and keys the programs on disk. */
export async function buildCompilerThread(outdir) {
  const source = `${await bundle('job.ts', { format: 'iife', globalName: 'compiler' })}compiler;`;
  const withSource = (hash) =>
    bundle('worker.ts', {
      format: 'cjs',
      define: { RUNWIDE_COMPILER: JSON.stringify(hash), RUNWIDE_COMPILER_SOURCE: JSON.stringify(source) },
    });
  const hash = createHash('sha256')
    .update(await withSource(''))
    .digest('hex')
    .slice(0, 16);
  mkdirSync(outdir, { recursive: true });
  writeFileSync(join(outdir, `compiler-${hash}.cjs`), await withSource(hash));
  return hash;
}
