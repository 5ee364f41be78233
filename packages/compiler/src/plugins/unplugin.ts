/** The plugin for Vite, Rollup and webpack. */
import { normalize } from 'pathe';
import type { UnpluginOptions } from 'unplugin';
import { formatDiagnostic } from '../diagnostics/format.js';
import { disk } from './disk.js';
import { bySeverity, checkOptions, type PluginOptions } from './options.js';
import { isProjectSource, Transformer } from './transformer.js';

export function createPlugin(options: PluginOptions = {}): UnpluginOptions {
  checkOptions(options);
  let transformer = new Transformer({ root: disk.realpath(process.cwd()) });
  let outdate: ((path: string) => void) | undefined;
  const setRoot = (root: string): void => void (transformer = new Transformer({ root: disk.realpath(root) }));

  return {
    name: 'runwide',
    // Kernels compile from typed source, so before any plugin strips the types.
    enforce: 'pre',
    buildStart: () => transformer.refresh(),
    watchChange: () => transformer.refresh(),
    transformInclude: (id) => isProjectSource(pathOf(id)),

    async transform(code, id) {
      const { output, diagnostics, dependencies, outdated } = await transformer.transform(pathOf(id), code);
      for (const path of dependencies) this.addWatchFile(path);
      for (const path of outdated) outdate?.(path);
      const { errors, warnings } = bySeverity(diagnostics, options);
      for (const warning of warnings) this.warn(formatDiagnostic(warning, 'warning'));
      if (errors.length > 0) this.error(errors.map((error) => formatDiagnostic(error)).join('\n\n'));
      return output && { code: output.code, map: output.map() };
    },

    vite: {
      configResolved: ({ root }) => setRoot(root),
      configureServer(server) {
        outdate = (path) => {
          for (const module of server.moduleGraph.getModulesByFile(path) ?? []) {
            server.moduleGraph.invalidateModule(module);
            void server.reloadModule(module);
          }
        };
      },
    },
    webpack: ({ context }) => setRoot(context),
  };
}

/** Vite marks a worker's entry with a query, and it is still that file's source. Other queries give other text. */
function pathOf(id: string): string {
  return normalize(id.replace(/\?worker_file.*/, ''));
}
