/** What all build plugins share: a file's text in, and its text with descriptors out. */
import { normalize, relative, resolve } from 'pathe';
import type { Diagnostic } from '../../../compiler/src/diagnostics/diagnostic.js';
import { type Addition, additionsOf, type CompiledFile, isStamp } from '../../../compiler/src/front/compiled.js';
import { pushTo } from '../../../format/src/maps.js';
import { isComponent } from '../embed/components.js';
import type { EmbedOptions } from '../embed/embed.js';
import type { Edited } from '../embed/source-map.js';
import { disk, withoutByteOrderMark } from '../project/disk.js';
import { ImportGraph } from '../project/import-graph.js';
import { checkAnnotations } from '../project/lost-annotations.js';
import { isProjectSource, sourcesFrom } from '../project/sources.js';
import type { Toolchain } from './toolchain.js';
import { checkConfig } from '../project/tsconfig.js';

export interface Transformed {
  /** Absent if the file stays as it is. */
  readonly output?: Edited;
  readonly kernels: number;
  readonly diagnostics: readonly Diagnostic[];
  /** The other files whose change must transform this one again. */
  readonly dependencies: readonly string[];
}

interface TransformerOptions extends EmbedOptions {
  loadToolchain?(): typeof import('./toolchain.js');
}

interface Input {
  readonly path: string;
  readonly source: string;
  /** An earlier plugin has made JavaScript of it, so its kernels compile from the file on disk. */
  readonly hasLostTypes: boolean;
}

const NO_KERNELS: CompiledFile = { kernels: [], diagnostics: [], sources: new Map() };

function accessorKey(accessor: Addition): string {
  if (isStamp(accessor)) return accessor.mark;
  return accessor.in === 'class' ? `${accessor.ordinal} ${accessor.text}` : accessor.text;
}

export class Transformer {
  readonly #compiled = new Map<string, CompiledFile>();
  /** The files with kernels that take functions. */
  readonly #linking = new Set<string>();
  /** The files that have not been searched for functions to give such kernels. */
  readonly #unsearched = new Set<string>();
  /** The accessors that each file was last given. */
  readonly #served = new Map<string, Set<string>>();
  /** The files that this build has transformed, and so cannot be given more accessors. */
  readonly #settled = new Set<string>();
  /** Files that may hold kernels, and have not been compiled since they were found. */
  readonly #waiting = new Set<string>();
  /** The additions that kernels need, by the file that must have them. */
  #needed?: Map<string, Addition[]>;
  #graph = new ImportGraph();
  #toolchain?: Toolchain;

  constructor(private readonly options: TransformerOptions) {}

  /** Call it when files may have changed. Kernels whose sources are the same are not compiled again. */
  refresh(): void {
    this.#graph = new ImportGraph();
    this.#settled.clear();
    this.#toolchain?.refresh();
  }

  /** Starts a build. Entries that are packages are left to `transform`. */
  async start(entries: readonly string[]): Promise<void> {
    this.refresh();
    const { root } = this.options;
    const paths = entries.flatMap((entry) =>
      entry.includes('*') ? sourcesFrom(root, entry.split('*')[0]) : resolve(root, entry),
    );
    for (const path of paths.filter(isProjectSource).filter(disk.fileExists)) this.#discover(disk.realpath(path));
    if (this.#hasWork) await this.load();
    this.#compileWaiting();
  }

  /** Without `source`, it reads the file. */
  async transform(file: string, source?: string): Promise<Transformed> {
    const path = normalize(file);
    if (this.#graph.mayHoldKernels(path)) await this.load();
    const input = this.#receive(path, source);
    if (this.#hasWork) await this.load();
    this.#compileWaiting();
    const found = this.#compiled.get(path);
    return this.#embed(input, found && (await this.#tools.withShaders(found)));
  }

  /** For a host that cannot wait, and so gives `loadToolchain`. It makes no shaders ahead of time. */
  transformSync(file: string, source: string): Transformed {
    const input = this.#receive(normalize(file), source);
    this.#compileWaiting();
    return this.#embed(input, this.#compiled.get(input.path));
  }

  /** For a host that loads each file once. Throws if this file's kernels need an accessor in a file that is already loaded. */
  checkOrder(path: string): void {
    const isLate = (accessor: Addition): boolean =>
      !isStamp(accessor) && this.#settled.has(accessor.file) && !this.#isServed(accessor);
    const late = additionsOf(this.#compiled.get(normalize(path)) ?? NO_KERNELS).find(isLate);
    if (!late) return;
    const [kernel, other] = [path, late.file].map((each) => relative(this.options.root, each));
    const what = late.in === 'module' ? `\`${late.text}\`, which is private to` : 'a class in';
    throw new Error(
      `A kernel in ${kernel} needs ${what} ${other}, but that file was loaded before any import led to the kernel. ` +
        `Import ${kernel} by a literal path${late.in === 'module' ? ', or export the variable' : ''}.`,
    );
  }

  /** Whether a kernel needs an accessor in a file that the file's last result here did not have. */
  lacksAccessors(path: string): boolean {
    return this.#accessorsIn(path).some((accessor) => !this.#isServed(accessor));
  }

  /** The files that were transformed before a kernel's need of them was known. */
  outdated(): string[] {
    return [...this.#neededAccessors().keys()].filter((path) => this.#served.has(path) && this.lacksAccessors(path));
  }

  /** The files whose kernels were compiled from this one. */
  dependentsOf(path: string): string[] {
    return [...this.#compiled].flatMap(([file, { sources }]) => (sources.has(path) ? [file] : []));
  }

  /** Loads TypeScript, which otherwise waits for the first kernel. */
  async load(): Promise<void> {
    if (this.#toolchain) return;
    const { createToolchain } = await import('./toolchain.js');
    this.#toolchain ??= createToolchain(disk, this.options.root);
  }

  /** Every file that some kernel was compiled from. */
  kernelSources(): string[] {
    return [...new Set([...this.#compiled.values()].flatMap(({ sources }) => [...sources.keys()]))];
  }

  #receive(path: string, given: string | undefined): Input {
    const graph = this.#graph;
    const source = given === undefined ? graph.sourceOf(path) : withoutByteOrderMark(given);
    // Rollup's TypeScript plugin strips types as it loads, before any plugin sees the text.
    const mayHaveLost = source !== graph.sourceOf(path) && !isComponent(path) && graph.mayHoldKernels(path);
    const hasLostTypes = mayHaveLost && this.#tools.hasTypes(graph.textOf(path)) && !this.#tools.hasTypes(source);
    if (!hasLostTypes) graph.provide(path, source);
    this.#discover(path);
    return { path, source, hasLostTypes };
  }

  #embed({ path, source, hasLostTypes }: Input, compiled = NO_KERNELS): Transformed {
    if (compiled !== NO_KERNELS) checkConfig(path);
    if (compiled.kernels.length > 0) checkAnnotations(compiled.sources, this.options.root);
    const accessors = this.#accessorsIn(path);
    this.#served.set(path, new Set(accessors.map(accessorKey)));
    this.#settled.add(path);
    const isChanged = compiled.kernels.length > 0 || accessors.length > 0;
    const target = hasLostTypes ? this.#tools.transpiled(compiled) : compiled;
    const options = hasLostTypes ? { ...this.options, typeChecked: false } : this.options;
    return {
      output: isChanged ? this.#tools.embed(path, source, target, accessors, options) : undefined,
      kernels: compiled.kernels.length,
      // A file that TypeScript cannot read may be in a syntax that another plugin handles.
      diagnostics: compiled.diagnostics.filter(
        ({ kernel, code }) => kernel ?? (code === 'RW901' || /Kernel|getGlobalId/.test(source)),
      ),
      dependencies: [...compiled.sources.keys()].filter((each) => each !== path),
    };
  }

  /**
   * Finds every kernel that a file leads to. A kernel may read a private variable of a module that the
   * bundler loads before it, so its needs must be known by then.
   */
  #discover(path: string): void {
    const graph = this.#graph;
    for (const each of graph.discover(path)) {
      if (graph.isLinking(each)) this.#linking.add(each);
      if (isProjectSource(each)) this.#unsearched.add(each);
      if (isProjectSource(each) && graph.mayHoldKernels(each)) this.#waiting.add(each);
      else if (this.#compiled.delete(each)) this.#needed = undefined;
    }
  }

  #compileWaiting(): void {
    for (const path of this.#waiting) this.#compile(path);
    this.#waiting.clear();
    // Only a project with a kernel that takes functions pays for the search.
    for (const path of this.#linking.size > 0 ? this.#unsearched : []) {
      if (this.#graph.reachedFrom(path).some((each) => this.#linking.has(each))) this.#compile(path, true);
    }
    this.#unsearched.clear();
  }

  get #hasWork(): boolean {
    return this.#waiting.size > 0 || (this.#linking.size > 0 && this.#unsearched.size > 0);
  }

  get #tools(): Toolchain {
    return (this.#toolchain ??= this.options.loadToolchain!().createToolchain(disk, this.options.root));
  }

  #compile(path: string, givesFunctions = false): void {
    const graph = this.#graph;
    const known = this.#compiled.get(path);
    // A diagnostic may come from a file that was missing, and so is not among the sources.
    const isClean = known?.diagnostics.length === 0 && (!givesFunctions || !!known.functions);
    if (isClean && [...known.sources].every(([each, text]) => graph.textOf(each) === text)) return;
    const compiled = this.#tools.compile(path, graph.textOf(path), givesFunctions);
    this.#compiled.set(path, compiled);
    if (compiled.kernels.some(({ kind }) => kind === 'open')) this.#linking.add(path);
    this.#needed = undefined;
  }

  #isServed(accessor: Addition): boolean {
    return !!this.#served.get(accessor.file)?.has(accessorKey(accessor));
  }

  #accessorsIn(path: string): Addition[] {
    return this.#neededAccessors().get(path) ?? [];
  }

  #neededAccessors(): Map<string, Addition[]> {
    if (this.#needed) return this.#needed;
    const needed = new Map<string, Addition[]>();
    for (const accessor of [...this.#compiled.values()].flatMap(additionsOf)) {
      pushTo(needed, accessor.file, accessor);
    }
    return (this.#needed = needed);
  }
}
