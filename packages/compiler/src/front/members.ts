/** The meaning of a property of something that the build knows. */
import { KERNEL_METHODS } from '../../../format/src/tree/builtins.js';
import { chainOf, findInstanceMember, findPrototypeMember, findStaticMember, isField } from './classes.js';
import { isFrozen, withoutFreeze } from './constants.js';
import {
  type Container,
  type Host,
  KERNEL,
  type Meaning,
  type Origin,
  refusal,
  type Scope,
  type World,
} from './meaning.js';
import { assignedValue, fixedMeaning, hostOf, meaningOfSymbol, selfAt } from './resolve.js';
import { mayBeAbsent, shapeOf } from './shapes.js';
import { followImports, hasBody, hasModifier, initializerOf, plainName, thisContainer } from './syntax.js';
import { ts } from './typescript.js';
import { assignmentsTo } from './usage.js';

/** `name` is the property's node, which tells which class a `#private` key belongs to. */
export function memberOf(world: World, object: Meaning, key: string, name?: ts.MemberName): Meaning | undefined {
  const privateSymbol = name && ts.isPrivateIdentifier(name) ? world.checker.getSymbolAtLocation(name) : undefined;
  switch (object.kind) {
    case 'kernel':
      return kernelMember(world, key, privateSymbol);
    case 'container':
      return containerMember(world, object, key, privateSymbol);
    case 'host':
      return privateSymbol ? refusal('unreachable-input', `${object.name}.${key}`) : hostMember(world, object, key);
    case 'global':
      return globalMember(object.name, key);
    case 'table':
      return key === 'length' ? { kind: 'constant', value: object.values.length } : undefined;
    case 'refusal':
      return object;
    default:
      return undefined;
  }
}

function globalMember(object: string, key: string): Meaning {
  if (object === 'globalThis') return { kind: 'global', name: key };
  const value: unknown = object === 'Math' ? Reflect.get(Math, key) : object === 'Number' && Reflect.get(Number, key);
  return typeof value === 'number' ? { kind: 'constant', value } : { kind: 'global', name: `${object}.${key}` };
}

function declaringClass(symbol: ts.Symbol | undefined): ts.ClassLikeDeclaration | undefined {
  return ts.findAncestor(symbol?.valueDeclaration, ts.isClassLike);
}

function methodMeaning(member: ts.Declaration, name: string, self: Meaning): Meaning {
  if (member.getSourceFile().isDeclarationFile)
    return refusal(self === KERNEL ? 'compiled-base' : 'foreign-call', name);
  if (!hasBody(member)) return refusal('changing-function', name);
  if (ts.isSetAccessor(member)) return refusal('unsupported-syntax', `the setter \`${name}\``);
  return { kind: ts.isGetAccessor(member) ? 'getter' : 'function', node: member, name, self };
}

/** A member of a class, on an instance or static. Only a function or a `static readonly` is taken as fixed. */
function classMember(
  world: World,
  member: ts.Declaration | undefined,
  symbol: ts.Symbol | undefined,
  self: Meaning,
  name: string,
  origin: Origin,
): Meaning {
  const declarations = [...(member ? [member] : []), ...(symbol?.declarations ?? [])];
  const assignments = declarations.length > 0 ? assignmentsTo(world.program, declarations) : [];
  if (member && !isField(member) && !hasModifier(member, ts.ModifierFlags.Abstract)) {
    const isReplaced = ts.isMethodDeclaration(member) && assignments.length > 0;
    return isReplaced ? refusal('changing-function', name) : methodMeaning(member, name, self);
  }
  if (member && assignments.length === 0) {
    const known = fixedMeaning({ world, owner: member, self }, member, name);
    const isCallable = known?.kind === 'function' || known?.kind === 'global';
    if (isCallable && self === KERNEL) world.functionFields.add(member);
    if (known && (isCallable || (self !== KERNEL && hasModifier(member, ts.ModifierFlags.Readonly)))) return known;
  }
  return hostOf(world, symbol, name, origin, [member && initializerOf(member), ...assignments.map(assignedValue)]);
}

function kernelMember(world: World, key: string, privateSymbol: ts.Symbol | undefined): Meaning {
  const { chain, instanceType } = world.kernel!;
  const privateTo = declaringClass(privateSymbol);
  const origin: Origin = { head: 'kernel', keys: [key], privateTo };
  if (key === 'constructor')
    return { kind: 'container', name: world.kernel!.name, symbol: instanceType.symbol, origin };
  const member = findInstanceMember(privateTo ? [privateTo] : chain, key);
  if (!member && KERNEL_METHODS.includes(key)) return { kind: 'global', name: key };
  return classMember(world, member, privateSymbol ?? instanceType.getProperty(key), KERNEL, key, origin);
}

export function superMember(scope: Scope, node: ts.Node, key: string): Meaning {
  const self = selfAt(scope, node);
  const home = thisContainer(node)?.parent;
  if (self && home && ts.isClassLike(home)) {
    const chain = self === KERNEL ? scope.world.kernel!.chain : chainOf(scope.world.checker, home);
    const ancestors = chain.slice(chain.indexOf(home) + 1);
    const member = self === KERNEL ? findPrototypeMember(ancestors, key) : findStaticMember(ancestors, key);
    if (member && !isField(member)) return methodMeaning(member, `super.${key}`, self);
    if (self === KERNEL && KERNEL_METHODS.includes(key)) return { kind: 'global', name: key };
  }
  return refusal('unknown-property', `super.${key}`);
}

function containerMember(
  world: World,
  container: Container,
  key: string,
  privateSymbol: ts.Symbol | undefined,
): Meaning {
  const { checker } = world;
  const name = `${container.name}.${key}`;
  const privateTo = declaringClass(privateSymbol);
  const origin = { ...container.origin, keys: [...container.origin.keys, key], privateTo };
  const symbol = privateSymbol ?? checker.getTypeOfSymbol(container.symbol).getProperty(key);

  const node = container.symbol.declarations?.find(ts.isClassLike);
  const member = node && findStaticMember(privateTo ? [privateTo] : chainOf(checker, node), key);
  if (member) return classMember(world, member, symbol, container, name, origin);
  return symbol ? meaningOfSymbol(world, followImports(checker, symbol), name, origin) : refusal('untyped-input', name);
}

/** The entry for a key in the object literal that made a host value. */
function literalEntry(host: Host, key: string): ts.ObjectLiteralElementLike | undefined {
  const literal = host.sources[0] && withoutFreeze(host.sources[0]);
  if (!literal || !ts.isObjectLiteralExpression(literal)) return undefined;
  const last = literal.properties.findLast((entry) => (plainName(entry.name) ?? key) === key);
  return plainName(last?.name) === key ? last : undefined;
}

/** A function or a frozen constant in a `const` object literal is known at build time. */
function fixedEntry(world: World, host: Host, entry: ts.ObjectLiteralElementLike, name: string): Meaning | undefined {
  if (hasBody(entry) && !ts.isMethodDeclaration(entry)) return undefined;
  const known = hasBody(entry) ? methodMeaning(entry, name, host) : fixedMeaning({ world }, entry, name);
  if (known?.kind === 'constant' || known?.kind === 'table') return isFrozen(host.sources[0]) ? known : undefined;
  return known && assignmentsTo(world.program, [entry]).length === 0 ? known : undefined;
}

function hostMember(world: World, host: Host, key: string): Meaning | undefined {
  const { checker } = world;
  const { kind } = shapeOf(checker, host.type);
  if (kind === 'tuple' && !/^\d+$/.test(key)) return undefined;
  if (kind !== 'object' && kind !== 'tuple') return undefined;

  const name = kind === 'tuple' ? `${host.name}[${key}]` : `${host.name}.${key}`;
  const entry = literalEntry(host, key);
  const known = entry && host.fixed ? fixedEntry(world, host, entry, name) : undefined;
  if (known) return known;

  const present = checker.getNonNullableType(checker.getBaseConstraintOfType(host.type) ?? host.type);
  const symbol = present.getProperty(key);
  const source = entry ?? symbol?.valueDeclaration;
  const member = hostOf(world, symbol, name, host.origin, [source && initializerOf(source)]);
  const type = symbol ? member.type : (present.getStringIndexType() ?? member.type);
  const fixed = host.fixed && !!entry && isFrozen(host.sources[0]);
  return { ...member, type, path: [...host.path, key], optional: host.optional || mayBeAbsent(type), fixed };
}
