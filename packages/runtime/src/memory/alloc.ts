import { installResidentSupport } from '../residents/install.js';
import type { NumberArray, TypedArray } from '../types.js';
import { checkNewArray } from './arrays.js';
import { heap } from './heap.js';
import { addBlock, freeBlockOf } from './registry.js';
import { outOfMemory } from './storage.js';

/**
 * An array of zeros in shared memory, which CPU threads reach without a copy. Only `release` frees it.
 * Where memory cannot be shared, or past 3.5 GiB in all, it is an ordinary array.
 */
export function alloc<T extends TypedArray>(type: { readonly prototype: T }, length: number): T {
  const Type = checkNewArray('alloc', type, length);
  const bytes = length * Type.BYTES_PER_ELEMENT;
  const block = bytes > 0 ? heap()?.allocateLasting(bytes, true) : undefined;
  try {
    if (!block) return new Type(length) as T;
    // With a buffer object of its own, its views can be told from those of the block's next owner.
    const array = new Type(heap()!.newBufferObject(), block.byteOffset, length);
    installResidentSupport();
    addBlock(array);
    return array as T;
  } catch (cause) {
    throw outOfMemory(bytes, cause);
  }
}

/** If the array covers what `alloc` gave, marks that as freed, and gives the function that returns its memory. */
export function takeBack(array: NumberArray): (() => void) | undefined {
  const block = freeBlockOf(array);
  return block && (() => heap()!.free(block.byteOffset, block.byteLength));
}
