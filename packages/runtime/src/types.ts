import type { RangeLike } from './call/range.js';

/**
 * Optional annotations that fix a number's kind; a plain `number` is inferred. `i32` and `u32` assert
 * the range and never wrap. The brands keep the type checker from erasing the names.
 */
export type i32 = number & { readonly __i32?: never };
export type u32 = number & { readonly __u32?: never };
export type f32 = number & { readonly __f32?: never };
export type f64 = number & { readonly __f64?: never };

export type NumberArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array;

/** A `Float16Array`, by its shape, since not every project's `lib` has the name. */
interface HalfArray extends ArrayBufferView, ArrayLike<number> {
  readonly [Symbol.toStringTag]: 'Float16Array';
}

export type TypedArray = NumberArray | HalfArray | BigInt64Array | BigUint64Array;

export type Backend = 'gpu' | 'wasm' | 'js' | 'debug';

export interface ExecuteOptions {
  /** Default: `RUNWIDE_BACKEND`, else 'auto'. A named back end runs the kernel or rejects; it never falls back. */
  backend?: Backend | 'auto';
  /** Runs the range this many times. Each pass sees all that the one before it wrote. */
  passes?: number;
  /** Two like arrays that trade places between passes. The kernel reads the first and writes the second; the result ends in the first. */
  swap?: readonly [TypedArray, TypedArray];
  /** Seeds `Math.random()`. One seed gives each item the same stream on every back end. */
  seed?: number;
  /** With `false`, the call waits only for earlier ones that share memory with it, and takes turns with the others. */
  ordered?: boolean;
  signal?: AbortSignal;
  onProgress?: (done: number, total: number) => void;
}

export interface PrepareOptions extends Pick<ExecuteOptions, 'backend' | 'passes' | 'swap'> {
  /** The range of the calls to come. Default: that of the last call, or else a guess from the outputs' lengths. */
  range?: RangeLike;
}

export interface Report {
  backend: Backend;
  /** One sentence for a person: why it ran there. */
  reason: string;
  profile: readonly ProfileInfo[];
}

export interface ProfileInfo {
  type: 'setup' | 'compile' | 'upload' | 'execute' | 'download';
  /** The field that was copied, or the kernel that was compiled or run. */
  label: string;
  /** Milliseconds on the clock of `performance.now()`. */
  start: number;
  end: number;
  bytes?: number;
}

export interface Explanation {
  best: Backend;
  /** Predicted milliseconds per usable back end, for the first call and for later ones. */
  estimates: Partial<Record<Backend, { first: number; steady: number }>>;
  /** Prints the table, what bounds the kernel, the size from which the GPU pays, and what to change. */
  toString(): string;
}

export interface KernelOptions {
  /** Reports no faults. A bad index still cannot reach another array. */
  unchecked?: boolean;
  /** Uses the hardware's own `Math` functions. */
  fastMath?: boolean;
  /** How many recursive calls may be under way at once. A smaller one takes less memory. Without it, 'auto' and 'js' go past 64 as plain JavaScript. */
  recursionDepth?: number;
  /** How long `push` may make a private list. A smaller one takes less memory. Without it, 'auto' and 'js' go past 64 as plain JavaScript. */
  listLength?: number;
  /** Makes every fraction a float32, or a double. By default one is a double unless it comes from a float32. */
  precision?: 'f32' | 'f64';
}
