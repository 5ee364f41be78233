/** How the descriptor, which stands in the kernel's class body, gets at a host value. */
import { INSTANCE } from '../compiled.js';
import { type Excerpt, excerptOf } from './excerpts.js';
import type { Origin, World } from './meaning.js';
import { codeSymbolOf, exportOf, isPackageCode, publicPathOf } from './packages.js';
import { followImports, symbolOf } from '../source/syntax.js';
import { ts } from '../source/typescript.js';

export type Access =
  /** `text` means the same in the kernel's class. */
  | { readonly via: 'scope'; readonly text: string }
  /** Only this ancestor's body can evaluate `text`, so it gains a static method that does. */
  | { readonly via: 'class'; readonly owner: ts.ClassLikeDeclaration; readonly text: string }
  /** Only this file's top level can evaluate `text`, so it gains an export that does. */
  | { readonly via: 'module'; readonly file: ts.SourceFile; readonly text: string }
  /** `text` holds the properties to follow from an existing export. */
  | { readonly via: 'import'; readonly file: ts.SourceFile; readonly exported: string; readonly text: string }
  | { readonly via: 'package'; readonly specifier: string; readonly exported: string; readonly text: string }
  | { readonly via: 'excerpt'; readonly excerpt: Excerpt; readonly text: string };

export interface Root {
  readonly access: Access;
  /** More source to put after the value, such as ` ?? 0`. */
  readonly suffix: string;
  /** A function to pass all that to. */
  readonly through?: string;
}

/** Among an origin's first keys: the step to the prototype. */
export const PROTOTYPE = '[[Prototype]]';

export function propertyText(key: string, dot: '.' | '?.' = '.'): string {
  if (/^#?[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(key)) return dot + key;
  return `${dot === '.' ? '' : dot}[${JSON.stringify(key)}]`;
}

const pathText = (keys: readonly string[]): string => keys.map((key) => propertyText(key)).join('');

/** The variable that a name would refer to at a node, unless it is a global. */
function variableAt(checker: ts.TypeChecker, name: string, node: ts.Node): ts.Symbol | undefined {
  const symbol = checker.resolveName(
    name,
    node,
    ts.SymbolFlags.Value | ts.SymbolFlags.Alias | ts.SymbolFlags.ExportValue,
    true,
  );
  return symbol && checker.getExportSymbolOfSymbol(symbol);
}

function existingExport(
  { checker }: World,
  variable: ts.Symbol,
): { file: ts.SourceFile; exported: string } | undefined {
  const target = followImports(checker, variable);
  const file = target.valueDeclaration?.getSourceFile();
  const module = file && !file.isDeclarationFile ? checker.getSymbolAtLocation(file) : undefined;
  const found = module && checker.getExportsOfModule(module).find((each) => followImports(checker, each) === target);
  return file && found && { file, exported: found.name };
}

function accessInPackage(world: World, head: ts.Identifier, path: readonly string[]): Access | undefined {
  const { checker } = world;
  const binding = symbolOf(checker, head);
  let [symbol, keys] = [binding && (codeSymbolOf(world, binding) ?? followImports(checker, binding)), path];
  for (; symbol && symbol.flags & ts.SymbolFlags.ValueModule && keys.length > 0; keys = keys.slice(1)) {
    const member = exportOf(world, symbol, keys[0]);
    symbol = member && followImports(checker, member);
  }
  const [specifier, exported, ...rest] = (symbol && publicPathOf(world, symbol)) ?? [];
  if (specifier)
    return { via: 'package', specifier, exported: exported!, text: pathText([...(rest as string[]), ...keys]) };
  const excerpt = symbol?.valueDeclaration && excerptOf(checker, symbol.valueDeclaration);
  return excerpt && { via: 'excerpt', excerpt, text: pathText(keys) };
}

export function accessOf(world: World, { head, keys, privateTo }: Origin): Access | undefined {
  const { checker, kernel, home: node } = world;
  if (!node || (typeof head !== 'string' && head.text === 'require')) return undefined;
  if (head === 'this') return privateTo ? undefined : { via: 'scope', text: `this${pathText(keys)}` };
  const step = (text: string, key: string): string =>
    key === PROTOTYPE ? `globalThis.Object.getPrototypeOf(${text})` : text + propertyText(key);
  const text = keys.reduce(step, head === 'kernel' ? INSTANCE : head.text);
  const variable = head === 'kernel' ? undefined : symbolOf(checker, head);
  const isGlobal = head !== 'kernel' && !variableAt(checker, head.text, head);
  const sees = (place: ts.Node): boolean =>
    head === 'kernel' || variableAt(checker, head.text, place) === (isGlobal ? undefined : variable);
  const canRead = (owner: ts.Node): boolean =>
    (privateTo ?? owner) === owner && !owner.getSourceFile().isDeclarationFile && sees(owner);

  if (canRead(node)) return { via: 'scope', text };
  if (head !== 'kernel' && isPackageCode(head)) return privateTo ? undefined : accessInPackage(world, head, keys);
  const exported = variable && !privateTo ? existingExport(world, variable) : undefined;
  if (exported && exported.file !== world.file) return { via: 'import', ...exported, text: pathText(keys) };
  const owner = kernel?.chain.find(canRead);
  if (owner) return { via: 'class', owner, text };
  const file = head === 'kernel' || privateTo ? undefined : head.getSourceFile();
  return file && sees(file) ? { via: 'module', file, text } : undefined;
}

/** Tells two accesses apart. */
export function accessKey(access: Access): string {
  if (access.via === 'scope') return access.text;
  if (access.via === 'package' || access.via === 'excerpt') return JSON.stringify(access);
  if (access.via === 'class') return `${access.owner.getSourceFile().fileName}:${access.owner.pos}:${access.text}`;
  return `${access.file.fileName}:${access.via === 'import' ? access.exported : ''}:${access.text}`;
}
