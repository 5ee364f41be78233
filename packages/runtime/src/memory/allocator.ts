/** Blocks up to this size are rounded to a power of two and recycled whole, in constant time. */
const LARGEST_SMALL_BLOCK = 4096;

interface Extent {
  start: number;
  end: number;
}

/** Hands out aligned parts of an address space. It keeps the books and owns no memory. */
export class Allocator {
  /** Sorted by address, and never adjacent. */
  readonly #free: Extent[];
  readonly #recycled = new Map<number, number[]>();
  readonly #alignment: number;
  /** Bytes now handed out, after rounding. */
  used = 0;

  constructor(start: number, end: number, alignment: number) {
    this.#free = [{ start, end }];
    this.#alignment = alignment;
  }

  /** The lowest address with room, or `undefined`. */
  allocate(bytes: number): number | undefined {
    const size = this.#blockSize(bytes);
    const address = this.#recycled.get(size)?.pop() ?? this.#carve(size);
    if (address !== undefined) this.used += size;
    return address;
  }

  /** `bytes` is what `allocate` was given. */
  free(address: number, bytes: number): void {
    const size = this.#blockSize(bytes);
    this.used -= size;
    if (size > LARGEST_SMALL_BLOCK) return this.#merge(address, address + size);
    const recycled = this.#recycled.get(size);
    if (recycled) recycled.push(address);
    else this.#recycled.set(size, [address]);
  }

  #blockSize(bytes: number): number {
    if (bytes <= this.#alignment) return this.#alignment;
    if (bytes <= LARGEST_SMALL_BLOCK) return 2 ** (32 - Math.clz32(bytes - 1));
    return Math.ceil(bytes / this.#alignment) * this.#alignment;
  }

  #carve(size: number): number | undefined {
    const index = this.#free.findIndex(({ start, end }) => end - start >= size);
    if (index < 0) return undefined;
    const extent = this.#free[index];
    extent.start += size;
    if (extent.start === extent.end) this.#free.splice(index, 1);
    return extent.start - size;
  }

  #merge(start: number, end: number): void {
    const free = this.#free;
    let first = free.findIndex((extent) => extent.end >= start);
    if (first < 0) first = free.length;
    let last = first;
    for (; last < free.length && free[last].start <= end; last++) {
      start = Math.min(start, free[last].start);
      end = Math.max(end, free[last].end);
    }
    free.splice(first, last - first, { start, end });
  }
}
