/** The plugin for Vite, Rollup and webpack. */
import { normalize } from 'pathe';
import type { UnpluginOptions } from 'unplugin';
import type { ViteDevServer } from 'vite';
import type { Compiler } from 'webpack';
import { formatDiagnostic } from '../../../compiler/src/diagnostics/format.js';
import { disk } from './disk.js';
import { bySeverity, checkOptions, type PluginOptions } from './options.js';
import { isProjectSource } from './sources.js';
import { Transformer } from './transformer.js';

const NAME = 'runwide';

/** Vite marks a worker's entry with a query, and it is still that file's source. Other queries give other text. */
function pathOf(id: string): string {
  return normalize(id.replace(/\?worker_file.*/, ''));
}

function transformerIn(root: string, typeChecked = false): Transformer {
  return new Transformer({ root: disk.realpath(root), typeChecked });
}

/** Left to itself, Vite would only renew the import addresses in a file whose helper has changed. */
function invalidate(server: ViteDevServer | undefined, paths: readonly string[], reload = false): void {
  for (const module of paths.flatMap((path) => [...(server?.moduleGraph.getModulesByFile(path) ?? [])])) {
    server!.moduleGraph.invalidateModule(module);
    if (reload) void server!.reloadModule(module);
  }
}

function joinWebpack(compiler: Compiler, transformer: Transformer): void {
  compiler.hooks.beforeCompile.tapPromise(NAME, async () => {
    const { entry } = compiler.options;
    const entries = Object.values(typeof entry === 'function' ? await entry() : entry);
    await transformer.start(entries.flatMap((each) => each.import ?? []));
  });
  compiler.hooks.compilation.tap(NAME, (compilation) => {
    const { needBuild } = compiler.webpack.NormalModule.getCompilationHooks(compilation);
    needBuild.tap(NAME, ({ resource }) => transformer.lacksOpenings(normalize(resource)) || (undefined as never));
  });
}

export function createPlugin(options: PluginOptions = {}): UnpluginOptions {
  checkOptions(options);
  let transformer = transformerIn(process.cwd());
  let server: ViteDevServer | undefined;

  const rollup = {
    buildStart: ({ input }: { input?: object }) => transformer.start(Object.values(input ?? {})),
    shouldTransformCachedModule: ({ id }: { id: string }) => transformer.lacksOpenings(pathOf(id)) || null,
  };

  return {
    name: NAME,
    // Kernels compile from typed source, so before any plugin strips the types.
    enforce: 'pre',
    transformInclude: (id) => isProjectSource(pathOf(id)),

    async transform(code, id) {
      const { output, diagnostics, dependencies } = await transformer.transform(pathOf(id), code);
      for (const path of dependencies) this.addWatchFile(path);
      if (server) invalidate(server, transformer.outdated(), true);
      else transformer.checkOrder(pathOf(id));
      const { errors, warnings } = bySeverity(diagnostics, options);
      for (const warning of warnings) this.warn(formatDiagnostic(warning, 'warning'));
      if (errors.length > 0) this.error(errors.map((error) => formatDiagnostic(error)).join('\n\n'));
      return output && { code: output.code, map: output.map({ oneSource: true }) };
    },

    rollup,
    vite: {
      buildStart: rollup.buildStart,
      configResolved: ({ root }) => void (transformer = transformerIn(root)),
      configureServer: (started) => void (server = started),
      watchChange(id) {
        transformer.refresh();
        invalidate(server, transformer.dependentsOf(normalize(id)));
      },
    },
    webpack: (compiler) => joinWebpack(compiler, (transformer = transformerIn(compiler.context, true))),
  };
}
