/** What all build plugins share: a file's text in, and its text with descriptors out. */
import { normalize, relative, resolve } from 'pathe';
import type { Diagnostic } from '../../../compiler/src/diagnostics/diagnostic.js';
import { type Addition, additionsOf, type CompiledFile, isStamp } from '../../../compiler/src/front/compiled.js';
import type { EmbedOptions } from '../embed/embed.js';
import type { Edited } from '../embed/source-map.js';
import { disk, withoutByteOrderMark } from './disk.js';
import { ImportGraph } from './import-graph.js';
import { isProjectSource, sourcesFrom } from './sources.js';
import type { Toolchain } from './toolchain.js';

export interface Transformed {
  /** Absent if the file stays as it is. */
  readonly output?: Edited;
  readonly diagnostics: readonly Diagnostic[];
  /** The other files whose change must transform this one again. */
  readonly dependencies: readonly string[];
}

const NO_KERNELS: CompiledFile = { kernels: [], diagnostics: [], sources: new Map() };

function openingKey(opening: Addition): string {
  if (isStamp(opening)) return opening.mark;
  return opening.in === 'class' ? `${opening.ordinal} ${opening.text}` : opening.text;
}

export class Transformer {
  readonly #compiled = new Map<string, CompiledFile>();
  /** The openings that each file was last given. */
  readonly #served = new Map<string, Set<string>>();
  /** The files that this build has transformed, and so cannot be given more openings. */
  readonly #settled = new Set<string>();
  /** By the file that must have them. */
  #needed?: Map<string, Addition[]>;
  #graph = new ImportGraph();
  #loading?: Promise<Toolchain>;
  #toolchain?: Toolchain;

  constructor(private readonly options: EmbedOptions) {}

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
    for (const path of paths.filter(isProjectSource).filter(disk.fileExists))
      await this.#lookAhead(disk.realpath(path));
  }

  /** Without `source`, it reads the file. */
  async transform(file: string, source?: string): Promise<Transformed> {
    const path = normalize(file);
    const graph = this.#graph;
    const text = source === undefined ? graph.textOf(path) : withoutByteOrderMark(source);
    const hasLostTypes = text !== graph.textOf(path) && (await this.#hasLostTypes(path, text));
    if (!hasLostTypes) graph.provide(path, text);
    await this.#lookAhead(path);

    const found = this.#compiled.get(path);
    const compiled = found ? await this.#toolchain!.withShaders(found) : NO_KERNELS;
    const openings = this.#openingsIn(path);
    this.#served.set(path, new Set(openings.map(openingKey)));
    this.#settled.add(path);
    const isChanged = compiled.kernels.length > 0 || openings.length > 0;
    const target = hasLostTypes ? this.#toolchain!.transpiled(compiled) : compiled;
    const options = hasLostTypes ? { ...this.options, typeChecked: false } : this.options;
    return {
      output: isChanged ? this.#toolchain!.embed(path, text, target, openings, options) : undefined,
      // A file that TypeScript cannot read may be in a syntax that another plugin handles.
      diagnostics: compiled.diagnostics.filter(({ kernel }) => kernel ?? /Kernel|getGlobalId/.test(text)),
      dependencies: [...compiled.sources.keys()].filter((each) => each !== path),
    };
  }

  /** For a host that loads each file once. Throws if this file's kernels need an opening in one that has gone without it. */
  checkOrder(path: string): void {
    const isLate = (opening: Addition): boolean =>
      !isStamp(opening) && this.#settled.has(opening.file) && !this.#isServed(opening);
    const late = additionsOf(this.#compiled.get(normalize(path)) ?? NO_KERNELS).find(isLate);
    if (!late) return;
    const [kernel, other] = [path, late.file].map((each) => relative(this.options.root, each));
    const what = late.in === 'module' ? `\`${late.text}\`, which is private to` : 'a class in';
    throw new Error(
      `A kernel in ${kernel} needs ${what} ${other}, but that file was loaded before any import led to the kernel. ` +
        `Import ${kernel} by a literal path${late.in === 'module' ? ', or export the variable' : ''}.`,
    );
  }

  /** Whether a kernel needs an opening in a file that the file's last result here did not have. */
  lacksOpenings(path: string): boolean {
    return this.#openingsIn(path).some((opening) => !this.#isServed(opening));
  }

  /** The files that were transformed before a kernel's need of them was known. */
  outdated(): string[] {
    return [...this.#neededOpenings().keys()].filter((path) => this.#served.has(path) && this.lacksOpenings(path));
  }

  /** The files whose kernels were compiled from this one. */
  dependentsOf(path: string): string[] {
    return [...this.#compiled].flatMap(([file, { sources }]) => (sources.has(path) ? [file] : []));
  }

  /** Rollup's TypeScript plugin strips types as it loads, before any plugin sees the text. */
  async #hasLostTypes(path: string, text: string): Promise<boolean> {
    const graph = this.#graph;
    if (!graph.mayHoldKernels(path)) return false;
    const { hasTypes } = await this.#load();
    return hasTypes(graph.textOf(path)) && !hasTypes(text);
  }

  /**
   * Compiles every kernel that a file leads to. A kernel may read a private variable of a module that the
   * bundler loads before it, so its needs must be known by then.
   */
  async #lookAhead(path: string): Promise<void> {
    const graph = this.#graph;
    const found = graph.discover(path);
    const candidates = new Set(found.filter((each) => isProjectSource(each) && graph.mayHoldKernels(each)));
    // Calls resume in order, so each finds the work of the earlier ones done.
    await (candidates.size > 0 ? this.#load() : this.#loading);
    for (const each of found) {
      if (candidates.has(each)) this.#compile(each, graph);
      else if (this.#compiled.delete(each)) this.#needed = undefined;
    }
  }

  #load(): Promise<Toolchain> {
    return (this.#loading ??= import('./toolchain.js').then(
      ({ createToolchain }) => (this.#toolchain = createToolchain(disk, this.options.root)),
    ));
  }

  #compile(path: string, graph: ImportGraph): void {
    const known = this.#compiled.get(path);
    // A diagnostic may come from a file that was missing, and so is not among the sources.
    const isClean = known?.diagnostics.length === 0;
    if (isClean && [...known.sources].every(([each, text]) => graph.textOf(each) === text)) return;
    this.#compiled.set(path, this.#toolchain!.compile(path, graph.textOf(path)));
    this.#needed = undefined;
  }

  #isServed(opening: Addition): boolean {
    return !!this.#served.get(opening.file)?.has(openingKey(opening));
  }

  #openingsIn(path: string): Addition[] {
    return this.#neededOpenings().get(path) ?? [];
  }

  #neededOpenings(): Map<string, Addition[]> {
    if (this.#needed) return this.#needed;
    const needed = new Map<string, Addition[]>();
    for (const opening of [...this.#compiled.values()].flatMap(additionsOf)) {
      needed.set(opening.file, [...(needed.get(opening.file) ?? []), opening]);
    }
    return (this.#needed = needed);
  }
}
