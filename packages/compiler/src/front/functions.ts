/** Functions, methods, getters and closures. */
import type { Binding, Expression, Statement, TreeFunction } from '../tree/nodes.js';
import type { Frame, TreeBuilder } from './builder.js';
import { convertExpression } from './expressions.js';
import type { KnownFunction, Meaning } from './meaning.js';
import { convertBinding, variablePlace } from './patterns.js';
import { annotationOfNode } from './shapes.js';
import { convertStatements } from './statements.js';
import { declaredName, forEachDescendant, type FunctionNode, hasModifier, thisContainer } from './syntax.js';
import { ts } from './typescript.js';

export function usesThis(node: FunctionNode): boolean {
  let found = false;
  forEachDescendant(node, (each) => {
    const isThis = each.kind === ts.SyntaxKind.ThisKeyword || each.kind === ts.SyntaxKind.SuperKeyword;
    found ||= isThis && thisContainer(each) === node;
  });
  return found;
}

/** Without TypeScript's `this: T`, which takes no argument. */
export function parametersOf(node: FunctionNode): ts.ParameterDeclaration[] {
  return node.parameters.filter(({ name }) => !ts.isIdentifier(name) || name.text !== 'this');
}

export function addFunction(builder: TreeBuilder, name: string, node: ts.Node): [id: number, result: TreeFunction] {
  const result: TreeFunction = { name, parameters: [], body: [], at: builder.at(node) };
  return [builder.module.functions.push(result) - 1, result];
}

function selfKey(self: Meaning | undefined): string {
  return self && 'name' in self ? self.name : (self?.kind ?? '');
}

/** The id of a function from outside the current one. It is converted once for each `this` that it gets. */
export function functionId(
  builder: TreeBuilder,
  { node, name, self }: KnownFunction,
  caller?: Frame['caller'],
  kernelParameters: readonly ts.Node[] = [],
): number {
  const parts = [node.getSourceFile().fileName, node.pos, selfKey(self), ...kernelParameters.map((each) => each.pos)];
  const key = parts.join(':');
  const known = builder.functionIds.get(key);
  if (known !== undefined) return known;

  const [id, result] = addFunction(builder, declaredName(node) ?? name, node.name ?? node);
  builder.functionIds.set(key, id);
  const scope = { world: builder.world, owner: node, self, kernelParameters, localAliases: new Map() };
  builder.pending.push(() => convertFunction({ ...scope, builder, node, result, variables: new Map(), caller }, node));
  return id;
}

/** A function inside the current one, which sees its variables. */
export function convertClosure(enclosing: Frame, node: FunctionNode): Expression {
  const [id, result] = addFunction(enclosing.builder, declaredName(node) ?? 'anonymous', node.name ?? node);
  convertFunction({ ...enclosing, node, result, enclosing }, node);
  return { kind: 'function', id };
}

function convertParameter(frame: Frame, parameter: ts.ParameterDeclaration): Binding {
  if (parameter.dotDotDotToken) frame.builder.refuse(frame, parameter, 'unsupported-syntax', 'a rest parameter');
  const takesKernel = frame.kernelParameters?.includes(parameter) && ts.isIdentifier(parameter.name);
  return takesKernel ? { target: variablePlace(frame, parameter.name) } : convertBinding(frame, parameter);
}

function convertBody(frame: Frame, body: ts.ConciseBody): Statement[] {
  if (ts.isBlock(body)) return convertStatements(frame, body.statements);
  return [{ kind: 'return', value: convertExpression(frame, body), at: frame.builder.at(body) }];
}

function convertFunction(frame: Frame, node: FunctionNode): void {
  const { builder, result, world } = frame;
  if (node.asteriskToken) builder.refuse(frame, node.asteriskToken, 'asynchronous', 'a generator');
  if (hasModifier(node, ts.ModifierFlags.Async))
    builder.refuse(frame, node.name ?? node, 'asynchronous', 'an `async` function');
  const decorator = ts.canHaveDecorators(node) ? ts.getDecorators(node)?.[0] : undefined;
  if (decorator) builder.refuse(frame, decorator, 'changing-function', result.name);

  const returns = annotationOfNode(world.checker, node.type ?? ts.getJSDocReturnType(node));
  if (returns) result.returns = returns;
  result.parameters = parametersOf(node).map((parameter) => convertParameter(frame, parameter));
  result.body = convertBody(frame, node.body);
}
