/**
 * `runwide/loader`, for Turbopack and whatever else runs webpack's loaders. It is given one file at a time, in any of
 * several processes, and no entry point. A kernel may need an accessor in that file, so it looks at the whole project.
 */
import { statSync } from 'node:fs';
import { join, normalize, relative } from 'pathe';
import { getOrAdd } from '../../../format/src/maps.js';
import type { SourceMap } from '../embed/source-map.js';
import { BuildError } from '../project/build-error.js';
import { disk } from '../project/disk.js';
import { checkOptions, type PluginOptions, report } from './options.js';
import { isProjectScript, sourcesIn } from '../project/sources.js';
import { Transformer } from './transformer.js';

/** As much of webpack's `LoaderContext` as this needs. */
interface Context {
  rootContext: string;
  resourcePath: string;
  /** Turbopack has none. */
  _compilation?: object;
  getOptions(): PluginOptions;
  addDependency(path: string): void;
  addContextDependency(path: string): void;
  emitWarning(warning: Error): void;
}

/** Looking for changes may take this share of the time. */
const SCAN_SHARE = 0.1;

/** A kernel elsewhere could need an accessor for a class, or for a private variable at the top level. */
const MAY_NEED_OPENING = /\bclass\s|^(let|var|const)\s(?![^=\n]*=\s*\([^()]*\)\s*=>)/m;

function versionOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${path} ${stats?.mtimeMs} ${stats?.size}`;
}

class Project {
  readonly transformer: Transformer;
  files: readonly string[] = [];
  #versions = '';
  /** The versions of the kernels' own sources, which are few, and may lie outside the root. */
  #kernelVersions = '';
  #started: Promise<void> | undefined;
  #nextScan = 0;
  #compilation: object | undefined;

  constructor(readonly root: string) {
    this.transformer = new Transformer({ root, typeChecked: true });
  }

  /** Compiles the project's kernels, if any file has changed since it last did. */
  async update(compilation: object | undefined): Promise<void> {
    const start = performance.now();
    const isDue = start >= this.#nextScan || compilation !== this.#compilation;
    const kernelVersions = (): string => this.transformer.kernelSources().map(versionOf).join('\n');
    if (isDue || kernelVersions() !== this.#kernelVersions) {
      this.#compilation = compilation;
      this.files = sourcesIn(this.root);
      const versions = this.files.map(versionOf).join('\n');
      this.#nextScan = start + (performance.now() - start) / SCAN_SHARE;
      if (versions !== this.#versions || kernelVersions() !== this.#kernelVersions) {
        this.#versions = versions;
        this.#started = this.transformer.start(this.files).then(() => void (this.#kernelVersions = kernelVersions()));
      }
    }
    await this.#started;
  }
}

const projects = new Map<string, Project>();

/** Any file may come to hold a kernel. The root itself cannot be watched, since it holds the build's output. */
function dependOnAll(context: Context, { root, files, transformer }: Project): void {
  for (const name of new Set(files.map((file) => relative(root, file).split('/')[0]))) {
    if (name === '..') continue;
    const path = join(root, name);
    if (disk.directoryExists(path)) context.addContextDependency(path);
    else context.addDependency(path);
  }
  for (const path of transformer.kernelSources()) context.addDependency(path);
}

/** Gives nothing for a file that stays as it is. */
export async function transform(
  context: Context,
  source: string,
): Promise<{ code: string; map: SourceMap } | undefined> {
  const options = context.getOptions();
  checkOptions(options);
  if (!isProjectScript(context.resourcePath)) return undefined;
  const path = disk.fileExists(context.resourcePath)
    ? disk.realpath(context.resourcePath)
    : normalize(context.resourcePath);
  const root = disk.realpath(context.rootContext);
  const project = getOrAdd(projects, root, () => new Project(root));

  await project.update(context._compilation);
  const { output, diagnostics } = await project.transformer.transform(path, source);
  const isShared = /\bexports?\b/.test(source) && MAY_NEED_OPENING.test(source);
  if (output || isShared || project.transformer.dependentsOf(path).length > 0) dependOnAll(context, project);
  const failure = report(diagnostics, options, (text) => context.emitWarning(new BuildError(text)));
  if (failure) throw new BuildError(failure);
  return output && { code: output.code, map: output.map() };
}
