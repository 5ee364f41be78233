/** The plugin for Vite, Rollup and webpack. */
import { normalize } from 'pathe';
import type { UnpluginContextMeta, UnpluginOptions } from 'unplugin';
import type { ViteDevServer } from 'vite';
import type { Compiler } from 'webpack';
import { COMPONENT_FILE } from '../embed/components.js';
import { disk } from '../project/disk.js';
import { checkOptions, type PluginOptions, report } from './options.js';
import { isProjectSource } from '../project/sources.js';
import { Transformer } from './transformer.js';

const NAME = 'runwide';

/** Vite marks a worker's entry with a query, and it is still that file's source. Other queries give other text. */
const SCRIPT_ID = /^[^?]*\.[cm]?[jt]sx?(\?worker_file.*)?$/;

function pathOf(id: string): string {
  return normalize(id.replace(/\?worker_file.*/, ''));
}

function transformerIn(root: string, typeChecked = false): Transformer {
  return new Transformer({ root: disk.realpath(root), typeChecked });
}

/** Left to itself, Vite would only renew the import addresses in a file whose helper has changed. */
function invalidate(server: ViteDevServer | undefined, paths: readonly string[], reload = false): void {
  // Vite 5 has no environments, and its server has the same members.
  const environments = server ? Object.values(server.environments ?? { server }) : [];
  for (const environment of environments) {
    for (const module of paths.flatMap((path) => [...(environment.moduleGraph.getModulesByFile(path) ?? [])])) {
      environment.moduleGraph.invalidateModule(module);
      if (reload) void environment.reloadModule(module);
    }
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
    needBuild.tap(NAME, ({ resource }) => transformer.lacksAccessors(normalize(resource)) || (undefined as never));
  });
}

export function createPlugin(options: PluginOptions = {}, { framework }: UnpluginContextMeta): UnpluginOptions {
  checkOptions(options);
  let transformer = transformerIn(process.cwd());
  let server: ViteDevServer | undefined;

  const rollup = {
    buildStart: ({ input }: { input?: object }) => transformer.start(Object.values(input ?? {})),
    shouldTransformCachedModule: ({ id }: { id: string }) => transformer.lacksAccessors(pathOf(id)) || null,
  };

  return {
    name: NAME,
    // Kernels compile from typed source, so before any plugin strips the types.
    enforce: 'pre',

    transform: {
      filter: {
        id: {
          include: framework === 'webpack' ? [SCRIPT_ID] : [SCRIPT_ID, COMPONENT_FILE],
          exclude: /[\\/]node_modules[\\/]/,
        },
      },
      async handler(code, id) {
        const path = pathOf(id);
        if (!isProjectSource(path)) return undefined;
        const { output, diagnostics, dependencies } = await transformer.transform(path, code);
        for (const each of dependencies) this.addWatchFile(each);
        if (server) invalidate(server, transformer.outdated(), true);
        else transformer.checkOrder(path);
        const failure = report(diagnostics, options, (text) => this.warn(text));
        if (failure) this.error(failure);
        return output && { code: output.code, map: output.map({ oneSource: true }) };
      },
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
