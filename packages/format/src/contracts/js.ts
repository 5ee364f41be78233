/**
 * The `js` and `debug` code in a descriptor, and how the runtime calls it.
 *
 * Published libraries carry programs, so this is a stored format (see `DESCRIPTOR_VERSION`). The code
 * names nothing outside itself: all that it needs comes through these interfaces, which may only grow.
 */
import type { InputKind } from '../descriptor.js';
import type { FormulaStep, Launch, Triple } from '../formula.js';

export interface JsProgram {
  /** Right for any inputs. It has every check, and the hooks for `debug`. */
  general: JsLoader;
  /** The fast one, for the likeliest inputs. */
  likely: LikelyBody;
  /** For a kernel whose lists it can take as they are, from `JsPart.lists`. It runs its items in the range's order. */
  inPlace?: LikelyBody;
  /** The dimensions as the bodies nest their loops, innermost first. */
  order: Triple;
  files: string[];
  places: JsPlace[];
  faults: JsFault[];
}

export interface LikelyBody {
  load: JsLoader;
  /** The kinds that it was built for, by input. */
  kinds: InputKind[];
  /** The `f32` scalars that may also be whole numbers within ±2^24. */
  alsoWhole: number[];
  /** It lacks the checks that these formulas prove, so it may run only where the step `holds` gives 1. */
  steps: FormulaStep[];
  holds: number;
  /** It has no loops for the dimensions from this one on, so it may run only where their sizes are 1. */
  rank?: number;
  /** It finishes each item before it starts the next. Version 1 does not say. */
  inOrder?: boolean;
}

/** A `Site`. `file` is an index into `files`, and `caller` one into `places`. */
export type JsPlace = [file: number, line: number, column: number, functionName: string, caller?: number];

/** `subject` is the array of an `out-of-bounds`, or what completes "overflow: …". */
export type JsFault = [
  code: 'out-of-bounds' | 'overflow' | 'divergent-barrier' | 'thrown',
  place: number,
  subject?: string,
];

/** Builds a body's tables and helpers, once. It takes `Math` and the array types from `globals`, which no user's name can shadow. */
export type JsLoader = (globals: typeof globalThis, fault: FaultMaker) => JsBinder;

/** Gives the body for parts whose `values` hold these arrays. */
export type JsBinder = (arrays: JsPart['values']) => JsBody;

/** Gives the error that a body throws for one of `faults`. The values are an index and a length, or a `throw`'s. */
export type FaultMaker = (part: JsPart, fault: number, item: Triple, ...values: number[]) => Error;

/**
 * Runs the items of one part. A general body whose loops may be long is a generator instead: it pauses now and then,
 * and until it ends no other body of its loader may run.
 */
export type JsBody = (part: JsPart) => Iterator<void> | undefined;

export interface JsArray {
  readonly length: number;
  [index: number]: number;
}

/** A box of items in one pass. */
export interface JsPart {
  /** By input: a number (0 or 1 for a boolean), or an array. The body clears a local array for each group. */
  readonly values: readonly (number | JsArray)[];
  readonly kinds: readonly InputKind[];
  readonly launch: Launch;
  /** `start[d] <= id < end[d]`, within the launch's own bounds. Whole groups, for a kernel that needs them. */
  readonly start: Triple;
  readonly end: Triple;
  readonly pass: number;
  readonly seed: number;
  /** By input, for the body to fill: what rounding has dropped from each float32 total. It starts each pass empty. */
  readonly carries: JsArray[];
  /** Present for a kernel that logs. */
  readonly logs: JsLogs | undefined;
  /** Present under `debug`, which also turns `debugger` statements on. */
  readonly watch: Watch | undefined;
  /** Present for `inPlace`. */
  readonly lists: JsLists | undefined;
}

export interface JsLists {
  /** By input: the array of numbers, of rows or of records. */
  readonly items: readonly (readonly unknown[] | undefined)[];
  /** Throws. The body has met an element of the wrong type. */
  refuse(): never;
}

export interface JsLogs {
  add(level: 'log' | 'assert', pass: number, item: Triple, parts: readonly (string | number | boolean)[]): void;
}

/** Is told what the general body does, in order. Groups run one after another. */
export interface Watch {
  /** The hooks for the array that an input holds; none if nothing can write its memory. */
  array(input: number): ArrayWatch | undefined;
  /** A group starts. Only a kernel that needs groups says so. */
  group(): void;
  /** What follows is this item's doing. */
  item(x: number, y: number, z: number): void;
  /** Every item of the group has reached a barrier. */
  barrier(scope: 'local' | 'global'): void;
}

/** `place` is an index into `places`. In an unchecked kernel, `index` may lie outside the array. */
export interface ArrayWatch {
  read(index: number, place: number, atomic?: boolean): void;
  /** Does the store itself, in place of the body. An atomic update is a `read` and then a `write`. */
  write(index: number, value: number, place: number, atomic?: boolean): void;
}
