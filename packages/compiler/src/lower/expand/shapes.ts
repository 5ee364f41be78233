/** A value's shape is the value with its cells ignored. A reassigned slot needs one that fits all it holds. */
import type { FlatArray } from '../flat.js';
import { keysOf, mapValues, NOTHING, type ArrayValue, type Slot, type Value } from './values.js';

function sameKeys(a: ReadonlyMap<string, unknown>, b: ReadonlyMap<string, unknown>): boolean {
  return a.size === b.size && [...a.keys()].every((key) => b.has(key));
}

function joinArrays(a: ArrayValue, b: ArrayValue): ArrayValue {
  const added: FlatArray[] = b.options.filter((option) => !a.options.includes(option));
  const view = b.view?.part && !a.view?.part ? b.view : (a.view ?? b.view);
  if (added.length === 0 && view === a.view) return a;
  return { kind: 'array', options: [...a.options, ...added], view };
}

function joinColumns<T extends { columns: ReadonlyMap<string, ArrayValue> }>(a: T, b: T): T | undefined {
  if (!sameKeys(a.columns, b.columns)) return undefined;
  const columns = mapValues(a.columns, (column, key) => joinArrays(column, b.columns.get(key)!));
  return [...columns].every(([key, column]) => column === a.columns.get(key)) ? a : { ...a, columns };
}

function joinOptional(a: Value, b: Value, optional: (value: Value) => Value): Value | undefined {
  const inner = (value: Value): Value =>
    value.kind === 'optional' ? value.value : value.kind === 'undefined' ? NOTHING : value;
  const value = joinShapes(inner(a), inner(b), optional);
  if (!value) return undefined;
  return value === inner(a) && (a.kind === 'optional' || a.kind === 'undefined') ? a : optional(value);
}

/** The least shape that fits both, or `undefined` if none does. It is `a` itself where that fits `b`. */
export function joinShapes(a: Value, b: Value, optional: (value: Value) => Value): Value | undefined {
  if (b.kind === 'nothing') return a;
  if (a.kind === 'nothing') return b;
  if ([a, b].some(({ kind }) => kind === 'optional' || kind === 'undefined')) return joinOptional(a, b, optional);
  if (a.kind === 'scalar' && b.kind === 'scalar') return a.cell.boolean === b.cell.boolean ? a : undefined;
  if (a.kind === 'array' && b.kind === 'array') return joinArrays(a, b);
  if (a.kind === 'bigints' && b.kind === 'bigints' && a.type === b.type) {
    const words = joinArrays(a.words, b.words);
    return words === a.words ? a : { ...a, words };
  }
  if (a.kind === 'text' && b.kind === 'text') {
    const units = joinArrays(a.units, b.units);
    return units === a.units ? a : { kind: 'text', units };
  }
  if (a.kind === 'record' && b.kind === 'record') {
    const alike =
      !a.version === !b.version && a.deep?.pool === b.deep?.pool && keysOf(a).sort().join() === keysOf(b).sort().join();
    return alike && a.tuple === b.tuple ? joinColumns(a, b) : undefined;
  }
  if (a.kind === 'records' && b.kind === 'records')
    return joinColumns(a.view || !b.view ? a : { ...a, view: b.view }, b);
  if (a.kind === 'functions' && b.kind === 'functions')
    return b.ids.every((id) => a.ids.includes(id)) ? a : { ...a, ids: [...new Set([...a.ids, ...b.ids])] };
  if (a.kind === 'rows' && b.kind === 'rows') {
    const [data, bounds] = [joinArrays(a.data, b.data), joinArrays(a.bounds, b.bounds)];
    return data === a.data && bounds === a.bounds ? a : { ...a, data, bounds };
  }
  if (a.kind !== 'object' || b.kind !== 'object' || a.tuple !== b.tuple) return undefined;
  if (a.fields.has('$bigint') !== b.fields.has('$bigint')) return undefined;
  // An array's length can be seen, but an object may lack a property that another has.
  if (a.tuple && a.fields.size !== b.fields.size) return undefined;
  const fields = new Map(a.fields);
  for (const key of new Set([...a.fields.keys(), ...b.fields.keys()])) {
    const [mine, theirs] = [a.fields.get(key), b.fields.get(key)];
    const value = joinShapes(mine?.value ?? { kind: 'undefined' }, theirs?.value ?? { kind: 'undefined' }, optional);
    if (!value) return undefined;
    const absence = joinAbsence(mine, theirs);
    if (value !== mine?.value || absence !== mine.absence) fields.set(key, { ...(mine ?? theirs!), value, absence });
  }
  const inputs = [...new Set([...(a.inputs ?? []), ...(b.inputs ?? [])])];
  const isSame = [...fields].every(([key, slot]) => slot === a.fields.get(key));
  return isSame && inputs.length === (a.inputs?.length ?? 0) ? a : { ...a, fields, inputs };
}

type Held = Pick<Slot, 'value' | 'absence'>;

/** How a property is absent, if it is either of these. */
export function joinAbsence(...sides: (Held | undefined)[]): Slot['absence'] {
  if (sides.every((side) => side && !side.absence)) return undefined;
  const holdsUndefined = (side?: Held): boolean =>
    !!side && side.absence !== 'missing' && (side.value.kind === 'optional' || side.value.kind === 'undefined');
  return sides.some(holdsUndefined) ? 'either' : 'missing';
}
