/** Which parts of which buffers are resident, as of the latest `put` or `release` that was called. */
import { covers, endOf, type Extent } from './arrays.js';
import type { Resident } from './resident.js';

/** A `Resident`, with what only the queue and the choice need. */
export interface ResidentArray extends Resident {
  readonly buffer: WeakRef<ArrayBufferLike>;
  /** The last field that a kernel reached it through, for messages. */
  name?: string;
  /** Whether the host copy may differ from what the user's array held at the last `put` or `get`. */
  diverged: boolean;
  /** What it held then. Kept only once `debug` has run. */
  lastSeen?: Uint8Array;
  /** Bytes that `put` and `get` have moved since a kernel last used it. */
  exchanged: number;
  /** The application has asked for its `GPUBuffer`. */
  isDrawn?: boolean;
  /** Milliseconds that calls have lost to its being on the CPU, or if negative, on the GPU. */
  regret: number;
}

/** Sorted by offset, and disjoint. */
const byBuffer = new WeakMap<ArrayBufferLike, ResidentArray[]>();
let version = 0;
/** Is replaced whenever an array ceases to be resident. What is cached under it keeps no freed copy alive. */
export let sinceRelease = {};

/** The residents that exist for the task now running, whatever has been called since. */
export const liveResidents = new Set<ResidentArray>();

/** Changes whenever an array becomes resident, ceases to be, or is freed. */
export function residencyVersion(): number {
  return version;
}

/** What `alloc` gave, by its own buffer object. */
const blocks = new WeakMap<ArrayBufferLike, Extent & { isFreed: boolean }>();

export function addBlock({ buffer, byteOffset, byteLength }: ArrayBufferView): void {
  blocks.set(buffer, { byteOffset, byteLength, isFreed: false });
}

/** Marks the block that an array covers as freed, and gives it. Its memory may soon be another's. */
export function freeBlockOf(array: ArrayBufferView): Extent | undefined {
  const block = blocks.get(array.buffer);
  if (!block || block.isFreed || !covers(array, block)) return undefined;
  block.isFreed = true;
  version++;
  return block;
}

/** If the array views memory from `alloc` that is freed or another's, says so. The text follows "the array". */
export function whyNotOwned(array: ArrayBufferView): string | undefined {
  const block = array.buffer instanceof ArrayBuffer ? undefined : blocks.get(array.buffer);
  if (block?.isFreed) return 'came from alloc(), and release() has freed it';
  if (!block || array.byteLength === 0 || covers(block, array)) return undefined;
  return 'reaches outside the array that alloc() gave, into the memory of others: give the view its byteOffset and length';
}

function firstEndingAfter(residents: readonly Resident[], offset: number): number {
  let [low, high] = [0, residents.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (endOf(residents[middle]) > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The resident that holds all of an array, or `partly` if none does but some hold a part. */
export function findResident(array: ArrayBufferView): ResidentArray | 'partly' | undefined {
  const residents = byBuffer.get(array.buffer);
  if (!residents) return undefined;
  const start = array.byteOffset;
  const end = start + array.byteLength;
  const found = residents[firstEndingAfter(residents, start)] as ResidentArray | undefined;
  if (!found || start === end || found.byteOffset >= end) return undefined;
  return found.byteOffset <= start && endOf(found) >= end ? found : 'partly';
}

export function residentsTouching(array: ArrayBufferView): ResidentArray[] {
  const residents = (array.byteLength > 0 && byBuffer.get(array.buffer)) || [];
  const first = firstEndingAfter(residents, array.byteOffset);
  let end = first;
  while (end < residents.length && residents[end].byteOffset < endOf(array)) end++;
  return residents.slice(first, end);
}

/** Puts `added`, if any, in the place of `removed`, which is what `residentsTouching` gave for the array. */
export function replaceResidents(array: ArrayBufferView, removed: readonly Resident[], added?: ResidentArray): void {
  const residents = byBuffer.get(array.buffer) ?? [];
  byBuffer.set(array.buffer, residents);
  residents.splice(firstEndingAfter(residents, array.byteOffset), removed.length, ...(added ? [added] : []));
  if (removed.length > 0) sinceRelease = {};
  version++;
}
