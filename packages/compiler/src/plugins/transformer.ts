/** What all build plugins share: a file's text in, and its text with descriptors out. */
import { normalize } from 'pathe';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { type CompiledFile, type Opening, openingsOf } from '../embed/compiled.js';
import type { EmbedOptions } from '../embed/embed.js';
import type { Edited } from '../embed/source-map.js';
import { disk, withoutByteOrderMark } from './disk.js';
import { ImportGraph } from './import-graph.js';
import { SOURCE_FILE } from './resolver.js';

export interface Transformed {
  /** Absent if the file stays as it is. */
  readonly output?: Edited;
  readonly diagnostics: readonly Diagnostic[];
  /** The other files whose change must transform this one again. */
  readonly dependencies: readonly string[];
  /** Files that were transformed earlier, and now lack an opening that a kernel needs. */
  readonly outdated: readonly string[];
}

export interface Toolchain {
  compile(path: string, text: string): CompiledFile;
  embed(path: string, text: string, file: CompiledFile, openings: readonly Opening[]): Edited;
  refresh(): void;
}

const NO_KERNELS: CompiledFile = { kernels: [], diagnostics: [], classEnds: [], sources: new Map() };

export function isProjectSource(path: string): boolean {
  return SOURCE_FILE.test(path) && !/[\\/]node_modules[\\/]|\.d\.[cm]?ts$|^\0/.test(path);
}

export class Transformer {
  readonly #compiled = new Map<string, CompiledFile>();
  /** By the file that needs them. */
  readonly #openings = new Map<string, readonly Opening[]>();
  /** The openings that each file was last given. */
  readonly #served = new Map<string, Set<string>>();
  #graph = new ImportGraph();
  #loading?: Promise<Toolchain>;
  #toolchain?: Toolchain;

  constructor(private readonly options: EmbedOptions) {}

  /** Call it when files may have changed. Kernels whose sources are the same are not compiled again. */
  refresh(): void {
    this.#graph = new ImportGraph();
    this.#toolchain?.refresh();
  }

  /** Without `source`, it reads the file. */
  async transform(file: string, source?: string): Promise<Transformed> {
    const path = normalize(file);
    const graph = this.#graph;
    if (source !== undefined) graph.provide(path, withoutByteOrderMark(source));
    const text = graph.textOf(path);
    const outdated = await this.lookAhead(path);
    const compiled = this.#compiled.get(path) ?? NO_KERNELS;
    const openings = [...this.#openings.values()].flat().filter((opening) => opening.file === path);
    this.#served.set(path, new Set(openings.map(openingKey)));
    const isChanged = compiled.kernels.length > 0 || openings.length > 0;
    return {
      output: isChanged ? this.#toolchain!.embed(path, text, compiled, openings) : undefined,
      diagnostics: compiled.diagnostics,
      dependencies: [...compiled.sources.keys()].filter((each) => each !== path),
      outdated: outdated.filter((each) => each !== path),
    };
  }

  /**
   * Compiles every kernel that a file leads to. A kernel may read a private variable of a module that the
   * bundler loads before it, so its needs must be known by then. Gives the files that this outdates.
   */
  async lookAhead(path: string): Promise<string[]> {
    const graph = this.#graph;
    const candidates: string[] = [];
    for (const each of graph.discover(path)) {
      if (isProjectSource(each) && graph.mayHoldKernels(each)) candidates.push(each);
      else this.#forget(each);
    }
    if (candidates.length > 0) this.#loading ??= this.#load();
    // Calls resume in order, so each finds the work of the earlier ones done.
    await this.#loading;
    for (const each of candidates) this.#compile(each, graph);
    const needed = candidates.flatMap((each) => this.#openings.get(each) ?? []);
    const missing = needed.filter((opening) => this.#served.get(opening.file)?.has(openingKey(opening)) === false);
    return [...new Set(missing.map((opening) => opening.file))];
  }

  async #load(): Promise<Toolchain> {
    const { createToolchain } = await import('./toolchain.js');
    return (this.#toolchain = createToolchain(disk, this.options));
  }

  #forget(path: string): void {
    this.#compiled.delete(path);
    this.#openings.delete(path);
  }

  #compile(path: string, graph: ImportGraph): void {
    const known = this.#compiled.get(path);
    // A diagnostic may come from a file that was missing, and so is not among the sources.
    const isCurrent =
      known?.diagnostics.length === 0 && [...known.sources].every(([each, text]) => graph.textOf(each) === text);
    if (isCurrent) return;
    const compiled = this.#toolchain!.compile(path, graph.textOf(path));
    this.#compiled.set(path, compiled);
    this.#openings.set(path, openingsOf(compiled));
  }
}

function openingKey(opening: Opening): string {
  return opening.in === 'class' ? `${opening.ordinal} ${opening.text}` : opening.text;
}
