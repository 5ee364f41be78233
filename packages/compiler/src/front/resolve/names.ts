/** Gives names their meanings. It reports nothing, so any expression may be asked about. */
import { INTRINSICS } from '../../ir/intrinsics.js';
import { collectAssumptions, assumeValue } from './assumptions.js';
import { constantOf, tableOf } from './constants.js';
import { entryOf, firstValueOf, runsAtLoad } from './load-time.js';
import { type Host, KERNEL, type Meaning, type Origin, refusal, type Scope, type World } from './meaning.js';
import { memberOf, superMember } from './members.js';
import {
  codeSymbolOf,
  exportedValueOf,
  isExportedEntry,
  isPackageCode,
  isPackageFile,
  lastValueOf,
  moduleSymbolOf,
  publicPathOf,
  requiredSymbolOf,
  valueSetFor,
} from './packages.js';
import { isBuiltInFile } from '../source/programs.js';
import { accessOf } from './roots.js';
import { declaredAnnotation, mayBeAbsent, shapeOf } from '../source/shapes.js';
import {
  assignedValue,
  contains,
  declaredName,
  followImports,
  hasBody,
  hasModifier,
  initializerOf,
  isAccess,
  isAmbient,
  isFunctionValue,
  plainName,
  symbolOf,
  thisContainer,
  typeNodeOf,
  unwrap,
} from '../source/syntax.js';
import { ts } from '../source/typescript.js';
import { assignmentsIn, assignmentsTo, isNeverReassigned, isWritten, usesOf } from '../source/usage.js';

const GLOBAL_CONSTANTS = new Map([
  ['undefined', undefined],
  ['NaN', NaN],
  ['Infinity', Infinity],
]);

/** `__require` is in `bigint-source.ts`. The others are missing from a program that is checked without the DOM. */
const ALWAYS_GLOBAL = ['__require', 'window', 'document', 'self'];

/** Gives `undefined` for an ordinary value, which exists only while the kernel runs. */
export function resolve(scope: Scope, expression: ts.Expression): Meaning | undefined {
  const node = lastValueOf(expression);
  if (scope.known?.has(node) || scope.known?.has(expression)) return undefined;
  const meaning = resolveNode(scope, node);
  const isReplaceable =
    (meaning?.kind === 'function' || meaning?.kind === 'made') &&
    isPackageCode(meaning.node) &&
    !isPackageCode(node) &&
    !ts.isExternalModule(meaning.node.getSourceFile());
  return isReplaceable ? checkedExport(scope.world, node, meaning) : meaning;
}

function resolveNode(scope: Scope, node: ts.Expression): Meaning | undefined {
  if (ts.isIdentifier(node)) return resolveName(scope, node);
  if (node.kind === ts.SyntaxKind.ThisKeyword) return selfAt(scope, node);
  if (isAccess(node)) return resolveAccess(scope, node);
  if (!ts.isCallExpression(node)) return undefined;
  const required = requiredSymbolOf(scope.world, node);
  if (!required) return resolveBind(scope, node);
  return meaningOfSymbol(scope.world, required, node.getText(), { head: node.expression as ts.Identifier, keys: [] });
}

/** Any code can assign to a CommonJS module's exports. The build sees some of it, and the call checks for the rest. */
function checkedExport(world: World, node: ts.Expression, meaning: Meaning & { node: ts.Node }): Meaning {
  const origin = originOf(node);
  if (!origin || isWritten(node)) return meaning;
  const isSame = (other: Meaning | undefined): boolean => !!other && 'node' in other && other.node === meaning.node;
  const isAssigned = world.program
    .getSourceFiles()
    .filter((file) => !isPackageFile(file))
    .flatMap((file) => assignmentsIn(file, origin.keys.at(-1) ?? node.getText()))
    .some((target) => isSame(collectAssumptions(world, () => resolveNode({ world }, target))[0]));
  if (isAssigned) return refusal('changing-function', node.getText());
  world.assumptions.push({ name: node.getText(), origin, check: { is: 'unchanged', property: '' } });
  return meaning;
}

/** For a name and the properties after it. */
export function originOf(expression: ts.Expression): Origin | undefined {
  const node = unwrap(expression);
  if (ts.isIdentifier(node)) return { head: node, keys: [] };
  const object = ts.isPropertyAccessExpression(node) ? originOf(node.expression) : undefined;
  return object && { ...object, keys: [...object.keys, (node as ts.PropertyAccessExpression).name.text] };
}

export function selfAt({ owner, self }: Scope, node: ts.Node): Meaning | undefined {
  const container = thisContainer(node);
  return owner && (container === owner || (ts.isArrowFunction(owner) && container === thisContainer(owner)))
    ? self
    : undefined;
}

function resolveAccess(scope: Scope, node: ts.AccessExpression): Meaning | undefined {
  const isSuper = node.expression.kind === ts.SyntaxKind.SuperKeyword;
  const object = isSuper ? undefined : resolve(scope, node.expression);
  if (!object && !isSuper) return undefined;
  const name = ts.isPropertyAccessExpression(node) ? node.name : undefined;
  const key = ts.isPropertyAccessExpression(node) ? node.name.text : constantOf(scope, node.argumentExpression)?.value;
  if (key === undefined) return undefined;
  if (!object) return superMember(scope, node, String(key));
  const member = memberOf(scope.world, object, String(key), name);
  const isKnown = member && member.kind !== 'host' && member.kind !== 'refusal';
  return isKnown ? member : (packageFunctionAt(scope.world, node) ?? member);
}

function packageFunctionAt(world: World, node: ts.AccessExpression): Meaning | undefined {
  const entry = entryOf(world, node);
  if (!entry || ts.isAccessor(entry)) return undefined;
  const name = node.getText();
  const meaning: Meaning | undefined = hasBody(entry)
    ? { kind: 'function', node: entry, name }
    : fixedMeaning({ world }, entry, name);
  return meaning?.kind === 'function' || meaning?.kind === 'made' || meaning?.kind === 'global' ? meaning : undefined;
}

/** `this.f.bind(this)`. */
function resolveBind(scope: Scope, call: ts.CallExpression): Meaning | undefined {
  const callee = unwrap(call.expression);
  if (!ts.isPropertyAccessExpression(callee) || callee.name.text !== 'bind' || call.arguments.length !== 1) return;
  const target = resolve(scope, callee.expression);
  const self = resolve(scope, call.arguments[0]);
  if (target?.kind !== 'function' || self?.kind !== 'kernel') return undefined;
  return target.bound ? target : { ...target, self, bound: true };
}

function isLocal({ owner }: Scope, declaration: ts.Node): boolean {
  return !!owner && declaration !== owner && contains(owner, declaration);
}

function resolveName(scope: Scope, name: ts.Identifier): Meaning | undefined {
  const { checker } = scope.world;
  if (name.text === 'arguments') return undefined;
  const binding = symbolOf(checker, name);
  const declaration = binding?.valueDeclaration;
  // Old code makes sure of `undefined` with a parameter that it never passes.
  if (
    name.text === 'undefined' &&
    declaration &&
    ts.isParameter(declaration) &&
    runsAtLoad(declaration) &&
    !firstValueOf(declaration)
  )
    return { kind: 'constant', value: undefined };
  if (declaration && isLocal(scope, declaration) && !ts.isEnumDeclaration(declaration)) {
    return ts.isFunctionExpression(declaration) ? undefined : aliasOf(scope, declaration);
  }
  const module = name.text === 'exports' && isPackageCode(name) && moduleSymbolOf(name.getSourceFile());
  const code = module || (binding && codeSymbolOf(scope.world, binding));
  const inPackage = code && meaningOfSymbol(scope.world, code, name.text, { head: name, keys: [] });
  // A package's data has better types in its declarations.
  if (inPackage && (inPackage.kind !== 'host' || isPackageCode(name))) return inPackage;
  const isGlobal = !binding?.declarations?.length || (!!declaration && isGlobalDeclaration(declaration));
  if (isGlobal && GLOBAL_CONSTANTS.has(name.text)) return { kind: 'constant', value: GLOBAL_CONSTANTS.get(name.text) };
  if (!binding && !(name.text in globalThis) && !ALWAYS_GLOBAL.includes(name.text))
    return refusal('unknown-name', name.text);
  if (!binding || isGlobal) return { kind: 'global', name: name.text };
  return meaningOfSymbol(scope.world, followImports(checker, binding), name.text, { head: name, keys: [] });
}

function isGlobalDeclaration(declaration: ts.Declaration): boolean {
  const file = declaration.getSourceFile();
  return (
    (isBuiltInFile(file.fileName) && file.isDeclarationFile) ||
    (file.isDeclarationFile && declaredName(declaration) === 'console')
  );
}

/** What a variable, parameter or destructured name starts as, if it is never given anything else. */
function boundMeaning(scope: Scope, declaration: ts.Node): Meaning | undefined {
  if (scope.kernelParameters?.includes(declaration)) return KERNEL;
  if (!ts.isVariableDeclaration(declaration) && !ts.isBindingElement(declaration)) return undefined;
  if (!isNeverReassigned(scope.world.checker, declaration)) return undefined;
  if (ts.isVariableDeclaration(declaration)) {
    const value = declaration.initializer && unwrap(declaration.initializer);
    return value && (ts.isStringLiteralLike(value) ? constantOf(scope, value) : resolve(scope, value));
  }
  if (!ts.isObjectBindingPattern(declaration.parent) || declaration.dotDotDotToken || declaration.initializer) return;
  const object = boundMeaning(scope, declaration.parent.parent);
  const key = plainName(declaration.propertyName ?? declaration.name);
  return object && key !== undefined ? memberOf(scope.world, object, key) : undefined;
}

/** Whether a local that holds this is only another name for it, and needs no variable. */
export function isAliasable(world: World, meaning: Meaning): boolean {
  if (meaning.kind === 'host') return meaning.optional || shapeOf(world.checker, meaning.type).kind === 'object';
  if (meaning.kind === 'constant') return typeof meaning.value === 'string';
  return meaning.kind === 'kernel' || meaning.kind === 'global' || meaning.kind === 'container';
}

export function aliasOf(scope: Scope, declaration: ts.Node): Meaning | undefined {
  const { localAliases } = scope;
  if (localAliases && !localAliases.has(declaration)) {
    localAliases.set(declaration, undefined);
    const meaning = boundMeaning(scope, declaration);
    if (meaning && isAliasable(scope.world, meaning)) localAliases.set(declaration, meaning);
  }
  return localAliases?.get(declaration);
}

const INTRINSIC_FILES = /\/packages\/(format\/src|compiler\/src\/library)\/intrinsics\.ts$/;

function isIntrinsic(declaration: ts.Declaration, name: string): boolean {
  return Object.hasOwn(INTRINSICS, name) && INTRINSIC_FILES.test(declaration.getSourceFile().fileName);
}

/** The meaning of something declared outside the kernel, which `origin` reaches. */
export function meaningOfSymbol(world: World, symbol: ts.Symbol, name: string, origin: Origin): Meaning {
  const declaration = symbol.declarations?.find(hasBody) ?? symbol.valueDeclaration;
  if (!declaration) return hostOf(world, symbol, name, origin, []);
  const exported = exportedValueOf(symbol);
  const value = exported && fixedMeaning({ world }, exported, name);
  if (value) return value;
  if (isIntrinsic(declaration, symbol.name)) return { kind: 'global', name: `intrinsic.${symbol.name}` };
  if (ts.isEnumMember(declaration)) {
    const value = world.checker.getConstantValue(declaration);
    return value === undefined ? hostOf(world, symbol, name, origin, []) : { kind: 'constant', value };
  }
  if (hasBody(declaration)) {
    if (!isNeverReassigned(world.checker, declaration)) return refusal('changing-function', name);
    return { kind: 'function', node: declaration, name: declaredName(declaration) ?? name };
  }
  if (symbol.flags & ts.SymbolFlags.Function) return refusal('foreign-call', name);
  if (symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Enum | ts.SymbolFlags.ValueModule)) {
    return { kind: 'container', name, symbol, origin };
  }
  return variableMeaning(world, symbol, declaration, name, origin);
}

/** Code anywhere can assign to a namespace's `export let`, and a `var` may be read before its initialiser runs. */
function keepsItsValue(world: World, declaration: ts.Declaration): boolean {
  if (ts.isExportAssignment(declaration)) return true;
  if (isExportedEntry(declaration)) return assignmentsTo(world.program, [declaration]).length === 0;
  if (ts.isParameter(declaration)) return runsAtLoad(declaration) && isNeverReassigned(world.checker, declaration);
  if (!ts.isVariableDeclaration(declaration) && !ts.isBindingElement(declaration)) return false;
  if (ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const) return true;
  const block = ts.findAncestor(declaration, ts.isVariableStatement)?.parent;
  const isOutermost = !!block && (ts.isSourceFile(block) || (ts.isFunctionLike(block.parent) && runsAtLoad(block)));
  return isOutermost && !isAmbient(declaration) && isNeverReassigned(world.checker, declaration);
}

function variableMeaning(
  world: World,
  symbol: ts.Symbol,
  declaration: ts.Declaration,
  name: string,
  origin: Origin,
): Meaning {
  const fixed = keepsItsValue(world, declaration);
  if (fixed && !world.outerVariables.has(declaration)) {
    world.outerVariables.set(declaration, undefined);
    const [known, assumed] = collectAssumptions(world, () =>
      ts.isBindingElement(declaration)
        ? boundMeaning({ world }, declaration)
        : (fixedMeaning({ world }, declaration, name) ?? scratchMeaning(world, declaration, name, origin)),
    );
    if (known?.kind !== 'host' && known?.kind !== 'getter') world.outerVariables.set(declaration, [known, assumed]);
  }
  const [known, assumed = []] = world.outerVariables.get(declaration) ?? [];
  const usual = !fixed && isPackageCode(declaration) ? usualMeaning(world, declaration, name) : undefined;
  if (usual && assumeValue(world, name, origin, usual)) return usual;
  if (!known) {
    const sources = [initializerOf(declaration), ...(fixed ? [] : assignedValues(world, declaration))];
    return { ...hostOf(world, symbol, name, origin, sources), fixed };
  }
  // The variable keeps what it was made from, whatever has become of that since.
  const isDoubtful = assumed.length > 0 || (known.kind === 'table' && known.mayChange);
  if (isDoubtful && !assumeValue(world, name, origin, known)) world.assumptions.push(...assumed);
  return known;
}

/** An object or an array that a package keeps for its functions to work in. Lowering checks that they keep nothing in it. */
function scratchMeaning(world: World, declaration: ts.Declaration, name: string, origin: Origin): Meaning | undefined {
  if (!ts.isVariableDeclaration(declaration) || !ts.isIdentifier(declaration.name) || !runsAtLoad(declaration)) return;
  const node = declaration.initializer && unwrap(declaration.initializer);
  if (!node || (!ts.isNewExpression(node) && !ts.isCallExpression(node))) return undefined;
  const isObject = ts.isNewExpression(node) && resolve({ world }, node.expression)?.kind === 'container';
  const symbol = symbolOf(world.checker, declaration.name)!;
  if (
    isObject
      ? publicPathOf(world, symbol)
      : typeof origin.head === 'string' || !isPackageCode(origin.head) || accessOf(world, origin)
  )
    return;
  const users = new Set(usesOf(world.checker, declaration.name).map((use) => ts.findAncestor(use, ts.isFunctionLike)));
  const isOwn = users.size === 1 && !users.has(undefined) && !hasModifier(declaration, ts.ModifierFlags.Export);
  return { kind: 'made', name, node, scratch: isOwn ? 'own' : 'shared' };
}

/** A call such as `easeElastic.period(0.4)`, which makes one of a package's functions from another, with constants. */
export function remakesFunction(scope: Scope, node: ts.Expression): boolean {
  if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return false;
  const source = unwrap(node.expression.expression);
  const meaning = resolve(scope, source);
  return (
    ((meaning?.kind === 'made' && !meaning.scratch) || remakesFunction(scope, source)) &&
    node.arguments.every((each) => constantOf(scope, each))
  );
}

/** A package's setting that holds one of the language's own, such as the type of its arrays. */
function usualMeaning(world: World, declaration: ts.Declaration, name: string): Meaning | undefined {
  if (!ts.isVariableDeclaration(declaration) || !ts.isIdentifier(declaration.name)) return undefined;
  const given = valueSetFor(world, usesOf(world.checker, declaration.name));
  const meaning = (given && resolve({ world }, given)) ?? fixedMeaning({ world }, declaration, name);
  return meaning?.kind === 'global' ? meaning : undefined;
}

function assignedValues(world: World, declaration: ts.Declaration): (ts.Expression | undefined)[] {
  const name = ts.getNameOfDeclaration(declaration);
  if (!name || !ts.isIdentifier(name) || isAmbient(declaration)) return [];
  return usesOf(world.checker, name).map(assignedValue);
}

/** What the build knows of a declaration that keeps its initial value: a function, a constant, a table or an alias. */
export function fixedMeaning(scope: Scope, declaration: ts.Declaration, name: string): Meaning | undefined {
  const initializer = firstValueOf(declaration);
  if (!initializer) return undefined;
  let value = lastValueOf(initializer);
  while (ts.isConditionalExpression(value)) {
    const test = constantOf(scope, value.condition);
    if (!test) return undefined;
    value = lastValueOf(test.value ? value.whenTrue : value.whenFalse);
  }
  const makesFunction =
    ts.isCallExpression(value) &&
    (isPackageCode(value) ? !requiredSymbolOf(scope.world, value) : remakesFunction(scope, value)) &&
    scope.world.checker.getTypeAtLocation(value).getCallSignatures().length > 0;
  if (makesFunction) return { kind: 'made', name, node: value };
  if (isFunctionValue(value))
    return { kind: 'function', node: value, name, self: scope.self, bound: ts.isArrowFunction(value) };
  if (ts.isClassExpression(value)) return undefined;

  const constant = constantOf(scope, value === unwrap(initializer) ? initializer : value);
  if (constant)
    return { ...constant, annotation: declaredAnnotation(scope.world.checker, declaration) ?? constant.annotation };
  const meaning = tableOf(scope, declaration, name) ?? resolve(scope, value);
  if (meaning?.kind === 'function') return meaning.bound ? meaning : { ...meaning, self: scope.self };
  return meaning?.kind === 'host' || meaning?.kind === 'getter' || meaning?.kind === 'refusal' ? undefined : meaning;
}

/** A value without a type of its own, as `any` or in plain JavaScript, takes that of what it is given. */
export function hostOf(
  { checker, unresolvedTypes }: World,
  symbol: ts.Symbol | undefined,
  name: string,
  origin: Origin,
  given: readonly (ts.Expression | undefined)[],
): Host {
  const sources = given.filter((source) => source !== undefined);
  const isTyped = (candidate: ts.Type): boolean => shapeOf(checker, candidate).kind !== 'untyped';
  const declared = symbol ? checker.getTypeOfSymbol(symbol) : checker.getAnyType();
  const written = symbol?.valueDeclaration && typeNodeOf(symbol.valueDeclaration);
  if (written && written.kind !== ts.SyntaxKind.AnyKeyword && !isTyped(declared)) unresolvedTypes.add(name);
  const type = isTyped(declared)
    ? declared
    : (sources.map((each) => checker.getTypeAtLocation(each)).find(isTyped) ?? declared);
  return {
    kind: 'host',
    name,
    origin,
    path: [],
    type,
    optional: mayBeAbsent(type),
    sources,
    declaration: symbol?.valueDeclaration,
    fixed: false,
  };
}
