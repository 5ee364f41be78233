/** Type-checker programs for single files, sharing every parsed source. */
import { dirname, relative } from 'pathe';
import { getOrAdd } from '../../../../format/src/maps.js';
import { AMBIENT_FILE, AMBIENT_TEXT } from './ambient.js';
import { BIGINT_FILE, BIGINT_TEXT } from './bigint-source.js';
import { Project, ts } from './typescript.js';
import { withoutUmdWrapper } from './umd.js';

/** Where sources come from. Paths are absolute, with forward slashes. */
export interface FileSystem {
  readFile(path: string): string | undefined;
  fileExists(path: string): boolean;
  directoryExists(path: string): boolean;
  realpath(path: string): string;
  /** For a file whose own name does not tell its language, such as `App.vue`: `.js`, `.jsx`, `.ts` or `.tsx`. */
  languageOf?(path: string): string | undefined;
}

/**
 * `project` loads the project's own modules and the language's globals, which is enough for most
 * kernels and several times quicker. `everything` adds packages, the DOM and ambient declarations.
 */
export type Reach = 'project' | 'everything';

export interface Checked {
  readonly program: ts.Program;
  readonly checker: ts.TypeChecker;
  readonly file: ts.SourceFile;
  /** A file's name as trees and diagnostics give it. */
  nameOf(file: ts.SourceFile): string;
  /** The JavaScript that an import of a package leads to. If this program lacks it, it is added to `missingCode`. */
  codeOf(specifier: ts.StringLiteralLike): ts.SourceFile | undefined;
  readonly missingCode: Set<string>;
}

/** ts-morph serves TypeScript's `lib` files from memory, in this folder. */
export const LIB_FOLDER = '/node_modules/typescript/lib';
const LIBS: Record<Reach, string[]> = {
  project: ['lib.es2022.d.ts', 'lib.es2023.array.d.ts', 'lib.es2025.float16.d.ts'],
  everything: ['lib.esnext.d.ts', 'lib.dom.d.ts'],
};

/** What a kernel means must not depend on a project's settings, so only module resolution is taken from them. */
const FIXED_OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  jsx: ts.JsxEmit.Preserve,
  strict: true,
  allowJs: true,
  noEmit: true,
  resolveJsonModule: true,
  allowImportingTsExtensions: true,
  allowNonTsExtensions: true,
  libReplacement: false,
};
const RESOLUTION_OPTIONS = ['paths', 'pathsBasePath', 'baseUrl', 'rootDirs', 'customConditions', 'configFilePath'];

const PACKAGE_CODE = /\/node_modules\/.*\.[cm]?js$/;

interface Settings {
  readonly options: ts.CompilerOptions;
  readonly resolutions: ts.ModuleResolutionCache;
  /** The project's own `.d.ts` files, which may declare globals. */
  ambientFiles(): string[];
}

const { JS, JSX, TS, TSX } = ts.ScriptKind;
const SCRIPT_KINDS: Record<string, ts.ScriptKind> = { '.js': JS, '.jsx': JSX, '.ts': TS, '.tsx': TSX };

const libFiles = new Map<string, ts.SourceFile | undefined>();
let libSource: ts.ModuleResolutionHost | undefined;

export function libFile(path: string): ts.SourceFile | undefined {
  return getOrAdd(libFiles, path, () => {
    libSource ??= new Project({ useInMemoryFileSystem: true }).getModuleResolutionHost();
    const text = path === AMBIENT_FILE ? AMBIENT_TEXT : path === BIGINT_FILE ? BIGINT_TEXT : libSource.readFile(path);
    return text === undefined ? undefined : parse(path, text);
  });
}

function parse(path: string, text: string, language?: string): ts.SourceFile {
  const options = {
    languageVersion: ts.ScriptTarget.ESNext,
    jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeInfo,
  };
  return ts.createSourceFile(path, text, options, false, language ? SCRIPT_KINDS[language] : undefined);
}

export function isBuiltInFile(path: string): boolean {
  return path === AMBIENT_FILE || path === BIGINT_FILE || path.startsWith(`${LIB_FOLDER}/`);
}

/** The types of the language, the DOM and Node. */
export function isPlatformFile({ fileName }: ts.SourceFile): boolean {
  return isBuiltInFile(fileName) || fileName.includes('/@types/node/');
}

function withModuleAsMain(manifest: string): string {
  const fields = ts.parseConfigFileTextToJson('package.json', manifest).config as { module?: unknown } | undefined;
  return typeof fields?.module === 'string' ? JSON.stringify({ ...fields, main: fields.module }) : manifest;
}

export class Programs {
  readonly #sources = new Map<string, { text: string; file: ts.SourceFile }>();
  readonly #settings = new Map<string | undefined, Settings>();

  constructor(
    private readonly files: FileSystem,
    readonly root: string,
  ) {}

  /** Forgets `tsconfig.json` files and where imports lead. Sources are compared by their text at each use. */
  refresh(): void {
    this.#settings.clear();
  }

  /** `code` is the JavaScript of the packages whose functions are wanted. */
  check(path: string, text: string, reach: Reach, code: Iterable<string> = []): Checked {
    const settings = this.#settingsFor(path);
    const everything = reach === 'everything';
    const program = ts.createProgram({
      rootNames: [path, ...(everything ? settings.ambientFiles() : []), ...code],
      options: { ...settings.options, lib: LIBS[reach], types: everything ? ['node'] : [] },
      host: this.#host(settings, reach, (name) => (name === path ? text : this.files.readFile(name))),
    });
    const file = program.getSourceFile(path);
    if (!file) throw new Error(`${path} is not a TypeScript or JavaScript file.`);
    const missingCode = new Set<string>();
    const codeOf = (specifier: ts.StringLiteralLike): ts.SourceFile | undefined => {
      const found = this.#resolveCode(specifier.text, specifier.getSourceFile().fileName, settings)?.resolvedFileName;
      if (!found?.includes('/node_modules/')) return undefined;
      return program.getSourceFile(found) ?? void missingCode.add(found);
    };
    const nameOf = (each: ts.SourceFile): string => relative(this.root, each.fileName);
    return { program, file, checker: program.getTypeChecker(), nameOf, codeOf, missingCode };
  }

  /** As a bundler resolves it: to code and not to types, and to an ES module where a package has both kinds. */
  #resolveCode(specifier: string, importer: string, { options }: Settings): ts.ResolvedModuleFull | undefined {
    const readFile = (path: string): string | undefined => {
      const text = this.files.readFile(path);
      return path.endsWith('/package.json') && text ? withModuleAsMain(text) : text;
    };
    const found = ts.resolveModuleName(
      specifier,
      importer,
      { ...options, noDtsResolution: true },
      { ...this.files, readFile },
    ).resolvedModule;
    if (!found || !/\.[cm]?js$/.test(found.resolvedFileName)) return undefined;
    return { ...found, resolvedFileName: this.files.realpath(found.resolvedFileName), isExternalLibraryImport: false };
  }

  #source(path: string, text: string | undefined): ts.SourceFile | undefined {
    if (text === undefined) return undefined;
    if (this.#sources.get(path)?.text !== text) {
      const code = PACKAGE_CODE.test(path) ? withoutUmdWrapper(text) : text;
      this.#sources.set(path, { text, file: parse(path, code, this.files.languageOf?.(path)) });
    }
    return this.#sources.get(path)!.file;
  }

  #host(settings: Settings, reach: Reach, read: FileSystem['readFile']): ts.CompilerHost {
    return {
      ...this.files,
      getSourceFile: (path) => (isBuiltInFile(path) ? libFile(path) : this.#source(path, read(path))),
      resolveModuleNameLiterals: (literals, importer) =>
        literals.map((literal) => ({ resolvedModule: this.#resolve(literal, importer, settings, reach) })),
      getDefaultLibLocation: () => LIB_FOLDER,
      getDefaultLibFileName: () => `${LIB_FOLDER}/lib.d.ts`,
      getCurrentDirectory: () => this.root,
      getCanonicalFileName: (path) => path,
      useCaseSensitiveFileNames: () => true,
      getNewLine: () => '\n',
      writeFile: () => undefined,
    };
  }

  #resolve(
    literal: ts.StringLiteralLike,
    importer: string,
    settings: Settings,
    reach: Reach,
  ): ts.ResolvedModuleFull | undefined {
    if (PACKAGE_CODE.test(importer)) return this.#resolveCode(literal.text, importer, settings);
    const { options, resolutions } = settings;
    const isOurs = literal.text === 'runwide' || literal.text === 'runwide/canvas';
    const ambient = isOurs ? { resolvedFileName: AMBIENT_FILE, extension: '.d.ts' } : undefined;
    const isDynamic = literal.parent && ts.isCallExpression(literal.parent);
    if (reach === 'project' && (ambient || isDynamic)) return ambient;

    const found = ts.resolveModuleName(literal.text, importer, options, this.files, resolutions).resolvedModule;
    // A workspace package's source is linked into node_modules, but lies outside it. Bundlers follow all links.
    const isOwnSource = found && !ambient && !/\/node_modules\/|\.d\.[cm]?ts$/.test(found.resolvedFileName);
    if (isOwnSource) {
      const resolvedFileName = this.files.realpath(found.resolvedFileName);
      return { ...found, resolvedFileName, isExternalLibraryImport: false };
    }
    const isPackage = found?.isExternalLibraryImport && !literal.text.startsWith('.');
    if (reach === 'project' && isPackage) return undefined;
    return found && !(ambient && found.extension === '.js') ? found : ambient;
  }

  #settingsFor(path: string): Settings {
    const exists = (name: string): boolean => this.files.fileExists(name);
    const config =
      ts.findConfigFile(dirname(path), exists) ?? ts.findConfigFile(dirname(path), exists, 'jsconfig.json');
    return getOrAdd(this.#settings, config, () => {
      const options = { ...(config && this.#resolutionOptions(config)), ...FIXED_OPTIONS };
      const resolutions = ts.createModuleResolutionCache(this.root, (name) => name, options);
      return { options, resolutions, ambientFiles: () => (config ? this.#ambientFiles(config) : []) };
    });
  }

  /** A solution-style config, as Vite's templates have, keeps its aliases in the projects that it references. */
  #resolutionOptions(config: string): ts.CompilerOptions {
    const own = this.#parseConfig(config, () => []);
    const referenced = (own.projectReferences ?? []).map(ts.resolveProjectReferencePath);
    const candidates = [own, ...referenced.map((path) => this.#parseConfig(path, () => []))];
    const { options } = candidates.find((candidate) => candidate.options.paths) ?? own;
    return Object.fromEntries(Object.entries(options).filter(([key]) => RESOLUTION_OPTIONS.includes(key))) as never;
  }

  #ambientFiles(config: string): string[] {
    const system: ts.System | undefined = ts.sys;
    const { fileNames } = this.#parseConfig(config, (...query) => system?.readDirectory(...query) ?? []);
    return fileNames.filter((name) => name.endsWith('.d.ts'));
  }

  #parseConfig(path: string, readDirectory: ts.ParseConfigHost['readDirectory']): ts.ParsedCommandLine {
    const host = { ...this.files, useCaseSensitiveFileNames: true, readDirectory };
    const json: unknown = ts.readConfigFile(path, host.readFile).config;
    return ts.parseJsonConfigFileContent(json, host, dirname(path), undefined, path);
  }
}
