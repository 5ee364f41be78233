/**
 * The memory that WebAssembly kernels address. Where threads can share it, it also holds what `alloc`
 * gives and the host copies of resident arrays, so that they reach every core without a copy.
 */
import { HEAP_MARGIN } from '../../../format/src/contracts/frame.js';
import { canShareMemory } from '../platform/threads.js';
import { Allocator } from './allocator.js';

const PAGE_BYTES = 65536;
/** The maximum that a module must declare for the memory that it imports. Addresses are unsigned. */
export const HEAP_MAX_PAGES = 65536;
/** A cache line, so that threads on different blocks never share one. */
const ALIGNMENT = 64;
/** Lasting blocks leave this share of the heap to the scratch space of running kernels. */
const SCRATCH_SHARE = 1 / 8;
const GROWTH_PAGES = 256;

export class Heap {
  readonly shared = canShareMemory();
  readonly memory: WebAssembly.Memory;
  readonly #capacity: number;
  readonly #allocator: Allocator;
  /** Growth gives the memory a new buffer object. Views of the earlier ones stay valid if it is shared. */
  readonly #buffers = new WeakSet<object>();
  /** Nothing from this address on has ever been handed out, so it is still zero. */
  #untouched = 0;

  constructor(pages: number) {
    this.memory = new WebAssembly.Memory({ initial: 1, maximum: pages, shared: this.shared });
    this.#capacity = pages * PAGE_BYTES;
    this.#allocator = new Allocator(HEAP_MARGIN, this.#capacity - 2 * HEAP_MARGIN, ALIGNMENT);
  }

  get usedBytes(): number {
    return this.#allocator.used;
  }

  /**
   * The address of a new block, or `undefined` if there is no room. If the memory is not shared, this
   * may detach every view of it.
   */
  allocate(bytes: number, zeroed = false): number | undefined {
    const address = this.#allocator.allocate(bytes);
    if (address === undefined) return undefined;
    if (!this.#growTo(address + bytes + HEAP_MARGIN)) {
      this.#allocator.free(address, bytes);
      return undefined;
    }
    if (zeroed && address < this.#untouched) this.view(address, Math.min(bytes, this.#untouched - address)).fill(0);
    this.#untouched = Math.max(this.#untouched, address + bytes + HEAP_MARGIN);
    return address;
  }

  /** A block that may be kept across calls, or `undefined` if it must be an ordinary array. */
  allocateLasting(bytes: number, zeroed = false): Uint8Array | undefined {
    if (!this.shared || this.usedBytes + bytes > this.#capacity * (1 - SCRATCH_SHARE)) return undefined;
    const address = this.allocate(bytes, zeroed);
    return address === undefined ? undefined : this.view(address, bytes);
  }

  free(address: number, bytes: number): void {
    this.#allocator.free(address, bytes);
  }

  view(address: number, bytes: number): Uint8Array {
    const { buffer } = this.memory;
    this.#buffers.add(buffer);
    return new Uint8Array(buffer, address, bytes);
  }

  /** Another object for the same memory, which must be shared. */
  newBufferObject(): ArrayBufferLike {
    const buffer = structuredClone(this.memory.buffer);
    this.#buffers.add(buffer);
    return buffer;
  }

  /** Whether an array lies in the heap. Its `byteOffset` is then its address. */
  holds(array: ArrayBufferView): boolean {
    return this.#buffers.has(array.buffer);
  }

  #growTo(bytes: number): boolean {
    const missing = Math.ceil((bytes - this.memory.buffer.byteLength) / PAGE_BYTES);
    if (missing <= 0) return true;
    const room = (this.#capacity - this.memory.buffer.byteLength) / PAGE_BYTES;
    try {
      this.memory.grow(Math.max(missing, Math.min(GROWTH_PAGES, room)));
      return true;
    } catch {
      return false;
    }
  }
}

let opened: Heap | null | undefined;

/** This thread's heap, or `undefined` if the host has no WebAssembly or no address space for one. */
export function heap(): Heap | undefined {
  // Phones and 32-bit hosts refuse to reserve the full 4 GiB.
  for (let pages = HEAP_MAX_PAGES; opened === undefined; pages /= 4) {
    try {
      opened = new Heap(pages);
    } catch {
      if (pages <= 1024) opened = null;
    }
  }
  return opened ?? undefined;
}
