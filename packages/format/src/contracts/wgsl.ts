/** What the WGSL back end is told, and what it gives back. A request is plain data, so its JSON is a cache key. */
import type { FootprintFormulas } from '../footprint.js';
import type { Conditions } from '../formula.js';
import type { Computation, Dispatch } from './computed.js';
import type { Dispatching, ScheduleRequest } from './schedule.js';
import type { Fault, Site, Type } from './values.js';

/** Where a global array lies. Several may share a binding. */
export interface Placement {
  /** An index into the request's `writable`. */
  readonly binding: number;
  /** It does not start where its binding does, so a `base` parameter says where. */
  readonly shifted: boolean;
  /** It starts at a multiple of 16 bytes. */
  readonly aligned: boolean;
  /** Only a part of it is on the device, which begins at a multiple of 16 bytes of the array. */
  readonly windowed: boolean;
}

export interface WgslRequest extends ScheduleRequest {
  /** By input. */
  readonly placements: readonly (Placement | undefined)[];
  /** For each binding of arrays, whether it is bound for writing. Its size must be a multiple of 16 bytes. */
  readonly writable: readonly boolean[];
  /** The scalars and lengths that are compiled in, by input. */
  readonly constants: readonly (number | undefined)[];
  /** Room for parameters as immediates. If they need more, they go in a uniform buffer. */
  readonly immediateBytes: number;
  /** Threads can store to different components of one vector at once, which WGSL does not promise. */
  readonly componentStores: boolean;
  /** The device leaves group memory as it finds it, so the code must clear what starts as zeros. */
  readonly dirtyGroupMemory?: boolean;
  /** The call has several passes, and those after a fault must not hang on what it left. */
  readonly repeats: boolean;
  /** No heavy work stays with this program: the call is short or only explores, or tuning may replace it. */
  readonly isProvisional?: boolean;
  /** A loop that is not counted faults with `LOOP_LIMIT` past this many iterations. */
  readonly mostIterations?: number;
}

/** A value that the host supplies with each dispatch: two words if it is `i64` or `f64`, else one. */
export type Parameter = { readonly type: Type } & (
  | { readonly kind: 'scalar' | 'length'; readonly input: number }
  /** Of an array's part on the device: its first index, its length, and its length less one but never negative. */
  | { readonly kind: 'first' | 'count' | 'last'; readonly input: number }
  /** How far into its binding that part starts, in units of this many bytes. */
  | { readonly kind: 'base'; readonly input: number; readonly unit: number }
  | { readonly kind: 'globalSize' | 'start' | 'end'; readonly dimension: number }
  /** `status` is the word at which this call's status starts. */
  | { readonly kind: 'passId' | 'seed' | 'status' | 'zero' }
  /** One of the layout's `computations`, or a word of it if it is a table. The runtime adds `value`. */
  | {
      readonly kind: 'computed';
      readonly computation: number;
      readonly word?: number;
      readonly value?: (dispatch: Dispatch) => number;
    }
);

export interface Binding {
  /** A number is an index into the request's `writable`. */
  readonly holds: number | 'status' | 'tables' | 'scratch' | 'parameters';
  readonly name: string;
  readonly writable: boolean;
}

/** What a fault record's check number stands for. */
export interface CheckInfo {
  readonly fault: Fault;
  readonly site: Site;
  /** Those of the values in its record: an index and perhaps a length, or a `throw`'s. */
  readonly valueTypes: readonly Type[];
  /** The array's length, where it is a constant. */
  readonly length?: number;
}

/** What a log record's number stands for. Each type in `parts` is a value in the record. */
export interface LogInfo {
  readonly level: 'log' | 'assert';
  readonly parts: readonly (string | { readonly type: Type })[];
}

export interface Layout {
  /** Group 0, by binding number. */
  readonly bindings: readonly Binding[];
  /** End to end, as immediates unless a binding holds them. */
  readonly parameters: readonly Parameter[];
  readonly parameterBytes: number;
  /** They are bound as read-only storage, from which threads can load different words of a table at once. */
  readonly hasStoredParameters?: true;
  readonly groupBytes: number;
  /** The contents of the `tables` binding. */
  readonly tables: readonly number[];
  readonly computations?: readonly Computation[];
  readonly checks: readonly CheckInfo[];
  readonly logs: readonly LogInfo[];
}

export interface WgslProgram extends Dispatching {
  /** A module whose one entry point is `main`. */
  readonly code: string;
  readonly layout: Layout;
  /**
   * Programs that run after every dispatch of this one, in order, with its launch, arrays, status and scratch. Its
   * layout lists their checks too. They do not log.
   */
  readonly followers?: readonly WgslProgram[];
  /** What the `scratch` binding holds lasts from one dispatch to its last follower. It begins with some zeros. */
  readonly scratch?: { readonly bytes: number; readonly zeroedBytes: number };
}

/** What the engine must know of a kernel, for one set of input kinds, to plan a call. It is plain data. */
export interface Outline {
  readonly conditions: Conditions;
  readonly footprints: FootprintFormulas;
  /** The inputs that WGSL must have compiled in: those that give the lengths of private and group arrays. */
  readonly required: readonly number[];
  /** Those that it may help to compile in. */
  readonly helpful: readonly number[];
  /** It loops, branches or splits its id, so the passes can make use of even a flat range's size. */
  readonly hasShape: boolean;
  /** Some loop is not counted, and so may never end. */
  readonly hasOpenLoops: boolean;
  /** Whether one of those ends may depend on what the arrays hold. */
  readonly loopsOnData: boolean;
  /** Items add to float32 totals, which keep their digits only with the optimising passes. */
  readonly hasFloatTotals: boolean;
}
