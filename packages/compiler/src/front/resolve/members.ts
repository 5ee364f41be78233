/** The meaning of a property of something that the build knows. */
import { collectAssumptions, assumeFunction, assumeValue } from './assumptions.js';
import { KERNEL_METHODS } from '../../../../format/src/tree/builtins.js';
import { isInstanceMember, packageClassOf, sourceChainOf } from '../convert/class-table.js';
import { chainOf, findInstanceMember, findPrototypeMember, findStaticMember, isField } from '../source/classes.js';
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
import { codeSymbolOf, exportOf, isPackageCode, isPackageFile } from './packages.js';
import { fixedMeaning, hostOf, meaningOfSymbol, selfAt } from './names.js';
import { PROTOTYPE } from './roots.js';
import { mayBeAbsent, shapeOf } from '../source/shapes.js';
import {
  assignedValue,
  followImports,
  forEachDescendant,
  hasBody,
  hasModifier,
  initializerOf,
  isAssignmentOperator,
  isUpdate,
  plainName,
  thisContainer,
  unwrap,
  type FunctionNode,
} from '../source/syntax.js';
import { ts } from '../source/typescript.js';
import { assignmentsTo, isOnlyReadObject } from '../source/usage.js';

/** `name` is the property's node, which tells which class a `#private` key belongs to. */
export function memberOf(world: World, object: Meaning, key: string, name?: ts.MemberName): Meaning | undefined {
  const privateSymbol = name && ts.isPrivateIdentifier(name) ? world.checker.getSymbolAtLocation(name) : undefined;
  switch (object.kind) {
    case 'kernel':
      return kernelMember(world, key, privateSymbol);
    case 'container':
      return containerMember(world, object, key, privateSymbol);
    case 'host':
      return privateSymbol ? undefined : hostMember(world, object, key);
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
  const holder = { ...origin, keys: origin.keys.slice(0, -1) };
  const declarations = [...(member ? [member] : []), ...(symbol?.declarations ?? [])];
  const assignments = declarations.length > 0 ? assignmentsTo(world.program, declarations) : [];
  if (member && !isField(member) && !hasModifier(member, ts.ModifierFlags.Abstract)) {
    const isReplaced = ts.isMethodDeclaration(member) && assignments.length > 0;
    if (isReplaced) return refusal('changing-function', name);
    if (hasBody(member)) assumeFunction(world, name, holder, member);
    return methodMeaning(member, name, self);
  }
  if (member && assignments.length === 0) {
    const [known] = collectAssumptions(world, () => fixedMeaning({ world, owner: member, self }, member, name));
    const isCallable = known?.kind === 'function' || known?.kind === 'global';
    if (known && (isCallable || (self !== KERNEL && hasModifier(member, ts.ModifierFlags.Readonly)))) {
      if (known.kind !== 'function') assumeValue(world, name, origin, known);
      else if (self !== KERNEL) assumeFunction(world, name, holder, member);
      else world.functionFields.add(member);
      // A field may take a method or an entry that has itself been replaced.
      if (known.kind === 'function') fixedMeaning({ world, owner: member, self }, member, name);
      return known;
    }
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
    if (member && !isField(member)) {
      const steps = new Array<string>(chain.indexOf(home) + 2).fill(PROTOTYPE);
      if (self === KERNEL && hasBody(member))
        assumeFunction(scope.world, `super.${key}`, { head: 'kernel', keys: steps }, member);
      return methodMeaning(member, `super.${key}`, self);
    }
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
  const symbol =
    privateSymbol ??
    checker.getTypeOfSymbol(container.symbol).getProperty(key) ??
    (container.symbol.valueDeclaration && isPackageCode(container.symbol.valueDeclaration)
      ? exportOf(world, container.symbol, key)
      : undefined);

  const node = container.symbol.declarations?.find(ts.isClassLike);
  const member = node && findStaticMember(privateTo ? [privateTo] : chainOf(checker, node), key);
  if (member) return classMember(world, member, symbol, container, name, origin);
  if (!symbol) return refusal('untyped-input', name);
  const target = followImports(checker, symbol);
  const meaning = meaningOfSymbol(
    world,
    codeSymbolOf(world, target) ?? codeSymbolOf(world, symbol) ?? target,
    name,
    origin,
  );
  // Unlike a module, a namespace is an ordinary object.
  if (
    container.symbol.valueDeclaration &&
    ts.isModuleDeclaration(container.symbol.valueDeclaration) &&
    meaning.kind !== 'global'
  )
    assumeValue(world, name, origin, meaning);
  return meaning;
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
  const [known, assumed] = collectAssumptions(world, () =>
    hasBody(entry) ? methodMeaning(entry, name, host) : fixedMeaning({ world }, entry, name),
  );
  const isData = known?.kind === 'constant' || known?.kind === 'table';
  if (!known || (isData ? !isFrozen(host.sources[0]) : assignmentsTo(world.program, [entry]).length > 0))
    return undefined;
  const holder = { ...host.origin, keys: [...host.origin.keys, ...host.path] };
  const isSealed =
    isOnlyReadObject(world.checker, host.origin) ||
    (known.kind !== 'table' &&
      host.path.length === 0 &&
      host.origin.keys.length === 0 &&
      withoutFreeze(host.sources[0]) !== unwrap(host.sources[0]));
  if (isSealed || known.kind === 'function') world.assumptions.push(...assumed);
  if (isSealed) return known;
  if (known.kind === 'function') assumeFunction(world, name, holder, entry);
  else assumeValue(world, name, { ...holder, keys: [...holder.keys, plainName(entry.name)!] }, known);
  return known;
}

/** Whether a getter only works with other properties, so that the call can read it once for all items. */
function isInert(getter: FunctionNode): boolean {
  let inert = true;
  forEachDescendant(getter.body, (node) => {
    const acts = ts.isCallExpression(node) ? !/^Math\.(?!random)\w+$/.test(node.expression.getText()) : isUpdate(node);
    const assigns = ts.isBinaryExpression(node) && isAssignmentOperator(node.operatorToken.kind);
    if (
      acts ||
      assigns ||
      ts.isElementAccessExpression(node) ||
      ts.isForOfStatement(node) ||
      ts.isSpreadElement(node) ||
      ts.isArrayBindingPattern(node)
    )
      inert = false;
  });
  return inert;
}

/** `property` is given where the key is not its name. */
export function hostMember(world: World, host: Host, key: string, property?: ts.Symbol): Meaning | undefined {
  const { checker } = world;
  const { kind } = shapeOf(checker, host.type);
  if (kind === 'tuple' && !/^\d+$/.test(key)) return undefined;
  if (kind !== 'object' && kind !== 'tuple') return undefined;

  const name = kind === 'tuple' ? `${host.name}[${key}]` : `${host.name}.${property?.name ?? key}`;
  const entry = literalEntry(host, key);
  const known = entry && host.fixed ? fixedEntry(world, host, entry, name) : undefined;
  if (known) return known;

  const present = checker.getNonNullableType(checker.getBaseConstraintOfType(host.type) ?? host.type);
  const symbol = property ?? present.getProperty(key);
  const source = entry ?? symbol?.valueDeclaration;
  const code = symbol?.declarations?.find(
    (each) => ts.isClassLike(each.parent) && !isField(each) && isInstanceMember(each),
  );
  const owner = present.getSymbol()?.declarations?.find(ts.isClassLike);
  if (
    code &&
    owner &&
    ts.isMethodDeclaration(code) &&
    isPackageFile(owner.getSourceFile()) &&
    packageClassOf(world, owner)
  )
    return undefined;
  const isSimple = code && ts.isGetAccessor(code) && hasBody(code) && isInert(code);
  // Lowering finds a class's own code by the object.
  if (code && owner && !isSimple && sourceChainOf(world, owner) && !hasModifier(code, ts.ModifierFlags.Abstract))
    return undefined;
  const getter = [entry, ...(symbol?.declarations ?? [])].find((each) => each && ts.isGetAccessor(each));
  if (getter && hasBody(getter) && !isInert(getter) && !host.optional) {
    assumeFunction(world, name, { ...host.origin, keys: [...host.origin.keys, ...host.path] }, getter);
    return methodMeaning(getter, name, host);
  }
  const member = hostOf(world, symbol, name, host.origin, [source && initializerOf(source)]);
  const type = symbol ? member.type : (present.getStringIndexType() ?? member.type);
  const fixed = host.fixed && !!entry && isFrozen(host.sources[0]);
  return { ...member, type, path: [...host.path, key], optional: host.optional || mayBeAbsent(type), fixed };
}
