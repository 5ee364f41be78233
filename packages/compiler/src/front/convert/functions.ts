/** Functions, methods, getters and closures. */
import type {
  Annotation,
  Binding,
  Expression,
  Place,
  Position,
  Statement,
  TreeFunction,
} from '../../../../format/src/tree/nodes.js';
import { BIGINT_FILE } from '../source/bigint-source.js';
import type { Frame, TreeBuilder } from './builder.js';
import { convertExpression } from './expressions.js';
import { KERNEL, type KnownFunction, type Meaning } from '../resolve/meaning.js';
import { isPackageCode } from '../resolve/packages.js';
import { convertBinding, destructureKnown, variablePlace } from './patterns.js';
import { annotationOfNode } from '../source/shapes.js';
import { convertStatements } from './statements.js';
import { declaredName, hasModifier, symbolOf, thisContainer, type FunctionNode } from '../source/syntax.js';
import { ts } from '../source/typescript.js';

/** Without TypeScript's `this: T`, which takes no argument. */
export function parametersOf(node: FunctionNode): ts.ParameterDeclaration[] {
  return node.parameters.filter(({ name }) => !ts.isIdentifier(name) || name.text !== 'this');
}

export function addFunction(builder: TreeBuilder, name: string, node: ts.Node): [id: number, result: TreeFunction] {
  const result: TreeFunction = { name, parameters: [], body: [], at: builder.at(node) };
  if (node.getSourceFile().fileName === BIGINT_FILE) result.isBuiltIn = true;
  return [builder.module.functions.push(result) - 1, result];
}

function selfKey(self: Meaning | undefined): string {
  return self && 'name' in self ? self.name : (self?.kind ?? '');
}

export function addVariable(builder: TreeBuilder, name: string, at: Position, annotation?: Annotation): Place {
  return { kind: 'variable', id: builder.module.variables.push({ name, ...(annotation && { annotation }) }) - 1, at };
}

interface Queued extends Pick<Frame, 'caller' | 'self' | 'kernelParameters' | 'isSpeculative'> {
  readonly node: ts.Node;
  readonly name: string;
  /** Tells the conversions of one node apart. */
  readonly key: string;
}

/** The id of a function that sees no variables of the current one. `convert` runs later, and once. */
export function queueFunction(
  builder: TreeBuilder,
  { name, key, ...scope }: Queued,
  convert: (frame: Frame) => void,
): number {
  const { node } = scope;
  const fullKey = `${node.getSourceFile().fileName}:${node.pos}:${key}`;
  const known = builder.functionIds.get(fullKey);
  if (known !== undefined) return known;

  const [id, result] = addFunction(builder, name, (node as ts.NamedDeclaration).name ?? node);
  builder.functionIds.set(fullKey, id);
  const { world } = builder;
  const isSpeculative = scope.isSpeculative || isPackageCode(node) || scope.caller?.frame.isSpeculative;
  const frame = {
    ...scope,
    isSpeculative,
    world,
    builder,
    owner: node,
    result,
    variables: new Map(),
    localAliases: new Map(),
  };
  builder.pending.push(() => (result.body = builder.unlessRefused(frame, node, () => (convert(frame), result.body))));
  return id;
}

/** A function from outside the current one is converted once for each `this` that it gets. */
export function functionId(
  builder: TreeBuilder,
  { node, name, self, takesInstance }: KnownFunction,
  caller?: Frame['caller'],
  kernelParameters: readonly ts.Node[] = [],
): number {
  const key = [selfKey(self), ...kernelParameters.map((each) => each.pos)].join(':');
  const queued = {
    node,
    name: declaredName(node) ?? name,
    key,
    caller,
    self,
    kernelParameters,
    isSpeculative: takesInstance,
  };
  return queueFunction(builder, queued, (frame) => (takesInstance ? convertMethod : convertFunction)(frame, node));
}

function convertMethod(frame: Frame, node: FunctionNode): void {
  const { builder, result } = frame;
  const instance = addVariable(builder, 'self', result.at);
  convertFunction({ ...frame, instance }, node);
  result.parameters.unshift({ target: instance });
}

/** A function inside the current one, which sees its variables. */
export function convertClosure(enclosing: Frame, node: FunctionNode): Expression {
  const [id, result] = addFunction(enclosing.builder, declaredName(node) ?? 'anonymous', node.name ?? node);
  const frame = { ...enclosing, node, result, enclosing };
  convertFunction(frame, node);
  const value: Expression = { kind: 'function', id };
  if (!ts.isFunctionExpression(node) || !node.name || !frame.variables.has(symbolOf(frame.world.checker, node.name)!))
    return value;
  // Its own name is a variable in a scope around it.
  const [target, [outerId, outer]] = [variablePlace(frame, node.name), addFunction(frame.builder, '', node)];
  const { at } = target;
  outer.body = [
    { kind: 'declare', target, value, at },
    { kind: 'return', value: target, at },
  ];
  return { kind: 'call', callee: { kind: 'function', id: outerId }, args: [], at };
}

/** A parameter that is given the kernel is only a name for it, and receives nothing. */
function convertParameter(frame: Frame, parameter: ts.ParameterDeclaration): Binding {
  const { builder } = frame;
  if (!frame.kernelParameters?.includes(parameter)) return convertBinding(frame, parameter);
  if (ts.isObjectBindingPattern(parameter.name))
    frame.result.body.push(...destructureKnown(frame, parameter.name, KERNEL));
  return { target: addVariable(builder, 'kernel', builder.at(parameter)) };
}

export function convertParameters(frame: Frame, node: FunctionNode): Binding[] {
  return parametersOf(node).map((parameter) => convertParameter(frame, parameter));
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
  result.parameters = convertParameters(frame, node);
  const body = convertBody(frame, node.body);
  result.body = [...result.body, ...body];
}

/** `arguments`, as an array. */
export function argumentsOf(frame: Frame, node: ts.Identifier): Expression {
  const home = thisContainer(node);
  let holder: Frame | undefined = frame;
  while (holder && holder.node !== home) holder = holder.enclosing;
  if (!holder || holder.instance) return frame.builder.refuse(frame, node, 'unsupported-syntax', '`arguments` here');
  const id = (holder.result.arguments ??= frame.builder.module.variables.push({ name: 'arguments' }) - 1);
  return { kind: 'variable', id, at: frame.builder.at(node) };
}
