/**
 * Notices where a program could tell a copy of an object from a reference to it: where the object is changed
 * after it has been copied. An object that is filled in and only then assigned somewhere needs no identity.
 */
import type { Site } from '../../../ir/nodes.js';
import { DisjointSets } from '../../disjoint-sets.js';
import type { Key, ObjectValue } from '../values.js';

export class Aliasing {
  /** Objects that copying has made to stand for one another. */
  readonly groups = new DisjointSets<Key>();
  readonly copied = new Set<Key>();
  readonly hosts = new Set<Key>();
  /** Objects that are changed while a copy exists. */
  readonly changed = new Map<Key, Site>();

  /** Events are numbered in the order of the source. */
  private clock = 0;
  private readonly births = new Map<Key, number>();
  private readonly lastChanges = new Map<Key, { time: number; site: Site }>();
  private readonly loopStarts: number[] = [];

  inLoop(body: () => void): void {
    this.loopStarts.push(++this.clock);
    body();
    this.loopStarts.pop();
  }

  get now(): number {
    return this.clock;
  }

  isBornAfter(key: Key, time: number): boolean {
    return (this.births.get(key) ?? 0) > time;
  }

  /** Whether each iteration of the innermost loop, if there is one, makes it anew. */
  isBornInLoop(key: Key): boolean {
    return this.isBornAfter(key, this.loopStarts.at(-1) ?? -1);
  }

  create(key: Key): void {
    this.births.set(key, ++this.clock);
  }

  change(key: Key, site: Site): void {
    if (this.copied.has(key)) this.changed.set(key, site);
    else this.lastChanges.set(key, { time: ++this.clock, site });
  }

  copy(target: ObjectValue, source: ObjectValue): void {
    this.groups.join(target.key, source.key);
    this.copied.add(target.key).add(source.key);
    if (source.host) this.hosts.add(source.key);
    // In a loop that the object outlives, an earlier change comes round again.
    const loopStart = this.loopStarts.find((start) => start > (this.births.get(source.key) ?? 0));
    const last = this.lastChanges.get(source.key);
    if (last && loopStart !== undefined && last.time > loopStart) this.changed.set(source.key, last.site);
  }
}
