/** `new` for classes with source. An object is a plain one with its class among its keys. */
import { classKey } from '../../../../format/src/tree/columns.js';
import type { Expression, Field, Place, Spread, Statement } from '../../../../format/src/tree/nodes.js';
import type { Frame } from './builder.js';
import {
  assumePrototype,
  classIdIn,
  codeFor,
  isInstanceMember,
  keyOfMember,
  methodId,
  roleOf,
  sourceChainOf,
} from './class-table.js';
import { isField, ownMembers } from '../source/classes.js';
import { convertExpression, convertItems, keyAt } from './expressions.js';
import { addVariable, convertParameters, queueFunction } from './functions.js';
import type { Origin } from '../resolve/meaning.js';
import { variablePlace } from './patterns.js';
import { resolve } from '../resolve/names.js';
import { declaredAnnotation } from '../source/shapes.js';
import { convertStatements } from './statements.js';
import {
  assignedValue,
  contains,
  declaredName,
  forEachDescendant,
  hasBody,
  initializerOf,
  thisContainer,
  unwrap,
} from '../source/syntax.js';
import { ts } from '../source/typescript.js';

type Class = ts.ClassLikeDeclaration;

function isThisMember(node: ts.Node): node is ts.PropertyAccessExpression {
  return ts.isPropertyAccessExpression(node) && node.expression.kind === ts.SyntaxKind.ThisKeyword;
}

const constructorNodeOf = (owner: Class) => owner.members.filter(ts.isConstructorDeclaration).find(hasBody);
const fieldsOf = (owner: Class) => ownMembers(owner).filter(isField).filter(isInstanceMember);

/** Each `this` that a class's constructor and field initialisers have. */
function thisUsesIn(owner: Class): ts.Node[] {
  const thisUses: ts.Node[] = [];
  for (const member of [
    ...fieldsOf(owner).filter(ts.isPropertyDeclaration),
    ...[constructorNodeOf(owner) ?? []].flat(),
  ]) {
    forEachDescendant(
      member,
      (node) => node.kind === ts.SyntaxKind.ThisKeyword && thisContainer(node) === member && thisUses.push(node),
    );
  }
  return thisUses;
}

/** Whether the constructor only sets fields. Then each can be a variable until the end, and the object is never changed. */
function onlySetsFields(frame: Frame, [owner, base]: readonly Class[]): boolean {
  return (
    !base &&
    returnsIn(owner).length === 0 &&
    thisUsesIn(owner).every((node) => {
      // A closure would outlive the variables' meaning.
      const closure = ts.findAncestor(node, ts.isArrowFunction);
      if (!isThisMember(node.parent) || (closure && contains(owner, closure))) return false;
      return codeFor(frame.world, [owner], keyAt(frame, node.parent.name)).length === 0;
    })
  );
}

/** The keys that a new object has, with their declarations. */
function keysOfObject(frame: Frame, chain: readonly Class[]): Map<string, ts.Node> {
  const keys = new Map<string, ts.Node>();
  for (const owner of chain.toReversed()) {
    for (const field of fieldsOf(owner)) {
      const key = keyOfMember(frame.world, field);
      if (key === undefined) frame.builder.refuse(frame, field.name, 'unsupported-syntax', 'a computed key');
      else keys.set(key, field);
    }
    forEachDescendant(owner, (node) => {
      if (!isThisMember(node) || !assignedValue(node) || thisContainer(node)?.parent !== owner) return;
      const key = keyAt(frame, node.name);
      if (isInstanceMember(thisContainer(node) as ts.ClassElement) && !keys.has(key)) keys.set(key, node);
    });
  }
  for (const key of keys.keys()) {
    if (codeFor(frame.world, chain, key).length > 0) keys.delete(key);
    else frame.builder.keys.add(key);
  }
  return keys;
}

function objectOf(
  frame: Frame,
  owner: Class,
  keys: Map<string, ts.Node>,
  valueOf: (key: string) => Expression,
): Expression {
  const fields = [...keys].map(([key, node]): Field => {
    const annotation = declaredAnnotation(frame.world.checker, node);
    return { kind: 'field', key, value: valueOf(key), ...(annotation && { annotation }) };
  });
  const mark: Field = {
    kind: 'field',
    key: classKey(classIdIn(frame, owner, owner)),
    value: { kind: 'boolean', value: true },
  };
  return { kind: 'object', fields: [...fields, mark], at: frame.result.at };
}

/** `set` gives the statement that gives a field its first value. */
function initialiseFields(
  frame: Frame,
  owner: Class,
  set: (key: string, node: ts.Node, value: Expression) => Statement,
): Statement[] {
  const fields = fieldsOf(owner);
  return [...fields.filter(ts.isParameter), ...fields.filter(ts.isPropertyDeclaration)].flatMap((field) => {
    const [key, source] = [keyOfMember(frame.world, field), initializerOf(field)];
    if (key === undefined || (!source && !ts.isParameter(field))) return [];
    return set(
      key,
      field,
      source ? convertExpression(frame, source) : variablePlace(frame, field.name as ts.Identifier),
    );
  });
}

function returnsIn(owner: Class): ts.ReturnStatement[] {
  const [constructorNode, found] = [constructorNodeOf(owner), [] as ts.ReturnStatement[]];
  if (!constructorNode) return found;
  forEachDescendant(constructorNode, (node) => {
    if (ts.isReturnStatement(node) && ts.findAncestor(node, ts.isFunctionLike) === constructorNode) found.push(node);
  });
  return found;
}

function assignment({ builder }: Frame, target: Place, node: ts.Node, value: Expression): Statement {
  const at = builder.at(node);
  return { kind: 'expression', value: { kind: 'assign', target, value, at }, at };
}

function constructFromVariables(outer: Frame, owner: Class): void {
  const { builder, result, world } = outer;
  const keys = keysOfObject(outer, [owner]);
  const thisUses = thisUsesIn(owner).map((self) => self.parent as ts.PropertyAccessExpression);
  for (const access of thisUses) if (!keys.has(keyAt(outer, access.name))) keys.set(keyAt(outer, access.name), access);
  const variableFor = ([key, node]: [string, ts.Node]): [string, Place] => [
    key,
    addVariable(builder, key.replace(/#| .*/g, ''), builder.at(node), declaredAnnotation(world.checker, node)),
  ];
  const places = new Map([...keys].map(variableFor));
  const frame = {
    ...outer,
    known: new Map(thisUses.map((access) => [access, places.get(keyAt(outer, access.name))!])),
  };
  const declared = new Set<string>();
  const set = (key: string, node: ts.Node, value?: Expression): Statement => {
    const target = places.get(key)!;
    if (declared.has(key)) return assignment(frame, target, node, value!);
    declared.add(key);
    return { kind: 'declare', target, ...(value && { value }), at: builder.at(node) };
  };
  /** A field that is named before it has a value starts as undefined. */
  const declareWithin = (node: ts.Node | undefined): Statement[] =>
    thisUses.flatMap((access) => {
      const key = keyAt(frame, access.name);
      return node && contains(node, access) && !declared.has(key) ? set(key, access) : [];
    });

  const constructorNode = constructorNodeOf(owner);
  if (constructorNode && hasBody(constructorNode)) result.parameters = convertParameters(frame, constructorNode);
  const body: Statement[] = [];
  initialiseFields(frame, owner, (key, node, value) => {
    body.push(...declareWithin(initializerOf(node)), set(key, node, value));
    return body.at(-1)!;
  });
  const statements = constructorNode?.body?.statements ?? [];
  body.push(...convertStatements(frame, statements.filter(ts.isFunctionDeclaration)));
  for (const statement of statements.filter((each): boolean => !ts.isFunctionDeclaration(each))) {
    const target =
      ts.isExpressionStatement(statement) && ts.isBinaryExpression(statement.expression) && statement.expression.left;
    const source = target && isThisMember(target) && assignedValue(target);
    if (source)
      body.push(...declareWithin(source), set(keyAt(frame, target.name), target, convertExpression(frame, source)));
    else body.push(...declareWithin(statement), ...convertStatements(frame, [statement]));
  }
  const value = objectOf(frame, owner, keys, (key) => (declared.has(key) ? places.get(key)! : { kind: 'undefined' }));
  result.body = [...body, { kind: 'return', value, at: result.at }];
}

function callInitialiser(
  frame: Frame,
  node: ts.Node,
  chain: readonly Class[],
  args: (Expression | Spread)[],
): Statement & { kind: 'expression' } {
  const [owner] = chain;
  const queued = { node: owner, name: declaredName(owner) ?? 'anonymous', key: 'initialise', caller: { frame, node } };
  const id = queueFunction(frame.builder, queued, (inner) => convertInitialiser(inner, chain));
  const at = frame.builder.at(node);
  return {
    kind: 'expression',
    value: { kind: 'call', callee: { kind: 'function', id }, args: [frame.instance!, ...args], at },
    at,
  };
}

/** Adds a rest parameter to the function, and gives it spread, for passing all arguments on. */
function passOn({ builder, result }: Frame): Spread[] {
  const target = addVariable(builder, 'all', result.at);
  result.parameters.push({ target, rest: true });
  return [{ kind: 'spread', value: target }];
}

/** A class's field initialisers and constructor, as a function that takes the object first. */
function convertInitialiser(outer: Frame, [owner, ...bases]: readonly Class[]): void {
  const { builder, result } = outer;
  const instance = addVariable(builder, 'self', result.at);
  const frame = { ...outer, instance };
  const constructorNode = constructorNodeOf(owner);
  result.parameters = [
    { target: instance },
    ...(constructorNode && hasBody(constructorNode) ? convertParameters(frame, constructorNode) : []),
  ];
  const statements: readonly ts.Statement[] = constructorNode?.body?.statements ?? [];
  const isSuperCall = (each: ts.Statement): each is ts.ExpressionStatement & { expression: ts.CallExpression } =>
    ts.isExpressionStatement(each) &&
    ts.isCallExpression(each.expression) &&
    each.expression.expression.kind === ts.SyntaxKind.SuperKeyword;
  const call = statements.find(isSuperCall);
  const split = call ? statements.indexOf(call) : -1;
  result.body = [
    ...convertStatements(frame, statements.slice(0, Math.max(split, 0))),
    ...(call ? [callInitialiser(frame, call, bases, convertItems(frame, call.expression.arguments))] : []),
    ...(!constructorNode && bases.length > 0 ? [callInitialiser(frame, owner, bases, passOn(frame))] : []),
    ...initialiseFields(frame, owner, (key, node, value) =>
      assignment(frame, { kind: 'member', object: instance, key, at: builder.at(node) }, node, value),
    ),
    ...convertStatements(frame, statements.slice(split + 1)),
  ];
}

function constructInPlace(frame: Frame, chain: readonly Class[]): void {
  const { builder, result } = frame;
  const { at } = result;
  const instance = addVariable(builder, 'self', at);
  const value = objectOf(frame, chain[0], keysOfObject(frame, chain), () => ({ kind: 'undefined' }));
  // What a base class's constructor returns would become `this`.
  for (const node of chain.slice(1).flatMap(returnsIn))
    if (node.expression) builder.refuse(frame, node, 'unsupported-syntax', "a result of a base class's constructor");
  const left = callInitialiser({ ...frame, instance }, chain[0], chain, passOn(frame)).value;
  result.body = [
    { kind: 'declare', target: instance, value, at },
    { kind: 'return', value: { kind: 'logical', operator: '??', left, right: instance, at }, at },
  ];
}

/** The class that an expression names, if a kernel can follow its source. */
export function classAt(frame: Frame, node: ts.Expression): Class | undefined {
  const target = resolve(frame, node);
  const owner = target?.kind === 'container' ? target.symbol.declarations?.find(ts.isClassLike) : undefined;
  return owner && sourceChainOf(frame.world, owner) && owner;
}

/** The function that makes an object of a class, which `origin` reaches. */
function constructorOf(frame: Frame, node: ts.Node, owner: Class, origin: Origin): Expression {
  const { builder, world } = frame;
  const chain = sourceChainOf(world, owner)!;
  const classId = classIdIn(frame, node, owner);
  const type = builder.module.classes![classId];
  assumePrototype(frame, owner, origin);
  type.isMade = true;
  builder.madeClasses.set(type.mark, origin);
  const made = { node: owner, name: declaredName(owner) ?? 'anonymous', key: 'new', caller: { frame, node } };
  const id = queueFunction(builder, made, (inner) =>
    onlySetsFields(inner, chain) ? constructFromVariables(inner, owner) : constructInPlace(inner, chain),
  );
  return { kind: 'function', id };
}

/** For `new object.constructor(…)`, which goes by the object's class as a method does. */
export function constructorAsMethod(frame: Frame, node: ts.Node, owner: Class, name: ts.Identifier): number {
  const queued = { node: owner, name: name.text, key: 'constructor', caller: { frame, node }, isSpeculative: true };
  return queueFunction(frame.builder, queued, (inner) => {
    const { builder, result } = inner;
    const { at } = result;
    result.parameters = [{ target: addVariable(builder, 'self', at) }];
    const callee = constructorOf(inner, name, owner, { head: name, keys: [] });
    result.body = [{ kind: 'return', value: { kind: 'call', callee, args: passOn(inner), at }, at }];
  });
}

function calleeOf(frame: Frame, node: ts.NewExpression): Expression | undefined {
  const [owner, target] = [classAt(frame, node.expression), resolve(frame, node.expression)];
  if (owner && target?.kind === 'container') return constructorOf(frame, node, owner, target.origin);
  const access = unwrap(node.expression);
  if (!ts.isPropertyAccessExpression(access) || access.name.text !== 'constructor') return undefined;
  frame.builder.keys.add('constructor');
  const object = convertExpression(frame, access.expression);
  return { kind: 'member', object, key: 'constructor', at: frame.builder.at(access) };
}

/** Gives nothing unless the class is one that a kernel can construct. */
export function convertConstruction(frame: Frame, node: ts.NewExpression): Expression | undefined {
  const callee = calleeOf(frame, node);
  return (
    callee && { kind: 'call', callee, args: convertItems(frame, node.arguments ?? []), at: frame.builder.at(node) }
  );
}

/** `super.name(…)`, or without `args` the getter `super.name`, in a method of an object. */
export function convertSuperMember(
  frame: Frame,
  node: ts.Expression,
  args?: readonly ts.Expression[],
): Expression | undefined {
  if (!frame.instance || !ts.isPropertyAccessExpression(node) || node.expression.kind !== ts.SyntaxKind.SuperKeyword)
    return;
  const { builder, world } = frame;
  const home = thisContainer(node)?.parent;
  const bases = home && ts.isClassLike(home) ? sourceChainOf(world, home)?.slice(1) : undefined;
  const member = codeFor(world, bases ?? [], node.name.text).find((each) => roleOf(each) === (args ? 'method' : 'get'));
  if (!member) return builder.refuse(frame, node, 'unknown-property', `super.${node.name.text}`);
  const callee: Expression = { kind: 'function', id: methodId(frame, node, member) };
  return { kind: 'call', callee, args: [frame.instance, ...convertItems(frame, args ?? [])], at: builder.at(node) };
}
