/**
 * Reference semantics for objects that are both changed and chosen at run time, as in
 * `const near = d < 0 ? a : b; near.hits++`. They live in private arrays, one for each property, and a
 * reference is an index. All other objects are separate variables, which is faster.
 */
import type { Cell, FlatArray } from '../flat.js';
import { arrayAt, contentOf, storeAt } from './array-access.js';
import type { Expansion } from './expansion.js';
import { chooseFree, referencesTo } from './references.js';
import { mapValues, wholeArray, type Key, type Value } from './values.js';

export function createPooled(x: Expansion, pool: Key, fields: ReadonlyMap<string, Value>, tuple: boolean): Value {
  const cells = new Map<string, Cell>();
  for (const [key, value] of fields) {
    if (value.kind !== 'scalar') return x.refuse('shared-object');
    cells.set(key, value.cell);
  }
  const usage = x.poolSizes.get(pool) ?? { size: 0, columns: new Set<FlatArray>() };
  x.poolSizes.set(pool, usage);
  const columnOf = (key: string): FlatArray =>
    arrayAt(x, x.lessons.key(pool, `pool.${key}`), { name: `objects_${key}`, space: 'private' });
  const references = [...new Set([...cells.keys()].flatMap((key) => referencesTo(x, columnOf(key))))];
  const places = Array.from({ length: references.length + 1 }, (_, i) => usage.size + i);
  const index = chooseFree(x, places, references);
  usage.size += places.length;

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

/** At the end of an attempt: sizes the pools, and learns which other objects need one. */
export function settlePools(x: Expansion): void {
  for (const { size, columns } of x.poolSizes.values()) for (const column of columns) column.length = x.literal(size);

  const { groups, copied, changed } = x.aliasing;
  const hosts = new Set([...x.aliasing.hosts].map((key) => groups.find(key)));
  const shared = new Set<Key>();
  for (const [key, site] of changed) {
    const group = groups.find(key);
    if (hosts.has(group)) x.problems.push({ reason: 'writes-host', subject: 'a settings object', site });
    else shared.add(group);
  }
  // The groups are only complete in an attempt that knows every shape.
  if (x.stale || shared.size === 0) return;
  const { pools, shapes } = x.lessons;
  const known = pools.size;
  for (const key of copied) if (shared.has(groups.find(key)) && !pools.has(key)) pools.set(key, groups.find(key));
  if (pools.size === known) return;
  shapes.clear();
  x.stale = true;
}
