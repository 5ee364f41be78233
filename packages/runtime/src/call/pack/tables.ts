/** The tables that inputs are made from: an array's elements, and all that steps lead to from them. */
import type { Step } from '../../../../format/src/tree/nodes.js';
import { lengthOf, stepFrom } from '../../../../format/src/tree/steps.js';

export type Fields = Record<string | number, unknown>;

export class Records {
  #places: Map<unknown, number> | undefined;

  constructor(readonly items: readonly unknown[]) {}

  /** Where each value first is. */
  get places(): ReadonlyMap<unknown, number> {
    if (!this.#places) {
      this.#places = new Map();
      for (let i = this.items.length - 1; i >= 0; i--) this.#places.set(this.items[i], i);
    }
    return this.#places;
  }
}

export class Table {
  readonly items: readonly unknown[];
  readonly #records: Records;
  readonly #next = new Map<string, Table>();

  /** `source` is the array whose elements these are, unless they come by a `step` from a `parent`. */
  constructor(
    items: readonly unknown[] | Records,
    /** As a person would say an item. */
    readonly name: (index: number) => string,
    readonly origin: { readonly source: unknown } | { readonly parent: Table; readonly step: Step },
  ) {
    this.#records = items instanceof Records ? items : new Records(items);
    this.items = this.#records.items;
  }

  get places(): ReadonlyMap<unknown, number> {
    return this.#records.places;
  }

  /** Each item's start among the elements of all, and its length. */
  bounds(): Int32Array {
    const bounds = new Int32Array(2 * this.items.length);
    let end = 0;
    this.items.forEach((item, i) => {
      bounds[2 * i] = end;
      end += bounds[2 * i + 1] = lengthOf(item);
    });
    return bounds;
  }

  /** The object or the array that holds each item, and the key. A table of references has none. */
  holders(): [holder: unknown, key: string | number][] {
    const { origin, items } = this;
    if ('source' in origin) return items.map((_, i) => [origin.source, i]);
    const { parent, step } = origin;
    if (typeof step === 'object') return [];
    if (step !== 0) return parent.items.map((holder) => [holder, step]);
    return parent.items.flatMap((holder) =>
      Array.from({ length: lengthOf(holder) }, (_, i): [unknown, number] => [holder, i]),
    );
  }

  /** This table and all that have been reached from it. */
  family(): Table[] {
    return [this, ...[...this.#next.values()].flatMap((table) => table.family())];
  }

  after(steps: readonly Step[]): Table {
    if (steps.length === 0) return this;
    const key = JSON.stringify(steps[0]);
    if (!this.#next.has(key)) this.#next.set(key, this.#take(steps[0]));
    return this.#next.get(key)!.after(steps.slice(1));
  }

  #take(step: Step): Table {
    const origin = { parent: this, step };
    const items = stepFrom(this.items, step);
    if (typeof step === 'string') return new Table(items, (i) => `${this.name(i)}.${step}`, origin);
    if (step === 0) {
      const name = (index: number): string => {
        let row = 0;
        while (index >= lengthOf(this.items[row])) index -= lengthOf(this.items[row++]);
        return `${this.name(row)}[${index}]`;
      };
      return new Table(items, name, origin);
    }
    const name = (i: number): string =>
      this.places.has(items[i]) ? this.name(this.places.get(items[i])!) : `${this.name(0)}…`;
    return new Table(items, name, origin);
  }
}
