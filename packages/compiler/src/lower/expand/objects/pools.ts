/**
 * Reference semantics for objects that are both changed and chosen at run time, as in
 * `const near = d < 0 ? a : b; near.hits++`. They live in private arrays, one for each property, and a
 * reference is an index. A deep pool, whose objects hold more than numbers, has variables for each place instead.
 * All other objects are separate variables, which is faster.
 */
import { getOrAdd } from '../../../../../format/src/maps.js';
import type { Cell, FlatArray } from '../../flat.js';
import { arrayAt, contentOf, storeAt } from '../arrays/array-access.js';
import type { Expansion } from '../expansion.js';
import { depthOf, frameCount } from '../functions/frames.js';
import { chooseFree, referencesTo } from './references.js';
import { compute, toScalar } from '../scalars.js';
import { createSlot, meet, readSlot, writeSlot } from '../slots.js';
import { mapValues, NOTHING, wholeArray, type Key, type RecordValue, type Slot, type Value } from '../values.js';

/** Before all else in an attempt: the variables of the deep pools that earlier ones have found. */
export function declareDeepPools(x: Expansion): void {
  for (const [pool, places] of x.facts.deepPools) {
    const slotOf = (place: number, name: string): Slot =>
      createSlot(x, { key: x.facts.key(pool, `place.${place}.${name}`), name }, NOTHING);
    x.places.set(
      pool,
      places.map((keys, place) => new Map(keys.map((name) => [name, slotOf(place, name)]))),
    );
  }
}

function forEachPlace(x: Expansion, { deep, index }: RecordValue, key: string, use: (slot: Slot) => void): void {
  x.places.get(deep!.pool)?.forEach((slots, place) => {
    const slot = slots.get(key);
    if (slot) x.branch(compute(x, '===', index, x.literal(place)), () => use(slot));
  });
}

export function readPooled(x: Expansion, object: RecordValue, key: string): Value {
  // All reads of one property share what is learnt about its shape.
  return meet(x, x.facts.key(object.deep!.pool, `read.${key}`), (give) =>
    forEachPlace(x, object, key, (slot) => give(readSlot(x, slot))),
  );
}

export function writePooled(x: Expansion, object: RecordValue, key: string, value: Value): void {
  forEachPlace(x, object, key, (slot) => writeSlot(x, slot, value));
}

function takePlaces(x: Expansion, pool: Key, references: readonly Cell[]): { index: Cell; places: number[] } {
  const usage = getOrAdd(x.poolSizes, pool, () => ({ size: 0, columns: new Set<FlatArray>() }));
  const places = Array.from({ length: references.length + 1 }, (_, i) => usage.size + i);
  usage.size += places.length;
  if (x.recursion && !x.facts.framed.has(pool)) {
    x.facts.framed.add(pool);
    x.stale = true;
  }
  const indexOf = (place: number): Cell =>
    x.facts.framed.has(pool) ? compute(x, '+', x.literal(place * frameCount(x)), depthOf(x)) : x.literal(place);
  return { index: chooseFree(x, places.map(indexOf), references), places };
}

function createDeep(x: Expansion, pool: Key, fields: ReadonlyMap<string, Value>, tuple: boolean): Value {
  const { index, places } = takePlaces(x, pool, referencesTo(x, pool));
  const [known, keys] = [x.facts.deepPools.get(pool)!, [...fields.keys()]];
  for (const place of places.filter((each) => known[each]?.join() !== keys.join())) {
    known[place] = keys;
    x.stale = true;
  }
  const object: RecordValue = { kind: 'record', columns: new Map(), index, tuple, deep: { pool, keys } };
  for (const place of places) {
    x.branch(compute(x, '===', index, x.literal(place)), () => {
      for (const [key, slot] of x.places.get(pool)?.[place] ?? []) writeSlot(x, slot, fields.get(key) ?? NOTHING);
    });
  }
  return object;
}

export function createPooled(x: Expansion, pool: Key, fields: ReadonlyMap<string, Value>, tuple: boolean): Value {
  const { deepPools } = x.facts;
  if (!deepPools.has(pool) && [...fields.values()].some(({ kind }) => kind !== 'scalar' && kind !== 'nothing')) {
    deepPools.set(pool, []);
    x.dropsShapes = x.stale = true;
  }
  if (deepPools.has(pool) && x.recursion)
    return x.refuse('recursion', 'make an object that holds more than numbers, and both change it and pass it on');
  if (deepPools.has(pool)) return createDeep(x, pool, fields, tuple);
  const cells = mapValues(fields, (value) => toScalar(x, value));
  const columnOf = (key: string): FlatArray =>
    arrayAt(x, x.facts.key(pool, `pool.${key}`), { name: `objects_${key}`, space: 'private' });
  const references = [...new Set([...cells.keys()].flatMap((key) => referencesTo(x, columnOf(key))))];
  const { index } = takePlaces(x, pool, references);
  const usage = x.poolSizes.get(pool)!;
  const columns = mapValues(cells, (cell, key) => {
    const array = columnOf(key);
    if (!usage.columns.has(array)) x.prologue.push({ kind: 'allocate', array, at: x.site });
    usage.columns.add(array);
    contentOf(x, array, { boolean: cell.boolean });
    storeAt(x, array, index, cell);
    return wholeArray(array);
  });
  return { kind: 'record', columns, index, tuple };
}
