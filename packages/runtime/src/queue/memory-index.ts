import { covers, overlaps } from '../memory/arrays.js';
import type { Memory } from './task.js';

export function touches(a: Memory, b: Memory): boolean {
  return ArrayBuffer.isView(a) && ArrayBuffer.isView(b) ? overlaps(a, b) : a === b;
}

/** For memory that touches. */
export function includes(outer: Memory, inner: Memory): boolean {
  return outer === inner || covers(outer as ArrayBufferView, inner as ArrayBufferView);
}

/** A list is its own key. A view of a resizable buffer may grow, so it counts as endless. */
function extentOf(memory: Memory): [key: object, start: number, length: number] {
  if (!ArrayBuffer.isView(memory)) return [memory, 0, 0];
  const { buffer, byteOffset, byteLength } = memory;
  return [buffer, byteOffset, (buffer as { resizable?: boolean }).resizable ? 2 ** 53 : byteLength];
}

/**
 * Finds the items whose memory touches some other, without a look at each view of the same buffer. Items lie in
 * grids of cells whose sizes are powers of two, each in the cell where it starts of the finest grid that it fits.
 */
export class MemoryIndex<Item extends { readonly memory: Memory }> {
  /** Each with the function that takes it out, since an array forgets its place when it is detached. */
  readonly items = new Map<Item, () => void>();
  readonly #grids = new WeakMap<object, Map<number, Map<number, Set<Item>>>>();

  add(item: Item): void {
    const [key, start, length] = extentOf(item.memory);
    const size = 2 ** Math.ceil(Math.log2(length + 1));
    const at = Math.floor(start / size);
    const grids = this.#grids.get(key) ?? new Map<number, Map<number, Set<Item>>>();
    const grid = grids.get(size) ?? new Map<number, Set<Item>>();
    const cell = grid.get(at) ?? new Set<Item>();
    this.#grids.set(key, grids.set(size, grid.set(at, cell.add(item))));
    this.items.set(item, () => cell.delete(item) && cell.size === 0 && grid.delete(at));
  }

  delete(item: Item): void {
    this.items.get(item)?.();
    this.items.delete(item);
  }

  *touching(memory: Memory): Generator<Item> {
    const [key, start, length] = extentOf(memory);
    for (const [size, grid] of this.#grids.get(key) ?? []) {
      const [first, count] = [Math.floor(start / size) - 1, Math.ceil(length / size) + 2];
      const cells = count < grid.size ? Array.from({ length: count }, (_, i) => grid.get(first + i)) : grid.values();
      for (const cell of cells) for (const item of cell ?? []) if (touches(memory, item.memory)) yield item;
    }
  }
}
