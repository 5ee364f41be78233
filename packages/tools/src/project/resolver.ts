/** Finds where an import leads, without loading TypeScript. */
import { readdirSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { createPathsMatcher, getTsconfig, parseTsconfig, type TsConfigResult } from 'get-tsconfig';
import { dirname, join, resolve } from 'pathe';
import { type PathConditions, type PathConditionsMap, resolveExports, resolveImports } from 'resolve-pkg-maps';
import { getOrAdd } from '../../../format/src/maps.js';
import { isComponent } from '../embed/components.js';
import { LINKER } from '../../../format/src/descriptor.js';
import { disk } from './disk.js';
import { FOREIGN_FOLDER, isProjectSource, SOURCE_FILE } from './sources.js';

/** `runwide` stands for anything outside the project that may hand out `Kernel` or a subclass. */
export type Target = { readonly file: string } | 'runwide' | undefined;

interface Manifest {
  readonly folder: string;
  readonly text: string;
}

interface EntryPoints {
  main?: string;
  exports?: PathConditions;
  imports?: PathConditionsMap;
}

const RELATIVE = /^\.{0,2}(\/|$)/;
const CONDITIONS = ['import', 'module', 'node', 'browser'];
const ENDINGS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs'];

function sourceFileAt(path: string): string | undefined {
  const asTypeScript = [path.replace(/\.([cm]?)js(x?)$/, '.$1ts$2'), path.replace(/\.js$/, '.tsx')];
  const candidates =
    SOURCE_FILE.test(path) || (isComponent(path) && disk.fileExists(path))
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

/** The paths that `#name`, or a path inside the package, may stand for. */
function entriesOf({ folder, text }: Manifest, request: string): string[] {
  try {
    const { main = 'index', exports, imports = {} } = JSON.parse(text) as EntryPoints;
    if (request.startsWith('#')) return resolveImports(imports, request, CONDITIONS).map((path) => join(folder, path));
    return (exports ? resolveExports(exports, request, CONDITIONS) : [request || main]).map((path) =>
      join(folder, path),
    );
  } catch {
    // A broken manifest, or a path that it does not offer, is the bundler's to report.
    return [];
  }
}

function importsLinker(folder: string): boolean {
  return readdirSync(folder, { withFileTypes: true }).some((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return !FOREIGN_FOLDER.test(entry.name) && importsLinker(path);
    return /\.[cm]?js$/.test(path) && !!disk.readFile(path)?.includes(LINKER);
  });
}

/** It remembers what it finds, so it serves one build. */
export class Resolver {
  readonly #linking = new Map<string, boolean>();
  readonly #targets = new Map<string, Target>();
  readonly #aliases = new Map<string, (specifier: string) => string[]>();
  readonly #manifests = new Map<string, Manifest | undefined>();
  readonly #configFiles = new Map<string, unknown>();

  resolve(importer: string, specifier: string): Target {
    if (/^runwide(\/|$)/.test(specifier)) return 'runwide';
    if (specifier.includes(':') || isBuiltin(specifier)) return undefined;
    const folder = dirname(importer);
    if (RELATIVE.test(specifier)) return this.resolvePath(importer, specifier);
    return getOrAdd(
      this.#targets,
      `${folder}\0${specifier}`,
      () => this.resolvePath(importer, specifier) ?? this.#package(folder, specifier),
    );
  }

  /** Follows only a path or an alias, which TypeScript tries before any package. */
  resolvePath(importer: string, specifier: string): Target {
    const folder = dirname(importer);
    const paths = RELATIVE.test(specifier) ? [resolve(folder, specifier)] : this.#aliasesOf(folder)(specifier);
    return paths.map((path) => this.#file(path)).find(Boolean);
  }

  #file(path: string): Target {
    return getOrAdd(this.#targets, path, () => {
      const file = sourceFileAt(path);
      return file === undefined ? undefined : { file };
    });
  }

  #aliasesOf(folder: string): (specifier: string) => string[] {
    return getOrAdd(this.#aliases, folder, () => {
      try {
        const find = (name: string): TsConfigResult | null => getTsconfig(folder, name, this.#configFiles);
        const own = find('tsconfig.json') ?? find('jsconfig.json');
        const matchers = (own ? withReferences(own) : []).map(createPathsMatcher);
        return (specifier) => matchers.flatMap((match) => match?.(specifier) ?? []);
      } catch {
        // `checkConfig` reports a broken one, where it bears on a kernel.
        return () => [];
      }
    });
  }

  /** Whether an import is of an installed library with a kernel that takes functions. Only its code can tell. */
  takesFunctions(importer: string, specifier: string): boolean {
    const name = /^(?!runwide(\/|$))(@[^/]+\/)?\w[^/:]*(?=\/|$)/.exec(specifier)?.[0];
    const manifest = name === undefined ? undefined : this.#manifest(dirname(importer), `node_modules/${name}`);
    if (!manifest?.text.includes('"runwide"')) return false;
    return getOrAdd(this.#linking, manifest.folder, () => importsLinker(manifest.folder));
  }

  /** A workspace package is followed to its source. A name that is not installed may be an alias of the bundler's. */
  #package(folder: string, specifier: string): Target {
    const [, name, inside] = /^((?:@[^/]*\/)?[^/]*)\/?(.*)/s.exec(specifier)!;
    const isOwn = name.startsWith('#');
    const manifest = this.#manifest(folder, isOwn ? '.' : `node_modules/${name}`);
    if (!manifest) return 'runwide';
    const isLinked = isProjectSource(`${manifest.folder}/index.js`);
    const entries = isLinked ? entriesOf(manifest, isOwn ? specifier : inside) : [];
    const source = entries.map((path) => this.#file(path)).find(Boolean);
    return source ?? (manifest.text.includes('"runwide"') ? 'runwide' : undefined);
  }

  /** The nearest `place/package.json`, from this folder upward. */
  #manifest(folder: string, place: string): Manifest | undefined {
    const path = join(folder, place, 'package.json');
    return getOrAdd(this.#manifests, path, () => {
      const text = disk.fileExists(path) ? disk.readFile(path) : undefined;
      if (text !== undefined) return { folder: disk.realpath(dirname(path)), text };
      return dirname(folder) === folder ? undefined : this.#manifest(dirname(folder), place);
    });
  }
}
