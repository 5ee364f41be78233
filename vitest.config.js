import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { loadPlugin } from './scripts/build/bundles.mjs';
import { generateLibrary } from './scripts/build/library.mjs';
import { root } from './scripts/project.mjs';

// Tests run on the sources, and their kernels are compiled by a fresh build of the Vite plugin.
await generateLibrary();
const runwide = await loadPlugin('vite');

export default defineConfig({
  plugins: [runwide()],
  resolve: {
    alias: [
      { find: /^runwide$/, replacement: join(root, 'packages/runtime/src/index.ts') },
      { find: /^runwide\/link$/, replacement: join(root, 'packages/compiler/src/link/index.ts') },
      { find: /^runwide\/canvas$/, replacement: join(root, 'packages/runtime/src/canvas/index.ts') },
      { find: /^runwide\/gradient$/, replacement: join(root, 'packages/runtime/src/gradient/index.ts') },
      { find: /^runwide\/ops$/, replacement: join(root, 'packages/runtime/src/ops/index.ts') },
    ],
  },
  test: {
    include: ['test/**/*.test.{ts,js}'],
    setupFiles: ['test/support/ir-validator.ts', 'test/support/second-validator.ts'],
    // Ending a worker thread during GPU work aborts the whole process.
    pool: 'forks',
    // The default leaves one core free, which is half of a small CI machine.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    server: { deps: { external: [/\/dist\//] } },
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
