/**
 * Reference semantics for objects that are both changed and chosen at run time, as in
 * `const near = d < 0 ? a : b; near.hits++`. They live in private arrays, one for each property, and a
 * reference is an index. All other objects are separate variables, which is faster.
 */
import type { Cell, FlatArray } from '../flat.js';
import { arrayAt, contentOf, storeAt } from './array-access.js';
import type { Expansion } from './expansion.js';
import { compute } from './scalars.js';
import { mapValues, wholeArray, type Key, type Value } from './values.js';

/** An index that no reference in scope holds. Outside loops, an object is only made once. */
function freeIndex(x: Expansion, first: number, references: readonly Cell[]): Cell {
  if (references.length === 0) return x.literal(first);
  const index = x.define('merge');
  x.assign(index, x.literal(first));
  for (let candidate = first; candidate <= first + references.length; candidate++) {
    const literal = x.literal(candidate);
    const free = references
      .map((reference) => compute(x, '!==', x.define('copy', [reference]), literal))
      .reduce((all, next) => compute(x, 'and', all, next));
    x.branch(free, () => x.assign(index, literal));
  }
  return x.define('copy', [index]);
}

export function createPooled(x: Expansion, pool: Key, fields: ReadonlyMap<string, Value>, tuple: boolean): Value {
  const cells = new Map<string, Cell>();
  for (const [key, value] of fields) {
    if (value.kind !== 'scalar') return x.refuse('shared-object');
    cells.set(key, value.cell);
  }
  const usage = x.poolSizes.get(pool) ?? { size: 0, columns: new Set<FlatArray>() };
  x.poolSizes.set(pool, usage);
  const references = x.loop ? [...x.references] : [];
  const index = freeIndex(x, usage.size, references);
  usage.size += references.length + 1;

  const columns = mapValues(cells, (cell, key) => {
    const array = arrayAt(x, x.lessons.key(pool, `pool.${key}`), { name: `objects_${key}`, space: 'private' });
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
