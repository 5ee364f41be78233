/** Finds which unfinished tasks share memory. It loads with the first task that is unordered. */
import { findResident } from '../memory/registry.js';
import { includes, MemoryIndex } from './memory-index.js';
import type { Memory, Task } from './task.js';

interface Use<Item> {
  readonly node: Node<Item>;
  readonly memory: Memory;
}

interface Node<Item> {
  readonly item: Item;
  /** The earlier tasks that it waits for, and the later ones that wait for it. */
  readonly blockers: Set<Node<Item>>;
  readonly dependents: Node<Item>[];
  readonly uses: Use<Item>[];
  /** It is to start as soon as it has no blockers. */
  isWanted: boolean;
}

/** Every task reads this, and one that may reach any memory writes it. */
const ANYTHING = {};

/** All that a list or a record leads to. Two lists may hold the same records, and a record may hold an array. */
function partsOf(list: Memory): Memory[] {
  const found = new Set([list]);
  for (const holder of found) {
    if (ArrayBuffer.isView(holder)) continue;
    for (const value of (Array.isArray(holder) ? holder : Object.values(holder)) as unknown[])
      if (typeof value === 'object' && value) found.add(value);
  }
  return [...found].slice(1);
}

type Uses = [memory: Memory, isWritten: boolean][];

function residentsOf(arrays: readonly Memory[]): Uses {
  return arrays.flatMap((array): Uses => {
    const resident = ArrayBuffer.isView(array) && findResident(array);
    return typeof resident === 'object' ? [[resident, true]] : [];
  });
}

function usesOf(task: Task): Uses {
  if (task.reachesAnything || !(task.reads || task.writes)) return [[ANYTHING, true]];
  const named = task.residents?.();
  const isNamed = new Set<Memory>(named?.map(([resident]) => resident));
  const written = new Set([...(task.writes?.() ?? []), ...(task.plainWrites?.() ?? [])]);
  // Each column of a table names the same records.
  const read = new Set(task.reads?.().filter((memory) => !written.has(memory)));
  const of = ([...memories]: Set<Memory>, isWritten: boolean): Uses => {
    const parts = memories.flatMap(partsOf);
    const unnamed = residentsOf(named ? parts : [...memories, ...parts]).filter(([resident]) => !isNamed.has(resident));
    return [...[...memories, ...parts].map((memory): Uses[number] => [memory, isWritten]), ...unnamed];
  };
  return [[ANYTHING, false], ...of(read, false), ...of(written, true), ...(named ?? [])];
}

export class Dependencies<Item extends { readonly task: Task }> {
  readonly #nodes = new Map<Item, Node<Item>>();
  /** The uses that a later task may have to wait for. */
  readonly #readers = new MemoryIndex<Use<Item>>();
  readonly #writers = new MemoryIndex<Use<Item>>();

  /** `onReady` gets each item that may start ahead of its turn. */
  constructor(private readonly onReady: (item: Item) => void) {}

  has(item: Item): boolean {
    return this.#nodes.has(item);
  }

  /** Items must come in call order. */
  add(item: Item): void {
    const node: Node<Item> = { item, blockers: new Set(), dependents: [], uses: [], isWanted: false };
    this.#nodes.set(item, node);
    for (const [memory, isWritten] of usesOf(item.task)) this.#addUse({ node, memory }, isWritten);
    if (item.task.order === 'unordered') this.#want(node);
  }

  /** For an item that is over. */
  remove(item: Item): void {
    const node = this.#nodes.get(item);
    if (!node) return;
    this.#nodes.delete(item);
    for (const use of node.uses) {
      this.#readers.delete(use);
      this.#writers.delete(use);
    }
    for (const dependent of node.dependents) {
      dependent.blockers.delete(node);
      if (dependent.isWanted && dependent.blockers.size === 0) this.onReady(dependent.item);
    }
  }

  #addUse(use: Use<Item>, isWritten: boolean): void {
    const { node, memory } = use;
    for (const uses of isWritten ? [this.#writers, this.#readers] : [this.#writers]) {
      for (const earlier of uses.touching(memory)) {
        if (earlier.node !== node && !node.blockers.has(earlier.node)) {
          node.blockers.add(earlier.node);
          earlier.node.dependents.push(node);
        }
        // Whatever would wait for the earlier use now waits for this one, which keeps a long chain linear.
        if (isWritten && includes(memory, earlier.memory)) uses.delete(earlier);
      }
    }
    (isWritten ? this.#writers : this.#readers).add(use);
    node.uses.push(use);
  }

  #want(first: Node<Item>): void {
    for (const pending = [first]; pending.length > 0;) {
      const node = pending.pop()!;
      if (node.isWanted) continue;
      node.isWanted = true;
      if (node.blockers.size === 0) this.onReady(node.item);
      for (const blocker of node.blockers) if (blocker.item.task.order === 'silent') pending.push(blocker);
    }
  }
}
