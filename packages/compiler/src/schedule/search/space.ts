/** The schedules that suit a range and a device. Rules sketch them without regard to either, and this makes them fit. */
import {
  type LoopAxis,
  mapTriple,
  powerOfTwoAbove,
  type RangeAxis,
  type Schedule,
} from '../../../../format/src/contracts/schedule.js';
import type { AtomicGroup } from '../atomics/reducible.js';
import type { GpuContext } from '../context.js';
import { product } from '../grid.js';
import { ITEMS_PRIVATE_BYTES } from '../private-bytes.js';
import { rolesOf } from '../staging/roles.js';
import type { Traits } from './traits.js';

/** Enough threads to hide the latency of memory on a large GPU. */
export const FULL_THREADS = 2 ** 17;
/** The most values that a thread's items may carry round a loop. */
export const MAX_CARRIED = 64;
/** The most that the code for all of a thread's items may weigh. */
const MAX_THREAD_WEIGHT = 5000;
const MIN_THREADS = 32;

/** Along the contiguous axis, and across it. */
export type Pair = readonly [along: number, across: number];

export interface Sketch extends Omit<Schedule, 'range'> {
  /** A third number spreads a group over the remaining axis. */
  readonly threads: readonly [number, number, number?];
  /** For each thread. */
  readonly items: Pair;
}

/** Gives nothing for a kernel of another kind. */
export type Rule = (space: Space) => Sketch[] | undefined;

export function sketch(threads: Pair, items: Pair, loop: Partial<LoopAxis> = {}): Sketch {
  return { threads, items, loop: { unroll: 1, staged: 0, ...loop } };
}

export class Space {
  /** By axis. */
  readonly sizes: readonly number[];
  /** Of items. */
  readonly count: number;
  readonly isFlat: boolean;

  constructor(
    readonly traits: Traits,
    readonly targets: readonly AtomicGroup[],
    readonly context: GpuContext,
  ) {
    const { shape, axes } = context;
    this.sizes = mapTriple((axis) => (shape.size && shape.whole ? shape.size : shape.extent)[axes[axis]]);
    this.count = context.eager ? Infinity : product(this.sizes);
    this.isFlat = this.sizes[1] === 1;
  }

  /** Whether some threads may only fetch. Totals are combined by all of a group's threads. */
  get allowsFetchers(): boolean {
    return this.targets.length === 0 && this.context.enabled('coarsen');
  }

  /** Fewer items, until the code is small enough. */
  affordable(items: Pair, most = Infinity): Pair {
    const { weight, carried } = this.traits;
    const limit = Math.min(most, MAX_THREAD_WEIGHT / weight, MAX_CARRIED / carried);
    let [along, across] = items;
    while (along * across > Math.max(1, limit)) {
      if (across > 1) across /= 2;
      else along /= 2;
    }
    return [along, across];
  }

  /** Fewer still, if that many would leave too few threads. */
  filling(items: Pair): Pair {
    return this.affordable(items, this.count / FULL_THREADS);
  }

  /** Makes a sketch fit the range, the device and the switches. */
  fit(wish: Sketch): Sketch {
    const { device, enabled } = this.context;
    const loop = { ...wish.loop, unroll: enabled('lengthen') ? wish.loop.unroll : 1 };
    if (loop.fetchers && rolesOf(wish.threads[0] * wish.threads[1], loop).size <= device.maxThreads)
      return { ...wish, loop };
    const [width, height] = this.sizes.map(powerOfTwoAbove);
    const total = Math.min(wish.threads[0] * wish.threads[1], 2 ** Math.floor(Math.log2(device.maxThreads)));
    const wanted = enabled('coarsen') ? wish.items : [1, 1];
    const items: Pair = [Math.min(wanted[0], width), Math.min(wanted[1], height)];
    const most = Math.min(total, width / items[0]);
    const across = Math.min(total / Math.min(wish.threads[0], most), height / powerOfTwoAbove(items[1]));
    const along = Math.min(total / across, most);
    // Barriers may depend on the third id, so a group that stages keeps to one value of it.
    const deep = loop.staged > 0 ? 1 : Math.min(total / along / across, powerOfTwoAbove(this.sizes[2]));
    return {
      ...wish,
      threads: [Math.max(along, Math.min(total, MIN_THREADS) / across / deep), across, deep],
      items,
      loop: { ...loop, staged: enabled('tile') ? loop.staged : 0, fetchers: undefined },
    };
  }

  /** Each of a thread's items has its own private arrays. */
  #withRoom([along, across]: Pair): Pair {
    const most = Math.max(1, ITEMS_PRIVATE_BYTES / this.traits.privateBytes);
    return along * across <= most ? [along, across] : [Math.min(along, 2 ** Math.floor(Math.log2(most))), 1];
  }

  scheduleOf(wish: Sketch): Schedule {
    const { threads, items, ...rest } = this.fit({ ...wish, items: this.#withRoom(wish.items) });
    const { vectors, reuse, tiles } = this.traits;
    // Otherwise a thread's items along the contiguous axis lie apart, so that each access of a group is dense.
    const inFours = vectors || reuse[0] > 0 || (rest.loop.staged > 0 && tiles !== 'whole');
    const axisAt = (axis: number): RangeAxis => {
      const count = items[axis] ?? 1;
      const lanes = axis > 0 ? count : Math.min(count, inFours ? 4 : 1);
      return { dimension: this.context.axes[axis], threads: threads[axis] ?? 1, steps: count / lanes, lanes };
    };
    return { range: [axisAt(0), axisAt(1), axisAt(2)], ...rest };
  }
}
