/** Turns a project's files into JavaScript with TypeScript's own emitter, for `runwide build`. It checks no types. */
import { dirname, join, relative, resolve } from 'pathe';
import { isBuiltInFile, LIB_FOLDER, libFile } from '../../../compiler/src/front/source/programs.js';
import { ts } from '../../../compiler/src/front/source/typescript.js';
import { IMPORT_PREFIX, relativeSpecifier } from '../embed/embed.js';
import { renameModules } from '../embed/module-specifiers.js';
import { type Edited, mapThrough, type SourceMap } from '../embed/source-map.js';
import { BuildError } from '../project/build-error.js';
import { disk } from '../project/disk.js';
import { Resolver } from '../project/resolver.js';
import { isProjectScript } from '../project/sources.js';
import { readConfig } from '../project/tsconfig.js';
import { UsageError } from './usage.js';

export type Format = 'esm' | 'cjs';

const FIXED_OPTIONS: ts.CompilerOptions = {
  allowJs: true,
  noCheck: true,
  noEmit: false,
  noEmitOnError: false,
  declaration: false,
  emitDeclarationOnly: false,
  composite: false,
  incremental: false,
  inlineSourceMap: false,
  outFile: undefined,
  sourceRoot: undefined,
  mapRoot: undefined,
  libReplacement: false,
  rewriteRelativeImportExtensions: false,
  types: [],
  lib: ['lib.es2022.d.ts'],
};

const resolver = new Resolver();

/** The source file that an import names by a path or an alias. A package is not followed. */
function targetOf(importer: string, specifier: string): string | undefined {
  const target = specifier.startsWith('#')
    ? resolver.resolve(importer, specifier)
    : resolver.resolvePath(importer, specifier);
  return typeof target === 'object' && isProjectScript(target.file) ? target.file : undefined;
}

export function withImported(entries: readonly string[]): string[] {
  const files = new Set(entries);
  for (const file of files) {
    for (const { fileName } of ts.preProcessFile(disk.readFile(file) ?? '', true, true).importedFiles)
      files.add(targetOf(file, fileName) ?? file);
  }
  return [...files];
}

/** The `type` that applies in a folder, or nothing outside any package. */
export function packageTypeAt(folder: string): string | undefined {
  const manifest = ts.findConfigFile(folder, disk.fileExists, 'package.json');
  return manifest && (ts.readConfigFile(manifest, disk.readFile).config?.type ?? 'commonjs');
}

export function optionsFrom(config: string | undefined, entry: string, format?: Format): ts.CompilerOptions {
  let own: ts.CompilerOptions = {};
  if (config) {
    readConfig(config);
    const host = { ...disk, useCaseSensitiveFileNames: true, readDirectory: () => [] };
    own = ts.parseJsonConfigFileContent(ts.readConfigFile(config, disk.readFile).config, host, dirname(config)).options;
  }
  const { CommonJS, ESNext, NodeNext } = ts.ModuleKind;
  const usual = packageTypeAt(dirname(entry)) ? NodeNext : ESNext;
  const module = format ? { cjs: CommonJS, esm: ESNext }[format] : (own.module ?? usual);
  return {
    esModuleInterop: true,
    resolveJsonModule: true,
    ...own,
    ...FIXED_OPTIONS,
    module,
    ...(module !== own.module && { moduleResolution: undefined }),
    // `Kernel` is a real class, which ES5's functions cannot extend.
    target: Math.max(own.target ?? ts.ScriptTarget.ES2022, ts.ScriptTarget.ES2015),
    sourceMap: own.sourceMap || own.inlineSourceMap,
  };
}

/** A `require` runs where it stands, so the imports that come with a descriptor must move up among the others. */
const hoistAddedImports: ts.TransformerFactory<ts.SourceFile> =
  ({ factory }) =>
  (file) => {
    const isAdded = (node: ts.Statement): boolean =>
      ts.isImportDeclaration(node) && node.getText(file).includes(IMPORT_PREFIX);
    const [added, own] = [file.statements.filter(isAdded), file.statements.filter((node) => !isAdded(node))];
    if (added.length === 0) return file;
    const end = own.findLastIndex((node) => ts.isImportDeclaration(node) || ts.isImportEqualsDeclaration(node)) + 1;
    return factory.updateSourceFile(file, [...own.slice(0, end), ...added, ...own.slice(end)]);
  };

/**
 * Node imports JSON only `with { type: 'json' }`, which a source for CommonJS or for a bundler leaves out. It gives only
 * a default export, so other forms are left to fail, rather than to read members that are undefined.
 */
const markJsonImports: ts.TransformerFactory<ts.SourceFile> =
  ({ factory }) =>
  (file) => {
    const mark = (node: ts.Statement): ts.Statement => {
      if (!ts.isImportDeclaration(node) || node.attributes || node.importClause?.namedBindings) return node;
      if (!(node.moduleSpecifier as ts.StringLiteral).text.endsWith('.json')) return node;
      const type = factory.createImportAttribute(factory.createIdentifier('type'), factory.createStringLiteral('json'));
      const attributes = factory.createImportAttributes(factory.createNodeArray([type]));
      return factory.updateImportDeclaration(node, node.modifiers, node.importClause, node.moduleSpecifier, attributes);
    };
    return factory.updateSourceFile(
      file,
      ts.setTextRange(factory.createNodeArray(file.statements.map(mark)), file.statements),
    );
  };

function hostFor(edited: ReadonlyMap<string, Edited | undefined>): ts.CompilerHost {
  return {
    ...disk,
    getSourceFile(path, options) {
      if (isBuiltInFile(path)) return libFile(path);
      const text = edited.get(path)?.code ?? disk.readFile(path);
      return text === undefined ? undefined : ts.createSourceFile(path, text, options);
    },
    getDefaultLibLocation: () => LIB_FOLDER,
    getDefaultLibFileName: () => `${LIB_FOLDER}/lib.d.ts`,
    getCurrentDirectory: () => disk.realpath('.'),
    getCanonicalFileName: (path) => path,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => '\n',
    writeFile: () => undefined,
  };
}

function composed(mapPath: string, text: string, inner: SourceMap): string {
  const outer = JSON.parse(text) as SourceMap;
  const sources = inner.sources.map((source) => relative(dirname(mapPath), source));
  const sourcesContent = outer.sourcesContent && inner.sourcesContent;
  return JSON.stringify({ ...outer, sources, sourcesContent, names: [], mappings: mapThrough(outer.mappings, inner) });
}

/** Gives the text of each output by its path. `edited` has every file to write, with its kernels if it has any. */
export function transpile(
  edited: ReadonlyMap<string, Edited | undefined>,
  options: ts.CompilerOptions,
): Map<string, string> {
  const host = hostFor(edited);
  const program = ts.createProgram({ rootNames: [...edited.keys()], options, host });
  const own = program.getSourceFiles().filter(({ fileName }) => edited.has(fileName));
  const errors = own.flatMap((file) => program.getSyntacticDiagnostics(file).slice(0, 1));
  if (errors.length > 0) throw new BuildError(ts.formatDiagnostics(errors, host).trim());

  const jsx = options.jsx === ts.JsxEmit.Preserve ? '.jsx' : '.js';
  const outputOf = (path: string): string =>
    join(options.outDir!, relative(options.rootDir!, path))
      .replace(/\.[jt]sx$/, jsx)
      .replace(/\.([cm]?)ts$/, '.$1js');
  const outputs = new Map<string, string>();
  const rename = renameModules((specifier, importer) => {
    const target = targetOf(importer, specifier);
    if (target) return relativeSpecifier(outputOf(importer), edited.has(target) ? outputOf(target) : target);
    const data = specifier.startsWith('.') && specifier.endsWith('.json') ? resolve(dirname(importer), specifier) : '';
    if (!disk.fileExists(data)) return specifier;
    if (relative(options.rootDir!, data).startsWith('../')) return relativeSpecifier(outputOf(importer), data);
    if (outputOf(data) !== data) outputs.set(outputOf(data), disk.readFile(data)!);
    return specifier;
  });

  const sourceOf = new Map<string, string>();
  for (const file of own) {
    const [path, inner] = [outputOf(file.fileName), edited.get(file.fileName)];
    if (edited.has(path))
      throw new UsageError(`The output would replace the source file ${path}. Name another folder.`);
    if (sourceOf.has(path))
      throw new BuildError(`${sourceOf.get(path)} and ${file.fileName} would both become ${path}.`);
    sourceOf.set(path, file.fileName);
    const keep: ts.WriteFileCallback = (name, text) =>
      void outputs.set(name, inner && name.endsWith('.map') ? composed(name, text, inner.map()) : text);
    program.emit(file, keep, undefined, false, { before: [hoistAddedImports], after: [rename, markJsonImports] });
  }
  return outputs;
}
