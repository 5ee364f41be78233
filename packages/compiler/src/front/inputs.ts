/** Host values become inputs, by their types. */
import type { Expression, Field, InputShape } from '../../../format/src/tree/nodes.js';
import type { Frame } from './builder.js';
import { apart } from './assumptions.js';
import { constantOf } from './constants.js';
import { holdsLocalArrays } from './local-arrays.js';
import type { Host, World } from './meaning.js';
import { memberOf } from './members.js';
import { accessOf, propertyText } from './roots.js';
import {
  ARRAY_CONSTRUCTORS,
  isOptionalProperty,
  mayBeAbsent,
  propertiesOf,
  type ScalarShape,
  type Shape,
  shapeOf,
} from './shapes.js';
import { isAccess, wrapperOf } from './syntax.js';
import { ts } from './typescript.js';
import { valueOfMeaning } from './values.js';

/** How far an object that is used whole is followed into its properties. */
const MAX_OBJECT_DEPTH = 4;

/** Makes a host value's inputs. `suffix` is source that turns it into what the kernel gets. */
function inputMaker(
  frame: Frame,
  host: Host,
  suffix: string,
): ((shape: InputShape, name?: string) => number) | undefined {
  const { builder, world } = frame;
  const access = accessOf(world, host.origin);
  if (!access) return undefined;
  const tolerantPath = host.path.map((key) => propertyText(key, '?.')).join('');
  const root = builder.addRoot({ access, suffix: suffix && tolerantPath + suffix });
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

function listShape(of: ScalarShape, path: readonly string[] = []): InputShape {
  const kind = of.kind === 'boolean' ? { boolean: true as const } : of.annotation && { annotation: of.annotation };
  const [within, key] = [path.slice(0, -1), path.at(-1)];
  return { shape: 'list', ...(key !== undefined && { key }), ...(within.length > 0 && { within }), ...kind };
}

/** Stands in for an absent value, where the kernel has tested that it is there. */
function placeholderText(shape: Shape): string {
  if (shape.kind === 'number') return '0';
  if (shape.kind === 'boolean') return 'false';
  if (shape.kind !== 'array') return '[]';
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
  builder.usesNull ||= host.type.isUnion() && host.type.types.some(({ flags }) => flags & ts.TypeFlags.Null);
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
    case 'string':
      return builder.refuse(frame, node, 'string', `\`${host.name}\``);
    case 'function':
      return builder.refuse(frame, node, 'changing-function', host.name);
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
    case 'tuple':
      return wholeObject(frame, node, host, shape, guarded);
    default:
      return dataValue(frame, node, host, shape, guarded);
  }
}

function dataValue(frame: Frame, node: ts.Node, host: Host, shape: Shape, guarded: boolean): Expression {
  const { builder, world } = frame;
  const mayBeSkipped = host.optional && (guarded || !mayBeAbsent(world.checker.getTypeAtLocation(node)));
  const add = inputMaker(frame, host, mayBeSkipped ? ` ?? ${placeholderText(shape)}` : '');
  if (!add) return builder.refuse(frame, node, 'unreachable-input', host.name);
  const { name } = host;
  if (shape.kind === 'records') {
    const columns = shape.columns.map(
      ({ path, ...column }) =>
        [
          column.name,
          add(
            column.shape
              ? listShape(column.shape, path)
              : { shape: 'identities', elements: ['i32'], within: [...path] },
            [`${name}[]`, ...path].join('.'),
          ),
        ] as const,
    );
    return { kind: 'records', name, columns: Object.fromEntries(columns) };
  }
  if (shape.kind === 'rows') {
    const { elements, buffer } = shape;
    const isLocal = !!elements && holdsLocalArrays(world, host);
    builder.needsGroups ||= isLocal;
    const data = add(
      isLocal
        ? { shape: 'local', elements, rows: true }
        : { shape: 'rows', ...(elements && { elements }), ...(buffer && { buffer }) },
    );
    return { kind: 'rows', name, data, bounds: add({ shape: 'rowBounds', rows: data }) };
  }
  const flat = flatShape(world, host, shape);
  builder.needsGroups ||= flat.shape === 'local';
  return { kind: 'input', id: add(flat), at: builder.at(node) };
}

function flatShape(world: World, host: Host, shape: Shape): InputShape {
  if (shape.kind === 'list') return listShape(shape.of);
  if (shape.kind === 'array') {
    const { elements, buffer } = shape;
    return holdsLocalArrays(world, host)
      ? { shape: 'local', elements }
      : { shape: 'array', elements, ...(buffer && { buffer }) };
  }
  if (shape.kind !== 'number') return { shape: 'boolean' };
  const initial = host.sources[0] && apart(world, () => constantOf({ world }, host.sources[0])?.value)[0];
  return {
    shape: 'number',
    ...(shape.annotation && { annotation: shape.annotation }),
    ...(typeof initial === 'number' && Number.isFinite(initial) && { initial }),
  };
}

function isData(world: World, host: Host): boolean {
  const { kind } = shapeOf(world.checker, host.type);
  if (kind === 'object' || kind === 'tuple') return host.path.length < MAX_OBJECT_DEPTH;
  return kind !== 'string' && kind !== 'function' && kind !== 'untyped' && kind !== 'unsupported';
}

/** A view of an object that is passed on whole. It leaves out what no kernel could read, and only used inputs are read. */
function wholeObject(frame: Frame, node: ts.Node, host: Host, shape: Shape, guarded: boolean): Expression {
  const { builder, world } = frame;
  const at = builder.at(node);
  const isPresent = guarded || !mayBeAbsent(world.checker.getTypeAtLocation(node));
  const valueOf = (key: string, type?: ts.Type): Expression | undefined => {
    const member = memberOf(world, host, key);
    if (!member || member.kind === 'refusal' || (member.kind === 'constant' && typeof member.value === 'string'))
      return;
    if (member.kind === 'function' && !member.bound) return undefined;
    if (member.kind !== 'host') return valueOfMeaning(frame, node, member);
    if (!isData(world, member)) return undefined;
    if (type && mayBeAbsent(type)) return builder.nested(frame, node, () => valueIfPresent(frame, node, member));
    const required = isPresent && !!type;
    const strict = { ...member, optional: member.optional && required };
    return builder.nested(frame, node, () => hostValue(frame, node, strict, required));
  };
  if (shape.kind === 'tuple') {
    const items = Array.from(
      { length: shape.length },
      (_, index) => valueOf(String(index)) ?? { kind: 'undefined' as const },
    );
    return { kind: 'array', items, host: true, at };
  }
  const fields = propertiesOf(world.checker, host.type).flatMap(([key, type]): Field[] => {
    const value = valueOf(key, type);
    const optional = isOptionalProperty(world.checker, host.type, key) && { optional: true as const };
    return value ? [{ kind: 'field', key, value, ...optional }] : [];
  });
  const input = inputMaker(frame, host, '')?.({ shape: 'object' });
  return { kind: 'object', fields, host: true, ...(input !== undefined && { input }), at };
}
