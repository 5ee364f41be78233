import type { NumberArray } from '../types.js';
import { checkNewArray } from './arrays.js';
import { heap } from './heap.js';
import { markFreed } from './registry.js';
import { outOfMemory } from './storage.js';

/** The blocks that `alloc` gave and `release` has not taken back. */
const blocks = new WeakMap<NumberArray, { address: number; bytes: number }>();

/**
 * An array of zeros in shared memory, which CPU threads reach without a copy. Only `release` frees it.
 * Where memory cannot be shared, or past 3.5 GiB in all, it is an ordinary array.
 */
export function alloc<T extends NumberArray>(type: { readonly prototype: T }, length: number): T {
  const Type = checkNewArray('alloc', type, length);
  const bytes = length * Type.BYTES_PER_ELEMENT;
  const block = bytes > 0 ? heap()?.allocateLasting(bytes, true) : undefined;
  try {
    if (!block) return new Type(length) as T;
    const array = new Type(block.buffer, block.byteOffset, length);
    blocks.set(array, { address: block.byteOffset, bytes });
    return array as T;
  } catch (cause) {
    throw outOfMemory(bytes, cause);
  }
}

/** If `alloc` gave this very array, gives the function that frees it, once. */
export function takeBack(array: NumberArray): (() => void) | undefined {
  const block = blocks.get(array);
  if (!block) return undefined;
  blocks.delete(array);
  markFreed(array);
  return () => heap()!.free(block.address, block.bytes);
}
