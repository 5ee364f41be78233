/** The classes whose objects a kernel makes or reads. Lowering picks a method by the object, so types need not. */
import type { MemberRole, TreeClass } from '../../../format/src/tree/nodes.js';
import { assumeFunction } from './assumptions.js';
import type { Frame } from './builder.js';
import { baseExpression, chainOf, instanceTypeOf, isField, namesAClass } from './classes.js';
import { functionId } from './functions.js';
import type { Origin, World } from './meaning.js';
import { classesIn, classStampOf, privateKeyOf, privateStampOf, stampOf } from './openings.js';
import { isPackageFile } from './packages.js';
import { declaredName, type FunctionNode, hasBody, hasModifier, isAmbient, plainName } from './syntax.js';
import { ts } from './typescript.js';

const chains = new WeakMap<ts.TypeChecker, Map<ts.Node, ts.ClassLikeDeclaration[] | undefined>>();

/** A class and its ancestors, if all have source that a kernel can follow. */
export function sourceChainOf(
  { checker }: World,
  node: ts.ClassLikeDeclaration,
): ts.ClassLikeDeclaration[] | undefined {
  if (!chains.has(checker)) chains.set(checker, new Map());
  const known = chains.get(checker)!;
  if (known.has(node)) return known.get(node);
  const chain = chainOf(checker, node);
  const isPlain = (each: ts.ClassLikeDeclaration, i: number): boolean => {
    const base = baseExpression(each);
    return (
      !isAmbient(each) && !ts.getDecorators(each) && (i === chain.length - 1 ? !base : namesAClass(checker, base!))
    );
  };
  known.set(node, chain.length > 0 && chain.every(isPlain) ? chain : undefined);
  return known.get(node);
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
      const members = done.has(key) || key === '__proto__' ? [] : codeFor(world, chain, key);
      done.add(key);
      const entries = members.map((member) => {
        const stamp = stampOf(world, member)?.stamp;
        if (stamp) builder.stamps.push(stamp);
        return [roleOf(member), { id: methodId(frame, node, member), ...(stamp && { stamp: stamp.mark }) }] as const;
      });
      if (entries.length > 0) type.members[key] = Object.fromEntries(entries);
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
  const own =
    declared && !isPackageFile(declared.getSourceFile()) && sourceChainOf(world, declared) ? declared : undefined;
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

/** The id of a class whose objects come from the host, where only its stamp can tell them. */
export function hostClassId(frame: Frame, node: ts.Node, owner: ts.ClassLikeDeclaration): number {
  frame.builder.stamps.push(classStampOf(frame.world, owner));
  return classIdIn(frame, node, owner);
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
  const symbols = new Set([
    ...world.checker.getPropertiesOfType(type),
    ...inherited.filter(({ name }) => name.startsWith('#')),
  ]);
  return [...symbols].flatMap((symbol) => {
    const declaration = symbol.valueDeclaration;
    const isPrivate = symbol.name.startsWith('#');
    if (isPrivate && (!chain || !declaration)) return [];
    const key = isPrivate ? privateKeyOf(world, declaration!) : symbol.name;
    if (!builder.usesKey(key) || (chain && codeFor(world, chain, key).length > 0)) return [];
    if (!isPrivate) return [{ key, hostKey: key, symbol }];
    const stamp = privateStampOf(world, declaration!);
    builder.stamps.push(stamp);
    return [{ key, hostKey: stamp.mark, symbol }];
  });
}
