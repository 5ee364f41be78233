// esbuild starts a chunk for each set of entries that share a module, so lazy imports would cut what a call needs
// into many files. If each entry also imports all that is sure to have loaded before it, what loads together stays in one.
import { basename, dirname, join, relative } from 'node:path';
import { build } from 'esbuild';
import { root } from '../project.mjs';

const CORE = join(root, 'packages/runtime/src/kernel.ts');
/**
 * What one of these shares with other entries goes into one chunk, and not into one for each set of them. `only` keeps
 * files out of it. The compiler is large, so the entries that need at most `fewest` of its files share a second chunk.
 */
const MUCH_SHARED = [
  { anchor: 'packages/runtime/src/engines/gpu/index.ts' },
  // Converting records needs the names of columns, and nothing else of it.
  { anchor: 'packages/compiler/src/targets/wgsl/entry.ts', only: /^(?!.*tree.columns)/, fewest: 10 },
  { anchor: 'packages/runtime/src/plan/placement.ts', only: /runtime.src.(choice|plan)\b|gpu-presence/ },
];
const TWIN = 'index-twin';

/** By file: the files that it imports at once, and those that it imports late. */
async function importGraph({ entryPoints, packages, external, platform, format, outdir }) {
  const options = { entryPoints, packages, external, platform, format, outdir, absWorkingDir: root };
  const { metafile } = await build({ ...options, bundle: true, splitting: true, write: false, metafile: true });
  const graph = new Map();
  for (const [file, { imports }] of Object.entries(metafile.inputs)) {
    const of = (kind) =>
      imports.filter((each) => each.kind === kind && !each.external).map(({ path }) => join(root, path));
    graph.set(join(root, file), { eager: of('import-statement'), lazy: of('dynamic-import') });
  }
  return graph;
}

function closureOf(graph, start) {
  const files = new Set([start]);
  for (const file of files) for (const imported of graph.get(file).eager) files.add(imported);
  return files;
}

/** By entry: the files that have loaded on every way to it. Of a public entry only the core counts, as the rest may be shaken out. */
function loadedBefore(graph, publicEntries) {
  const core = [...closureOf(graph, CORE)];
  const before = new Map(publicEntries.map((entry) => [entry, core]));
  const pending = new Set(publicEntries);
  for (const entry of pending) {
    pending.delete(entry);
    const own = closureOf(graph, entry);
    const loaded = new Set([...before.get(entry), ...(publicEntries.includes(entry) ? [] : own)]);
    for (const next of [...own].flatMap((file) => graph.get(file).lazy)) {
      const known = before.get(next);
      const common = known?.filter((file) => loaded.has(file)) ?? [...loaded];
      if (known?.length === common.length) continue;
      before.set(next, common);
      pending.add(next);
    }
  }
  return before;
}

/** Adds to what each entry imports: with some of what the anchor shares, all that it shares. */
function joinShared(graph, imports, { anchor: path, only = /./, fewest = 0 }) {
  const anchor = join(root, path);
  const own = [...closureOf(graph, anchor)].filter((file) => !imports.get(anchor).includes(file));
  const reachedBy = (entry) => new Set([...closureOf(graph, entry), ...imports.get(entry)]);
  const reached = new Map([...imports.keys()].map((entry) => [entry, reachedBy(entry)]));
  const others = [...reached.values()].filter((files) => !files.has(anchor));
  const shared = own.filter((file) => only.test(file) && others.some((files) => files.has(file)));
  const needs = [...reached].map(([entry, files]) => [entry, shared.filter((file) => files.has(file))]);
  const basics = needs.flatMap(([, files]) => (files.length <= fewest ? files : []));
  for (const [entry, { length }] of needs) {
    if (length > 0) imports.set(entry, [...new Set([...imports.get(entry), ...(length > fewest ? shared : basics)])]);
  }
}

export const fewChunks = {
  name: 'few-chunks',
  async setup({ initialOptions, onResolve, onLoad, onEnd }) {
    const publicEntries = Object.values(initialOptions.entryPoints).map((entry) => join(root, entry));
    const graph = await importGraph(initialOptions);
    const before = loadedBefore(graph, publicEntries);
    for (const group of MUCH_SHARED) joinShared(graph, before, group);
    // A user's bundler loads what the index imports, if any chunk uses it. With a twin, the index holds only re-exports.
    initialOptions.entryPoints[TWIN] = TWIN;
    onEnd(
      (result) => void (result.outputFiles &&= result.outputFiles.filter(({ path }) => !path.endsWith(`${TWIN}.js`))),
    );
    onResolve({ filter: /./ }, ({ kind, path, resolveDir }) => {
      if (path === TWIN) return { namespace: 'entry', path: initialOptions.entryPoints.index, suffix: '?twin' };
      const isLazy = kind === 'dynamic-import' && path.startsWith('.');
      if (!isLazy && kind !== 'entry-point') return undefined;
      return { namespace: 'entry', path: relative(root, join(resolveDir, path)).replace(/\.js$/, '.ts') };
    });
    onLoad({ filter: /./, namespace: 'entry' }, ({ path }) => {
      const file = join(root, path);
      const imports = before.get(file).map((each) => `import ${JSON.stringify(each)};`);
      // Only the library's trees have default exports.
      const names = basename(dirname(path)) === 'generated' ? '{ default }' : '*';
      return { contents: `${imports.join('')}export ${names} from ${JSON.stringify(file)};`, resolveDir: root };
    });
  },
};
