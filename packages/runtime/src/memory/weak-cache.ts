const MOST_IN_ALL = 4096;
const MOST_FOR_A_KEY = 32;

interface Node<Entry> {
  readonly entries: Entry[];
  next?: WeakMap<object, Node<Entry>>;
}

/**
 * A cache whose key is the objects in a list, such as a call's arrays. Entries last only while all of those do, so they
 * may refer to them and still keep no memory alive.
 */
export class WeakCache<Entry> {
  #root: Node<Entry> = { entries: [] };
  #added = 0;

  add(key: readonly unknown[], entry: Entry): Entry {
    // Arrays that live long may meet in any number of combinations.
    if (++this.#added % MOST_IN_ALL === 0) this.#root = { entries: [] };
    const entries = this.get(key);
    if (entries.push(entry) > MOST_FOR_A_KEY) entries.shift();
    return entry;
  }

  /** The latest comes last. */
  get(key: readonly unknown[]): Entry[] {
    let node = this.#root;
    for (let i = 0; i < key.length; i++) {
      const part = key[i];
      if (typeof part !== 'object' || !part) continue;
      const next = (node.next ??= new WeakMap<object, Node<Entry>>());
      node = next.get(part) ?? next.set(part, { entries: [] }).get(part)!;
    }
    return node.entries;
  }
}
