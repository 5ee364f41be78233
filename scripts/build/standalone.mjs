// Bundles `runwide/standalone`: one file with the built runtime, the compiler and TypeScript.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from '../project.mjs';

export function buildStandalone(dist) {
  const plugin = {
    name: 'standalone',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^runwide($|\/)/ }, ({ path }) => ({
        path: join(dist, `${path.split('/')[1] ?? 'index'}.js`),
      }));
      // Seeing `process`, TypeScript would look for Node's modules, which the bundle lacks.
      onLoad({ filter: /@ts-morph[\\/]common[\\/]dist[\\/]/ }, ({ path }) => ({
        contents: `'use strict'; var process; ${readFileSync(path, 'utf8').replaceAll('globalThis.process', 'process')}`,
      }));
    },
  };
  return build({
    absWorkingDir: root,
    entryPoints: ['packages/tools/src/standalone.ts'],
    outfile: join(dist, 'standalone.js'),
    bundle: true,
    format: 'esm',
    platform: 'browser',
    target: 'es2022',
    minify: true,
    logLevel: 'error',
    plugins: [plugin],
  });
}
