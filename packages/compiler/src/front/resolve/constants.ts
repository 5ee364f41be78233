/** Values that are the same in every run of the program: constants and tables. */
import type { ElementType } from '../../../../format/src/tree/nodes.js';
import { NUMBER_OPERATORS } from '../../../../format/src/tree/operators.js';
import { constantBigInt } from '../convert/bigints.js';
import type { Constant, KnownConstant, Scope, Table } from './meaning.js';
import { isNumberOperator, operatorText } from '../source/operators.js';
import { resolve } from './names.js';
import { annotationOfNode, ARRAY_CONSTRUCTORS, declaredAnnotation, isArrayConstructor } from '../source/shapes.js';
import { initializerOf, isTransparent, typeNodeOf, unwrap } from '../source/syntax.js';
import { ts } from '../source/typescript.js';
import { isOnlyRead } from '../source/usage.js';

/** A longer table is passed like any other array, and does not swell the shader. */
const MAX_TABLE_LENGTH = 1024;

function constant(value: Constant): KnownConstant {
  return { kind: 'constant', value };
}

export function literalOf(node: ts.Node): KnownConstant | undefined {
  if (ts.isNumericLiteral(node)) return constant(Number(node.text));
  if (ts.isStringLiteralLike(node)) return constant(node.text);
  if (node.kind === ts.SyntaxKind.TrueKeyword) return constant(true);
  return node.kind === ts.SyntaxKind.FalseKeyword ? constant(false) : undefined;
}

/** Evaluates an expression as the host would, in doubles. */
export function constantOf(scope: Scope, node: ts.Expression): KnownConstant | undefined {
  if (isTransparent(node)) {
    const inner = constantOf(scope, node.expression);
    const annotation = inner && ts.isAssertionExpression(node) && annotationOfNode(scope.world.checker, node.type);
    return annotation ? { ...inner, annotation } : inner;
  }
  const big = constantBigInt(node);
  if (big !== undefined) return constant(big);
  if (ts.isPrefixUnaryExpression(node)) return unaryConstant(scope, node);
  if (ts.isBinaryExpression(node)) {
    const operator = operatorText(node.operatorToken.kind);
    if (/^[!=]==?$/.test(operator)) return comparedConstant(scope, node, operator.startsWith('='));
    const operands = isNumberOperator(operator) && numbersOf(scope, [node.right, node.left]);
    return operands ? constant(NUMBER_OPERATORS[operator](operands[1], operands[0])) : undefined;
  }
  if (ts.isCallExpression(node)) return mathConstant(scope, node);
  const meaning = literalOf(node) ?? resolve(scope, node);
  return meaning?.kind === 'constant' ? meaning : undefined;
}

const isArrayType = (name = ''): boolean => name === 'Array' || isArrayConstructor(name);

/** The tests by which portable code finds its array type: `typeof Float32Array !== 'undefined'` and `Type != Array`. */
export function comparedConstant(
  scope: Scope,
  { left, right }: ts.BinaryExpression,
  isEqual: boolean,
): KnownConstant | undefined {
  const [a, b] = [left, right].map((side) => {
    const node = unwrap(side);
    if (ts.isStringLiteralLike(node)) return `'${node.text}`;
    const name = globalName(scope, ts.isTypeOfExpression(node) ? node.expression : node);
    return isArrayType(name) ? (ts.isTypeOfExpression(node) ? "'function" : name) : undefined;
  });
  return a && b ? constant((a === b) === isEqual) : undefined;
}

function numbersOf(scope: Scope, nodes: readonly ts.Expression[]): number[] | undefined {
  const numbers: number[] = [];
  for (const node of nodes) {
    const value = constantOf(scope, node)?.value;
    if (typeof value !== 'number') return undefined;
    numbers.push(value);
  }
  return numbers;
}

function unaryConstant(scope: Scope, node: ts.PrefixUnaryExpression): KnownConstant | undefined {
  const [operand] = numbersOf(scope, [node.operand]) ?? [];
  if (operand === undefined) return undefined;
  if (node.operator === ts.SyntaxKind.MinusToken) return constant(-operand);
  if (node.operator === ts.SyntaxKind.TildeToken) return constant(~operand);
  return node.operator === ts.SyntaxKind.PlusToken ? constant(operand) : undefined;
}

export function globalName(scope: Scope, node: ts.Expression): string | undefined {
  const meaning = resolve(scope, node);
  return meaning?.kind === 'global' ? meaning.name : undefined;
}

function mathConstant(scope: Scope, call: ts.CallExpression): KnownConstant | undefined {
  const [object, key] = globalName(scope, call.expression)?.split('.') ?? [];
  const compute: unknown = object === 'Math' && key !== 'random' && Reflect.get(Math, key);
  const args = typeof compute === 'function' && numbersOf(scope, call.arguments);
  return args ? constant((compute as (...args: number[]) => number)(...args)) : undefined;
}

function freezeArgument(node: ts.Expression): ts.Expression | undefined {
  const value = unwrap(node);
  return ts.isCallExpression(value) && value.expression.getText() === 'Object.freeze' ? value.arguments[0] : undefined;
}

export function withoutFreeze(node: ts.Expression): ts.Expression {
  return unwrap(freezeArgument(node) ?? node);
}

/** Whether a literal is made by `Object.freeze`, or stands in or under `as const`. */
export function isFrozen(node: ts.Expression): boolean {
  if (freezeArgument(node)) return true;
  const isLiteralPart = (each: ts.Node): boolean =>
    isTransparent(each) || ts.isPropertyAssignment(each) || ts.isObjectLiteralExpression(each);
  for (let each: ts.Node = unwrap(node).parent; isLiteralPart(each); each = each.parent) {
    if (ts.isAssertionExpression(each) && ts.isConstTypeReference(each.type)) return true;
  }
  return false;
}

interface Listing {
  readonly items: readonly ts.Expression[];
  readonly type?: keyof typeof ARRAY_CONSTRUCTORS;
}

/** `[…]`, `new Int32Array([…])`, `Int32Array.from([…])` or `Int32Array.of(…)`. */
function listingOf(scope: Scope, node: ts.Expression): Listing | undefined {
  if (ts.isArrayLiteralExpression(node)) return { items: node.elements };
  if (!ts.isNewExpression(node) && !ts.isCallExpression(node)) return undefined;
  const [type = '', method] = globalName(scope, node.expression)?.split('.') ?? [];
  if (!isArrayConstructor(type) || !node.arguments) return undefined;
  if (method === 'of') return { items: node.arguments, type };
  const only = node.arguments.length === 1 ? unwrap(node.arguments[0]) : undefined;
  return only && ts.isArrayLiteralExpression(only) ? { items: only.elements, type } : undefined;
}

/** `proven`, or only `declared` by a type, which the call must then check. */
function constancyOf(
  { world }: Scope,
  declaration: ts.Declaration,
  initializer: ts.Expression,
  listing: Listing,
): 'proven' | 'declared' | undefined {
  // The built-in library has no host to change anything.
  if (!world.home || freezeArgument(initializer)) return 'proven';
  if (ts.isVariableDeclaration(declaration) && isOnlyRead(world.checker, declaration.name)) return 'proven';
  const written = typeNodeOf(declaration);
  const isReadonly = !listing.type && written && !world.checker.getTypeFromTypeNode(written).getProperty('push');
  return isReadonly || isFrozen(initializer) ? 'declared' : undefined;
}

/** The table that a declaration holds, given that it is never reassigned. */
export function tableOf(
  scope: Scope,
  declaration: ts.Declaration,
  name: string,
  longest = MAX_TABLE_LENGTH,
): Table | undefined {
  const initializer = initializerOf(declaration);
  const listing = initializer && listingOf(scope, withoutFreeze(initializer));
  if (!listing || listing.items.length === 0) return undefined;
  if (scope.world.home && listing.items.length > longest) return undefined;
  const values = numbersOf(scope, listing.items);
  const constancy = values && constancyOf(scope, declaration, initializer, listing);
  if (!constancy) return undefined;
  const mayChange = constancy === 'declared';
  if (listing.type) {
    const element: ElementType = ARRAY_CONSTRUCTORS[listing.type];
    return { kind: 'table', name, values: [...new globalThis[listing.type](values)], element, mayChange };
  }
  const annotation = declaredAnnotation(scope.world.checker, declaration);
  return { kind: 'table', name, values, mayChange, ...(annotation === 'f64' && { element: annotation }) };
}
