/**
 * Functions that a program may give a kernel. Which one a kernel gets is only known at the call, so the build finds each
 * that a file passes on, converts it alone, and attaches the tree to it.
 */
import type { Expression, KernelTree } from '../../../format/src/tree/nodes.js';
import { guardsOf } from './resolve/assumptions.js';
import { type Frame, TreeBuilder } from './convert/builder.js';
import { casesOfObject, classIdIn, isCode, isInstanceMember, sourceChainOf } from './convert/class-table.js';
import { instanceTypeOf } from './source/classes.js';
import type { FunctionStamp } from './compiled.js';
import { excerptOf } from './resolve/excerpts.js';
import { convertExpression } from './convert/expressions.js';
import { addVariable, functionId, queueFunction } from './convert/functions.js';
import { createWorld, type Host, type World } from './resolve/meaning.js';
import { readerOf } from './resolve/readers.js';
import { isPackageCode, isPackageFile } from './resolve/packages.js';
import { type Checked, isBuiltInFile } from './source/programs.js';
import { remakesFunction, resolve } from './resolve/names.js';
import { casesOf } from './source/shapes.js';
import { markOf } from './resolve/stamps.js';
import {
  assignedValue,
  declaredName,
  forEachDescendant,
  hasBody,
  hasModifier,
  initializerOf,
  isFunctionValue,
  resultsOf,
  thisContainer,
  unwrap,
  usesThis,
  type FunctionNode,
} from './source/syntax.js';
import { ts } from './source/typescript.js';

/** Whether a type is a function's, or that of a list or an interface with some. */
function holdsFunctions(checker: ts.TypeChecker, type: ts.Type, depth = 2): boolean {
  return casesOf(checker, type).some((each) => {
    if (each.getCallSignatures().length > 0) return true;
    if (depth === 0 || !(each.flags & ts.TypeFlags.Object)) return false;
    if (checker.isArrayLikeType(each))
      return holdsFunctions(checker, each.getNumberIndexType() ?? checker.getAnyType(), depth - 1);
    const declaration = each.getSymbol()?.declarations?.[0];
    if (declaration && isBuiltInFile(declaration.getSourceFile().fileName)) return false;
    // A class's own methods are compiled with the kernel.
    const isOpen = ({ valueDeclaration: member }: ts.Symbol): boolean =>
      !member ||
      !ts.isMethodDeclaration(member) ||
      !ts.isClassLike(member.parent) ||
      hasModifier(member, ts.ModifierFlags.Abstract);
    return each
      .getProperties()
      .some((property) => isOpen(property) && holdsFunctions(checker, checker.getTypeOfSymbol(property), depth - 1));
  });
}

/** What `this` is, as a value of the host's. */
function selfOf({ checker }: World, node: FunctionNode): Host | undefined {
  let use: ts.Node | undefined;
  forEachDescendant(node, (each) => {
    if (
      each.kind === ts.SyntaxKind.ThisKeyword &&
      thisContainer(each) === (ts.isArrowFunction(node) ? thisContainer(node) : node)
    )
      use ??= each;
  });
  if (!use) return undefined;
  const type =
    ts.isClassLike(node.parent) && isInstanceMember(node)
      ? instanceTypeOf(checker, node.parent)
      : checker.getTypeAtLocation(use);
  const origin = { head: ts.isArrowFunction(node) ? ('this' as const) : ('kernel' as const), keys: [] };
  return { kind: 'host', name: 'this', origin, path: [], type, optional: false, sources: [], fixed: false };
}

class Tracer {
  readonly stamps: FunctionStamp[] = [];
  readonly #seen = new Set<ts.Node>();
  readonly #world: World;

  constructor(private readonly checked: Checked) {
    this.#world = createWorld(checked, undefined, checked.file);
  }

  /** Converts a function, or an expression that names one. Gives nothing if a kernel could not run it. */
  #convert(node: ts.Node, begin: (builder: TreeBuilder) => number): Omit<FunctionStamp, 'form'> | undefined {
    const file = node.getSourceFile();
    const world = createWorld({ ...this.checked, file }, undefined, node.parent);
    const builder = new TreeBuilder(world);
    const entry = begin(builder);
    if (!builder.drain(true) || builder.findings.length > 0) return undefined;
    for (const host of builder.linked) this.followHost(host);
    const tree: KernelTree = {
      name: builder.module.functions[entry].name,
      options: {},
      inputs: builder.inputs,
      entry,
      ...builder.module,
    };
    const [start, text] = [node.getStart(), node.getText()];
    const part = { tree, readers: builder.roots.map(readerOf), guards: guardsOf(world), stamps: builder.stamps };
    return {
      in: 'function',
      file: file.fileName,
      start,
      text,
      mark: markOf(file.fileName, start, JSON.stringify(part)),
      ...part,
    };
  }

  #stampOf(node: FunctionNode): FunctionStamp | undefined {
    const { checker } = this.checked;
    const result = checker.getSignatureFromDeclaration(node)?.getReturnType();
    if (ts.isAccessor(node) || !result || (result.flags & ts.TypeFlags.Void && node.parameters.length === 0))
      return undefined;
    const converted = this.#convert(node, (builder) => {
      const self = usesThis(node) || ts.isArrowFunction(node) ? selfOf(builder.world, node) : undefined;
      const id = functionId(builder, { kind: 'function', node, name: declaredName(node) ?? 'anonymous', self });
      // The kernel may pass it objects, whose methods it calls.
      const frame: Frame = {
        world: builder.world,
        builder,
        node,
        result: builder.module.functions[id],
        variables: new Map(),
      };
      for (const type of node.parameters.flatMap((each) => casesOf(checker, checker.getTypeAtLocation(each)))) {
        if (type.getSymbol()?.declarations?.some(ts.isClassLike))
          for (const { owner } of casesOfObject(frame, type)) if (owner) classIdIn(frame, node, owner);
      }
      return id;
    });
    const form = ts.isFunctionDeclaration(node)
      ? 'declaration'
      : !ts.isMethodDeclaration(node)
        ? 'expression'
        : ts.isClassLike(node.parent)
          ? 'member'
          : 'method';
    return converted && { ...converted, form };
  }

  #followFunction(node: FunctionNode): void {
    if (this.#seen.has(node)) return;
    this.#seen.add(node);
    const { checker } = this.checked;
    const result = checker.getSignatureFromDeclaration(node)?.getReturnType();
    if (result && holdsFunctions(checker, result)) return resultsOf(node).forEach((each) => this.follow(each));
    const stamp = this.#stampOf(node);
    if (stamp) this.stamps.push(stamp);
  }

  /** A package's file cannot be changed, so its function is stamped where the project names it. */
  #stampWhereNamed(node: ts.Expression): void {
    const converted = this.#convert(node, (builder) =>
      queueFunction(builder, { node, name: node.getText(), key: 'named' }, (frame) => {
        const { at } = frame.result;
        const target = addVariable(builder, 'all', at);
        const value: Expression = {
          kind: 'call',
          callee: convertExpression(frame, node),
          args: [{ kind: 'spread', value: target }],
          at,
        };
        Object.assign(frame.result, { parameters: [{ target, rest: true }], body: [{ kind: 'return', value, at }] });
      }),
    );
    if (converted) this.stamps.push({ ...converted, form: 'name' });
  }

  /** What a package's factory captures can only be read from inside it, so the project calls a stamped copy. */
  #copyFactory(callee: ts.Expression, factory: FunctionNode): void {
    const excerpt = excerptOf(
      this.checked.checker,
      ts.isFunctionDeclaration(factory) ? factory : (factory.parent as ts.Declaration),
    );
    const functionOf = (result: ts.Expression): FunctionNode | undefined => {
      const [node, meaning] = [unwrap(result), resolve({ world: this.#world }, result)];
      const found = isFunctionValue(node) ? node : meaning?.kind === 'function' ? meaning.node : undefined;
      return found &&
        found.pos > factory.pos &&
        found.end <= factory.end &&
        found.getSourceFile() === factory.getSourceFile()
        ? found
        : undefined;
    };
    const inner = resultsOf(factory)
      .flatMap((result) => functionOf(result) ?? [])
      .flatMap((node) => this.#stampOf(node) ?? []);
    if (!excerpt || inner.length === 0) return;
    const [file, start] = [callee.getSourceFile().fileName, callee.getStart()];
    this.stamps.push({
      ...inner[0],
      file,
      start,
      text: callee.getText(),
      mark: markOf(file, start, inner[0].mark),
      form: 'factory',
      copy: { excerpt, inner },
    });
  }

  followHost({ sources, declaration }: Host): void {
    for (const source of sources) this.follow(source);
    const holder =
      declaration && ts.isBindingElement(declaration) ? ts.walkUpBindingElementsAndPatterns(declaration) : declaration;
    const loop = holder?.parent?.parent;
    if (loop && ts.isForOfStatement(loop)) this.follow(loop.expression);
    else if (holder && (ts.isParameter(holder) || ts.isVariableDeclaration(holder)) && holder.initializer)
      this.follow(holder.initializer);
  }

  /** Finds the functions that an expression's value may be or hold. */
  follow(expression: ts.Expression): void {
    const node = unwrap(expression);
    if (isFunctionValue(node)) return this.#followFunction(node);
    if (this.#seen.has(node) || isPackageFile(node.getSourceFile())) return;
    this.#seen.add(node);
    if (ts.isArrayLiteralExpression(node)) return node.elements.forEach((each) => this.follow(each));
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse].forEach((each) => this.follow(each));
    if (ts.isBinaryExpression(node)) return [node.left, node.right].forEach((each) => this.follow(each));
    if (ts.isObjectLiteralExpression(node)) {
      for (const entry of node.properties) {
        if (hasBody(entry)) this.#followFunction(entry);
        else this.follow(ts.isSpreadAssignment(entry) ? entry.expression : initializerOf(entry)!);
      }
    } else if (remakesFunction({ world: this.#world }, node)) {
      this.#stampWhereNamed(node);
    } else if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
      this.#followCall(node);
    } else {
      const meaning = resolve({ world: this.#world }, node);
      if (
        (meaning?.kind === 'made' && !meaning.scratch) ||
        (meaning?.kind === 'function' && isPackageCode(meaning.node))
      )
        this.#stampWhereNamed(node);
      else if (meaning?.kind === 'function') this.#followFunction(meaning.node);
      else if (meaning?.kind === 'host') this.followHost(meaning);
      if (
        ts.isSpreadElement(node) ||
        ts.isAwaitExpression(node) ||
        (!meaning && (ts.isElementAccessExpression(node) || ts.isPropertyAccessExpression(node)))
      )
        this.follow(node.expression);
    }
  }

  #followCall(call: ts.CallExpression | ts.NewExpression): void {
    const world = this.#world;
    // A factory may keep what it is given.
    for (const each of call.arguments ?? [])
      if (holdsFunctions(world.checker, world.checker.getTypeAtLocation(each))) this.follow(each);
    const meaning = resolve({ world }, call.expression);
    const owner = meaning?.kind === 'container' ? meaning.symbol.declarations?.find(ts.isClassLike) : undefined;
    for (const member of ((owner && !isPackageCode(owner) && sourceChainOf(world, owner)) || []).flatMap(
      ({ members }) => members,
    )) {
      if (isCode(member) && !ts.isPrivateIdentifier(member.name!)) this.#followFunction(member);
      else if (ts.isPropertyDeclaration(member) && member.initializer) this.follow(member.initializer);
    }
    const callee = meaning?.kind === 'function' ? meaning.node : world.checker.getResolvedSignature(call)?.declaration;
    if (callee && hasBody(callee)) {
      if (isPackageCode(callee)) this.#copyFactory(call.expression, callee);
      else resultsOf(callee).forEach((each) => this.follow(each));
    } else if (ts.isPropertyAccessExpression(call.expression)) {
      this.follow(call.expression.expression);
    }
  }
}

/** Whether a call may lead to a kernel. A library's declarations need not show that it has one. */
function mayReachKernel({ checker }: Checked, call: ts.CallExpression | ts.NewExpression): boolean {
  const file = checker.getResolvedSignature(call)?.declaration?.getSourceFile();
  return !!file && !isBuiltInFile(file.fileName) && !file.fileName.includes('/@types/');
}

/** The stamps for the functions that these values hold, and for those that the file passes on or stores. */
export function stampGivenFunctions(checked: Checked, hosts: readonly Host[]): FunctionStamp[] {
  const { checker, file } = checked;
  const tracer = new Tracer(checked);
  const offer = (value: ts.Expression): void => {
    const wanted = checker.getContextualType(value);
    if (
      holdsFunctions(checker, wanted && !(wanted.flags & ts.TypeFlags.Any) ? wanted : checker.getTypeAtLocation(value))
    )
      tracer.follow(value);
  };
  for (const host of hosts) tracer.followHost(host);
  forEachDescendant(file, (node) => {
    if (
      (ts.isCallExpression(node) || ts.isNewExpression(node)) &&
      node.arguments?.length &&
      mayReachKernel(checked, node)
    )
      node.arguments.forEach(offer);
    const stored =
      ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node) ? assignedValue(node) : undefined;
    const declared =
      (ts.isPropertyDeclaration(node) || ts.isVariableDeclaration(node)) && node.type ? node.initializer : undefined;
    if (stored ?? declared) offer((stored ?? declared)!);
  });
  return tracer.stamps;
}
