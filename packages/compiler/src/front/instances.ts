/**
 * Objects of the project's own classes, made inside a kernel. One is a plain object with a mark, and its
 * methods are functions that take it first. Types pick the method, and the mark confirms the pick.
 */
import type { Expression, Field, Place, Statement } from '../../../format/src/tree/nodes.js';
import type { Frame } from './builder.js';
import { isField, ownMembers } from './classes.js';
import { convertExpression, convertItems } from './expressions.js';
import { addVariable, convertParameters, functionId, queueFunction } from './functions.js';
import { variablePlace } from './patterns.js';
import { assignedValue, resolve } from './resolve.js';
import { declaredAnnotation } from './shapes.js';
import { convertStatements } from './statements.js';
import {
  contains,
  declaredName,
  forEachDescendant,
  hasBody,
  hasModifier,
  initializerOf,
  isAmbient,
  plainName,
  thisContainer,
  unwrap,
} from './syntax.js';
import { ts } from './typescript.js';
import { assignmentsTo } from './usage.js';

function markOf(node: ts.ClassLikeDeclaration): string {
  return `#${declaredName(node)}:${node.pos}`;
}

/** A class whose objects are whole after its own constructor. */
function isPlainClass(node: ts.Node): node is ts.ClassLikeDeclaration {
  if (!ts.isClassLike(node) || isAmbient(node) || ts.getDecorators(node)) return false;
  return !node.heritageClauses?.some(({ token }) => token === ts.SyntaxKind.ExtendsKeyword);
}

function isInstanceMember(member: ts.Declaration): boolean {
  return !hasModifier(member, ts.ModifierFlags.Static);
}

function isThisMember(node: ts.Node): node is ts.PropertyAccessExpression {
  return ts.isPropertyAccessExpression(node) && node.expression.kind === ts.SyntaxKind.ThisKeyword;
}

/** While an object is made, each `this.name` is a variable. That keeps it from counting as changed, which is slower. */
class Construction {
  readonly fields = new Map<string, Place>();
  readonly body: Statement[] = [];
  readonly #known = new Map<ts.Node, Expression>();
  readonly #frame: Frame;

  constructor(
    frame: Frame,
    private readonly owner: ts.ClassLikeDeclaration,
  ) {
    this.#frame = { ...frame, known: this.#known };
  }

  initialise(key: string, node: ts.Node, source: ts.Expression | undefined): void {
    if (source) this.#findFields(source);
    this.set(key, node, source && convertExpression(this.#frame, source));
  }

  set(key: string, node: ts.Node, value: Expression | undefined): void {
    const at = this.#frame.builder.at(node);
    const target = this.fields.get(key);
    if (target)
      this.body.push({
        kind: 'expression',
        value: { kind: 'assign', target, value: value ?? { kind: 'undefined' }, at },
        at,
      });
    else this.body.push({ kind: 'declare', target: this.#addField(key, node), ...(value && { value }), at });
  }

  run(statement: ts.Statement): void {
    const assignment = ts.isExpressionStatement(statement) && statement.expression;
    const target = assignment && ts.isBinaryExpression(assignment) && assignment.left;
    const source = target && isThisMember(target) && this.#isField(target) && assignedValue(target);
    if (source) return this.initialise(target.name.text, target, source);
    this.#findFields(statement);
    this.body.push(...convertStatements(this.#frame, [statement]));
  }

  #isField({ name }: ts.PropertyAccessExpression): boolean {
    return !this.owner.members.some(
      (member) => plainName(member.name) === name.text && isInstanceMember(member) && !isField(member),
    );
  }

  #addField(key: string, node: ts.Node): Place {
    const { builder, world } = this.#frame;
    const member = ownMembers(this.owner).find((each) => plainName(each.name) === key);
    const place = addVariable(
      builder,
      key.replace('#', ''),
      builder.at(node),
      member && declaredAnnotation(world.checker, member),
    );
    this.fields.set(key, place);
    return place;
  }

  #findFields(root: ts.Node): void {
    const frame = this.#frame;
    forEachDescendant(root, (node) => {
      if (ts.isReturnStatement(node) && ts.isConstructorDeclaration(ts.findAncestor(node, ts.isFunctionLike)!)) {
        frame.builder.refuse(frame, node, 'unsupported-syntax', '`return` in a constructor');
      }
      if (node.kind !== ts.SyntaxKind.ThisKeyword || thisContainer(node)?.parent !== this.owner) return;
      const access = node.parent;
      // A closure would outlive the variables' meaning.
      const closure = ts.findAncestor(node, ts.isArrowFunction);
      if (!isThisMember(access) || !this.#isField(access) || (closure && contains(this.owner, closure))) {
        const refused = frame.builder.refuse(frame, node, 'escaping-this', 'An object that is still being constructed');
        return void this.#known.set(ts.isPropertyAccessExpression(access) ? access : node, refused);
      }
      if (!this.fields.has(access.name.text)) this.set(access.name.text, access, undefined);
      this.#known.set(access, this.fields.get(access.name.text)!);
    });
  }
}

function convertConstructor(frame: Frame, owner: ts.ClassLikeDeclaration): void {
  const { builder, result, world } = frame;
  const maker = owner.members.filter(ts.isConstructorDeclaration).find(hasBody);
  if (maker && hasBody(maker)) result.parameters = convertParameters(frame, maker);
  const construction = new Construction(frame, owner);
  const fields = ownMembers(owner).filter(isField).filter(isInstanceMember);
  for (const field of fields.filter(ts.isParameter)) {
    construction.set(plainName(field.name)!, field, variablePlace(frame, field.name as ts.Identifier));
  }
  for (const field of fields.filter(ts.isPropertyDeclaration)) {
    const key = plainName(field.name);
    if (key === undefined) builder.refuse(frame, field.name, 'unsupported-syntax', 'a computed key');
    else if (field.initializer) construction.initialise(key, field, initializerOf(field));
  }
  for (const statement of maker?.body?.statements ?? []) construction.run(statement);

  const made = [...construction.fields].map(([key, value]): Field => {
    const member = fields.find((each) => plainName(each.name) === key);
    const annotation = member && declaredAnnotation(world.checker, member);
    return { kind: 'field', key, value, ...(annotation && { annotation }) };
  });
  const mark: Field = { kind: 'field', key: markOf(owner), value: { kind: 'boolean', value: true } };
  const { at } = result;
  result.body = [...construction.body, { kind: 'return', value: { kind: 'object', fields: [...made, mark], at }, at }];
}

/** Gives nothing unless the class is one that a kernel can construct. */
export function convertConstruction(frame: Frame, node: ts.NewExpression): Expression | undefined {
  const { builder } = frame;
  const target = resolve(frame, node.expression);
  const owner = target?.kind === 'container' ? target.symbol.declarations?.find(isPlainClass) : undefined;
  if (!owner) return undefined;
  builder.constructed.add(owner);
  const made = { node: owner, name: declaredName(owner) ?? 'anonymous', key: 'new', caller: { frame, node } };
  const id = queueFunction(builder, made, (inner) => convertConstructor(inner, owner));
  return {
    kind: 'call',
    callee: { kind: 'function', id },
    args: convertItems(frame, node.arguments ?? []),
    at: builder.at(node),
  };
}

function isCode(member: ts.Declaration): member is ts.MethodDeclaration | ts.AccessorDeclaration {
  return (
    (ts.isMethodDeclaration(member) || ts.isAccessor(member)) &&
    hasBody(member) &&
    isInstanceMember(member) &&
    isPlainClass(member.parent)
  );
}

/** The method or accessor that the types say `object.name` is. A getter comes before its setter. */
export function instanceMemberAt(
  { world }: Frame,
  name: ts.MemberName,
): ts.MethodDeclaration | ts.AccessorDeclaration | undefined {
  const members = world.checker.getSymbolAtLocation(name)?.declarations?.filter(isCode) ?? [];
  return members.find(ts.isGetAccessor) ?? members[0];
}

/** A call of a method, or the read of a getter. */
export function callInstanceMember(
  frame: Frame,
  access: ts.PropertyAccessExpression,
  member: ts.MethodDeclaration | ts.AccessorDeclaration,
  args: readonly ts.Expression[] = [],
): Expression {
  const { builder, world } = frame;
  const name = access.name.text;
  if (!hasBody(member) || ts.isSetAccessor(member))
    return builder.refuse(frame, access.name, 'unsupported-syntax', `the setter \`${name}\``);
  if (ts.isMethodDeclaration(member) && assignmentsTo(world.program, [member]).length > 0) {
    return builder.refuse(frame, access.name, 'changing-function', name);
  }
  const id = functionId(
    builder,
    { kind: 'function', node: member, name, takesInstance: true },
    { frame, node: access },
  );
  const receiver = convertExpression(frame, access.expression);
  return {
    kind: 'call',
    callee: { kind: 'function', id },
    args: [receiver, ...convertItems(frame, args)],
    at: builder.at(access),
  };
}

/** Reads the mark as a number, which lowering refuses for any object that lacks it. */
export function checkMark({ builder }: Frame, member: ts.Declaration, instance: Place): Statement {
  const owner = member.parent as ts.ClassLikeDeclaration;
  const at = builder.at(ts.getNameOfDeclaration(member)!);
  builder.markChecks.set(at.join(), `${declaredName(owner)}.${declaredName(member)}`);
  const mark: Expression = { kind: 'member', object: instance, key: markOf(owner), at };
  return { kind: 'expression', value: { kind: 'unary', operator: '+', operand: mark, at }, at };
}

/** A property that is used as plain data must not be a getter or a setter of an object that could be there. */
export function checkPlainProperty(frame: Frame, node: ts.Node, object: ts.Node | undefined, key: string): void {
  const { builder, world } = frame;
  const hides = (owner: ts.ClassLikeDeclaration): boolean => {
    if (!owner.members.some((member) => isCode(member) && plainName(member.name) === key)) return false;
    if (!object) return true;
    const type = world.checker.getTypeAtLocation(ts.isExpression(object) ? unwrap(object) : object);
    return world.checker.isTypeAssignableTo(world.checker.getTypeAtLocation(owner), type);
  };
  const what = `the method or accessor \`${key}\`, except to call or read it on a value whose type is its class`;
  builder.refuseLater(frame, node, 'unsupported-syntax', what, () => [...builder.constructed].some(hides));
}
