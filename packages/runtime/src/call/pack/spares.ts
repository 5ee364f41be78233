/**
 * The buffers and layouts that one call of a kernel object keeps for the next. Fresh memory is slow to touch, and the engines keep their
 * plans for as long as a kernel's arrays stay the same objects.
 */
import type { NumberArray } from '../../types.js';

const byOwner = new WeakMap<object, Map<string, unknown>>();

export class Spares {
  readonly #left: Map<string, unknown> | undefined;
  readonly #used = new Map<string, unknown>();

  /** No other call has them until `giveBack`. */
  constructor(private readonly owner: object) {
    this.#left = byOwner.get(owner);
    byOwner.delete(owner);
  }

  /** What the last call kept under this name if it still `fits`, or else a new one. */
  take<T>(name: string, fits: (spare: T) => boolean, create: () => T): T {
    const spare = this.#left?.get(name) as T | undefined;
    const taken = spare !== undefined && !this.#used.has(name) && fits(spare) ? spare : create();
    this.#used.set(name, taken);
    return taken;
  }

  /** Its contents are unspecified. */
  array<T extends NumberArray>(name: string, Type: new (length: number) => T, length: number): T {
    return this.take<T>(
      name,
      (spare) => spare instanceof Type && spare.length === length,
      () => new Type(length),
    );
  }

  copyOf<T extends NumberArray>(name: string, Type: new (length: number) => T, source: NumberArray): T {
    const copy = this.array(name, Type, source.length);
    copy.set(source);
    return copy;
  }

  giveBack(): void {
    byOwner.set(this.owner, this.#used);
  }
}
