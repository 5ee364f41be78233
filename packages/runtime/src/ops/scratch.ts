/**
 * Resident memory for the partial results of operations. Calls take effect in order and an operation
 * queues all its steps at once, so every operation can use the same blocks, awaited or not.
 */
import type { ArrayType } from '../memory/arrays.js';
import { findResident, type ResidentArray } from '../memory/registry.js';
import { put, release } from '../memory/residency.js';
import type { NumberArray } from '../types.js';

/** A block that goes unused for this long is freed. */
const IDLE_MS = 2000;
const SMALLEST_BYTES = 256;
const VIEWS_KEPT = 16;

interface Block {
  readonly bytes: Uint8Array;
  /** The unfinished operations that use it. */
  users: number;
  usedLately: boolean;
  /** The latest that were taken. Giving the same object again lets a repeated operation reuse its kernels. */
  readonly views: NumberArray[];
}

const blocks = new Set<Block>();
let sweeper: ReturnType<typeof setTimeout> | undefined;

/** Sizes come in eighths of a power of two, so that arrays of like lengths share blocks. */
function blockSize(bytes: number): number {
  const step = Math.max(SMALLEST_BYTES, 2 ** Math.floor(Math.log2(bytes + 1) - 3));
  return Math.max(1, Math.ceil(bytes / step)) * step;
}

function sweepLater(): void {
  sweeper = blocks.size > 0 ? setTimeout(sweep, IDLE_MS) : undefined;
  // Only Node's timers keep a process alive.
  sweeper?.unref?.();
}

function sweep(): void {
  for (const block of blocks) {
    if (block.users === 0 && !block.usedLately && blocks.delete(block)) release(block.bytes);
    block.usedLately = false;
  }
  sweepLater();
}

function createBlock(size: number): Block {
  const block = { bytes: put(new Uint8Array(size)), users: 0, usedLately: true, views: [] };
  blocks.add(block);
  if (!sweeper) sweepLater();
  return block;
}

/** The blocks that one operation has borrowed. */
export class Scratch {
  readonly #taken: Block[] = [];

  /** An unordered operation shares no block with an unfinished one, which it would then have to wait for. */
  constructor(private readonly isUnordered: boolean) {}

  /** An array of unspecified contents, apart from every other that this operation has taken. */
  take<T extends NumberArray>(type: new (length: number) => T, length: number): T {
    const Type = type as unknown as ArrayType;
    const block = this.#unused(blockSize(length * Type.BYTES_PER_ELEMENT));
    block.users++;
    this.#taken.push(block);
    const { views } = block;
    const known = views.find((view) => view.length === length && view instanceof Type);
    if (!known && views.unshift(new Type(block.bytes.buffer, 0, length)) > VIEWS_KEPT) views.pop();
    return (known ?? views[0]) as T;
  }

  #unused(size: number): Block {
    const isFree = (block: Block): boolean => (this.isUnordered ? block.users === 0 : !this.#taken.includes(block));
    for (const block of blocks) if (block.bytes.length === size && isFree(block)) return block;
    return createBlock(size);
  }

  /** Borrows again all that it gave back, and gives whether it could. */
  takeAgain(): boolean {
    const areFree = this.#taken.every((block) => block.users === 0 && blocks.has(block));
    if (areFree) for (const block of this.#taken) block.users++;
    return areFree;
  }

  residents(): ResidentArray[] {
    return this.#taken.map(({ bytes }) => findResident(bytes) as ResidentArray);
  }

  holds(memory: object): boolean {
    return this.#taken.some(({ bytes }) => bytes.buffer === (memory as ArrayBufferView).buffer);
  }

  /** For when the operation is over. */
  giveBack(): void {
    for (const block of this.#taken) {
      block.usedLately = true;
      // Nobody needs the contents, so they are neither copied to another processor nor lost with the device.
      const resident = findResident(block.bytes) as ResidentArray;
      if (--block.users === 0 && resident.device) resident.newest = 'both';
    }
  }
}
