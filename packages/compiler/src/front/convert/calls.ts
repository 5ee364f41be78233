/** Calls and `new`. */
import { ARRAY_METHODS, BUILTINS } from '../../../../format/src/tree/builtins.js';
import type { Expression, Spread } from '../../../../format/src/tree/nodes.js';
import { useBigInts } from './bigints.js';
import type { Frame } from './builder.js';
import { globalName } from '../resolve/constants.js';
import { convertExpression, convertItems } from './expressions.js';
import { addFunction, addVariable, functionId, parametersOf } from './functions.js';
import { convertConstruction, convertSuperMember } from './instances.js';
import { convertLog, convertMessage } from './messages.js';
import type { KnownFunction } from '../resolve/meaning.js';
import { convertCondition } from './optional.js';
import { lastValueOf } from '../resolve/packages.js';
import { isBuiltInFile, isPlatformFile } from '../source/programs.js';
import { resolve } from '../resolve/names.js';
import { ARRAY_CONSTRUCTORS, isArrayConstructor, isEncodedArray } from '../source/shapes.js';
import { shortText, hasModifier, isAmbient, unwrap } from '../source/syntax.js';
import { ts } from '../source/typescript.js';
import { isNeverReassigned } from '../source/usage.js';

type Allocation = Extract<Expression, { kind: 'allocate' }>;

const BUILTIN_ALIASES = new Map([
  ['Array.isArray', 'Array.isArray'],
  ['isNaN', 'Number.isNaN'],
  ['isFinite', 'Number.isFinite'],
]);

function builtinName(name: string): string | undefined {
  const isBuiltin = name.startsWith('intrinsic.') || (BUILTINS.has(name) && !name.startsWith('Array.'));
  return isBuiltin ? name : BUILTIN_ALIASES.get(name);
}

const VARIADIC = ['min', 'max', 'hypot'];

/** `Math.sin` as an argument becomes `(x) => Math.sin(x)`. */
export function builtinAsFunction(frame: Frame, node: ts.Node, global: string): Expression {
  const { builder } = frame;
  const [object, key] = builtinName(global)?.split('.') ?? [];
  if (object !== 'Math' && object !== 'Number')
    return builder.refuse(frame, node, 'unsupported-input', `\`${global}\``);
  const [id, result] = addFunction(builder, key, node);
  const { at } = result;
  const rest = VARIADIC.includes(key);
  const count = rest ? 1 : ((Reflect.get(globalThis[object], key) as (() => number) | undefined)?.length ?? 1);
  const args = Array.from({ length: count }, (_, index) => addVariable(builder, 'xy'[index], at));
  result.parameters = args.map((target) => ({ target, ...(rest && { rest }) }));
  const items = rest ? [{ kind: 'spread', value: args[0] } as const] : args;
  result.body = [{ kind: 'return', value: { kind: 'builtin', name: `${object}.${key}`, args: items, at }, at }];
  return { kind: 'function', id };
}

function convertArgument(frame: Frame, node: ts.Expression): (Expression | Spread)[] {
  const message = convertMessage(frame, node);
  return message ? [message] : convertItems(frame, [node]);
}

function callKnown(frame: Frame, call: ts.CallExpression, target: KnownFunction): Expression {
  const parameters = parametersOf(target.node);
  const kernelParameters: ts.Node[] = [];
  const args = call.arguments.flatMap((argument, index) => {
    const parameter = parameters.at(index);
    const takesKernel =
      resolve(frame, argument)?.kind === 'kernel' &&
      parameter &&
      !ts.isArrayBindingPattern(parameter.name) &&
      !parameter.dotDotDotToken &&
      isNeverReassigned(frame.world.checker, parameter) &&
      !call.arguments.some(ts.isSpreadElement);
    if (!takesKernel) return convertArgument(frame, argument);
    kernelParameters.push(parameter);
    return [{ kind: 'undefined' } as const];
  });
  const id = functionId(frame.builder, target, { frame, node: call }, kernelParameters);
  return { kind: 'call', callee: { kind: 'function', id }, args, at: frame.builder.at(call) };
}

/** For the name of a typed array. */
function typedArrayOf(frame: Frame, node: ts.Node, type: string): Pick<Allocation, 'element' | 'encoded'> | undefined {
  if (isArrayConstructor(type)) return { element: ARRAY_CONSTRUCTORS[type] };
  if (!isEncodedArray(type)) return undefined;
  if (type !== 'Float16Array') useBigInts(frame, node);
  return { encoded: type };
}

/** `Array(length)`, and `of` and `from` on `Array` or a typed array. */
function callArrayMaker(frame: Frame, call: ts.CallExpression, global: string): Expression | undefined {
  if (global === 'Array') return convertNew(frame, call);
  const [type, method] = global.split('.');
  const typed = typedArrayOf(frame, call, type);
  if ((type !== 'Array' && !typed) || (method !== 'of' && method !== 'from')) return undefined;
  const at = frame.builder.at(call);
  const args = convertItems(frame, call.arguments);
  const plain: Expression =
    method === 'of' ? { kind: 'array', items: args, at } : { kind: 'builtin', name: 'Array.from', args, at };
  if (type === 'Array') return plain;
  const isCopy = method === 'from' && args.length === 1 && args[0].kind !== 'object' && args[0].kind !== 'spread';
  return { kind: 'allocate', ...typed, from: isCopy ? (args[0] as Expression) : plain, at };
}

function callGlobal(frame: Frame, call: ts.CallExpression, global: string): Expression {
  const { builder } = frame;
  const at = builder.at(call);
  const name = builtinName(global);
  if (name) {
    builder.needsGroups ||= name === 'localBarrier' || name === 'globalBarrier';
    return { kind: 'builtin', name, args: convertItems(frame, call.arguments), at };
  }
  const applied = /^(Math\.(?:min|max|hypot))\.apply$/.exec(global)?.[1];
  if (applied && call.arguments.length === 2 && !ts.isCallExpression(unwrap(call.arguments[0])))
    return {
      kind: 'builtin',
      name: applied,
      args: [{ kind: 'spread', value: convertExpression(frame, call.arguments[1]) }],
      at,
    };
  if (global === 'console.log' || global === 'console.assert')
    return convertLog(frame, call, global === 'console.assert');
  const only = call.arguments.length === 1 ? call.arguments[0] : undefined;
  if (only && global === 'Number')
    return { kind: 'builtin', name: 'Number.of', args: [convertExpression(frame, only)], at };
  if (global === '__require' && isBuiltInFile(call.getSourceFile().fileName))
    return { kind: 'builtin', name: 'BigInt.require', args: convertItems(frame, call.arguments), at };
  if (/^BigInt(\.as(Uint|Int)N)?$/.test(global)) {
    useBigInts(frame, call);
    return { kind: 'builtin', name: only ? 'BigInt.of' : global, args: convertItems(frame, call.arguments), at };
  }
  if (only && global === 'Boolean') {
    const operand: Expression = { kind: 'unary', operator: '!', operand: convertCondition(frame, only), at };
    return { kind: 'unary', operator: '!', operand, at };
  }
  return callArrayMaker(frame, call, global) ?? builder.refuse(frame, call.expression, 'foreign-call', global);
}

const PROTOTYPES: readonly object[] = [Array.prototype, Uint8Array.prototype, Number.prototype, Function.prototype];

/** A method of the language's own arrays, numbers or functions, as opposed to a property of the user's object. */
function isStandardMethod({ world, isSpeculative }: Frame, name: ts.MemberName): boolean {
  if (name.text === 'length' || !PROTOTYPES.some((prototype) => name.text in prototype)) return false;
  const declaration = world.checker.getSymbolAtLocation(name)?.declarations?.[0];
  // Without a type, it may be a class's.
  if (!declaration) return ARRAY_METHODS.includes(name.text) || !isSpeculative;
  return isPlatformFile(declaration.getSourceFile());
}

function callMethod(frame: Frame, call: ts.CallExpression, callee: ts.PropertyAccessExpression): Expression {
  const { builder } = frame;
  const findings = builder.findings.length;
  const receiver = convertExpression(frame, callee.expression);
  const { text } = callee.name;
  if (builder.findings.length > findings) return receiver;
  builder.keys.add(text);
  if (!ARRAY_METHODS.includes(text)) return builder.refuse(frame, callee.name, 'array-method', text);
  const [args, at] = [convertItems(frame, call.arguments), builder.at(call)];
  if (text === 'push' && args.length === 1 && args[0].kind === 'spread')
    return { kind: 'builtin', name: 'Array.pushAll', args: [receiver, args[0].value], at };
  return { kind: 'builtin', name: `Array.${text}`, args: [receiver, ...args], at };
}

export function convertCall(frame: Frame, call: ts.CallExpression): Expression {
  const { builder } = frame;
  const callee = resolve(frame, call.expression) ? lastValueOf(call.expression) : unwrap(call.expression);
  const inherited = convertSuperMember(frame, callee, call.arguments);
  if (inherited) return inherited;
  const target = resolve(frame, callee);
  if (target?.kind === 'function') return callKnown(frame, call, target);
  if (target?.kind === 'global') return callGlobal(frame, call, target.name);
  if (target?.kind === 'host') {
    const declarations = target.type.getCallSignatures().map((signature) => signature.declaration);
    const isForeign = (each: ts.Node | undefined): boolean =>
      !each ||
      isBuiltInFile(each.getSourceFile().fileName) ||
      (ts.isMethodDeclaration(each) && isAmbient(each) && !hasModifier(each, ts.ModifierFlags.Abstract));
    if (declarations.every(isForeign)) return builder.refuse(frame, callee, 'foreign-call', target.name);
  }
  if (!target && !frame.known?.has(callee) && ts.isPropertyAccessExpression(callee)) {
    if (isStandardMethod(frame, callee.name)) return callMethod(frame, call, callee);
  }

  const findings = builder.findings.length;
  const value = convertExpression(frame, callee);
  if (builder.findings.length > findings) return value;
  return {
    kind: 'call',
    callee: value,
    args: call.arguments.flatMap((each) => convertArgument(frame, each)),
    at: builder.at(call),
  };
}

export function convertNew(frame: Frame, node: ts.NewExpression | ts.CallExpression): Expression {
  const { builder } = frame;
  const type = globalName(frame, node.expression) ?? '';
  const args = node.arguments ?? [];
  const at = builder.at(node);
  const typed = typedArrayOf(frame, node, type);
  if (type === 'ArrayBuffer' && args.length === 1)
    return { kind: 'builtin', name: 'ArrayBuffer.of', args: convertItems(frame, args), at };
  if (type === 'Array' && args.length !== 1) return { kind: 'array', items: convertItems(frame, args), at };
  if (type !== 'Array' && !typed) {
    const made = ts.isNewExpression(node) ? convertConstruction(frame, node) : undefined;
    return made ?? builder.refuse(frame, node, 'construction', shortText(node.expression));
  }
  if (args.length > 1) return builder.refuse(frame, node, 'unsupported-syntax', 'a view of a buffer');
  const from: Expression = args.length === 1 ? convertExpression(frame, args[0]) : { kind: 'number', value: 0 };
  return { kind: 'allocate', ...typed, from, at };
}
