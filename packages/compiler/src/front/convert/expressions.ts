/** Names, literals and operators. Calls, targets and optional values have their own files. */
import type { Expression, Field, Spread } from '../../../../format/src/tree/nodes.js';
import { convertOptionalChain, markStrictComparison } from './absence.js';
import { bigIntLiteral, constantBigInt, convertLowBits } from './bigints.js';
import type { Frame } from './builder.js';
import { convertCall, convertNew } from './calls.js';
import { classIdIn } from './class-table.js';
import { comparedConstant, constantOf, literalOf } from '../resolve/constants.js';
import { argumentsOf, convertClosure } from './functions.js';
import { hostTest } from './inputs.js';
import { classAt, convertSuperMember } from './instances.js';
import {
  binaryOperator,
  isLogicalOperator,
  isNumberOperator,
  isUnaryOperator,
  operatorText,
} from '../source/operators.js';
import { convertCondition, convertOptional } from './optional.js';
import { convertPlace, convertTarget, variablePlace } from './patterns.js';
import { isPackageFile } from '../resolve/packages.js';
import { resolve } from '../resolve/names.js';
import { annotationOfNode, annotationOfType, casesOf, mayBe } from '../source/shapes.js';
import { privateKeyOf } from '../resolve/stamps.js';
import {
  shortText,
  hasBody,
  isAccess,
  isAssignmentOperator,
  isFunctionValue,
  isTransparent,
  plainName,
  thisContainer,
  unwrap,
} from '../source/syntax.js';
import { ts } from '../source/typescript.js';
import { valueOfMeaning } from './values.js';

const UNSUPPORTED = new Map([
  [ts.SyntaxKind.RegularExpressionLiteral, 'a regular expression'],
  [ts.SyntaxKind.DeleteExpression, '`delete`'],
  [ts.SyntaxKind.ClassExpression, 'a class'],
  [ts.SyntaxKind.OmittedExpression, 'an array with holes'],
  [ts.SyntaxKind.ThisKeyword, 'a `this` that is not the kernel'],
]);

export function convertExpression(frame: Frame, node: ts.Expression): Expression {
  return frame.builder.nested(frame, node, () => convert(frame, node));
}

function convert(frame: Frame, node: ts.Expression): Expression {
  const known = frame.known?.get(node) ?? convertOptionalChain(frame, node) ?? convertSuperMember(frame, node);
  if (known) return known;
  if (isTransparent(node)) return convertAssertion(frame, node);
  if (ts.isIdentifier(node) && node.text === 'arguments') return argumentsOf(frame, node);
  const meaning = literalOf(node) ?? resolve(frame, node);
  if (meaning) return valueOfMeaning(frame, node, meaning);

  const big = constantBigInt(node);
  if (big !== undefined) return bigIntLiteral(frame, node, big);
  if (ts.isIdentifier(node)) return variablePlace(frame, node);
  if (
    node.kind === ts.SyntaxKind.ThisKeyword &&
    frame.instance &&
    [thisContainer(node), thisContainer(node)?.parent].includes(frame.owner)
  )
    return { ...frame.instance, at: frame.builder.at(node) };
  if (node.kind === ts.SyntaxKind.NullKeyword) {
    frame.builder.usesNull = true;
    return { kind: 'undefined' };
  }
  if (isAccess(node)) return convertAccess(frame, node);
  if (ts.isBinaryExpression(node)) return convertBinary(frame, node);
  if (ts.isCallExpression(node)) return convertCall(frame, node);
  if (ts.isNewExpression(node)) return convertNew(frame, node);
  if (isFunctionValue(node)) return convertClosure(frame, node);
  if (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) return convertUnary(frame, node);
  if (ts.isVoidExpression(node))
    return { kind: 'sequence', items: [convertExpression(frame, node.expression), { kind: 'undefined' }] };

  const at = frame.builder.at(node);
  if (ts.isTypeOfExpression(node)) {
    const { builder, world } = frame;
    const test: Expression = { kind: 'typeof', operand: convertExpression(frame, node.expression), at };
    builder.atTheEnd(() => {
      if (builder.usesNull && mayBe(world.checker.getTypeAtLocation(node.expression), ts.TypeFlags.Null))
        test.tellsNull = true;
    });
    return test;
  }
  if (ts.isArrayLiteralExpression(node)) return { kind: 'array', items: convertItems(frame, node.elements), at };
  if (ts.isObjectLiteralExpression(node)) return convertObject(frame, node);
  if (!ts.isConditionalExpression(node)) return refuseExpression(frame, node);
  const test = convertCondition(frame, node.condition);
  return {
    kind: 'conditional',
    test,
    then: convertExpression(frame, node.whenTrue),
    else: convertExpression(frame, node.whenFalse),
    at,
  };
}

function refuseExpression(frame: Frame, node: ts.Expression): Expression {
  const { builder } = frame;
  if (ts.isTemplateExpression(node) || ts.isTaggedTemplateExpression(node))
    return builder.refuse(frame, node, 'string', 'join strings');
  if (ts.isAwaitExpression(node)) return builder.refuse(frame, node, 'asynchronous', '`await`');
  if (ts.isYieldExpression(node)) return builder.refuse(frame, node, 'asynchronous', '`yield`');
  return builder.refuse(frame, node, 'unsupported-syntax', UNSUPPORTED.get(node.kind) ?? `\`${shortText(node)}\``);
}

function convertAssertion(frame: Frame, node: ts.Expression & { expression: ts.Expression }): Expression {
  const value = convert(frame, node.expression);
  const type = ts.isAssertionExpression(node) ? node.type : ts.getJSDocTypeTag(node)?.typeExpression.type;
  const annotation = annotationOfNode(frame.world.checker, type);
  return annotation ? { kind: 'annotate', annotation, value, at: frame.builder.at(node) } : value;
}

/** Only its type tells the length of a host's tuple. */
function convertSpread(frame: Frame, node: ts.SpreadElement): (Expression | Spread)[] {
  const { checker } = frame.world;
  const value = convertExpression(frame, node.expression);
  const type = value.kind === 'input' ? checker.getTypeAtLocation(node.expression) : undefined;
  const length = type && checker.isTupleType(type) && checker.getTypeOfSymbol(type.getProperty('length')!);
  if (!length || !length.isNumberLiteral()) return [{ kind: 'spread', value }];
  const at = frame.builder.at(node);
  return Array.from({ length: length.value }, (_, i) => ({
    kind: 'index',
    object: { ...value },
    index: { kind: 'number', value: i },
    at,
  }));
}

export function convertItems(frame: Frame, nodes: readonly ts.Expression[]): (Expression | Spread)[] {
  return nodes.flatMap((node) =>
    ts.isSpreadElement(node) ? convertSpread(frame, node) : convertExpression(frame, node),
  );
}

export function keyAt({ world }: Frame, name: ts.MemberName): string {
  const member = ts.isPrivateIdentifier(name) ? world.checker.getSymbolAtLocation(name)?.valueDeclaration : undefined;
  return member ? privateKeyOf(world, member) : name.text;
}

function convertInstanceTest(frame: Frame, node: ts.BinaryExpression): Expression {
  const { builder } = frame;
  const owner = classAt(frame, node.right);
  if (!owner || isPackageFile(owner.getSourceFile()))
    return builder.refuse(
      frame,
      node.operatorToken,
      'unsupported-syntax',
      '`instanceof` with a class that is not yours',
    );
  builder.testedClasses.add(owner);
  return {
    kind: 'instanceof',
    operand: convertExpression(frame, node.left),
    class: classIdIn(frame, node, owner),
    at: builder.at(node),
  };
}

/** The host compares a string of its own with a constant once, for all items. */
function convertTextTest(frame: Frame, node: ts.BinaryExpression, operator: string): Expression | undefined {
  if (operator !== '===' && operator !== '!==') return undefined;
  const sides = [node.left, node.right].map((side) => literalOf(unwrap(side)) ?? resolve(frame, side));
  const [host, constant] = sides[0]?.kind === 'host' ? sides : sides.toReversed();
  if (host?.kind !== 'host' || constant?.kind !== 'constant' || typeof constant.value !== 'string') return undefined;
  return hostTest(frame, node, host, `${operator} ${JSON.stringify(constant.value)}`);
}

function convertAccess(frame: Frame, node: ts.AccessExpression): Expression {
  const at = frame.builder.at(node);
  const object = convertExpression(frame, node.expression);
  const member = (key: string): Expression => {
    frame.builder.keys.add(key);
    return { kind: 'member', object, key, at };
  };
  if (ts.isPropertyAccessExpression(node)) return member(keyAt(frame, node.name));
  const key = constantOf(frame, node.argumentExpression)?.value;
  if (typeof key === 'string') return member(key);
  const { checker } = frame.world;
  const cases = casesOf(checker, checker.getTypeAtLocation(node.argumentExpression));
  const keys = cases.length > 0 && cases.every((each) => each.isStringLiteral()) && cases.map(({ value }) => value);
  for (const each of keys || []) frame.builder.keys.add(each);
  return { kind: 'index', object, index: convertExpression(frame, node.argumentExpression), ...(keys && { keys }), at };
}

function convertUnary(frame: Frame, node: ts.PrefixUnaryExpression | ts.PostfixUnaryExpression): Expression {
  const at = frame.builder.at(node);
  const operator = operatorText(node.operator);
  if (isUnaryOperator(operator)) {
    const operand = operator === '!' ? convertCondition(frame, node.operand) : convertExpression(frame, node.operand);
    return { kind: 'unary', operator, operand, at };
  }
  const target = convertPlace(frame, node.operand);
  return {
    kind: 'update',
    operator: operator === '++' ? '+' : '-',
    prefix: ts.isPrefixUnaryExpression(node),
    target,
    at,
  };
}

function convertAssignment(frame: Frame, node: ts.BinaryExpression, text: string): Expression {
  const operator = text.slice(0, -1);
  const compound = isNumberOperator(operator) || isLogicalOperator(operator) ? { operator } : {};
  const target = convertTarget(frame, node.left);
  return {
    kind: 'assign',
    ...compound,
    target,
    value: convertExpression(frame, node.right),
    at: frame.builder.at(node),
  };
}

/** `1 == true` holds, so a loose comparison that may mix the two compares them as numbers. */
function looseOperand(frame: Frame, node: ts.Expression, value: Expression): Expression {
  const type = frame.world.checker.getTypeAtLocation(node);
  const doubtful = ts.TypeFlags.BooleanLike | ts.TypeFlags.Any | ts.TypeFlags.Unknown | ts.TypeFlags.TypeParameter;
  const mayBeBoolean = (type.isUnion() ? type.types : [type]).some(({ flags }) => flags & doubtful);
  return mayBeBoolean ? { kind: 'unary', operator: '+', operand: value, at: frame.builder.at(node) } : value;
}

function convertBinary(frame: Frame, node: ts.BinaryExpression): Expression {
  const text = operatorText(node.operatorToken.kind);
  if (isAssignmentOperator(node.operatorToken.kind)) return convertAssignment(frame, node, text);
  if (text === 'instanceof') return convertInstanceTest(frame, node);
  const operator = binaryOperator(text);
  if (!operator && !isLogicalOperator(text) && text !== ',') {
    return frame.builder.refuse(frame, node.operatorToken, 'unsupported-syntax', `\`${text}\``);
  }
  const known = /^[!=]==?$/.test(text) && comparedConstant(frame, node, text.startsWith('='));
  if (known) return valueOfMeaning(frame, node, known);
  const special =
    convertOptional(frame, node, text) ?? convertTextTest(frame, node, text) ?? convertLowBits(frame, node);
  if (special) return special;

  const at = frame.builder.at(node);
  const [left, right] = [convertExpression(frame, node.left), convertExpression(frame, node.right)];
  if (isLogicalOperator(text)) return { kind: 'logical', operator: text, left, right, at };
  if (!operator) return { kind: 'sequence', items: [...(left.kind === 'sequence' ? left.items : [left]), right] };
  if (text === '===' || text === '!==')
    return markStrictComparison(frame, node, { kind: 'binary', operator, left, right, at });
  const isText = ({ kind }: Expression): boolean => kind === 'text' || kind === 'typeof';
  if (operator === text || left.kind === 'undefined' || right.kind === 'undefined' || isText(left) || isText(right))
    return { kind: 'binary', operator, left, right, at };
  return {
    kind: 'binary',
    operator,
    left: looseOperand(frame, node.left, left),
    right: looseOperand(frame, node.right, right),
    at,
  };
}

function entryValue(frame: Frame, entry: ts.ObjectLiteralElementLike): Expression {
  if (ts.isPropertyAssignment(entry)) return convertExpression(frame, entry.initializer);
  if (ts.isShorthandPropertyAssignment(entry)) return convertExpression(frame, entry.name);
  if (ts.isMethodDeclaration(entry) && hasBody(entry)) return convertClosure(frame, entry);
  return frame.builder.refuse(frame, entry, 'unsupported-syntax', 'a getter or a setter in an object literal');
}

function convertObject(frame: Frame, node: ts.ObjectLiteralExpression): Expression {
  const { checker } = frame.world;
  const expected = checker.getContextualType(node);
  const fields = node.properties.map((entry): Field | Spread => {
    frame.builder.usesAllKeys ||= ts.isSpreadAssignment(entry);
    if (ts.isSpreadAssignment(entry)) return { kind: 'spread', value: convertExpression(frame, entry.expression) };
    const key = plainName(entry.name);
    // The object may take the place of one of the host's.
    if (key !== undefined) frame.builder.keys.add(key);
    if (key === undefined) frame.builder.refuse(frame, entry.name, 'unsupported-syntax', 'a computed key');
    if (key === '__proto__' && ts.isPropertyAssignment(entry) && !ts.isComputedPropertyName(entry.name))
      frame.builder.refuse(frame, entry.name, 'unsupported-syntax', 'a `__proto__` key');
    // A property that the literal itself declares has an inferred type, which fixes nothing.
    const property = expected?.getProperty(key ?? '');
    const isDeclared = property?.valueDeclaration && !ts.isObjectLiteralElement(property.valueDeclaration);
    const annotation = isDeclared && annotationOfType(checker, checker.getTypeOfSymbol(property));
    return { kind: 'field', key: key ?? '', value: entryValue(frame, entry), ...(annotation && { annotation }) };
  });
  return { kind: 'object', fields, at: frame.builder.at(node) };
}
