/** Remembers who has touched each cell of some memory, in a fixed number of words a cell. */
import type { Clock } from './clock.js';

/** The bits of an access's sort. */
export const WRITE = 1;
export const ATOMIC = 2;

export interface Touch {
  readonly epoch: number;
  readonly item: number;
  /** The watch's own number for the place and the input. */
  readonly tag: number;
  readonly sort: number;
}

/** A table holds an epoch, an item and a tag for each cell. */
const WORDS = 3;
const SORTS = 4;

function clash(a: number, b: number): boolean {
  return ((a | b) & WRITE) !== 0 && (a & b & ATOMIC) === 0;
}

/**
 * For each sort of access, a cell keeps the oldest that is still concurrent, and one more by another
 * item. Two are enough: any later item differs from at least one of them. Tables are made when first needed.
 */
export class Shadow {
  readonly #clock: Clock;
  readonly #cells: number;
  readonly #local: boolean;
  readonly #tables: (Uint32Array | undefined)[] = Array.from({ length: 2 * SORTS });
  /** By sort, the tables in use that hold accesses which clash with it. */
  readonly #rivals: number[][] = Array.from({ length: SORTS }, () => []);

  constructor(clock: Clock, cells: number, local: boolean) {
    this.#clock = clock;
    this.#cells = cells;
    this.#local = local;
  }

  /** Records the running item's access, unless it races: then it gives the earlier one. */
  touch(cell: number, sort: number, tag: number): Touch | undefined {
    const clock = this.#clock;
    const at = cell * WORDS;
    const rivals = this.#rivals[sort];
    for (let i = 0; i < rivals.length; i++) {
      const table = this.#tables[rivals[i]]!;
      if (table[at + 1] !== clock.item && clock.isConcurrent(table[at], this.#local)) {
        return { epoch: table[at], item: table[at + 1], tag: table[at + 2], sort: rivals[i] % SORTS };
      }
    }
    let table = this.#table(sort);
    if (clock.isConcurrent(table[at], this.#local)) {
      // An item that has had its only turn, or whose group has ended, differs from all later ones.
      if (table[at + 1] === clock.item || !clock.interleaved || clock.isOtherGroup(table[at])) return undefined;
      table = this.#table(SORTS + sort);
    }
    table[at] = clock.epoch;
    table[at + 1] = clock.item;
    table[at + 2] = tag;
    return undefined;
  }

  #table(id: number): Uint32Array {
    return this.#tables[id] ?? this.#addTable(id);
  }

  #addTable(id: number): Uint32Array {
    this.#rivals.forEach((rivals, sort) => clash(sort, id % SORTS) && rivals.push(id));
    return (this.#tables[id] = new Uint32Array(this.#cells * WORDS));
  }
}
