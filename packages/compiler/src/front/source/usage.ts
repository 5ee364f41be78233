/** Whether a variable, a property or an array's contents can change. Any doubt counts as a change. */
import { getOrAdd, pushTo } from '../../../../format/src/maps.js';
import type { Origin } from '../resolve/meaning.js';
import { isPackageFile } from '../resolve/packages.js';
import {
  forEachDescendant,
  hasBody,
  hasModifier,
  isAccess,
  isAssignmentOperator,
  isUpdate,
  literalKey,
  plainName,
  symbolOf,
  unwrap,
  wrapperOf,
} from './syntax.js';
import { ts } from './typescript.js';

interface FileIndex {
  readonly identifiers: Map<string, ts.Identifier[]>;
  readonly assignedProperties: Map<string, ts.AccessExpression[]>;
}

const indexes = new WeakMap<ts.SourceFile, FileIndex>();

function indexOf(file: ts.SourceFile): FileIndex {
  const known = indexes.get(file);
  if (known) return known;
  const index: FileIndex = { identifiers: new Map(), assignedProperties: new Map() };
  forEachDescendant(file, (node) => {
    if (ts.isIdentifier(node)) pushTo(index.identifiers, node.text, node);
    if (!isAccess(node) || !isWritten(node)) return;
    const key = ts.isPropertyAccessExpression(node) ? node.name.text : literalKey(node.argumentExpression);
    if (key !== undefined) pushTo(index.assignedProperties, key, node);
  });
  indexes.set(file, index);
  return index;
}

/** Whether an expression is the target of an assignment, directly or inside a pattern. */
export function isWritten(expression: ts.Node): boolean {
  const node = wrapperOf(expression);
  const { parent } = node;
  if (ts.isBinaryExpression(parent)) return parent.left === node && isAssignmentOperator(parent.operatorToken.kind);
  if (ts.isForInStatement(parent) || ts.isForOfStatement(parent)) return parent.initializer === node;
  if (ts.isArrayLiteralExpression(parent) || ts.isSpreadElement(parent)) return isWritten(parent);
  if (ts.isPropertyAssignment(parent)) return parent.initializer === node && isWritten(parent.parent);
  if (ts.isShorthandPropertyAssignment(parent)) return parent.name === node && isWritten(parent.parent);
  if (ts.isSpreadAssignment(parent)) return isWritten(parent.parent);
  return isUpdate(parent) || ts.isDeleteExpression(parent);
}

/** The uses of a name in its own file. */
export function usesOf(checker: ts.TypeChecker, name: ts.Identifier): ts.Identifier[] {
  const symbol = symbolOf(checker, name);
  const isBlockScoped =
    ts.isVariableDeclaration(name.parent) && ts.getCombinedNodeFlags(name.parent) & ts.NodeFlags.BlockScoped;
  const isScope = (node: ts.Node): boolean =>
    ts.isFunctionLike(node) || (!!isBlockScoped && (ts.isBlock(node) || ts.isIterationStatement(node, false)));
  const scope = ts.findAncestor(name.parent.parent, isScope) ?? name.getSourceFile();
  return (indexOf(name.getSourceFile()).identifiers.get(name.text) ?? [])
    .filter((each) => each !== name && each.pos >= scope.pos && each.end <= scope.end)
    .filter((each) => !(ts.isPropertyAccessExpression(each.parent) && each.parent.name === each))
    .filter((each) => ts.isExportAssignment(each.parent) || symbolOf(checker, each) === symbol);
}

/** Cached, since every use of a name asks, and the answer depends only on its file. */
const keepsValue = new WeakMap<ts.Identifier, boolean>();

/** Whether a variable, parameter or function keeps its first value. Other modules cannot assign to it. */
export function isNeverReassigned(checker: ts.TypeChecker, declaration: ts.NamedDeclaration): boolean {
  if (ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const) return true;
  const { name } = declaration;
  if (!name || !ts.isIdentifier(name)) return true;
  const redeclares = (use: ts.Node): boolean => ts.isVariableDeclaration(use.parent) && use.parent.name === use;
  return getOrAdd(keepsValue, name, () => !usesOf(checker, name).some((use) => isWritten(use) || redeclares(use)));
}

/** The places in a file that assign to any property with this name. */
export function assignmentsIn(file: ts.SourceFile, key: string): readonly ts.AccessExpression[] {
  return indexOf(file).assignedProperties.get(key) ?? [];
}

/** The assignments, anywhere in the program's sources, to a property that one of these declares. */
export function assignmentsTo(program: ts.Program, declarations: readonly ts.Declaration[]): ts.AccessExpression[] {
  const checker = program.getTypeChecker();
  const key = plainName(ts.getNameOfDeclaration(declarations[0]));
  // A package cannot mean the project's classes, and its own code seldom has the types to show that.
  const mayMean = (file: ts.SourceFile): boolean =>
    !isPackageFile(file) || isPackageFile(declarations[0].getSourceFile());
  return program
    .getSourceFiles()
    .filter((file) => !file.isDeclarationFile && mayMean(file))
    .flatMap((file) => assignmentsIn(file, key ?? ''))
    .filter((target) => {
      const name = ts.isPropertyAccessExpression(target) ? target.name : target.argumentExpression;
      const found = checker.getSymbolAtLocation(name)?.declarations;
      return !found || found.some((each) => declarations.includes(each));
    });
}

const READING_METHODS = new Set([
  ...['at', 'concat', 'entries', 'includes', 'indexOf', 'join', 'lastIndexOf'],
  ...['slice', 'toReversed', 'toSorted', 'toString'],
]);

/** These give the array itself to their callback, as the argument after this many. */
const VISITING_METHODS = new Map([
  ...['every', 'filter', 'find', 'findIndex', 'forEach', 'map', 'some'].map((name) => [name, 2] as const),
  ['reduce', 3],
]);

function methodOnlyReads(access: ts.PropertyAccessExpression): boolean {
  const { parent, name } = access;
  if (name.text === 'length' || READING_METHODS.has(name.text)) return true;
  const callback = ts.isCallExpression(parent) ? parent.arguments[0] : undefined;
  if (!callback || !ts.isArrowFunction(callback) || callback.parameters.some((each) => each.dotDotDotToken))
    return false;
  return callback.parameters.length <= (VISITING_METHODS.get(name.text) ?? -1);
}

/** The parameter that receives an argument, if the callee is a plain function that cannot be replaced. */
function receivingParameter(checker: ts.TypeChecker, call: ts.CallExpression, argument: ts.Node): ts.Node | undefined {
  const callee = unwrap(call.expression);
  const declaration = ts.isIdentifier(callee) ? symbolOf(checker, callee)?.valueDeclaration : undefined;
  if (!declaration || !isNeverReassigned(checker, declaration) || call.arguments.some(ts.isSpreadElement)) return;
  const target = ts.isVariableDeclaration(declaration) ? declaration.initializer : declaration;
  const parameter =
    target && hasBody(target) ? target.parameters[call.arguments.indexOf(argument as never)] : undefined;
  return parameter?.dotDotDotToken ? undefined : parameter?.name;
}

/** Whether no code can change the elements of the array that a name holds. */
export function isOnlyRead(checker: ts.TypeChecker, name: ts.Node, seen = new Set<ts.Node>()): boolean {
  if (ts.isArrayBindingPattern(name) || seen.has(name)) return true;
  if (!ts.isIdentifier(name) || hasModifier(name.parent as ts.Declaration, ts.ModifierFlags.Export)) return false;
  seen.add(name);
  return usesOf(checker, name).every((use) => onlyReads(checker, use, seen));
}

/** Whether one use of an array leaves its elements as they are. */
export function onlyReads(checker: ts.TypeChecker, use: ts.Node, seen = new Set<ts.Node>()): boolean {
  const node = wrapperOf(use);
  const { parent } = node;
  if (isAccess(parent) && parent.expression === node && !isWritten(parent)) {
    return ts.isElementAccessExpression(parent) ? !literalKey(parent.argumentExpression) : methodOnlyReads(parent);
  }
  if (ts.isVariableDeclaration(parent)) return isOnlyRead(checker, parent.name, seen);
  if (ts.isCallExpression(parent)) {
    const parameter = receivingParameter(checker, parent, node);
    return !!parameter && isOnlyRead(checker, parameter, seen);
  }
  const iterates = ts.isForOfStatement(parent) || ts.isSpreadElement(parent);
  return (iterates && !isWritten(node)) || ts.isTypeQueryNode(parent);
}

function isPrimitive(checker: ts.TypeChecker, node: ts.Node): boolean {
  const flags = ts.TypeFlags.NumberLike | ts.TypeFlags.BooleanLike | ts.TypeFlags.StringLike;
  const type = checker.getTypeAtLocation(node);
  return (type.isUnion() ? type.types : [type]).every((each) => each.flags & flags);
}

/** Whether a variable's object never escapes: code only reads primitives from it, or calls its functions. */
export function isOnlyReadObject(checker: ts.TypeChecker, { head, keys }: Origin): boolean {
  const declaration =
    typeof head !== 'string' && keys.length === 0 ? symbolOf(checker, head)?.valueDeclaration : undefined;
  if (!declaration || !ts.isVariableDeclaration(declaration) || !ts.isIdentifier(declaration.name)) return false;
  if (hasModifier(declaration, ts.ModifierFlags.Export) || /\bthis\b/.test(declaration.getText())) return false;
  return usesOf(checker, declaration.name).every((use) => {
    let node = wrapperOf(use);
    if (ts.isTypeQueryNode(node.parent)) return true;
    while (isAccess(node.parent) && node.parent.expression === node) node = wrapperOf(node.parent);
    if (isWritten(node)) return false;
    const { parent } = node;
    if (ts.isCallExpression(parent) && parent.expression === node)
      return !checker.getSymbolAtLocation(node)?.valueDeclaration?.getSourceFile().isDeclarationFile;
    if (ts.isVariableDeclaration(parent) && !ts.isIdentifier(parent.name))
      return parent.name.elements.every((each) => ts.isOmittedExpression(each) || isPrimitive(checker, each.name));
    return isPrimitive(checker, node);
  });
}
