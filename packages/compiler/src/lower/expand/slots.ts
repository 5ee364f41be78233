/**
 * Variables and properties. One that is never reassigned is just another name for its value. One that
 * is holds a copy in mutable cells; `pools.ts` steps in where a program could tell a copy from a reference.
 */
import type { Annotation } from '../../../../format/src/tree/nodes.js';
import type { Cell } from '../flat.js';
import { allocateOnce, lengthOfArray } from './array-access.js';
import type { Expansion } from './expansion.js';
import { holdReference, type Target } from './references.js';
import { isPresent } from './scalars.js';
import { joinShapes } from './shapes.js';
import { describe, mapValues, NOTHING, scalar, UNDEFINED } from './values.js';
import type { ArrayValue, Key, Slot, Value } from './values.js';

/** Builds a value of the same shape from new cells. `make` gets the old cell where the shape has one. */
function rebuild(x: Expansion, shape: Value, name: string, make: (name: string, old?: Cell) => Cell, key?: Key): Value {
  const reference = (cell: Cell, targets: readonly Target[]): Cell => (holdReference(x, cell, targets), cell);
  const array = ({ options, tag, view }: ArrayValue, prefix: string): ArrayValue => ({
    kind: 'array',
    options,
    tag: options.length > 1 ? reference(make(prefix, tag), options) : undefined,
    view: view && { offset: make(`${prefix}_offset`, view.offset), length: make(`${prefix}_length`, view.length) },
  });
  switch (shape.kind) {
    case 'scalar':
      return scalar(make(name, shape.cell));
    case 'optional':
      return {
        ...shape,
        present: make(`${name}_defined`, shape.present),
        value: rebuild(x, shape.value, name, make, key),
      };
    case 'array':
      return array(shape, name);
    case 'rows':
      return { ...shape, data: array(shape.data, name), bounds: array(shape.bounds, name) };
    case 'records':
      return { ...shape, columns: mapValues(shape.columns, (column) => array(column, name)) };
    case 'record': {
      const arrays = [...shape.columns.values()].flatMap(({ options }) => options);
      const index = reference(make(name, shape.index), shape.deep ? [shape.deep.pool] : arrays);
      return { ...shape, index, columns: mapValues(shape.columns, (column) => array(column, name)) };
    }
    case 'object': {
      const fields = mapValues(shape.fields, (slot, field) => {
        const value = rebuild(x, slot.value, `${name}_${field}`, make, key && x.lessons.key(key, field));
        return { ...slot, mutable: false, value };
      });
      return { ...shape, key: key ?? shape.key, fields };
    }
    default:
      return shape;
  }
}

function allocateArrays(x: Expansion, shape: Value): void {
  if (shape.kind === 'array') for (const option of shape.options) allocateOnce(x, option);
  else if (shape.kind === 'optional') allocateArrays(x, shape.value);
  else if (shape.kind === 'object') for (const slot of shape.fields.values()) allocateArrays(x, slot.value);
}

function makeMutable(x: Expansion, slot: Slot, shape: Value): void {
  // An array that the slot will hold must be in scope wherever the slot is.
  allocateArrays(x, shape);
  const annotated = shape.kind !== 'array' && shape.kind !== 'record';
  const declare = (name: string, old?: Cell): Cell =>
    x.define('merge', [], {
      name,
      boolean: old?.boolean ?? false,
      annotation: annotated && !old?.boolean ? slot.annotation : undefined,
    });
  slot.value = rebuild(x, shape, slot.name, declare, slot.key);
  slot.mutable = true;
}

function copyArray(x: Expansion, target: ArrayValue, source: ArrayValue): void {
  if (target.tag) x.assign(target.tag, source.tag ?? x.literal(source.options[0].tag));
  if (!target.view) return;
  x.assign(target.view.offset, source.view?.offset ?? x.literal(0));
  x.assign(target.view.length, lengthOfArray(x, source));
}

/** Copies a value into mutable cells whose shape fits it. */
function copyInto(x: Expansion, target: Value, source: Value): void {
  if (target.kind === 'optional') {
    x.assign(target.present, isPresent(x, source));
    copyInto(x, target.value, source.kind === 'optional' ? source.value : source);
  } else if (target.kind === 'scalar' && source.kind === 'scalar') {
    x.assign(target.cell, source.cell);
  } else if (target.kind === 'array' && source.kind === 'array') {
    copyArray(x, target, source);
  } else if (target.kind === 'rows' && source.kind === 'rows') {
    copyArray(x, target.data, source.data);
    copyArray(x, target.bounds, source.bounds);
  } else if ('columns' in target && 'columns' in source) {
    if ('index' in target && 'index' in source) x.assign(target.index, source.index);
    for (const [key, column] of target.columns) copyArray(x, column, source.columns.get(key)!);
  } else if (target.kind === 'object' && source.kind === 'object') {
    x.aliasing.copy(target, source);
    for (const [key, slot] of target.fields) {
      const field = source.fields.get(key);
      if (!field) x.expect(source.inputs, key, 'absent');
      copyInto(x, slot.value, field ? readSlot(x, field) : UNDEFINED);
    }
  }
}

function holdsFunction(value: Value): boolean {
  if (value.kind === 'object') return [...value.fields.values()].some((slot) => holdsFunction(slot.value));
  return value.kind === 'function' || (value.kind === 'optional' && holdsFunction(value.value));
}

/** Gives a value the source's name and annotation, without copying what needs no copy. */
export function bind(x: Expansion, value: Value, name: string, annotation?: Annotation): Value {
  if (value.kind === 'scalar') {
    if (annotation && !value.cell.boolean) return scalar(x.define('copy', [value.cell], { name, annotation }));
    value.cell.name ||= name;
  } else if (value.kind === 'array') {
    for (const option of value.options) if (option.space === 'private') option.name ||= name;
  } else if (value.kind === 'object' && name) {
    for (const [key, slot] of value.fields) bind(x, slot.value, `${name}_${key}`);
  }
  return value;
}

export interface SlotDetails {
  readonly key: Key;
  readonly name: string;
  readonly annotation?: Annotation;
  readonly reassigned?: boolean;
  readonly absence?: Slot['absence'];
}

export function createSlot(
  x: Expansion,
  { key, name, annotation, reassigned, absence }: SlotDetails,
  initial: Value,
): Slot {
  const slot: Slot = { key, name, annotation, absence, mutable: false, value: NOTHING };
  const shape = x.lessons.shapes.get(key) ?? (reassigned ? initial : undefined);
  if (shape) {
    makeMutable(x, slot, shape);
    writeSlot(x, slot, initial);
  } else {
    slot.value = bind(x, initial, name, annotation);
  }
  return slot;
}

export function readSlot(x: Expansion, slot: Slot): Value {
  if (!slot.mutable) return slot.value;
  return rebuild(x, slot.value, '', (_, old) =>
    old ? x.define('copy', [old], { boolean: old.boolean }) : x.literal(0),
  );
}

export function writeSlot(x: Expansion, slot: Slot, value: Value): void {
  if (holdsFunction(value)) return void x.refuse('unknown-callee');
  const optional = (inner: Value): Value => ({ kind: 'optional', present: x.literal(true), value: inner });
  const shape = joinShapes(slot.value, value, optional);
  if (!shape) return void x.refuse('mixed-values', `${describe(slot.value)} and ${describe(value)}`);
  if (shape !== slot.value || !slot.mutable) {
    if (shape.kind === 'nothing') return;
    x.lessons.shapes.set(slot.key, shape);
    x.stale = true;
    const old = slot.value;
    makeMutable(x, slot, shape);
    copyInto(x, slot.value, old);
  }
  copyInto(x, slot.value, value);
}

/** The value that one of several paths gives. Each path calls `give` once. */
export function meet(x: Expansion, key: Key, paths: (give: (value: Value) => void) => void): Value {
  const slot = createSlot(x, { key, name: '' }, NOTHING);
  paths((value) => writeSlot(x, slot, value));
  return readSlot(x, slot);
}

/** A number that one of several paths gives. */
export function meetScalar(x: Expansion, boolean: boolean, paths: (give: (cell: Cell) => void) => void): Cell {
  const result = x.define('merge', [], { boolean });
  paths((cell) => x.assign(result, cell));
  return x.define('copy', [result], { boolean });
}
