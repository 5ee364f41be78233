/**
 * Rates the ways to tile a loop whose loads are shared by rows and by columns.
 *
 * A launch takes as long as its busiest processor, so a range of modest size runs best in tiles that share
 * out evenly, whatever their shape. The figures are cycles for one iteration, as measured on an H100. WebGPU
 * does not say how many processors a device has; where it has others, tuning corrects the choice.
 */
import type { Device } from '../../../../format/src/contracts/schedule.js';
import { LOCKSTEP } from '../staging/roles.js';
import { MIN_DEPTH } from '../staging/tile.js';
import { type Pair, type Sketch, sketch } from './space.js';

const PROCESSORS = 132;
/** Each processor runs this many warps side by side. */
const SCHEDULERS = 4;
/** Cycles to read a staged element: when other warps hide the latency, when none do, and at group memory's bandwidth. */
const READ = { crowded: 1.7, alone: 2.5, delivered: 1.5 };
const FETCH = 4;
/** The latency of a chunk, when the workers fetch it and when separate fetchers do. */
const WAIT = { byTurns: 900, sideBySide: 1900 };

/** A larger group would leave each thread too few registers. */
const MAX_THREADS = 512;
const MIN_FETCHERS = 128;
/** The elements that a fetcher brings in the time that the workers take over a chunk. */
const SHARE_OF_CHUNK = 32;
const MAX_DEPTH = 128;
/** With more tiles than this for each processor, they hide one another's waits, and share out evenly enough. */
const MAX_TURNS = 2;
const ITEMS: readonly Pair[] = [
  [8, 8],
  [4, 12],
  [4, 8],
  [4, 4],
];

function tileOf({ threads, items }: Sketch): Pair {
  return [threads[0] * items[0], threads[1] * items[1]];
}

/** How many tiles the busiest processor gets. `sizes` are by axis. */
export function turnsOf(tiling: Sketch, sizes: readonly number[]): number {
  const [width, height] = tileOf(tiling);
  return Math.ceil((Math.ceil(sizes[0] / width) * Math.ceil(sizes[1] / height) * sizes[2]) / PROCESSORS);
}

function cyclesOf(tiling: Sketch, sizes: readonly number[]): number {
  const { threads, items } = tiling;
  const { staged: depth, fetchers } = tiling.loop;
  const [width, height] = tileOf(tiling);
  const workers = threads[0] * threads[1];
  const turns = turnsOf(tiling, sizes);
  const warps = Math.ceil(workers / LOCKSTEP);
  // Each group's first warp goes to the same scheduler, which then gets all the work of a small split group.
  const queued = fetchers ? turns * Math.ceil(warps / SCHEDULERS) : Math.ceil((turns * warps) / SCHEDULERS);
  const read = fetchers && queued === 1 ? READ.alone : READ.crowded;
  const own = items[0] * items[1] + (items[0] + items[1]) * read;
  const delivery = turns * warps * (items[0] + items[1] / 2) * READ.delivered;
  const waiting = fetchers ? WAIT.sideBySide / depth : own + WAIT.byTurns / Math.max(1, depth);
  const fetching = (turns * (width + height) * FETCH) / (SCHEDULERS * LOCKSTEP);
  return Math.max(queued * own, delivery, waiting) + fetching;
}

export function fastestFirst(tilings: readonly Sketch[], sizes: readonly number[]): Sketch[] {
  const rated = tilings.map((tiling) => ({ tiling, cycles: cyclesOf(tiling, sizes) }));
  return rated.sort((a, b) => a.cycles - b.cycles).map(({ tiling }) => tiling);
}

/** The deepest staging that fits the device, for these workers and items. */
function splitTiling(threads: Pair, items: Pair, device: Device): Sketch | undefined {
  const workers = LOCKSTEP * Math.ceil((threads[0] * threads[1]) / LOCKSTEP);
  const spare = LOCKSTEP * Math.floor((Math.min(MAX_THREADS, device.maxThreads) - workers) / LOCKSTEP);
  const elements = threads[0] * items[0] + threads[1] * items[1];
  // Each element takes 4 bytes in each of two halves, and both stages may be padded.
  const deepest = Math.min(MAX_DEPTH, device.maxGroupBytes / 8 / (elements + 8));
  if (spare < MIN_FETCHERS || deepest < MIN_DEPTH) return undefined;
  const depth = 2 ** Math.floor(Math.log2(deepest));
  // More fetchers finish a large chunk sooner, but leave the largest blocks of items too few registers.
  const needsMore = elements * depth > SHARE_OF_CHUNK * MIN_FETCHERS && items[0] * items[1] < 64;
  const fetchers = needsMore ? spare : MIN_FETCHERS;
  return sketch(threads, items, { unroll: depth, staged: depth, fetchers });
}

/** For each block of items that is `allowed`, the best tiling with fetchers of its own, if the range is small enough for one. */
export function splitTilings(sizes: readonly number[], device: Device, allowed: (items: Pair) => boolean): Sketch[] {
  return ITEMS.filter((items) => allowed(items)).flatMap((items) => {
    const tilings: Sketch[] = [];
    // Pairs of threads that read one element are served together.
    for (let along = 2; along <= 2 * LOCKSTEP; along += 2) {
      for (let across = 1; along * across < MAX_THREADS; across++) {
        const tiling = splitTiling([along, across], items, device);
        if (tiling && turnsOf(tiling, sizes) <= MAX_TURNS) tilings.push(tiling);
      }
    }
    return fastestFirst(tilings, sizes).slice(0, 1);
  });
}
