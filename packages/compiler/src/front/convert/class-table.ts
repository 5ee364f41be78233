/** The classes whose objects a kernel makes or reads. Lowering picks a method by the object, so types need not. */
import { getOrAdd } from '../../../../format/src/maps.js';
import type { MemberRole, TreeClass } from '../../../../format/src/tree/nodes.js';
import { assumeFunction } from '../resolve/assumptions.js';
import type { Frame } from './builder.js';
import { baseExpression, chainOf, instanceTypeOf, isField, namesAClass } from '../source/classes.js';
import { constantOf } from '../resolve/constants.js';
import { convertExpression } from './expressions.js';
import { functionId, queueFunction } from './functions.js';
import { constructorAsMethod } from './instances.js';
import type { Origin, World } from '../resolve/meaning.js';
import { classesIn } from '../source/ordinals.js';
import { exportedClassOf, isPackageCode, isPackageFile } from '../resolve/packages.js';
import { isPlatformFile } from '../source/programs.js';
import { accessOf } from '../resolve/roots.js';
import { classStampOf, privateKeyOf, privateStampOf, stampOf } from '../resolve/stamps.js';
import {
  assignedValue,
  declaredName,
  hasBody,
  hasModifier,
  isAmbient,
  plainName,
  type FunctionNode,
} from '../source/syntax.js';
import { ts } from '../source/typescript.js';
import { assignmentsIn } from '../source/usage.js';

const chains = new WeakMap<ts.TypeChecker, Map<ts.Node, ts.ClassLikeDeclaration[] | undefined>>();

/** A class and its ancestors, if all have source that a kernel can follow. */
export function sourceChainOf(
  { checker }: World,
  node: ts.ClassLikeDeclaration,
): ts.ClassLikeDeclaration[] | undefined {
  const known = getOrAdd(chains, checker, () => new Map());
  return getOrAdd(known, node, () => {
    const chain = chainOf(checker, node);
    const isPlain = (each: ts.ClassLikeDeclaration, i: number): boolean => {
      const base = baseExpression(each);
      return (
        !isAmbient(each) && !ts.getDecorators(each) && (i === chain.length - 1 ? !base : namesAClass(checker, base!))
      );
    };
    return chain.length > 0 && chain.every(isPlain) ? chain : undefined;
  });
}

/** The source of a package's class, from its declaration. */
export function packageClassOf(world: World, declared: ts.ClassLikeDeclaration): ts.ClassLikeDeclaration | undefined {
  const found = isPlatformFile(declared.getSourceFile()) ? undefined : exportedClassOf(world, declared);
  return found && sourceChainOf(world, found) && found;
}

/** A member's key in the tree. A private name is its own class's alone. */
export function keyOfMember(world: World, member: ts.NamedDeclaration): string | undefined {
  return member.name && ts.isPrivateIdentifier(member.name) ? privateKeyOf(world, member) : plainName(member.name);
}

export function isInstanceMember(member: ts.Declaration): boolean {
  return !hasModifier(member, ts.ModifierFlags.Static);
}

export function isCode(member: ts.Declaration): member is FunctionNode & ts.ClassElement {
  return (ts.isMethodDeclaration(member) || ts.isAccessor(member)) && hasBody(member) && isInstanceMember(member);
}

export function roleOf(member: ts.Declaration): MemberRole {
  return ts.isGetAccessor(member) ? 'get' : ts.isSetAccessor(member) ? 'set' : 'method';
}

/** The method, or the getter and the setter, that the nearest class has for a key. */
export function codeFor(world: World, chain: readonly ts.ClassLikeDeclaration[], key: string): FunctionNode[] {
  const named = (owner: ts.ClassLikeDeclaration): ts.ClassElement[] =>
    owner.members.filter((member) => isInstanceMember(member) && keyOfMember(world, member) === key);
  const isData = chain
    .flatMap(named)
    .some((member) => isField(member) && !hasModifier(member, ts.ModifierFlags.Abstract | ts.ModifierFlags.Ambient));
  return isData ? [] : (chain.map((owner) => named(owner).filter(isCode)).find(({ length }) => length > 0) ?? []);
}

export function methodId(frame: Frame, node: ts.Node, member: FunctionNode): number {
  const target = { kind: 'function', node: member, name: declaredName(member)!, takesInstance: true } as const;
  return functionId(frame.builder, target, { frame, node });
}

/** What an object finds on its prototype besides code: its `constructor`, and marks such as `isVector3`. */
function inheritedData(
  frame: Frame,
  node: ts.Node,
  chain: readonly ts.ClassLikeDeclaration[],
  key: string,
): TreeClass['members'][string] | undefined {
  const [owner] = chain;
  if (key === 'constructor')
    return owner.name && { method: { id: constructorAsMethod(frame, node, owner, owner.name) } };
  const isOnPrototypeOf = (each: ts.ClassLikeDeclaration, { expression }: ts.AccessExpression): boolean =>
    expression.getText() === `${each.name?.text}.prototype` ||
    (expression.getText() === 'this.prototype' && ts.findAncestor(expression, ts.isClassLike) === each);
  const targets = chain
    .map((each) => assignmentsIn(each.getSourceFile(), key).filter((target) => isOnPrototypeOf(each, target)))
    .find(({ length }) => length > 0);
  if (!targets) return undefined;
  const [target] = targets;
  const queued = { node: target, name: key, key: 'inherited', caller: { frame, node }, isSpeculative: true };
  const id = queueFunction(frame.builder, queued, (inner) => {
    const source = targets.length === 1 && isPackageCode(target) ? assignedValue(target) : undefined;
    const isConstant = source && constantOf(inner, source);
    const value = isConstant
      ? convertExpression(inner, source)
      : inner.builder.refuse(inner, target, 'unknown-property', key);
    inner.result.body = [{ kind: 'return', value, at: inner.result.at }];
  });
  return { get: { id } };
}

/** Adds a class to the tree, with the members whose keys the kernel names. */
export function classIdIn(frame: Frame, node: ts.Node, owner: ts.ClassLikeDeclaration): number {
  const { builder, world } = frame;
  const known = builder.classIds.get(owner);
  if (known !== undefined) return known;
  const chain = sourceChainOf(world, owner)!;
  const ancestors = chain.slice(1).map((each) => classIdIn(frame, node, each));
  const type: TreeClass = {
    name: declaredName(owner) ?? 'anonymous',
    mark: classStampOf(world, owner).mark,
    ancestors,
    members: {},
  };
  const id = (builder.module.classes ??= []).push(type) - 1;
  builder.classIds.set(owner, id);
  const done = new Set<string>();
  builder.whileGrowing(() => {
    for (const key of builder.keys) {
      if (done.has(key) || key === '__proto__') continue;
      done.add(key);
      const entries = codeFor(world, chain, key).map((member) => {
        const stamp = stampOf(world, member)?.stamp;
        if (stamp) builder.stamps.push(stamp);
        return [roleOf(member), { id: methodId(frame, node, member), ...(stamp && { stamp: stamp.mark }) }] as const;
      });
      const roles = entries.length > 0 ? Object.fromEntries(entries) : inheritedData(frame, node, chain, key);
      if (roles) type.members[key] = roles;
    }
  });
  return id;
}

/** The objects that the kernel makes have the methods that their class's prototype has at the call. */
export function assumePrototype(
  { builder, world }: Frame,
  owner: ts.ClassLikeDeclaration,
  { keys, ...origin }: Origin,
): void {
  builder.atTheEnd(() => {
    const chain = sourceChainOf(world, owner)!;
    for (const member of [...builder.keys].flatMap((key) => codeFor(world, chain, key))) {
      const name = `${declaredName(owner)}.${declaredName(member)}`;
      assumeFunction(world, name, { ...origin, keys: [...keys, 'prototype'] }, member);
    }
  });
}

export interface Case {
  readonly type: ts.Type;
  readonly owner?: ts.ClassLikeDeclaration;
}

function hasMethods(checker: ts.TypeChecker, type: ts.Type): boolean {
  return checker.getPropertiesOfType(type).some(({ flags }) => flags & ts.SymbolFlags.Method);
}

/**
 * What an object of the host's with this type may be: its class or any subclass in the program, or for an interface
 * with methods, any class that has them. The call checks that it is one of these.
 */
export function casesOfObject({ builder, world }: Frame, type: ts.Type): Case[] {
  const { checker, program } = world;
  const declared = type.getSymbol()?.declarations?.find(ts.isClassLike);
  if (declared && isPackageFile(declared.getSourceFile())) {
    // The package's code is only read for an object whose methods the kernel may call.
    const isCalled = type
      .getProperties()
      .some(({ name, flags }) => flags & ts.SymbolFlags.Method && builder.keys.has(name));
    return [{ type, owner: isCalled ? packageClassOf(world, declared) : undefined }];
  }
  const own = declared && sourceChainOf(world, declared) ? declared : undefined;
  const fits = (node: ts.ClassLikeDeclaration): boolean => {
    if (node === own || hasModifier(node, ts.ModifierFlags.Abstract) || !sourceChainOf(world, node)) return false;
    return own
      ? sourceChainOf(world, node)!.includes(own)
      : checker.isTypeAssignableTo(instanceTypeOf(checker, node), type);
  };
  const projectClasses = (): ts.ClassLikeDeclaration[] =>
    program.getSourceFiles().flatMap((file) => (file.isDeclarationFile || isPackageFile(file) ? [] : classesIn(file)));
  const others = (
    own || (!declared && hasMethods(checker, type)) ? projectClasses() : [...builder.testedClasses]
  ).filter(fits);
  const cases = others.map((owner) => ({ type: instanceTypeOf(checker, owner), owner }));
  const isAbstract = own ? hasModifier(own, ts.ModifierFlags.Abstract) : hasMethods(checker, type);
  return isAbstract && cases.length > 0 ? cases : [{ type, owner: own }, ...cases];
}

/** The id of a class whose objects come from the host. Its stamp tells them, or for a package's class, its prototype. */
export function hostClassId(frame: Frame, node: ts.Node, owner: ts.ClassLikeDeclaration): number {
  const { builder, world } = frame;
  const id = classIdIn(frame, node, owner);
  const type = builder.module.classes![id];
  if (!isPackageFile(owner.getSourceFile())) builder.stamps.push(classStampOf(world, owner));
  else if (type.prototype === undefined) {
    const origin = { head: owner.name!, keys: [] };
    type.prototype = builder.addRoot({ access: accessOf(world, origin)!, suffix: '.prototype' });
    assumePrototype(frame, owner, origin);
  }
  return id;
}

export interface Property {
  readonly key: string;
  /** The name under which the host reads it. */
  readonly hostKey: string;
  readonly symbol: ts.Symbol;
}

/** The properties of a case that the kernel names, and that are data there. */
export function dataOf({ builder, world }: Frame, { type, owner }: Case): Property[] {
  const chain = owner && sourceChainOf(world, owner)!;
  const inherited = (chain?.slice(1) ?? []).flatMap((each) =>
    world.checker.getPropertiesOfType(instanceTypeOf(world.checker, each)),
  );
  // A package's declarations leave out what is private to its code.
  const undeclared =
    owner && isPackageFile(owner.getSourceFile())
      ? world.checker.getPropertiesOfType(instanceTypeOf(world.checker, owner))
      : [];
  const symbols = new Set([
    ...world.checker.getPropertiesOfType(type),
    ...undeclared.filter(({ name }) => !type.getProperty(name) && !name.startsWith('#')),
    ...inherited.filter(({ name }) => name.startsWith('#')),
  ]);
  return [...symbols].flatMap((symbol) => {
    const declaration = symbol.valueDeclaration;
    const isPrivate = symbol.name.startsWith('#');
    if (isPrivate && (!chain || !declaration || isPackageFile(declaration.getSourceFile()))) return [];
    const key = isPrivate ? privateKeyOf(world, declaration!) : symbol.name;
    if (!builder.usesKey(key) || (chain && codeFor(world, chain, key).length > 0)) return [];
    if (!isPrivate) return [{ key, hostKey: key, symbol }];
    const stamp = privateStampOf(world, declaration!);
    builder.stamps.push(stamp);
    return [{ key, hostKey: stamp.mark, symbol }];
  });
}
