/** Finds which unfinished tasks share memory. It loads with the first task that is unordered. */
import { findResident } from '../memory/registry.js';
import { includes, keyOf, touches } from './failures.js';
import type { Memory, Task } from './task.js';

interface Use<Item> {
  readonly node: Node<Item>;
  readonly memory: Memory;
}

/** The uses of one buffer, list or resident that a later task may have to wait for. */
interface Users<Item> {
  readonly readers: Set<Use<Item>>;
  readonly writers: Set<Use<Item>>;
}

interface Node<Item> {
  readonly item: Item;
  /** The earlier tasks that it waits for, and the later ones that wait for it. */
  readonly blockers: Set<Node<Item>>;
  readonly dependents: Node<Item>[];
  readonly uses: [key: object, use: Use<Item>][];
  /** It is to start as soon as it has no blockers. */
  isWanted: boolean;
}

/** Every task reads this, and one that may reach any memory writes it. */
const ANYTHING = {};

/** Two lists may hold the same records. */
function withRecords(memory: Memory): Memory[] {
  if (!Array.isArray(memory) || typeof memory[0] !== 'object') return [memory];
  return [memory, ...(memory as unknown[]).filter((item): item is object => typeof item === 'object' && !!item)];
}

function usesOf(task: Task): [memory: Memory, isWritten: boolean][] {
  if (task.reachesAnything || !(task.reads || task.writes)) return [[ANYTHING, true]];
  const read = (task.reads?.() ?? []).flatMap(withRecords);
  const written = [...(task.writes?.() ?? []), ...(task.plainWrites?.() ?? [])].flatMap(withRecords);
  const residents =
    task.residents?.() ??
    [...read, ...written].flatMap((memory): [Memory, boolean][] => {
      const resident = ArrayBuffer.isView(memory) && findResident(memory);
      return typeof resident === 'object' ? [[resident, true]] : [];
    });
  const marked = (list: Memory[], isWritten: boolean) => list.map((memory): [Memory, boolean] => [memory, isWritten]);
  return [[ANYTHING, false], ...marked(read, false), ...marked(written, true), ...residents];
}

export class Dependencies<Item extends { readonly task: Task }> {
  readonly #nodes = new Map<Item, Node<Item>>();
  readonly #users = new Map<object, Users<Item>>();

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
    for (const [key, use] of node.uses) {
      const users = this.#users.get(key);
      users?.readers.delete(use);
      users?.writers.delete(use);
      if (users?.readers.size === 0 && users.writers.size === 0) this.#users.delete(key);
    }
    for (const dependent of node.dependents) {
      dependent.blockers.delete(node);
      if (dependent.isWanted && dependent.blockers.size === 0) this.onReady(dependent.item);
    }
  }

  #addUse(use: Use<Item>, isWritten: boolean): void {
    const { node, memory } = use;
    const key = keyOf(memory);
    let users = this.#users.get(key);
    if (!users) this.#users.set(key, (users = { readers: new Set(), writers: new Set() }));
    for (const uses of isWritten ? [users.writers, users.readers] : [users.writers]) {
      for (const earlier of uses) {
        if (!touches(memory, earlier.memory)) continue;
        if (earlier.node !== node && !node.blockers.has(earlier.node)) {
          node.blockers.add(earlier.node);
          earlier.node.dependents.push(node);
        }
        // Whatever would wait for the earlier use now waits for this one, which keeps a long chain linear.
        if (isWritten && includes(memory, earlier.memory)) uses.delete(earlier);
      }
    }
    (isWritten ? users.writers : users.readers).add(use);
    node.uses.push([key, use]);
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
