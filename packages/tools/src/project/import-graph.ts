/**
 * Tells from text alone which files can hold a kernel, so that all others never meet the type checker.
 * It may say yes wrongly, which only costs time.
 */
import { dirname } from 'pathe';
import { DESCRIPTOR_KEY, LINKER } from '../../../format/src/descriptor.js';
import { getOrAdd } from '../../../format/src/maps.js';
import { isComponent, scriptsOf } from '../embed/components.js';
import { disk } from './disk.js';
import { Resolver, type Target } from './resolver.js';
import { sourcesFrom } from './sources.js';

const SPECIFIER = /\b(?:from|import|require)\s*\(?\s*['"`]([^'"`\n]+)['"`]/g;
/** The fixed start of a computed `import()`, or of the pattern of Vite's `import.meta.glob`. */
const COMPUTED_IMPORT = /\bimport(?:\.meta\.glob[^(\n]*)?\s*\(\s*\[?\s*['"`](\.\.?\/[^'"`\n*]*?)(?:\$\{|\*|['"]\s*\+)/g;
const IMPORT_CLAUSE = /\bimport\b([^'";]*)\bfrom\s*['"]([^'"\n]+)['"]/g;
const BASE = /\bextends\b\s*([\p{ID_Continue}$]*)\s*([.(<]?)/gu;
const NAME = /[\p{ID_Continue}$]+/gu;
const DECLARATION = /\b(class|interface|type|const|let|var|function)\s+([\p{ID_Continue}$]+)/gu;
const COMPILED = new RegExp(`static\\s*\\[?["'\`]${DESCRIPTOR_KEY}["'\`]`);

/** Bases that are common and never kernels, unless the file gives the name another meaning. */
const FOREIGN_BASE = /^(\w*Error|HTML\w*Element|EventTarget|Map|Set|Array|string|number|object|keyof|readonly)$/;

interface Module {
  readonly source: string;
  /** Its source, or of a component only the scripts. */
  readonly text: string;
  readonly imports: readonly Target[];
}

/** It remembers what it reads, so it serves one build. */
export class ImportGraph {
  readonly #resolver = new Resolver();
  readonly #modules = new Map<string, Module>();
  readonly #reaches = new Map<string, boolean>();
  readonly #visited = new Set<string>();

  constructor(private readonly read = disk.readFile) {}

  textOf(path: string): string {
    return this.#module(path).text;
  }

  sourceOf(path: string): string {
    return this.#module(path).source;
  }

  /** Takes a bundler's text for a file, which an earlier plugin may have changed. */
  provide(path: string, source: string): void {
    if (this.#modules.get(path)?.source === source) return;
    this.#modules.set(path, this.#scan(path, source));
    this.#visited.delete(path);
  }

  /** The files that `path` leads to, itself included, that no earlier call gave. */
  discover(path: string): string[] {
    return this.#closure(path, this.#visited);
  }

  mayHoldKernels(path: string): boolean {
    const { text } = this.#module(path);
    if (!text.includes('extends') || !/\bclass\b/.test(text) || COMPILED.test(text)) return false;
    const importedFrom = new Map(
      [...text.matchAll(IMPORT_CLAUSE)].flatMap(([, clause, specifier]) =>
        (clause.match(NAME) ?? []).map((name) => [name, specifier] as const),
      ),
    );
    const declarations = [...text.matchAll(DECLARATION)];
    return [...text.matchAll(BASE)].some(([, name, continued]) => {
      const specifier = importedFrom.get(name);
      // A mixin's own module need not know `Kernel`.
      if (specifier && !continued) return this.#leadsToKernel(this.#resolver.resolve(path, specifier));
      const keywords = declarations.filter((match) => match[2] === name).map((match) => match[1]);
      // A class of this file has its own base in this list.
      const isHarmless = keywords.length > 0 ? keywords.every(isClassOrType) : FOREIGN_BASE.test(name);
      return !isHarmless && this.#leadsToKernel({ file: path });
    });
  }

  /** Whether a file imports a compiled library with a kernel that takes functions, or is one. */
  isLinking(path: string): boolean {
    const { text } = this.#module(path);
    if (text.includes(LINKER) && COMPILED.test(text)) return true;
    return [...text.matchAll(SPECIFIER)].some(([, each]) => this.#resolver.takesFunctions(path, each));
  }

  /** The files that a file leads to, itself included. */
  reachedFrom(path: string): string[] {
    return this.#closure(path, new Set());
  }

  #leadsToKernel(target: Target): boolean {
    if (typeof target !== 'object') return target === 'runwide';
    if (!this.#reaches.has(target.file)) {
      const cleared = new Set([...this.#reaches].flatMap(([file, reaches]) => (reaches ? [] : [file])));
      const files = this.#closure(target.file, cleared);
      if (files.some((file) => providesKernel(this.#module(file)))) this.#reaches.set(target.file, true);
      else for (const file of files) this.#reaches.set(file, false);
    }
    return this.#reaches.get(target.file)!;
  }

  #closure(start: string, seen: Set<string>): string[] {
    const found = seen.has(start) ? [] : [start];
    seen.add(start);
    for (const file of found) {
      for (const target of this.#module(file).imports) {
        if (typeof target !== 'object' || seen.has(target.file)) continue;
        seen.add(target.file);
        found.push(target.file);
      }
    }
    return found;
  }

  #module(path: string): Module {
    return getOrAdd(this.#modules, path, () => this.#scan(path, this.read(path) ?? ''));
  }

  #scan(path: string, source: string): Module {
    const text = isComponent(path) ? scriptsOf(source) : source;
    const named = [...text.matchAll(SPECIFIER)].map(([, each]) => this.#resolver.resolve(path, each));
    const computed = [...text.matchAll(COMPUTED_IMPORT)].flatMap(([, start]) => sourcesFrom(dirname(path), start));
    return { source, text, imports: [...named, ...computed.map((file) => ({ file }))] };
  }
}

function isClassOrType(keyword: string): boolean {
  return keyword === 'class' || keyword === 'interface' || keyword === 'type';
}

/** The second case is runwide's own source. */
function providesKernel({ text, imports }: Module): boolean {
  return imports.includes('runwide') || text.includes('abstract class Kernel ');
}
