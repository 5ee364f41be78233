// esbuild starts a chunk for each set of entries that share a module, so lazy imports would cut what a
// first call needs into many files. If every lazy entry imports all of that, it stays in one.
import { basename, dirname, join } from 'node:path';
import { root } from '../project.mjs';

const CORE = join(root, 'packages/runtime/src/kernel.ts');

export const oneCore = {
  name: 'one-core',
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      // The library's trees import nothing, and have default exports.
      if (kind !== 'dynamic-import' || basename(dirname(path)) === 'generated') return undefined;
      return { namespace: 'lazy', path: join(resolveDir, path).slice(root.length) };
    });
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `import ${JSON.stringify(CORE)}; export * from ${JSON.stringify(join(root, path))};`,
      resolveDir: root,
    }));
  },
};
