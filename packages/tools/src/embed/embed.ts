/** Writes descriptors and accessors into a file's text, with a source map. */
import { dirname, relative, resolve } from 'pathe';
import { type Addition, type CompiledFile, isStamp } from '../../../compiler/src/front/compiled.js';
import { classesIn } from '../../../compiler/src/front/source/ordinals.js';
import { isPrologue } from '../../../compiler/src/front/source/syntax.js';
import { ts } from '../../../compiler/src/front/source/typescript.js';
import type { EmittedJs } from '../../../compiler/src/targets/js/index.js';
import { getOrAdd } from '../../../format/src/maps.js';
import { inComponent, isComponent, languageOf, scriptsOf } from './components.js';
import { descriptorMethod, sharedPart, type Surroundings } from './descriptor.js';
import { functionInsertions } from './functions.js';
import { quote } from './literals.js';
import { accessorName, accessorSource } from './accessors.js';
import { type Edited, edit, type Edits, type Insertion } from './source-map.js';
import { stampInsertion } from './stamps.js';
import { uncheckedAppendix, uncheckedInsertion } from './unchecked.js';

export interface EmbedOptions {
  readonly root: string;
  /** Turns the relative path of a source file into what imports it. Default: the path itself. */
  readonly specifier?: (path: string) => string;
  /** The result is type-checked, as webpack's ts-loader does. */
  readonly typeChecked?: boolean;
}

/** The start of each name that a descriptor imports. */
export const IMPORT_PREFIX = '__runwideImport';

export function relativeSpecifier(importer: string, file: string): string {
  const path = relative(dirname(importer), file);
  return path.startsWith('../') ? path : `./${path}`;
}

function parseScripts(path: string, text: string): ts.SourceFile {
  const [name, scripts] = isComponent(path) ? [path + languageOf(text), scriptsOf(text)] : [path, text];
  return ts.createSourceFile(name, scripts, ts.ScriptTarget.ESNext, true);
}

function isCommonJs(path: string, text: string): boolean {
  if (!/\.c?js$/.test(path) || /(^|[;}])\s*(import\s*[\w{*'"$]|export\b)/m.test(text)) return false;
  return /\brequire\s*\(|\bexports\b/.test(text);
}

/** One insertion for each place, so that one directive covers it. */
function joined(insertions: readonly Insertion[]): Insertion[] {
  const texts = new Map<number, string>();
  for (const { offset, text } of insertions) texts.set(offset, (texts.get(offset) ?? '') + text);
  return [...texts].map(([offset, text]) => ({ offset, text }));
}

/** Makes some calls once the file has its imports. One that is too early there is made when it is needed. */
function earlyInsertions({ statements }: ts.SourceFile, calls: readonly string[]): Insertion[] {
  const isHead = (each: ts.Statement): boolean =>
    isPrologue(each) || (ts.isVariableStatement(each) && /^[^=]*=\s*require\s*\(/.test(each.getText()));
  const offset = statements.find((each) => !isHead(each))?.getStart();
  return offset === undefined ? [] : calls.map((call) => ({ offset, text: `;try { ${call}; } catch {} ` }));
}

/** `additions` are those that any file's kernels need in this one. */
export function embed(
  path: string,
  text: string,
  { kernels, sources }: Omit<CompiledFile, 'diagnostics'>,
  additions: readonly Addition[],
  { root, specifier = (each) => each, typeChecked = false }: EmbedOptions,
): Edited {
  const imports = new Map<string, string>();
  const format = isComponent(path) ? 'component' : isCommonJs(path, text) ? 'commonjs' : 'module';
  const constants = new Map<string, string>();
  const early = new Set<string>();
  function packageName(name: string, exported: string): string {
    const from = quote(name);
    if (format === 'commonjs') return `require(${from}).${exported}`;
    const key = `${exported} as # } from ${from}`;
    return getOrAdd(imports, key, () => `${IMPORT_PREFIX}${imports.size}`);
  }
  const surroundings: Surroundings = {
    root,
    path,
    typeChecked: typeChecked && /\.[cm]?tsx?$/.test(path),
    importName: (file, exported) =>
      file === path ? exported : packageName(specifier(relativeSpecifier(path, file)), exported),
    packageName,
    once(expression) {
      if (!constants.has(expression)) constants.set(expression, `__runwideOnce${constants.size}`);
      return `${constants.get(expression)}()`;
    },
    early(expression) {
      early.add(surroundings.once(expression));
      return surroundings.once(expression);
    },
  };
  const file = parseScripts(path, text);
  const wanted = additions.filter((each) => !isStamp(each));
  const stamps = new Map(
    additions
      .filter(isStamp)
      .filter((each) => each.in !== 'function')
      .map((stamp) => [stamp.mark, stamp]),
  );
  const unique = [...new Map(wanted.map((accessor) => [accessorName(root, accessor), accessor])).values()];
  const members = [
    ...kernels.map((kernel) => ({ ordinal: kernel.ordinal, source: descriptorMethod(kernel, surroundings) })),
    ...unique.flatMap((each) => (each.in === 'class' ? [{ ...each, source: accessorSource(root, each, format) }] : [])),
  ];
  const unmapped = (code: string): EmittedJs => ({ code, mappings: [] });
  // The semicolon ends a last field that has none.
  const insertions = [
    ...members.map(({ ordinal, source }) => ({ offset: classesIn(file)[ordinal].end - 1, text: `;${source} ` })),
    ...[...stamps.values()].map((stamp) => stampInsertion(file, stamp)),
  ];
  const carried = functionInsertions(
    file,
    additions.filter((each) => each.in === 'function'),
    surroundings,
  );
  if (format !== 'component') carried.unshift(...earlyInsertions(file, [...early]));
  const accessors = unique.flatMap((each) => (each.in === 'module' ? [accessorSource(root, each, format)] : []));
  const appendices = [
    ...kernels.flatMap((kernel) => (kernel.kind === 'converted' ? [sharedPart(kernel)] : [])),
    ...(format === 'component' ? [] : accessors.map(unmapped)),
    ...[...constants].map(([expression, name]) =>
      unmapped(`var ${name}Made; function ${name}() { return ${name}Made ??= ${expression}; }`),
    ),
    ...[...imports].map(([key, name]) => unmapped(`import { ${key.replace('#', name)};`)),
  ];
  const edits: Edits = {
    path,
    text,
    insertions: typeChecked
      ? joined([...carried, ...insertions]).flatMap((each) => uncheckedInsertion(text, each))
      : [...carried, ...insertions],
    appendices: typeChecked ? appendices.map(uncheckedAppendix) : appendices,
    sourceOf: (name) => {
      const file = resolve(root, name);
      return { path: file, text: sources.get(file) };
    },
  };
  return edit(format === 'component' ? inComponent(edits, accessors) : edits);
}
