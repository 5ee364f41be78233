/** What the WebAssembly target is told, and what it gives back. */
import type { FootprintFormulas } from '../footprint.js';
import type { Conditions, Triple } from '../formula.js';
import type { Computation } from './computed.js';
import type { Fault, Site } from './values.js';
import type { LogInfo } from './wgsl.js';

/** The lanes of one 32-bit vector. */
export const PACK = 4;
/** A gang's items fit the bits of one word. */
export const LARGEST_GANG = 32;

/** What running items in Wasm's SIMD lanes adds or saves, in the unit of `COSTS`. */
export const LANE_COSTS = {
  /** Taking a lane out of a vector, working on it, and putting it back. */
  laneByLane: 2.5,
  /** A store in a loop, where the items' elements lie whole pages apart, and so evict each other from the cache. */
  conflict: 32,
  /** What a lone item loses on average at a branch on which items differ. */
  misprediction: 2,
  /** Testing a mask, and mispredicting now and then. */
  branch: 12,
  /** A call saves every live vector. */
  call: 48,
  /** Bringing one value together from all lanes, after a loop. */
  merge: 10,
} as const;

/** Stands for the range's size among the `shapingInputs`. */
export const RANGE_SIZE = -1;

/** Ids up to this leave room for any neighbourhood, and for a row more, before they overflow. */
export const MODEST_SIZE = 2 ** 30;
/** Nearly every range of several dimensions has sides up to this, so that a row's number times its length fits too. */
export const MODEST_SIDE = 2 ** 15;

/** All that a layout assumes of a call. It is plain data, so its JSON is a cache key. */
export interface LayoutRequest {
  /** `end - start`, rounded down to a power of two, and at most `mostItems`. */
  readonly extent: Triple;
  readonly localSize: Triple;
  /** The range's size, if it is compiled in. */
  readonly size?: Triple;
  /** The range has one dimension. */
  readonly isFlat: boolean;
  /** No dimension is longer than this: `MODEST_SIDE` or `MODEST_SIZE`, if either holds. */
  readonly longest?: number;
  /** Whether to run the passes that serve only speed. */
  readonly optimise: boolean;
  /** The most items in a gang that leave work for every thread. */
  readonly mostItems: number;
  /** By input: the value or length, for those in `sizingInputs`. */
  readonly measures: readonly number[];
  /** The inputs that may share memory with another in some pass, and those that trade places between passes. */
  readonly aliased: readonly number[];
  readonly swapped: readonly number[];
  /** A loop that is not counted faults with `LOOP_LIMIT` past this many iterations. */
  readonly mostIterations?: number;
  /** Its loops count down from `SLOT.fuel`. */
  readonly usesFuel?: boolean;
}

/** How each thread's copy of a reduced array is merged into the array. */
export type Merge = 'add' | 'and' | 'or' | 'xor' | 'min' | 'max';

export interface SeparableArray {
  readonly merge: Merge;
  /** What a copy starts with: the operand that changes nothing. */
  readonly identity: number;
}

/** How a program divides a range into units of work. */
export interface WorkLayout {
  /** The range's dimensions, from the innermost loop outwards. */
  readonly axes: readonly [0 | 1 | 2, 0 | 1 | 2, 0 | 1 | 2];
  /** The extent of a unit of work along each axis, in groups if there are groups, or else in items. */
  readonly unit: Triple;
  /** Set if a range of one dimension runs as rows of this many items. */
  readonly rowLength?: number;
  /** Set if the kernel runs group by group. Its items are then in `eachItem` statements. */
  readonly localSize?: Triple;
  /** The likely winner, where only timing can tell whether gangs beat lone items. */
  readonly favourite?: 'gangs' | 'alone';
  /** By input: the reduced arrays for which each thread may work on a copy. */
  readonly separable: ReadonlyMap<number, SeparableArray>;
}

export type WasmReport =
  /** A record holds `values` numbers: the index, and then the array's length. */
  | { readonly kind: 'check'; readonly fault: Fault; readonly site: Site; readonly values: number }
  | ({ readonly kind: 'log' } & LogInfo);

export interface WasmProgram extends WorkLayout {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** What each frame must hold from `constantsOffset` on. */
  readonly constants: Uint8Array;
  readonly constantsOffset: number;
  /** Parts of the constants that each call replaces, by their offset in a frame. */
  readonly computed: readonly (readonly [offset: number, contents: Computation])[];
  readonly scratchBytes: number;
  /** What each record's `statement` stands for. */
  readonly reports: readonly WasmReport[];
  /** The doubles in each record of the log, or 0 if nothing logs. */
  readonly logRecordLength: number;
}

export interface MemoryType {
  readonly shared: boolean;
  readonly maximumPages: number;
}

/** What the engine must know of a kernel, for one set of input kinds, to plan a call. It is plain data. */
export interface WasmOutline {
  /** The inputs on which the length of a private or group array depends. */
  readonly sizing: readonly number[];
  /** The inputs that give better code as constants. `RANGE_SIZE` may be among them. */
  readonly shaping: readonly number[];
  readonly conditions: Conditions;
  readonly footprints: FootprintFormulas;
}

/** A kernel that has been lowered and analysed for one list of input kinds. */
export interface WasmKernel {
  readonly outline: WasmOutline;
  /** `likelySize` is that of the call at hand. Only speed depends on it. `pause` is awaited between stages. */
  compile(
    proven: string,
    constants: ReadonlyMap<number, number>,
    request: LayoutRequest,
    likelySize: Triple,
    memory: MemoryType,
    pause?: () => Promise<void>,
  ): Promise<WasmProgram>;
}
