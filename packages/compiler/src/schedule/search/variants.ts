/** The variants that are worth measuring for a kernel, the likeliest winner first. */
import { mapTriple, powerOfTwoAbove, type Variant } from '../../../../format/src/contracts/schedule.js';
import type { GpuContext } from '../context.js';
import { binCount } from '../atomics/reduce.js';
import type { AtomicGroup } from '../atomics/reducible.js';
import { DEFAULT_THREADS } from '../direct.js';
import { product } from '../grid.js';
import { rolesOf } from '../staging/roles.js';
import { FEW_ITEMS } from '../staging/shared-loads.js';
import { fastestFirst, type Pair, splitTilings } from './tilings.js';
import type { Traits } from './traits.js';

/** Enough threads to hide the latency of memory on a large GPU. */
const FULL_THREADS = 2 ** 17;
/** The most that the code for all of a thread's items may weigh. */
const MAX_THREAD_WEIGHT = 5000;
/** The most values that a thread's items may carry round a loop. */
const MAX_CARRIED = 64;
const MAX_ITERATION_WEIGHT = 1200;
const HEAVY_ITERATION = 64;
const MIN_THREADS = 32;
const REDUCING_GROUPS = 512;

const variant = (threads: Pair, items: Pair, rest: Partial<Variant> = {}): Variant => ({
  threads,
  items,
  depth: 0,
  unroll: 1,
  ...rest,
});

class Chooser {
  /** By axis. */
  readonly #sizes: readonly number[];
  readonly #count: number;
  readonly #flat: boolean;

  constructor(
    private readonly traits: Traits,
    private readonly targets: readonly AtomicGroup[],
    private readonly context: GpuContext,
  ) {
    const { shape, axes } = context;
    this.#sizes = mapTriple((axis) => (shape.size && shape.whole ? shape.size : shape.extent)[axes[axis]]);
    this.#count = context.eager ? Infinity : product(this.#sizes);
    this.#flat = this.#sizes[1] === 1;
  }

  all(): Variant[] {
    const direct = variant([32, DEFAULT_THREADS / 32], [1, 1]);
    // Where atomics can be combined, one item a thread may be hundreds of times slower.
    const fitted = [...this.#reducing(this.#wishes()), ...(this.targets.length > 0 ? [] : [direct])].map((wish) =>
      this.#fit(wish),
    );
    return [...new Map(fitted.map((each) => [JSON.stringify(each), each])).values()];
  }

  #wishes(): Variant[] {
    const { traits, context } = this;
    if (traits.divergent) return this.#divergent();
    if (traits.tiles !== 'line' || !context.enabled('tile'))
      return traits.hasUniformLoops ? this.#looping() : this.#straight();
    return context.device.software ? this.#tiledInSoftware() : this.#tiled();
  }

  /** Large tiles load least, but they must share out evenly, and their values must fit in registers. */
  #tiled(): Variant[] {
    const { carriedByEach, loopWeight } = this.traits;
    const fits = (items: Pair, registers = MAX_CARRIED): boolean =>
      product(items) * carriedByEach <= registers && product(items) * loopWeight <= MAX_ITERATION_WEIGHT;
    const tiled = (threads: Pair, items: Pair, depth: number): Variant =>
      this.#fit(variant(threads, items, { depth, unroll: depth }));
    const byTurns = [
      tiled([16, 8], [8, 8], 16),
      tiled([16, 8], [4, 8], 16),
      tiled([16, 16], [4, 4], 32),
      tiled([8, 8], [4, 4], 16),
      tiled([16, 16], [2, 2], 32),
    ].filter(({ items }) => fits(items));
    const { shape, device, eager } = this.context;
    const split = this.#maySplit && shape.size && shape.whole ? splitTilings(this.#sizes, device, fits) : [];
    // One item a thread suits only a tiny range, or a loop too large for more.
    const single = eager && byTurns.length > 0 ? [] : [tiled([16, 16], [1, 1], 32)];
    const ranked = fastestFirst([...byTurns, ...single, ...split], this.#sizes);
    // Whatever the rating says, another device may prefer the plainest tiles or the largest.
    const larger = [tiled([16, 8], [8, 16], 16)].filter(({ items }) => fits(items, 2 * MAX_CARRIED));
    return [...ranked.slice(0, 3), ...byTurns.slice(0, 2), ...(ranked[0].fetchers ? [] : larger)];
  }

  /** Whether some threads may only fetch. Totals are combined by all of a group's threads. */
  get #maySplit(): boolean {
    return this.targets.length === 0 && this.context.enabled('coarsen');
  }

  #tiledInSoftware(): Variant[] {
    const items = this.#affordable([4, 4]);
    const inRegisters = variant([8, 8], items, { unroll: 4 });
    const staged = [
      variant([8, 8], items, { depth: 8, unroll: 2 }),
      variant([4, 4], this.#affordable([8, 2]), { depth: 4, unroll: 1 }),
      ...(this.#maySplit ? [variant([6, 4], this.#affordable([4, 1]), { depth: 8, unroll: 2, fetchers: 32 })] : []),
    ];
    return this.context.eager ? [...staged, inRegisters] : [inRegisters, ...staged];
  }

  #divergent(): Variant[] {
    const unroll = this.traits.hasLongLoops ? 4 : 1;
    return [
      variant([32, 8], [1, 1], { unroll }),
      variant([16, 8], [1, 1], { unroll }),
      variant([8, 8], [1, 1], { unroll }),
    ];
  }

  #looping(): Variant[] {
    const { tiles, tilesAllLoads, vectors, reuse, hasLongLoops, loopWeight } = this.traits;
    const unroll = !hasLongLoops ? 1 : loopWeight > HEAVY_ITERATION ? 4 : 16;
    const threads: Pair = [32, this.#count >= FULL_THREADS ? 8 : this.#count >= FULL_THREADS / 8 ? 4 : 1];
    const block = (along: number): Pair => [along, this.#flat || reuse[1] === 0 ? 1 : along];
    const items = this.#limit(block(vectors || reuse[0] > 0 ? 4 : 1));
    const cached = [
      variant(threads, items, { unroll }),
      ...[1, 2, 4].map((along) => variant([32, 4], this.#affordable(block(along)), { unroll })),
    ];
    if (!tiles || !this.context.enabled('tile')) return cached;

    const staged =
      tiles === 'own'
        ? this.#withOwnRows()
        : [items, this.#affordable([2, 1]), [1, 1] as const].map((each) =>
            variant([32, 4], each, { unroll: unroll === 16 ? 32 : unroll, depth: 128 }),
          );
    const stagesFirst = tilesAllLoads && (this.context.eager || !this.context.device.software);
    return stagesFirst ? [...staged, ...cached] : [...cached, staged[0]];
  }

  #withOwnRows(): Variant[] {
    const staged = (threads: Pair, along: number, depth: number, fetchers?: number): Variant =>
      variant(threads, [along, 1], { unroll: 32, depth, fetchers });
    const areFew = product(this.#sizes) <= FEW_ITEMS;
    const plain = [staged([32, 4], 1, 64), staged([32, 2], 1, 32)];
    // A fused loop is busy with arithmetic, and any other waits for memory.
    if (this.traits.loopWeight > HEAVY_ITERATION) return areFew ? plain : [staged([32, 4], 2, 32), ...plain];
    return areFew && this.#maySplit ? [staged([32, 1], 1, 128, 128), ...plain] : plain;
  }

  #straight(): Variant[] {
    const { vectors, reuse, spreads, transposes } = this.traits;
    const along = (this.#flat ? !spreads : vectors) ? 4 : 1;
    const across = this.#flat ? 1 : transposes || reuse[1] > 0 ? 4 : 4 / along;
    const threads: Pair = transposes ? [8, 16] : [32, this.#flat ? 8 : 4];
    const otherThreads: Pair = [32, this.#flat && !transposes ? 4 : 8];
    const others = [2, 8].map((count): Pair => (this.#flat ? [count, 1] : [along, count]));
    return [
      variant(threads, this.#limit([along, across])),
      variant(otherThreads, this.#limit([along, across])),
      ...[...others, [4, 1] as const].map((items) => variant(threads, this.#affordable(items))),
    ];
  }

  /** Shapes the variants so that as many updates as can be meet in one thread or one group. */
  #reducing(wishes: readonly Variant[]): Variant[] {
    const { targets, context, traits } = this;
    if (targets.length === 0) return [...wishes];
    const { axes } = context;
    const dependsOn = (axis: number): boolean => targets.some(({ cell }) => cell?.ids.includes(axes[axis]));
    const plain = !traits.hasUniformLoops && !traits.divergent;
    const [first] = wishes;
    if (dependsOn(0) || dependsOn(1)) {
      const lines = (count: number): Variant =>
        dependsOn(0)
          ? { ...first, threads: [256, 1], items: this.#affordable([1, dependsOn(1) ? 1 : 2 * count]), depth: 0 }
          : { ...first, threads: [128, 1], items: this.#affordable([count, 1]), depth: 0 };
      return plain || (dependsOn(0) && dependsOn(1)) ? [lines(32), lines(8)] : [...wishes, lines(1)];
    }

    // Each group clears and flushes all its bins, so it should have several updates for each.
    const bins = Math.max(1, ...targets.map((target) => (target.cell ? 1 : binCount(target, context))));
    const repaying = powerOfTwoAbove(Math.min(this.#count, 2 ** 30) / (4 * bins));
    // Long items need more groups, for the device to share them out evenly.
    const groups = Math.max(32, Math.min(REDUCING_GROUPS * (plain ? 1 : 8), repaying));
    const threads: Pair = plain ? [32, 8] : [first.threads[0], first.threads[1]];
    const best = { ...first, threads, groups, items: plain && this.#flat ? this.#limit([16, 1]) : first.items };
    const shorter = plain && this.#flat ? [{ ...best, items: this.#affordable([4, 1]) }] : [];
    return [
      best,
      ...shorter,
      { ...best, groups: groups * 2 },
      { ...best, groups: groups * 8 },
      ...(plain ? [] : wishes.slice(1, 3)).map((wish) => ({ ...wish, groups })),
    ];
  }

  /** Fewer items, until the code is small enough. */
  #affordable(items: Pair, most = Infinity): Pair {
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
  #limit(items: Pair): Pair {
    return this.#affordable(items, this.#count / FULL_THREADS);
  }

  /** Makes a proposed variant fit the range, the device and the switches. */
  #fit(wish: Variant): Variant {
    const { device, enabled } = this.context;
    const unroll = enabled('lengthen') ? wish.unroll : 1;
    if (wish.fetchers && rolesOf(wish).size <= device.maxThreads) return { ...wish, unroll };
    const [width, height] = this.#sizes.map(powerOfTwoAbove);
    const total = Math.min(wish.threads[0] * wish.threads[1], 2 ** Math.floor(Math.log2(device.maxThreads)));
    const wanted = enabled('coarsen') ? wish.items : [1, 1];
    const items: Pair = [Math.min(wanted[0], width), Math.min(wanted[1], height)];
    const most = Math.min(total, width / items[0]);
    const across = Math.min(total / Math.min(wish.threads[0], most), height / powerOfTwoAbove(items[1]));
    const along = Math.min(total / across, most);
    // Barriers may depend on the third id, so a group that stages keeps to one value of it.
    const spare = total / along / across;
    const deep = wish.depth > 0 ? 1 : Math.min(spare, powerOfTwoAbove(this.#sizes[2]));
    return {
      ...wish,
      threads: [Math.max(along, Math.min(total, MIN_THREADS) / across / deep), across, deep],
      items,
      depth: enabled('tile') ? wish.depth : 0,
      unroll,
      fetchers: undefined,
    };
  }
}

export function variantsFor(traits: Traits, targets: readonly AtomicGroup[], context: GpuContext): Variant[] {
  return new Chooser(traits, targets, context).all();
}
