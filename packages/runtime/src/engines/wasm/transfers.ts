/** Moves a call's plain arrays into the heap and back: some whole, before and after, and others chunk by chunk. */
import type { Launch } from '../../../../format/src/formula.js';
import { writesInput } from '../../call/call.js';
import type { Heap } from '../../memory/heap.js';
import type { Call } from '../engine.js';
import type { Job } from './job.js';
import type { Direction } from './mirror.js';
import type { Placement } from './placement.js';

const PIECE_BYTES = 2 ** 22;

export class Transfers {
  readonly isStreamed: boolean;
  /** The chunks that have been let start, and those that are back in their arrays. */
  #released = 0;
  #collected = 0;

  constructor(
    private readonly call: Call,
    private readonly placement: Placement,
    private readonly job: Job,
    private readonly heap: Heap,
  ) {
    this.isStreamed = placement.staging.chunks > 1;
  }

  /** Whether all items have run, and all windows are back. */
  get isFinished(): boolean {
    return this.isStreamed ? this.#collected === this.job.stages : this.job.hasEnded(this.job.stages - 1);
  }

  /** Copies the regions that are not streamed, and pauses between the pieces of a large one. */
  *copyWhole(direction: Direction): Generator<void> {
    for (const mirror of this.job.mirrors) {
      const [start, end] = (!mirror.region.windows && mirror.region.whole[direction]) || [0, 0];
      for (let from = start; from < end; from += PIECE_BYTES) {
        if (from > start) yield;
        mirror.copy(direction, 0, [from, Math.min(from + PIECE_BYTES, end)], this.heap, this.call.profile);
      }
    }
  }

  /** Lets the next chunk start, or the first pass. */
  release(): void {
    this.#copyWindows('upload', this.#released);
    this.job.release(this.#released++);
  }

  /** Fills a window if fewer than `ahead` are in use, or else empties a finished one. Gives whether it did either. */
  feed(ahead: number): boolean {
    if (!this.isStreamed) return false;
    if (this.#released < Math.min(this.job.stages, this.#collected + ahead)) this.release();
    else if (this.job.hasEnded(this.#collected)) this.#copyWindows('download', this.#collected++);
    else return false;
    return true;
  }

  /** After an odd number of passes, the result is in the second array. */
  settleSwap(): void {
    const { swap, values, launch } = this.call;
    if (!swap || launch.passes % 2 === 0 || swap[0].length === 0) return;
    const [first, second] = swap.map((array) => this.job.addressOf(values.indexOf(array)));
    this.heap.view(first, swap[0].byteLength).set(this.heap.view(second, swap[0].byteLength));
  }

  /** The items of which the user's arrays hold nothing, if they hold all the results of the others. */
  untouchedPart(): Launch | undefined {
    const { arrays, separate, staging, units } = this.placement;
    const written = arrays.flatMap((array, input) => (array && writesInput(this.call, input) ? [input] : []));
    if (written.some((input) => this.heap.holds(arrays[input]!) && !separate.includes(input))) return undefined;
    if (this.#collected === 0) return this.call.launch;
    const isStreamed = (input: number): boolean =>
      staging.regions.some(({ inputs, windows }) => windows && inputs.includes(input));
    return written.every(isStreamed) ? units.slab(this.#collected * staging.chunkLayers, units.layers) : undefined;
  }

  #copyWindows(direction: Direction, chunk: number): void {
    for (const mirror of this.job.mirrors) {
      const span = mirror.region.windows?.[chunk][direction];
      if (span) mirror.copy(direction, chunk, span, this.heap, this.call.profile);
    }
  }
}
