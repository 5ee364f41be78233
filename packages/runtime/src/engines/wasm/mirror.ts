/** The copy in the heap of one region of a plain buffer: all that is touched of it, or a ring of windows. */
import { alignUp, CACHE_LINE } from '../../../../format/src/contracts/frame.js';
import { copyBack } from '../../memory/baseline.js';
import type { Heap } from '../../memory/heap.js';
import { sizeOf, type Span } from '../../memory/spans.js';
import { StepTimer } from '../../profile/step-timer.js';
import type { NumberArray, ProfileInfo } from '../../types.js';
import { type Region, type Traffic } from './staging.js';

export type Direction = 'upload' | 'download';

export class Mirror {
  readonly bytes: number;
  /** Where its block starts, once it has one. */
  address = 0;
  readonly #stages: readonly Traffic[];
  readonly #slots: number;
  readonly #slotBytes: number;
  /** How far after the slots their baselines lie. */
  readonly #baselineOffset: number;
  readonly #timers: Partial<Record<Direction, StepTimer>> = {};

  /** A streamed region has `slots` windows in the heap at a time. */
  constructor(
    readonly region: Region,
    readonly label: string,
    slots: number,
  ) {
    this.#stages = region.windows ?? [region.whole];
    this.#slots = region.windows ? slots : 1;
    const largest = this.#stages.reduce((most, { touched }) => Math.max(most, sizeOf(touched)), 0);
    this.#slotBytes = alignUp(largest, CACHE_LINE) + CACHE_LINE;
    this.#baselineOffset = this.#slots * this.#slotBytes;
    this.bytes = this.#baselineOffset * (this.#stages.some(({ hasGaps }) => hasGaps) ? 2 : 1);
  }

  trafficIn(chunk: number): Traffic {
    return this.#stages[this.region.windows ? chunk : 0];
  }

  /** Where byte 0 of the buffer would lie. Both sides are aligned alike, which atomics and fast copies need. */
  originIn(chunk: number): number {
    const start = this.trafficIn(chunk).touched?.[0] ?? 0;
    return this.address + (chunk % this.#slots) * this.#slotBytes - (start - (start % CACHE_LINE));
  }

  /** The elements of one of the region's arrays that are in the heap during a chunk. */
  elementsOf({ byteOffset, length, BYTES_PER_ELEMENT: size }: NumberArray, chunk: number): Span {
    const [start, end] = this.trafficIn(chunk).touched ?? [0, 0];
    const first = Math.max(0, Math.ceil((start - byteOffset) / size));
    return [first, Math.max(first, Math.min(length, Math.floor((end - byteOffset) / size)))];
  }

  copy(direction: Direction, chunk: number, [from, to]: Span, heap: Heap, profile: ProfileInfo[]): void {
    const start = performance.now();
    const plain = new Uint8Array(this.region.buffer, from, to - from);
    const inHeap = heap.view(this.originIn(chunk) + from, to - from);
    const bytes = this.trafficIn(chunk).hasGaps && heap.view(inHeap.byteOffset + this.#baselineOffset, to - from);
    const baseline = bytes ? { bytes, elementBytes: this.region.elementBytes } : undefined;
    if (direction === 'download') copyBack(plain, inHeap, baseline);
    else {
      inHeap.set(plain);
      baseline?.bytes.set(inHeap);
    }
    (this.#timers[direction] ??= new StepTimer(profile, direction, this.label)).add(
      start,
      performance.now(),
      to - from,
    );
  }
}
