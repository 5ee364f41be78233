import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  base: './',
  // The compiler's worker holds all of TypeScript.
  build: { chunkSizeWarningLimit: 8000, reportCompressedSize: false },
  worker: { format: 'es' },
  // Only an isolated page may share memory, which the wasm back end needs for its threads.
  preview: { headers: { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' } },
});
