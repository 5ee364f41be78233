/** Finds where an import leads, without loading TypeScript. */
import { isBuiltin } from 'node:module';
import { createPathsMatcher, getTsconfig, parseTsconfig, type TsConfigResult } from 'get-tsconfig';
import { dirname, join, resolve } from 'pathe';
import { disk } from './disk.js';

export const SOURCE_FILE = /\.[cm]?[jt]sx?$/;

/** `runwide` stands for anything outside the project that may hand out `Kernel` or a subclass. */
export type Target = { readonly file: string } | 'runwide' | undefined;

const ENDINGS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs'];

function sourceFileAt(path: string): string | undefined {
  const asTypeScript = [path.replace(/\.([cm]?)js(x?)$/, '.$1ts$2'), path.replace(/\.js$/, '.tsx')];
  const candidates = SOURCE_FILE.test(path)
    ? [...asTypeScript, path]
    : [...ENDINGS.map((ending) => path + ending), ...ENDINGS.map((ending) => `${path}/index${ending}`)];
  const found = candidates.find(disk.fileExists);
  return found && disk.realpath(found);
}

/** A solution-style config, as Vite's templates have, keeps its aliases in the projects that it references. */
function withReferences(own: TsConfigResult): TsConfigResult[] {
  const paths = (own.config.references ?? []).map(({ path }) => resolve(dirname(own.path), path));
  const files = paths.map((path) => (path.endsWith('.json') ? path : join(path, 'tsconfig.json')));
  return [own, ...files.filter(disk.fileExists).map((path) => ({ path, config: parseTsconfig(path) }))];
}

function cached<T>(cache: Map<string, T>, key: string, make: () => T): T {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key)!;
}

/** It remembers what it finds, so it serves one build. */
export class Resolver {
  readonly #targets = new Map<string, Target>();
  readonly #aliases = new Map<string, (specifier: string) => string[]>();
  readonly #manifests = new Map<string, string | undefined>();
  readonly #configFiles = new Map<string, unknown>();

  resolve(importer: string, specifier: string): Target {
    if (/^runwide(\/|$)/.test(specifier)) return 'runwide';
    if (specifier.includes(':') || isBuiltin(specifier)) return undefined;
    const folder = dirname(importer);
    if (/^\.{0,2}(\/|$)/.test(specifier)) return this.#file(resolve(folder, specifier));
    return cached(this.#targets, `${folder}\0${specifier}`, () => {
      const aliased = this.#aliasesOf(folder)(specifier).map((path) => this.#file(path));
      return aliased.find(Boolean) ?? this.#package(folder, specifier);
    });
  }

  #file(path: string): Target {
    return cached(this.#targets, path, () => {
      const file = sourceFileAt(path);
      return file === undefined ? undefined : { file };
    });
  }

  #aliasesOf(folder: string): (specifier: string) => string[] {
    return cached(this.#aliases, folder, () => {
      try {
        const find = (name: string): TsConfigResult | null => getTsconfig(folder, name, this.#configFiles);
        const own = find('tsconfig.json') ?? find('jsconfig.json');
        const matchers = (own ? withReferences(own) : []).map(createPathsMatcher);
        return (specifier) => matchers.flatMap((match) => match?.(specifier) ?? []);
      } catch {
        // A broken config is the bundler's to report.
        return () => [];
      }
    });
  }

  /** A name that is not an installed package may be an alias that only TypeScript can follow. */
  #package(folder: string, specifier: string): Target {
    const manifest = this.#manifest(folder, /^(@[^/]*\/)?[^/]*/.exec(specifier)![0]);
    return manifest === undefined || manifest.includes('"runwide"') ? 'runwide' : undefined;
  }

  #manifest(folder: string, name: string): string | undefined {
    const path = join(folder, 'node_modules', name, 'package.json');
    return cached(this.#manifests, path, () => {
      if (disk.fileExists(path)) return disk.readFile(path);
      return dirname(folder) === folder ? undefined : this.#manifest(dirname(folder), name);
    });
  }
}
