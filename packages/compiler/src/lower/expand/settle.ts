/** The end of an attempt at expansion. */
import { frameCount } from '../features.js';
import type { Expansion } from './expansion.js';
import type { Key } from './values.js';

/** What the attempt has learnt about tables changes what their reads give. */
function settleRecords(x: Expansion): void {
  const { tables, facts } = x;
  if (facts.replaced.size + facts.mixed.size === 0) return;
  const names = ['replaced', 'mixed', 'mutated', 'refilled'] as const;
  if (names.some((name) => facts[name].size > tables[name].size)) x.dropsShapes = x.stale = true;
}

/** All the objects that one in a table may be a copy of need identities. */
function settleIdentities(x: Expansion): void {
  const [{ groups, copied }, { identified, dimensions }] = [x.aliasing, x.facts];
  if (x.facts.refilled.size === 0) return;
  const [placed, known] = [new Set(x.placed.objects.map((key) => groups.find(key))), identified.size + dimensions.size];
  for (const key of copied) if (placed.has(groups.find(key))) identified.add(key);
  for (const { builtin } of x.cells)
    if (builtin && /^(global|local|group)Id$/.test(builtin[0])) dimensions.add(builtin[1]);
  if (identified.size + dimensions.size > known) x.stale = true;
}

/** Sizes the pools, and learns which other objects need one. */
function settlePools(x: Expansion): void {
  for (const [pool, { size, columns }] of x.poolSizes) {
    for (const column of columns) column.length = x.literal(size * (x.facts.framed.has(pool) ? frameCount(x) : 1));
  }

  const { pools, deepPools, shapes } = x.facts;
  if (x.dropsShapes) {
    // What a deep object holds may meet more objects than was known, so their pools are found afresh.
    for (const [key, pool] of pools) if (!deepPools.has(pool)) pools.delete(key);
    shapes.clear();
  }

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
  const known = pools.size;
  for (const key of copied) if (shared.has(groups.find(key)) && !pools.has(key)) pools.set(key, groups.find(key));
  if (pools.size === known) return;
  shapes.clear();
  x.stale = true;
}

/** A copy can only be told from a view where one of the two arrays changes. */
function settleSlices(x: Expansion): void {
  for (const { source, isChanged } of x.slices) {
    if (x.stored.has(source) || isChanged()) x.expect([source.input!], 'slice', 'standard');
  }
}

export function settle(x: Expansion): void {
  settleRecords(x);
  settleIdentities(x);
  settlePools(x);
  settleSlices(x);
}
