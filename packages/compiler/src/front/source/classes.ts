/** Finds kernel classes, and looks up their members as JavaScript does. */
import { dirname } from 'pathe';
import type { Checked } from './programs.js';
import { declaredName, followImports, forEachDescendant, hasBody, hasModifier, plainName, unwrap } from './syntax.js';
import { ts } from './typescript.js';

export interface KernelClass {
  readonly node: ts.ClassLikeDeclaration;
  readonly name: string;
  /** This class and its ancestors, nearest first, without `Kernel` itself. */
  readonly chain: readonly ts.ClassLikeDeclaration[];
  readonly instanceType: ts.Type;
  /** Where runwide's own declarations are. */
  readonly runtimeFolder: string;
  /** Some `extends` names a parameter or a call, so only the running program knows the true ancestors. */
  readonly hasComputedBase: boolean;
}

/** Recognises `Kernel` by its members, so that its source, its declarations and every copy of the package count. */
function isKernelItself(node: ts.ClassLikeDeclaration): boolean {
  const declares = (name: string): boolean => node.members.some((member) => plainName(member.name) === name);
  return node.name?.text === 'Kernel' && !baseExpression(node) && declares('getGlobalId') && declares('localBarrier');
}

export function baseExpression(node: ts.ClassLikeDeclaration): ts.Expression | undefined {
  return node.heritageClauses?.find((clause) => clause.token === ts.SyntaxKind.ExtendsKeyword)?.types[0]?.expression;
}

export function instanceTypeOf(checker: ts.TypeChecker, node: ts.ClassLikeDeclaration): ts.Type {
  const type = checker.getTypeAtLocation(node);
  return ts.isClassExpression(node) ? checker.getDeclaredTypeOfSymbol(classSymbolOf(type)) : type;
}

function classSymbolOf(type: ts.Type): ts.Symbol {
  return type.isIntersection() ? type.types[0].symbol : type.symbol;
}

/** A mixin's type is an intersection, with the mixin before the class that it was applied to. */
function ancestry(checker: ts.TypeChecker, type: ts.Type): ts.ClassLikeDeclaration[] {
  if (type.isIntersection()) {
    const all = type.types.flatMap((part) => ancestry(checker, part));
    return all.filter((node, index) => all.lastIndexOf(node) === index);
  }
  const node = type.getSymbol()?.declarations?.find(ts.isClassLike);
  if (!node) return [];
  const declared = checker.getDeclaredTypeOfSymbol(type.symbol);
  const [base] = declared.isClassOrInterface() && baseExpression(node) ? checker.getBaseTypes(declared) : [];
  return [node, ...(base ? ancestry(checker, base) : [])];
}

export function namesAClass(checker: ts.TypeChecker, expression: ts.Expression): boolean {
  const symbol = checker.getSymbolAtLocation(unwrap(expression));
  const declaration = symbol && followImports(checker, symbol).valueDeclaration;
  if (!declaration || !ts.isVariableDeclaration(declaration)) return !!declaration && ts.isClassLike(declaration);
  const { initializer, parent } = declaration;
  return !!(parent.flags & ts.NodeFlags.Const) && !!initializer && ts.isClassExpression(unwrap(initializer));
}

export interface ClassSearch {
  readonly kernels: KernelClass[];
  /** The base classes that have no type in this program. A fuller one may know them. */
  readonly unknownBases: ts.Expression[];
}

/** Every subclass of `Kernel` in a file, abstract ones too. */
export function findKernelClasses({ checker, file }: Checked): ClassSearch {
  const kernels: KernelClass[] = [];
  const unknownBases: ts.Expression[] = [];
  forEachDescendant(file, (node) => {
    if (!ts.isClassLike(node) || !baseExpression(node)) return;
    const instanceType = instanceTypeOf(checker, node);
    const chain = ancestry(checker, instanceType);
    const top = chain.pop();
    if (!top || !isKernelItself(top)) {
      if (top && baseExpression(top) && !isGlobalBase(checker, top)) unknownBases.push(baseExpression(node)!);
      return;
    }
    kernels.push({
      node,
      name: declaredName(node) ?? 'AnonymousKernel',
      chain,
      instanceType,
      runtimeFolder: dirname(top.getSourceFile().fileName),
      hasComputedBase: chain.some(
        (each) => !each.getSourceFile().isDeclarationFile && !namesAClass(checker, baseExpression(each)!),
      ),
    });
  });
  return { kernels, unknownBases };
}

/** `Error`, `HTMLElement` and their like are never kernels. */
function isGlobalBase(checker: ts.TypeChecker, node: ts.ClassLikeDeclaration): boolean {
  const base = unwrap(baseExpression(node)!);
  return (
    ts.isIdentifier(base) && !checker.resolveName(base.text, base, ts.SymbolFlags.Value | ts.SymbolFlags.Alias, true)
  );
}

type Member = ts.ClassElement | ts.ParameterDeclaration;

export function ownMembers(node: ts.ClassLikeDeclaration): Member[] {
  return node.members.flatMap((member): Member[] =>
    ts.isConstructorDeclaration(member)
      ? member.parameters.filter((parameter) => ts.isParameterPropertyDeclaration(parameter, member))
      : [member],
  );
}

export function isField(member: ts.Node): member is ts.PropertyDeclaration | ts.ParameterDeclaration {
  return ts.isPropertyDeclaration(member) || ts.isParameter(member);
}

function membersNamed(chain: readonly ts.ClassLikeDeclaration[], name: string, isStatic: boolean): Member[] {
  return chain
    .flatMap(ownMembers)
    .filter((member) => plainName(member.name) === name && hasModifier(member, ts.ModifierFlags.Static) === isStatic);
}

/** Overload signatures, abstract members and `declare` fields only describe what something else defines. */
function defines(member: Member): boolean {
  if (hasModifier(member, ts.ModifierFlags.Abstract)) return false;
  if (member.getSourceFile().isDeclarationFile) return true;
  return isField(member) ? !hasModifier(member, ts.ModifierFlags.Ambient) : hasBody(member);
}

/** What `super.name` finds: fields are not on prototypes. */
export function findPrototypeMember(chain: readonly ts.ClassLikeDeclaration[], name: string): Member | undefined {
  const found = membersNamed(chain, name, false).filter((member) => !isField(member) && defines(member));
  return found.find((member) => member.parent === found[0].parent && !ts.isSetAccessor(member)) ?? found[0];
}

/** What `this.name` finds: a field of any ancestor hides every method. */
export function findInstanceMember(chain: readonly ts.ClassLikeDeclaration[], name: string): Member | undefined {
  const all = membersNamed(chain, name, false);
  return all.find((member) => isField(member) && defines(member)) ?? findPrototypeMember(chain, name) ?? all[0];
}

export function findStaticMember(chain: readonly ts.ClassLikeDeclaration[], name: string): Member | undefined {
  return membersNamed(chain, name, true).find((member) => defines(member) && !ts.isSetAccessor(member));
}

/** A class and its ancestors. */
export function chainOf(checker: ts.TypeChecker, node: ts.ClassLikeDeclaration): ts.ClassLikeDeclaration[] {
  return ancestry(checker, instanceTypeOf(checker, node));
}
