/** `runwide/bun`: a plugin for `Bun.build`. Importing it also compiles what Bun runs, so it serves as a preload. */
import { fileURLToPath } from 'node:url';
import { dirname, normalize } from 'pathe';
import { BuildError } from '../project/build-error.js';
import { disk } from '../project/disk.js';
import { withInlineMap } from '../embed/inline-map.js';
import { checkOptions, type PluginOptions, report } from './options.js';
import { isProjectScript, loaderOf } from '../project/sources.js';
import { Transformer } from './transformer.js';

export type { PluginOptions };

/** As much of Bun's `PluginBuilder` as this needs. */
interface Builder {
  /** Absent when Bun runs a program. */
  config?: { entrypoints?: string[] };
  onStart?(callback: () => Promise<void>): unknown;
  onLoad(constraints: { filter: RegExp }, callback: (file: { path: string }) => Promise<never>): unknown;
}

export interface BunPlugin {
  name: string;
  setup(build: Builder): void;
}

const OUTSIDE_PACKAGES = /^(?!.*[\\/]node_modules[\\/]).*\.([cm]?ts|m?js|[jt]sx)$/;
const OWN_FOLDER = `${dirname(normalize(fileURLToPath(import.meta.url)))}/`;

/** Bun asks only the first plugin that matches a file, so a later `Bun.plugin(runwide(…))` sets the options of that. */
let running: { options: PluginOptions } | undefined;

function setup(build: Builder, options: PluginOptions): void {
  const settings = { options };
  if (!build.config) {
    if (running) return void (running.options = options);
    running = settings;
  }
  const transformer = new Transformer({ root: disk.realpath(process.cwd()) });
  if (build.config) build.onStart?.(() => transformer.start(build.config!.entrypoints ?? []));

  build.onLoad({ filter: OUTSIDE_PACKAGES }, async ({ path }) => {
    let contents: string | undefined;
    if (isProjectScript(path) && !normalize(path).startsWith(OWN_FOLDER)) {
      const { output, diagnostics } = await transformer.transform(path);
      transformer.checkOrder(path);
      const failure = report(diagnostics, settings.options, console.warn);
      if (failure) throw new BuildError(failure);
      contents = output && withInlineMap(path, output);
    }
    return (contents === undefined ? undefined : { contents, loader: loaderOf(path) }) as never;
  });
}

/** Compiles every `Kernel` subclass in the build. */
export function runwide(options: PluginOptions = {}): BunPlugin {
  checkOptions(options);
  return { name: 'runwide', setup: (build) => setup(build, options) };
}

/** For `plugins` under `[serve.static]` in `bunfig.toml`. */
const plugin: BunPlugin = runwide();
export default plugin;

(globalThis as { Bun?: { plugin(plugin: BunPlugin): void } }).Bun?.plugin(plugin);
