/** Published packages. Their types come from their declarations, and their functions from their JavaScript. */
import type { World } from './meaning.js';
import { followImports, forEachDescendant, isAccess, symbolOf, unwrap } from '../source/syntax.js';
import { ts } from '../source/typescript.js';

export function isPackageFile({ fileName }: ts.SourceFile): boolean {
  return fileName.includes('/node_modules/');
}

export function isPackageCode(node: ts.Node): boolean {
  const file = node.getSourceFile();
  return isPackageFile(file) && !file.isDeclarationFile;
}

/** The symbol of an ES module, or of a CommonJS one, which the checker only gives through an import. */
export function moduleSymbolOf(file: ts.SourceFile): ts.Symbol | undefined {
  return (file as { symbol?: ts.Symbol }).symbol;
}

/** The module that an import or a re-export names, and the export. The whole module has no name. */
function importOf(declaration: ts.Declaration): [specifier: ts.Expression | undefined, name?: string] | undefined {
  if (ts.isImportSpecifier(declaration))
    return [declaration.parent.parent.parent.moduleSpecifier, (declaration.propertyName ?? declaration.name).text];
  if (ts.isExportSpecifier(declaration))
    return [declaration.parent.parent.moduleSpecifier, (declaration.propertyName ?? declaration.name).text];
  if (ts.isNamespaceImport(declaration)) return [declaration.parent.parent.moduleSpecifier];
  if (ts.isImportClause(declaration)) return [declaration.parent.moduleSpecifier, 'default'];
  const holder = ts.isBindingElement(declaration) ? declaration.parent.parent : declaration;
  const required = ts.isVariableDeclaration(holder) && holder.initializer && requiredBy(holder.initializer);
  if (!required) return undefined;
  return ts.isBindingElement(declaration)
    ? [required, (declaration.propertyName ?? declaration.name).getText()]
    : [required];
}

/** The helpers in which Babel, TypeScript and esbuild wrap a `require`. */
const INTEROP = /^_*(interopRequire(Wildcard|Default)|import(Star|Default)|toESM)\d*$/;

function requiredBy(expression: ts.Expression): ts.StringLiteralLike | undefined {
  const node = unwrap(expression);
  if (!ts.isCallExpression(node) || !ts.isIdentifier(node.expression) || node.arguments.length === 0) return undefined;
  const [first] = node.arguments;
  if (node.expression.text === 'require') return ts.isStringLiteralLike(first) ? first : undefined;
  return INTEROP.test(node.expression.text) ? requiredBy(first) : undefined;
}

/** What a call of `require` in a package's code gives. */
export function requiredSymbolOf(world: World, call: ts.CallExpression): ts.Symbol | undefined {
  const specifier = isPackageCode(call) && call.expression.getText() === 'require' && requiredBy(call);
  const file = specifier && world.codeOf(specifier);
  const module = file && moduleSymbolOf(file);
  return module ? followImports(world.checker, wholeOf(module)) : undefined;
}

function isExportsObject(node: ts.Node | undefined): boolean {
  return (
    !!node &&
    ts.isObjectLiteralExpression(node) &&
    ts.isBinaryExpression(node.parent) &&
    node.parent.left.getText() === 'module.exports'
  );
}

/** Whether it is an entry of a package's `module.exports = { … }`. */
export function isExportedEntry(declaration: ts.Declaration): boolean {
  return isPackageCode(declaration) && isExportsObject(declaration.parent);
}

/** What `require` gives. An object of exports counts as the module itself. */
function wholeOf(module: ts.Symbol): ts.Symbol {
  const whole = module.exports?.get(ts.InternalSymbolName.ExportEquals);
  return whole && !isExportsObject(exportedValueOf(whole)?.right) ? whole : module;
}

export function exportOf({ checker }: World, module: ts.Symbol, name: string): ts.Symbol | undefined {
  const whole = module.exports?.get(ts.InternalSymbolName.ExportEquals);
  const found =
    checker.tryGetMemberInModuleExports(name, module) ?? (whole && checker.getTypeOfSymbol(whole).getProperty(name));
  // The default of a CommonJS module is all that it exports.
  return found ?? (name === 'default' ? wholeOf(module) : undefined);
}

/** What an import stands for in a package's JavaScript, through any re-exports of the project's own. */
export function codeSymbolOf(world: World, binding: ts.Symbol): ts.Symbol | undefined {
  const { checker } = world;
  const seen = new Set<ts.Symbol>();
  for (let symbol: ts.Symbol | undefined = binding; symbol && !seen.has(symbol);) {
    seen.add(symbol);
    const [specifier, name] = (symbol.declarations?.[0] && importOf(symbol.declarations[0])) ?? [];
    const isForeign = specifier && ts.isStringLiteralLike(specifier) && !/^runwide($|\/)/.test(specifier.text);
    const file = isForeign ? world.codeOf(specifier) : undefined;
    const module = file && moduleSymbolOf(file);
    if (module) {
      if (!isPackageFile(specifier!.getSourceFile()))
        world.packages.set((specifier as ts.StringLiteralLike).text, module);
      const found = name === undefined ? wholeOf(module) : exportOf(world, module, name);
      return found && followImports(checker, found);
    }
    symbol = symbol.flags & ts.SymbolFlags.Alias ? checker.getImmediateAliasedSymbol(symbol) : undefined;
  }
  return undefined;
}

/** How the project can import a package's variable: the specifier, an export, and for a namespace its member. */
export function publicPathOf(world: World, variable: ts.Symbol): [specifier: string, ...keys: string[]] | undefined {
  const { checker } = world;
  const search = (module: ts.Symbol, depth: number): string[] | undefined => {
    for (const each of checker.getExportsOfModule(module)) {
      const target = followImports(checker, each);
      if (target === variable) return [each.name];
      const inner = depth > 0 && target.flags & ts.SymbolFlags.ValueModule ? search(target, depth - 1) : undefined;
      if (inner) return [each.name, ...inner];
    }
    return undefined;
  };
  for (const [specifier, module] of world.packages) {
    const keys = search(module, 1);
    if (keys) return [specifier, ...keys];
  }
  return undefined;
}

function packageImportsOf({ program }: World): ts.StringLiteral[] {
  return program
    .getSourceFiles()
    .flatMap((file) => (isPackageFile(file) ? [] : file.statements.filter(ts.isImportDeclaration)))
    .map(({ moduleSpecifier }) => moduleSpecifier as ts.StringLiteral)
    .filter(({ text }) => !/^(\.|runwide($|\/))/.test(text));
}

/** The JavaScript of a class that a package of the project's exports. `declared` is that, or its declaration. */
export function exportedClassOf(world: World, declared: ts.ClassLikeDeclaration): ts.ClassLikeDeclaration | undefined {
  const { checker, packageClasses } = world;
  if (packageClasses.has(declared)) return packageClasses.get(declared);
  const classOf = (symbol: ts.Symbol | undefined): ts.ClassLikeDeclaration | undefined =>
    symbol && followImports(checker, symbol).declarations?.find(ts.isClassLike);
  packageClasses.set(declared, undefined);
  for (const specifier of packageImportsOf(world)) {
    const codeModule = (): ts.Symbol | undefined => {
      const file = world.codeOf(specifier);
      return file && moduleSymbolOf(file);
    };
    const known = isPackageCode(declared) ? world.packages.get(specifier.text) : undefined;
    const types = known ?? checker.getSymbolAtLocation(specifier);
    const name = types && checker.getExportsOfModule(types).find((each) => classOf(each) === declared)?.name;
    const module = name && codeModule();
    const found = module && classOf(exportOf(world, module, name));
    if (!found || !found.name) continue;
    world.packages.set(specifier.text, module);
    packageClasses.set(declared, found);
    break;
  }
  return packageClasses.get(declared);
}

/** The one value that a CommonJS module gives an export. Compilers first set it to `void 0`. */
export function exportedValueOf({ declarations = [] }: ts.Symbol): ts.BinaryExpression | undefined {
  const assignments = declarations.flatMap((declaration) => {
    const node = isAccess(declaration) ? declaration.parent : declaration;
    return ts.isBinaryExpression(node) && isPackageCode(node) && !ts.isVoidExpression(lastValueOf(node.right))
      ? [node]
      : [];
  });
  return assignments.length === 1 && !ts.findAncestor(assignments[0], ts.isFunctionLike) ? assignments[0] : undefined;
}

/** The `c` of `a = b = c`, and of `(0, c)`. */
export function lastValueOf(expression: ts.Expression): ts.Expression {
  const node = unwrap(expression);
  if (!ts.isBinaryExpression(node)) return node;
  const isExport =
    node.operatorToken.kind === ts.SyntaxKind.EqualsToken && /^(module\.)?exports\b/.test(node.left.getText());
  const isBare = node.operatorToken.kind === ts.SyntaxKind.CommaToken && ts.isNumericLiteral(node.left);
  return isExport || isBare ? lastValueOf(node.right) : node;
}

/**
 * The value that the project gives a package's variable through a setter, as in `setMatrixArrayType(Array)`. It is only
 * a guess at what to compile in, which the call checks.
 */
export function valueSetFor({ checker, program }: World, uses: readonly ts.Identifier[]): ts.Expression | undefined {
  const setters = uses.flatMap(({ parent }) => {
    const given =
      ts.isBinaryExpression(parent) &&
      ts.isIdentifier(parent.right) &&
      symbolOf(checker, parent.right)?.valueDeclaration;
    return given && ts.isParameter(given) && given.parent.parameters[0] === given ? [given.parent.name?.getText()] : [];
  });
  let found: ts.Expression | undefined;
  for (const file of program.getSourceFiles()) {
    if (isPackageFile(file) || !setters.some((name) => name && file.text.includes(name))) continue;
    forEachDescendant(file, (node) => {
      if (
        ts.isCallExpression(node) &&
        setters.includes(node.expression.getLastToken()?.getText() ?? node.expression.getText())
      )
        found = node.arguments[0];
    });
  }
  return found;
}
