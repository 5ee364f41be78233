/** Variables, the targets of assignments, and destructuring. */
import { getOrAdd } from '../../../../format/src/maps.js';
import type { Binding, Expression, Pattern, Place, Statement } from '../../../../format/src/tree/nodes.js';
import { checkDefault } from './absence.js';
import type { Frame } from './builder.js';
import { tableOf } from '../resolve/constants.js';
import { convertExpression } from './expressions.js';
import type { Meaning } from '../resolve/meaning.js';
import { memberOf } from '../resolve/members.js';
import { withDefault } from './optional.js';
import { aliasOf, isAliasable, resolve } from '../resolve/names.js';
import { annotationOfType, declaredAnnotation } from '../source/shapes.js';
import { shortText, isAccess, plainName, symbolOf, typeNodeOf, unwrap } from '../source/syntax.js';
import { ts } from '../source/typescript.js';
import { usesOf } from '../source/usage.js';
import { valueOfMeaning } from './values.js';

type Declaration = ts.VariableDeclaration | ts.ParameterDeclaration | ts.BindingElement;

/** Whether a `var` has a value wherever it is used, and no function sees it, so that it may as well be a `let`. */
function isLikeLet({ world }: Frame, declaration: ts.VariableDeclaration): boolean {
  const { name, initializer, parent: list } = declaration;
  const scope = ts.isVariableStatement(list.parent) ? list.parent.parent : list.parent;
  if (!initializer || !ts.isIdentifier(name) || !(ts.isBlock(scope) || ts.isForStatement(scope))) return false;
  const home = ts.findAncestor(declaration, ts.isFunctionLike);
  const follows = (use: ts.Node): boolean =>
    use.pos >= declaration.end && use.end <= scope.end && ts.findAncestor(use, ts.isFunctionLike) === home;
  return symbolOf(world.checker, name)?.declarations?.length === 1 && usesOf(world.checker, name).every(follows);
}

/** Whether it exists, as `undefined`, from its function's start. */
export function isVar(frame: Frame, declaration: ts.Node): boolean {
  const root = ts.isBindingElement(declaration) ? ts.walkUpBindingElementsAndPatterns(declaration) : declaration;
  return ts.isVariableDeclaration(root) && !(root.parent.flags & ts.NodeFlags.BlockScoped) && !isLikeLet(frame, root);
}

function declareSymbol(frame: Frame, symbol: ts.Symbol, declaration: ts.Declaration): number {
  const { checker } = frame.world;
  const inTypedPattern =
    ts.isBindingElement(declaration) && typeNodeOf(ts.walkUpBindingElementsAndPatterns(declaration));
  const annotation = inTypedPattern
    ? annotationOfType(checker, checker.getTypeOfSymbol(symbol))
    : !ts.isFunctionLike(declaration) && declaredAnnotation(checker, declaration);
  const id = frame.builder.module.variables.push({ name: symbol.name, ...(annotation && { annotation }) }) - 1;
  if (isVar(frame, declaration)) {
    const home = ts.findAncestor(declaration, ts.isFunctionLike);
    let holder = frame;
    while (holder.node !== home && holder.enclosing) holder = holder.enclosing;
    (holder.result.hoisted ??= []).push(id);
  }
  return id;
}

export function variablePlace(frame: Frame, name: ts.Identifier): Place {
  const symbol = symbolOf(frame.world.checker, name)!;
  const id = getOrAdd(frame.variables, symbol, () => declareSymbol(frame, symbol, symbol.valueDeclaration!));
  return { kind: 'variable', id, at: frame.builder.at(name) };
}

/** Takes the place of a target that was refused. */
function nowhere(frame: Frame, node: ts.Node): Place {
  const id = frame.builder.module.variables.push({ name: 'refused' }) - 1;
  (frame.result.hoisted ??= []).push(id);
  return { kind: 'variable', id, at: frame.builder.at(node) };
}

function refuseTarget(frame: Frame, node: ts.Node, what: string): Place {
  frame.builder.refuse(frame, node, 'unsupported-syntax', what);
  return nowhere(frame, node);
}

export function convertPlace(frame: Frame, target: ts.Expression): Place {
  const node = unwrap(target);
  const meaning = resolve(frame, node);
  if (meaning) {
    frame.builder.refuse(frame, node, 'writes-host', meaning.kind === 'host' ? meaning.name : shortText(node));
    return nowhere(frame, node);
  }
  const place = ts.isIdentifier(node) || isAccess(node) ? convertExpression(frame, node) : undefined;
  if (!place) return refuseTarget(frame, node, 'this as the target of an assignment');
  return place.kind === 'variable' || place.kind === 'member' || place.kind === 'index' ? place : nowhere(frame, node);
}

function withFallback(frame: Frame, node: ts.Node, target: Pattern, fallback: ts.Expression): Binding {
  checkDefault(frame, node);
  return { target, default: convertExpression(frame, fallback) };
}

function assignmentBinding(frame: Frame, node: ts.Expression): Binding {
  const hasDefault = ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
  if (hasDefault) return withFallback(frame, node.left, convertTarget(frame, node.left), node.right);
  if (ts.isSpreadElement(node)) return { target: convertTarget(frame, node.expression), rest: true };
  return { target: convertTarget(frame, node) };
}

function assignmentField(frame: Frame, entry: ts.ObjectLiteralElementLike): Binding & { key: string } {
  const key = plainName(entry.name);
  if (key !== undefined) frame.builder.keys.add(key);
  if (key !== undefined && ts.isPropertyAssignment(entry))
    return { key, ...assignmentBinding(frame, entry.initializer) };
  if (key !== undefined && ts.isShorthandPropertyAssignment(entry)) {
    const fallback = entry.objectAssignmentInitializer;
    const target = convertPlace(frame, entry.name);
    return { key, ...(fallback ? withFallback(frame, entry.name, target, fallback) : { target }) };
  }
  return { key: '', target: refuseTarget(frame, entry, 'a rest property or a computed key') };
}

/** The left side of an assignment. */
export function convertTarget(frame: Frame, node: ts.Expression): Pattern {
  const at = frame.builder.at(node);
  if (ts.isArrayLiteralExpression(node)) {
    const items = node.elements.map((item) => (ts.isOmittedExpression(item) ? null : assignmentBinding(frame, item)));
    return { kind: 'arrayPattern', items, at };
  }
  if (!ts.isObjectLiteralExpression(node)) return convertPlace(frame, node);
  return { kind: 'objectPattern', fields: node.properties.map((entry) => assignmentField(frame, entry)), at };
}

function keyOf(frame: Frame, element: ts.BindingElement): string | undefined {
  const key = element.dotDotDotToken ? undefined : plainName(element.propertyName ?? element.name);
  if (key === undefined)
    frame.builder.refuse(frame, element, 'unsupported-syntax', 'a rest property or a computed key');
  else frame.builder.keys.add(key);
  return key;
}

/** What a declaration declares. */
export function convertName(frame: Frame, name: ts.BindingName): Pattern {
  if (ts.isIdentifier(name)) return variablePlace(frame, name);
  const at = frame.builder.at(name);
  return frame.builder.nested(frame, name, (): Pattern => {
    if (ts.isObjectBindingPattern(name)) {
      const fields = name.elements.map((element) => ({
        key: keyOf(frame, element) ?? '',
        ...convertBinding(frame, element),
      }));
      return { kind: 'objectPattern', fields, at };
    }
    const items = name.elements.map((element) => {
      if (ts.isOmittedExpression(element)) return null;
      return convertBinding(frame, element);
    });
    return { kind: 'arrayPattern', items, at };
  });
}

export function convertBinding(frame: Frame, declaration: ts.ParameterDeclaration | ts.BindingElement): Binding {
  const { name, initializer, dotDotDotToken } = declaration;
  const target = convertName(frame, name);
  return initializer
    ? withFallback(frame, name, target, initializer)
    : { target, ...(dotDotDotToken && { rest: true }) };
}

function initialise(frame: Frame, declaration: Declaration, value: Expression | undefined): Statement[] {
  const target = convertName(frame, declaration.name);
  const at = frame.builder.at(declaration.name);
  if (!isVar(frame, declaration)) return [{ kind: 'declare', target, ...(value && { value }), at }];
  return value ? [{ kind: 'expression', value: { kind: 'assign', target, value, at }, at }] : [];
}

/** `const { a, settings: { gain } } = this` reads only the members that it names. */
export function destructureKnown(frame: Frame, pattern: ts.ObjectBindingPattern, object: Meaning): Statement[] {
  return pattern.elements.flatMap((element) => {
    const key = keyOf(frame, element);
    if (key === undefined) return [];
    const member = memberOf(frame.world, object, key);
    if (!member) return initialise(frame, element, frame.builder.refuse(frame, element, 'unknown-property', key));
    if (element.initializer && member.kind === 'host' && member.optional) {
      return initialise(frame, element, withDefault(frame, element.name, member, '!== void 0', element.initializer));
    }
    return (
      declareKnown(frame, element, member) ?? initialise(frame, element, valueOfMeaning(frame, element.name, member))
    );
  });
}

function declareKnown(frame: Frame, declaration: Declaration, meaning: Meaning): Statement[] | undefined {
  const { name } = declaration;
  if (ts.isIdentifier(name)) return aliasOf(frame, declaration) && [];
  const isKnown = (element: ts.BindingElement): boolean =>
    meaning.kind !== 'host' || !!memberOf(frame.world, meaning, plainName(element.propertyName ?? element.name) ?? '');
  return ts.isObjectBindingPattern(name) && isAliasable(frame.world, meaning) && name.elements.every(isKnown)
    ? destructureKnown(frame, name, meaning)
    : undefined;
}

/** A shorter literal costs an item little to make. */
const LONGEST_PRIVATE_LITERAL = 32;

/** A long literal that nothing changes is shared by all items, and not made by each. */
function localTable(frame: Frame, declaration: ts.VariableDeclaration): Expression | undefined {
  const { name, initializer } = declaration;
  const isConst = ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const;
  const table = isConst && initializer && ts.isIdentifier(name) && tableOf(frame, declaration, name.text, Infinity);
  if (!table || table.mayChange || table.values.length <= LONGEST_PRIVATE_LITERAL) return undefined;
  return valueOfMeaning(frame, initializer, table);
}

export function convertDeclarations(frame: Frame, list: ts.VariableDeclarationList): Statement[] {
  if (list.flags & ts.NodeFlags.Using) frame.builder.refuse(frame, list, 'unsupported-syntax', '`using`');
  return list.declarations.flatMap((declaration) => {
    const { initializer } = declaration;
    if (ts.isIdentifier(declaration.name) && aliasOf(frame, declaration)) return [];
    const table = localTable(frame, declaration);
    if (table) return initialise(frame, declaration, table);
    const meaning = initializer && resolve(frame, initializer);
    const known = meaning && declareKnown(frame, declaration, meaning);
    return known ?? initialise(frame, declaration, initializer && convertExpression(frame, initializer));
  });
}
