/** What GPU scheduling is told, and what it gives back. A request is plain data, so its JSON is a cache key. */
import type { Launch, Triple } from '../formula.js';

export interface Device {
  /** The most threads in a workgroup whose size is `[n, 1, 1]`. */
  readonly maxThreads: number;
  /** Bytes of group memory that the kernel's arrays may take. */
  readonly maxGroupBytes: number;
  readonly subgroups: boolean;
  /** The fewest lanes that a subgroup has, if the device tells. */
  readonly leastSubgroup?: number;
  /** A CPU stands in for the GPU: code compiles slowly, and group memory is no faster than any other. */
  readonly software?: boolean;
}

/** All that scheduling assumes of a launch. It runs any launch of the same shape. */
export interface RangeShape {
  /** `end - start`, rounded up to a power of two. */
  readonly extent: Triple;
  /** The launch is the whole range. */
  readonly whole: boolean;
  /** Every start is a multiple of 4. */
  readonly alignedStart: boolean;
  readonly localSize: Triple;
  /** The range's size, if it is compiled in. */
  readonly size?: Triple;
}

/** All that the optimising passes assume of a global array, in every pass of a call. */
export interface ArrayFacts {
  /** Equal for inputs that may overlap. */
  readonly memory: number;
  /** `loadVector` and `storeVector` may be used on it: it starts at a multiple of 4 elements of its binding. */
  readonly vectors: boolean;
  /** Its length is a multiple of 4. */
  readonly wholeVectors: boolean;
  /** Its length, rounded up to a power of two. */
  readonly capacity: number;
}

export const PASS_NAMES = [
  'split',
  'balance',
  'straighten',
  'lift',
  'unflatten',
  'promote',
  'narrow',
  'bound',
  'extremes',
  'unbranch',
  'collapse',
  'unroll',
  'scalarise',
  'fuse',
  'hoist',
  'peel',
  'align',
  'reduce',
  'coarsen',
  'interior',
  'pad',
  'tile',
  'lengthen',
  'share',
  'vectorise',
] as const;

export type PassName = (typeof PASS_NAMES)[number];

/**
 * How one axis of the range is dealt out. A group takes `steps * threads * lanes` items along it, and the one at
 * `(step * threads + thread) * lanes + lane` goes to `thread`, which interleaves all its items.
 */
export interface RangeAxis {
  readonly dimension: 0 | 1 | 2;
  readonly threads: number;
  readonly steps: number;
  /** Neighbours in one thread, whose accesses can join into vectors or be shared. */
  readonly lanes: number;
}

/** How an item's long loops are dealt out. */
export interface LoopAxis {
  /** Iterations that run between the loop's tests. */
  readonly unroll: number;
  /** Iterations whose accesses pass through group memory together; 0 for none. */
  readonly staged: number;
  /** Threads beyond those of the range's axes, which have no items and only fill the group memory. */
  readonly fetchers?: number;
  /** Several threads share each item's loops. The range's axes then deal out such teams, in place of threads. */
  readonly teams?: Teams;
  /** A product's terms are cut into so many runs, which the range's last axis deals out. A follower adds them up. */
  readonly runs?: number;
  /** Each item gets threads by its length. The range's axes deal out the first dispatch, which runs the short ones. */
  readonly balance?: Balance;
}

export interface Teams {
  /** An item's threads in one group, a power of two, and how many groups it has such a team in. */
  readonly threads: number;
  readonly groups: number;
  /** Neighbouring threads take neighbouring items, and not neighbouring iterations. */
  readonly across?: boolean;
}

/** An item runs in its own thread up to `short` iterations, in a team of `threads` up to `long`, and else in whole groups. */
export interface Balance {
  readonly short: number;
  readonly threads: number;
  readonly long: number;
  readonly groupSize: number;
  /** A long item gets a group for so many iterations. Without it, it gets one. */
  readonly part?: number;
}

/** Who runs which items and iterations. Every schedule of a kernel gives its answer, and tuning measures them. */
export interface Schedule {
  /** Each of the range's dimensions once, the contiguous one first. */
  readonly range: readonly [RangeAxis, RangeAxis, RangeAxis];
  readonly loop: LoopAxis;
  /** The rows that items write pass through group memory. Each thread then has one item, and none only fetches. */
  readonly stagesStores?: boolean;
  /** The most workgroups to start for a reduction. Each then takes many tiles. */
  readonly groups?: number;
}

export interface Optimisation {
  /** By input. */
  readonly arrays: readonly (ArrayFacts | undefined)[];
  readonly disabled: readonly PassName[];
  /** Optimise as if the work were large. */
  readonly eager?: boolean;
  /** Share an item's loops among threads wherever that is valid. `variant` then counts round the ways to do so. */
  readonly splits?: boolean;
  /**
   * One of an earlier result's `alternatives`, or a number that counts round them from the passes' own
   * best guess at 0. Anything else means that guess.
   */
  readonly variant?: Schedule | number;
}

export interface ScheduleRequest {
  readonly device: Device;
  readonly shape: RangeShape;
  /** Loads and runs the optimising passes. Without it, a thread runs one item as it is written. */
  readonly optimise?: Optimisation;
  /** The most bytes that its scratch arrays may take in all. Without it there is no binding to spare for them. */
  readonly scratchBytes?: number;
}

export const MAX_SCRATCH_BYTES = 2 ** 26;

export interface PassNote {
  readonly pass: PassName | 'layout';
  readonly fired: boolean;
  /** What it did, or why it did nothing. It may hold users' names. */
  readonly text: string;
}

export const MAX_WORKGROUPS = 65535;

/** How a launch is cut into tiles, one for each workgroup. */
export interface Tiling {
  /** The range's dimension along each axis of the dispatch, and by dimension the items of one tile. */
  readonly axes: readonly number[];
  readonly tile: Triple;
  /** Workgroups are numbered in one sequence, which may run past the last tile. */
  readonly folded?: boolean;
  /** The most workgroups to start. Each then takes many tiles. */
  readonly mostGroups?: number;
  /** The launch to cut in place of the call's own, for a flat range that runs as rows. */
  readonly launch?: Launch;
}

/** What to dispatch for a launch of the request's shape: at most `MAX_WORKGROUPS` an axis. */
export function workgroupsOf({ axes, tile, folded, mostGroups, launch }: Tiling, given: Launch): Triple {
  const { start, end } = launch ?? given;
  const counts = mapTriple((axis) => Math.ceil((end[axes[axis]] - start[axes[axis]]) / tile[axes[axis]]));
  const tiles = counts[0] * counts[1] * counts[2];
  if (mostGroups) return [Math.min(mostGroups, tiles), 1, 1];
  const rows = Math.ceil(tiles / MAX_WORKGROUPS);
  return folded ? [Math.ceil(tiles / rows), rows, 1] : counts;
}

/** How to dispatch a scheduled kernel. */
export interface Dispatching {
  /** Always `[n, 1, 1]`. A kernel with barriers or local arrays gets its local size, even past the device's limit. */
  readonly workgroupSize: Triple;
  readonly tiling: Tiling;
  readonly notes: readonly PassNote[];
  /** The schedules that may beat the passes' own guess on some device. They do not depend on the request's `variant`. */
  readonly alternatives: readonly Schedule[];
}

/** For all of a thread's variables. */
export const PROMISED_PRIVATE_BYTES = 8192;

export function mapTriple(map: (dimension: 0 | 1 | 2) => number): Triple {
  return [map(0), map(1), map(2)];
}

export function powerOfTwoAbove(value: number): number {
  return value <= 1 ? 1 : 2 ** (32 - Math.clz32(value - 1));
}

export function shapeOf({ size, localSize, start, end }: Launch, sizeIsConstant: boolean): RangeShape {
  return {
    extent: mapTriple((d) => powerOfTwoAbove(end[d] - start[d])),
    whole: size.every((length, d) => start[d] === 0 && end[d] === length),
    alignedStart: start.every((first) => first % 4 === 0),
    localSize,
    size: sizeIsConstant ? size : undefined,
  };
}

export function arrayFacts(length: number, memory: number, vectors: boolean): ArrayFacts {
  return { memory, vectors, wholeVectors: length % 4 === 0, capacity: powerOfTwoAbove(length) };
}
