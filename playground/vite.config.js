import { join } from 'node:path';
import { runwide } from 'runwide/vite';
import { defineConfig } from 'vite';
import { docsPages } from './docs-pages.js';

const root = import.meta.dirname;

export default defineConfig({
  root,
  base: './',
  plugins: [runwide({ strict: true }), docsPages()],
  // examples/ is a package of its own, from which the name does not resolve.
  resolve: { alias: [{ find: /^runwide$/, replacement: join(root, '../dist/index.js') }] },
  build: {
    rolldownOptions: { input: ['index.html', 'three.html'].map((page) => join(root, page)) },
    // The compiler's worker holds all of TypeScript.
    chunkSizeWarningLimit: 8000,
    reportCompressedSize: false,
  },
  worker: { format: 'es' },
  // Only an isolated page may share memory, which the wasm back end needs for its threads.
  preview: { headers: { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' } },
});
