import { environment, nodeProcess } from './node.js';

const PLUGIN = "Add `plugins: [runwide()]` from 'runwide/vite' (or /esbuild, /rollup, /webpack, /rspack) to the build";

/** What makes kernels compile on the host that this runs on. */
export function howToCompile(): string {
  const has = (...names: string[]): boolean => names.some((name) => name in globalThis);
  if (has('__next_f', '__NEXT_DATA__', '__next_require__', 'TURBOPACK') || environment('NEXT_RUNTIME'))
    return "Add 'runwide/loader' to `turbopack.rules` in next.config, as runwide/docs/builds.md shows.";
  if (environment('VITEST')) return "Add `plugins: [runwide()]` from 'runwide/vite' to Vitest's config.";
  if (has('Bun')) return "Start Bun with `--preload runwide/bun`, or give Bun.build `runwide()` from 'runwide/bun'.";
  if (has('Deno')) return 'Start it with `deno run -A npm:runwide run`, or run the output of `runwide build`.';
  if (environment('JEST_WORKER_ID')) return 'Have Jest test the output of `runwide build`.';
  if (!nodeProcess()) return `${PLUGIN}, or \`load\` the kernel's text with runwide/standalone.`;
  return `Start Node with \`--import runwide/register\`, or use \`runwide build\` in place of tsc. Or: ${PLUGIN}.`;
}
