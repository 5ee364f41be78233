/**
 * Variables and properties. One that is never reassigned is just another name for its value. One that
 * is holds a copy in mutable cells; `pools.ts` steps in where a program could tell a copy from a reference.
 */
import type { Annotation } from '../../../../format/src/tree/nodes.js';
import { holdsFramed, learnArrays, learnMixed, lengthOfRecords } from '../features.js';
import type { Cell } from '../flat.js';
import { allocateOnce, lengthOfArray } from './arrays/array-access.js';
import { seesVariables } from './functions/closures.js';
import type { Expansion } from './expansion.js';
import { holdReference, type Target } from './objects/references.js';
import { isPresent } from './scalars.js';
import { joinShapes } from './shapes.js';
import { describe, ifPresent, isPublic, mapValues, NOTHING, scalar, UNDEFINED } from './values.js';
import type { ArrayValue, Key, Slot, Value, View } from './values.js';

/** Builds a value of the same shape from new cells. `make` gets the old cell where the shape has one. */
export function rebuild(
  x: Expansion,
  shape: Value,
  name: string,
  make: (name: string, old?: Cell) => Cell,
  key?: Key,
): Value {
  const reference = (cell: Cell, targets: readonly Target[]): Cell => (holdReference(x, cell, targets), cell);
  const viewOf = (view: View | undefined, prefix: string): View | undefined =>
    view && {
      part: view.part && 'unknown',
      offset: make(`${prefix}_offset`, view.offset),
      length: make(`${prefix}_length`, view.length),
    };
  const array = ({ options, tag, view }: ArrayValue, prefix: string): ArrayValue => ({
    kind: 'array',
    options,
    tag: options.length > 1 ? reference(make(prefix, tag), options) : undefined,
    view: viewOf(view, prefix),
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
    case 'text':
      return { kind: 'text', units: array(shape.units, name) };
    case 'bigints':
      return { ...shape, words: array(shape.words, name) };
    case 'functions':
      return { ...shape, tag: make(name, shape.tag) };
    case 'records':
      return {
        ...shape,
        view: viewOf(shape.view, name),
        columns: mapValues(shape.columns, (column) => array(column, name)),
      };
    case 'record': {
      const arrays = [...shape.columns.values()].flatMap(({ options }) => options);
      const index = reference(make(name, shape.index), shape.deep ? [shape.deep.pool] : arrays);
      const version = shape.version && make(`${name}_version`, shape.version);
      return { ...shape, index, version, columns: mapValues(shape.columns, (column) => array(column, name)) };
    }
    case 'object': {
      const fields = mapValues(shape.fields, (slot, field) => {
        const value = rebuild(x, slot.value, `${name}_${field}`, make, key && x.facts.key(key, field));
        return { ...slot, mutable: false, value };
      });
      // A loop or a recursive call may change it before the source shows what is copied into it.
      if (key) x.aliasing.copied.add(key);
      return { ...shape, key: key ?? shape.key, fields };
    }
    case 'undefined':
      return UNDEFINED;
    default:
      return shape;
  }
}

function allocateArrays(x: Expansion, shape: Value): void {
  if (shape.kind === 'array') for (const option of shape.options) allocateOnce(x, option);
  else if (shape.kind === 'bigints') allocateArrays(x, shape.words);
  else if (shape.kind === 'rows') for (const part of [shape.data, shape.bounds]) allocateArrays(x, part);
  else if (shape.kind === 'optional') allocateArrays(x, shape.value);
  else if (shape.kind === 'object') for (const slot of shape.fields.values()) allocateArrays(x, slot.value);
}

function makeMutable(x: Expansion, slot: Slot, shape: Value): void {
  // An array that the slot will hold must be in scope wherever the slot is.
  allocateArrays(x, shape);
  const held = ifPresent(shape);
  const annotated = held.kind === 'scalar' || held.kind === 'object';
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
    copyInto(x, target.value, ifPresent(source));
  } else if (target.kind === 'scalar' && source.kind === 'scalar') {
    x.assign(target.cell, source.cell);
  } else if (target.kind === 'array' && source.kind === 'array') {
    copyArray(x, target, source);
  } else if (target.kind === 'text' && source.kind === 'text') {
    copyArray(x, target.units, source.units);
  } else if (target.kind === 'bigints' && source.kind === 'bigints') {
    copyArray(x, target.words, source.words);
  } else if (target.kind === 'functions' && source.kind === 'functions') {
    x.assign(target.tag, source.tag);
  } else if (target.kind === 'rows' && source.kind === 'rows') {
    copyArray(x, target.data, source.data);
    copyArray(x, target.bounds, source.bounds);
  } else if ('columns' in target && 'columns' in source) {
    if ('index' in target && 'index' in source) x.assign(target.index, source.index);
    if (target.kind === 'record' && source.kind === 'record' && target.version)
      x.assign(target.version, source.version!);
    if (target.kind === 'records' && source.kind === 'records' && target.view) {
      x.assign(target.view.offset, source.view?.offset ?? x.literal(0));
      x.assign(target.view.length, lengthOfRecords(x, source));
    }
    for (const [key, column] of target.columns) copyArray(x, column, source.columns.get(key)!);
  } else if (target.kind === 'object' && source.kind === 'object') {
    x.aliasing.copy(target, source);
    for (const [key, slot] of target.fields) {
      const field = source.fields.get(key);
      if (!field && isPublic(key)) x.expect(source.inputs, key, 'absent');
      copyInto(x, slot.value, field ? readSlot(x, field) : UNDEFINED);
    }
  }
}

/** The value with each function as a choice of one. Gives nothing if one sees variables, which it could outlive. */
function storable(x: Expansion, value: Value): Value | undefined {
  if (value.kind === 'function')
    return seesVariables(x.source.tree, value.id)
      ? undefined
      : { kind: 'functions', ids: [value.id], tag: x.literal(value.id) };
  if (value.kind === 'message') return x.refuse('string', 'assign joined text');
  if (value.kind === 'list') return x.refuse('growing-array', 'A list that grows cannot be assigned or chosen.');
  if (value.kind === 'optional') {
    const inner = storable(x, value.value);
    return inner && (inner === value.value ? value : { ...value, value: inner });
  }
  if (value.kind !== 'object') return value;
  const fields = new Map(value.fields);
  for (const [key, slot] of value.fields) {
    const inner = storable(x, slot.value);
    if (!inner) return undefined;
    if (inner !== slot.value) fields.set(key, { ...slot, value: inner });
  }
  return [...fields].every(([key, slot]) => slot === value.fields.get(key)) ? value : { ...value, fields };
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
  readonly frame?: Slot['frame'];
  readonly absence?: Slot['absence'];
  readonly isHidden?: boolean;
}

export function createSlot(
  x: Expansion,
  { key, name, annotation, reassigned, absence, isHidden, frame = x.recursion }: SlotDetails,
  initial: Value,
): Slot {
  const slot: Slot = { key, name, annotation, absence, isHidden, frame, mutable: false, value: NOTHING };
  x.madeOnce.declare(slot);
  const shape = x.facts.shapes.get(key) ?? (reassigned ? (storable(x, initial) ?? initial) : undefined);
  if (shape) {
    makeMutable(x, slot, shape);
    writeSlot(x, slot, initial);
  } else {
    slot.value = bind(x, initial, name, annotation);
  }
  return slot;
}

export function readSlot(x: Expansion, slot: Slot): Value {
  x.madeOnce.read(x, slot);
  if (!slot.mutable) return slot.value;
  return rebuild(x, slot.value, '', (_, old) =>
    old ? x.define('copy', [old], { boolean: old.boolean }) : x.literal(0),
  );
}

export function writeSlot(x: Expansion, slot: Slot, given: Value): void {
  x.madeOnce.assign(x, slot);
  const [old, value] = [storable(x, slot.value), storable(x, given)];
  if (!old || !value) return void x.refuse('unknown-callee');
  if (x.recursion && slot.frame !== x.recursion && slot.frame !== 'between' && holdsFramed(x, value))
    return void x.refuse('recursion', 'keep an array or a changing object that it makes, except by returning it');
  const optional = (inner: Value): Value => ({ kind: 'optional', present: x.literal(true), value: inner });
  const shape = joinShapes(old, value, optional);
  if (!shape && (learnArrays(x, old, value) || learnMixed(x, [old, value]))) return;
  if (!shape) return void x.refuse('mixed-values', `${describe(slot.value)} and ${describe(value)}`);
  if (shape !== slot.value || !slot.mutable) {
    if (shape.kind === 'nothing') return;
    x.facts.shapes.set(slot.key, shape);
    x.stale = true;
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

/** `test ? then() : otherwise()`. */
export function either(x: Expansion, key: Key, test: Cell, then: () => Value, otherwise: () => Value): Value {
  return meet(x, key, (give) =>
    x.branch(
      test,
      () => give(then()),
      () => give(otherwise()),
    ),
  );
}

export function eitherScalar(
  x: Expansion,
  boolean: boolean,
  test: Cell,
  then: () => Cell,
  otherwise: () => Cell,
): Cell {
  return meetScalar(x, boolean, (give) =>
    x.branch(
      test,
      () => give(then()),
      () => give(otherwise()),
    ),
  );
}
