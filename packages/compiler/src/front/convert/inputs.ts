/** Host values become inputs, by their types. */
import { classKey } from '../../../../format/src/tree/columns.js';
import type { Expression, InputShape } from '../../../../format/src/tree/nodes.js';
import { makeBigInt, useBigInts } from './bigints.js';
import type { Frame } from './builder.js';
import { collectAssumptions } from '../resolve/assumptions.js';
import { casesOfObject, dataOf, hostClassId } from './class-table.js';
import { constantOf } from '../resolve/constants.js';
import { addFunction } from './functions.js';
import { holdsLocalArrays } from '../resolve/local-arrays.js';
import type { Host, Meaning, World } from '../resolve/meaning.js';
import { hostMember, memberOf } from '../resolve/members.js';
import { accessOf, propertyText } from '../resolve/roots.js';
import {
  ARRAY_CONSTRUCTORS,
  casesOf,
  elementTypes,
  holdsBigInts,
  mayBeAbsent,
  mayBeNull,
  type Shape,
  shapeOf,
} from '../source/shapes.js';
import { isRecursive, listShape, tableValue, traitsOf } from './tables.js';
import { isAccess, usesThis, wrapperOf } from '../source/syntax.js';
import { ts } from '../source/typescript.js';
import { valueOfMeaning } from './values.js';

/** How far an object that is used whole is followed into its properties. */
const MAX_OBJECT_DEPTH = 4;

/** Makes a host value's inputs. `suffix` is source that turns it into what the kernel gets. */
function inputMaker(
  frame: Frame,
  host: Host,
  suffix: string,
  through?: string,
): ((shape: InputShape, name?: string) => number) | undefined {
  const { builder, world } = frame;
  const access = accessOf(world, host.origin);
  if (!access) return undefined;
  const tolerantPath = host.path.map((key) => propertyText(key, '?.')).join('');
  const root = builder.addRoot({ access, suffix: suffix && tolerantPath + suffix, through });
  // The call checks that no object on the way is a record that the kernel writes.
  if (suffix && host.path.length > 0) inputMaker(frame, host, '')!({ shape: 'object' });
  const path = !suffix && host.path.length > 0 && { path: [...host.path] };
  return (shape, name = host.name) => builder.addInput({ ...shape, name, root, ...path });
}

/** A boolean that the host works out at each call, such as `mask != null`. */
export function hostTest(frame: Frame, node: ts.Node, host: Host, test: string): Expression {
  const id = inputMaker(frame, host, ` ${test}`)?.({ shape: 'boolean' }, `${host.name} ${test}`);
  if (id === undefined) return frame.builder.refuse(frame, node, 'unreachable-input', host.name);
  return { kind: 'input', id, at: frame.builder.at(node) };
}

/** Stands in for an absent value, where the kernel has tested that it is there. */
function placeholderText(shape: Shape): string {
  if (shape.kind === 'number') return '0';
  if (shape.kind === 'boolean') return 'false';
  if (shape.kind === 'string') return `''`;
  if (shape.kind !== 'array') return '[]';
  if (shape.encoded) return `new globalThis.${shape.encoded}(0)`;
  const [type] = Object.entries(ARRAY_CONSTRUCTORS).find(([, element]) => element === shape.elements[0])!;
  return `new globalThis.${type}(0)`;
}

/** The declared shape, or where that says nothing, the shape that the use asserts or narrows it to. */
function shapeAt({ checker }: World, host: Host, node: ts.Node): Shape {
  const declared = shapeOf(checker, host.type);
  if (declared.kind !== 'untyped' && declared.kind !== 'unsupported') return declared;
  const used = shapeOf(checker, checker.getTypeAtLocation(wrapperOf(node)));
  return used.kind === 'untyped' || used.kind === 'object' || used.kind === 'tuple' ? declared : used;
}

/** A host value that is `undefined` where it is absent. */
function valueIfPresent(frame: Frame, node: ts.Node, host: Host): Expression {
  const { builder } = frame;
  builder.usesNull ||= mayBeNull(host.type);
  const [test, then] = [hostTest(frame, node, host, '!= null'), hostValue(frame, node, host, true)];
  return { kind: 'conditional', test, then, else: { kind: 'undefined' }, at: builder.at(node) };
}

/** Where an absent value is only passed on, it stays absent. Where it is needed, the call refuses it by name. */
export function hostValueAt(frame: Frame, node: ts.Node, host: Host): Expression {
  const use = wrapperOf(node);
  const isNeeded = isAccess(use.parent) || !host.optional || !mayBeAbsent(frame.world.checker.getTypeAtLocation(use));
  return isNeeded ? hostValue(frame, node, host) : valueIfPresent(frame, node, host);
}

/** The kernel's value for a host value. `guarded` says that this use is only reached when it is present. */
export function hostValue(frame: Frame, node: ts.Node, host: Host, guarded = false): Expression {
  const { builder, world } = frame;
  const shape = shapeAt(world, host, node);
  switch (shape.kind) {
    case 'function':
      return linkedFunction(frame, node, host);
    case 'bigint':
      return hostBigInt(frame, node, host);
    case 'untyped':
      return builder.refuse(frame, node, 'untyped-input', host.name);
    case 'unsupported':
      return builder.refuse(
        frame,
        node,
        'unsupported-input',
        `\`${host.name}\`, of type ${world.checker.typeToString(host.type)}`,
      );
    case 'object':
      if (isRecursive(frame, host.type)) return recursiveObject(frame, node, host);
      return wholeObject(frame, node, host, shape, guarded);
    case 'tuple':
      return wholeObject(frame, node, host, shape, guarded);
    default:
      return dataValue(frame, node, host, shape, guarded);
  }
}

function linkedFunction(frame: Frame, node: ts.Node, host: Host): Expression {
  const { builder } = frame;
  const input = inputMaker(frame, host, '')?.({ shape: 'object' });
  if (input === undefined) return builder.refuse(frame, node, 'unreachable-input', host.name);
  builder.linked.push(host);
  // The function may name any property of what it is given.
  builder.usesAllKeys = true;
  return { kind: 'linked', input, at: builder.at(node) };
}

/** The host takes a BigInt apart. */
function hostBigInt(frame: Frame, node: ts.Node, host: Host): Expression {
  const at = frame.builder.at(node);
  const part = (shape: InputShape, name: string, source: string): Expression => {
    const id = inputMaker(
      frame,
      host,
      host.optional ? ' ?? 0n' : ' ',
      `(x) => ${source}`,
    )?.(shape, `${host.name} (${name})`);
    return id === undefined
      ? frame.builder.refuse(frame, node, 'unreachable-input', host.name)
      : { kind: 'input', id, at };
  };
  const word = { shape: 'number', annotation: 'u32' } as const;
  return makeBigInt(frame, node, [
    part(word, 'high', 'globalThis.Number((x >> 32n) & 0xffffffffn)'),
    part(word, 'low', 'globalThis.Number(x & 0xffffffffn)'),
    part({ shape: 'boolean' }, 'sign', 'x < 0n'),
    part({ shape: 'boolean' }, 'fits', 'x >> 64n === (x < 0n ? -1n : 0n)'),
  ]);
}

function dataValue(frame: Frame, node: ts.Node, host: Host, shape: Shape, guarded: boolean): Expression {
  const { builder, world } = frame;
  const mayBeSkipped = host.optional && (guarded || !mayBeAbsent(world.checker.getTypeAtLocation(node)));
  const add = inputMaker(frame, host, mayBeSkipped ? ` ?? ${placeholderText(shape)}` : '');
  if (!add) return builder.refuse(frame, node, 'unreachable-input', host.name);
  const { name } = host;
  if (holdsBigInts(shape)) useBigInts(frame, node);
  if (shape.kind === 'string')
    return {
      kind: 'text',
      value: add({ shape: 'derived', elements: ['u16'], gives: 'text', within: [], single: true }),
    };
  if (shape.kind === 'records') {
    const { checker } = world;
    const declared = elementTypes(checker, casesOf(checker, host.type));
    const types = declared ?? elementTypes(checker, casesOf(checker, checker.getTypeAtLocation(wrapperOf(node))))!;
    return tableValue(frame, node, { host, types }, add);
  }
  if (shape.kind === 'rows') {
    const { elements } = shape;
    const isLocal = !!elements && holdsLocalArrays(world, host);
    builder.needsGroups ||= isLocal;
    const data = add(isLocal ? { shape: 'local', elements, rows: true } : { shape: 'rows', ...traitsOf(shape) });
    return { kind: 'rows', name, data, bounds: add({ shape: 'rowBounds', rows: data }) };
  }
  const flat = flatShape(world, host, shape);
  builder.needsGroups ||= flat.shape === 'local';
  return { kind: 'input', id: add(flat), at: builder.at(node) };
}

function flatShape(world: World, host: Host, shape: Shape): InputShape {
  if (shape.kind === 'list') return listShape(shape.of);
  if (shape.kind === 'array') {
    const { elements } = shape;
    return holdsLocalArrays(world, host) ? { shape: 'local', elements } : { shape: 'array', ...traitsOf(shape) };
  }
  if (shape.kind !== 'number') return { shape: 'boolean' };
  const initial = host.sources[0] && collectAssumptions(world, () => constantOf({ world }, host.sources[0])?.value)[0];
  return {
    shape: 'number',
    ...(shape.annotation && { annotation: shape.annotation }),
    ...(typeof initial === 'number' && Number.isFinite(initial) && { initial }),
  };
}

function isData(world: World, host: Host): boolean {
  const { kind } = shapeOf(world.checker, host.type);
  if (kind === 'object' || kind === 'tuple') return host.path.length < MAX_OBJECT_DEPTH;
  return kind !== 'untyped' && kind !== 'unsupported';
}

/** The first of a table of objects that refer to one another. */
function recursiveObject(frame: Frame, node: ts.Node, host: Host): Expression {
  const add = inputMaker(frame, host, '');
  if (!add) return frame.builder.refuse(frame, node, 'unreachable-input', host.name);
  const object = tableValue(frame, node, { host, types: [host.type], single: true }, add);
  return { kind: 'index', object, index: { kind: 'number', value: 0 }, at: frame.builder.at(node) };
}

/** For a value that is converted after its statement. In speculative code, a refusal must still wait until it is reached. */
function refusedIfReached(frame: Frame, node: ts.Node, make: () => Expression | undefined): Expression | undefined {
  const { builder } = frame;
  let value: Expression | undefined;
  const body = builder.unlessRefused(frame, node, () => ((value = make()), []));
  if (body.length === 0) return value;
  const [id, result] = addFunction(builder, frame.result.name, node);
  result.body = body;
  return { kind: 'call', callee: { kind: 'function', id }, args: [], at: result.at };
}

/** A view of an object that is passed on whole. It has the properties that the kernel names anywhere, and can read. */
function wholeObject(frame: Frame, node: ts.Node, host: Host, shape: Shape, guarded: boolean): Expression {
  const { builder, world } = frame;
  const { checker } = world;
  const at = builder.at(node);
  const isPresent = guarded || !mayBeAbsent(checker.getTypeAtLocation(node));
  const valueOf = (member: Meaning | undefined, isAbsent?: boolean): Expression | undefined => {
    if (!member || member.kind === 'refusal' || member.kind === 'getter') return undefined;
    if (member.kind === 'function' && member.self && !member.bound && usesThis(member.node)) return undefined;
    if (member.kind !== 'host') return valueOfMeaning(frame, node, member);
    // Only a function that is named is worth linking.
    if (
      !isData(world, member) ||
      (shapeOf(checker, member.type).kind === 'function' &&
        !builder.keys.has(member.path.at(-1)!) &&
        shape.kind !== 'tuple')
    )
      return undefined;
    if (isAbsent) return builder.nested(frame, node, () => valueIfPresent(frame, node, { ...member, optional: true }));
    const required = isPresent && isAbsent !== undefined;
    const strict = { ...member, optional: member.optional && required };
    return builder.nested(frame, node, () => hostValue(frame, node, strict, required));
  };
  if (shape.kind === 'tuple') {
    const itemAt = (index: number): Expression =>
      valueOf(memberOf(world, host, String(index))) ?? { kind: 'undefined' };
    return { kind: 'array', items: Array.from({ length: shape.length }, (_, index) => itemAt(index)), host: true, at };
  }
  const add = inputMaker(frame, host, '');
  const view: Expression = {
    kind: 'object',
    fields: [],
    host: true,
    ...(add && { input: add({ shape: 'object' }) }),
    at,
  };
  const done = new Set<string>();
  const addField = (key: string, make: () => Expression | undefined, optional?: boolean): void => {
    const value = done.has(key) ? undefined : refusedIfReached(frame, node, make);
    done.add(key);
    if (value) view.fields.push({ kind: 'field', key, value, ...(optional && { optional }) });
  };
  builder.whileGrowing(() => {
    const cases = casesOf(checker, host.type).flatMap((type) => casesOfObject(frame, type));
    for (const { owner } of cases) {
      const id = owner && hostClassId(frame, node, owner);
      if (id === undefined) continue;
      const { mark, prototype } = builder.module.classes![id];
      addField(classKey(id), () => {
        if (prototype === undefined)
          return hostTest(frame, node, host, `?.constructor?.[${JSON.stringify(mark)}] === true`);
        if (!add) return builder.refuse(frame, node, 'unreachable-input', host.name);
        // The call checks the object against each method that the kernel calls on it.
        if (cases.length === 1) return { kind: 'boolean', value: true };
        const input = add({
          shape: 'derived',
          elements: ['i32'],
          gives: 'instance',
          of: prototype,
          within: [],
          single: true,
        });
        return { kind: 'index', object: { kind: 'input', id: input, at }, index: { kind: 'number', value: 0 }, at };
      });
    }
    const properties = cases.flatMap((each) =>
      dataOf(frame, each).map((property) => ({ ...property, holder: each.type })),
    );
    for (const { key, hostKey, symbol, holder } of properties) {
      const named = properties.filter((each) => each.key === key);
      const mayLack = named.length < cases.length || named.some((each) => each.symbol.flags & ts.SymbolFlags.Optional);
      const isAbsent = mayLack || named.some((each) => mayBeAbsent(checker.getTypeOfSymbol(each.symbol)));
      // Where all cases have it, the union of their types is the property's.
      const isCommon = checker.getNonNullableType(host.type).getProperty(key);
      const member = (): Meaning | undefined =>
        isCommon ? hostMember(world, host, key) : hostMember(world, { ...host, type: holder }, hostKey, symbol);
      addField(key, () => valueOf(member(), isAbsent), mayLack);
    }
  });
  builder.atTheEnd(() => {
    if (add && builder.usesTables)
      view.identity = add({ shape: 'derived', elements: ['i32'], gives: 'identity', within: [], single: true });
  });
  return view;
}
