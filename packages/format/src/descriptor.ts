/**
 * What a build embeds in a kernel class, as an own static method under the string `DESCRIPTOR_KEY`
 * that returns it. Published libraries carry descriptors, so a runtime must open every earlier version.
 */
import type { ScalarRole } from './float32.js';
import type { JsProgram } from './contracts/js.js';
import type { SharingSummary, Treatment } from './contracts/sharing.js';
import type { FormulaStep } from './formula.js';
import type { ClassMark, ElementType, Input, MemberRole, TreeOptions } from './tree/nodes.js';

export const DESCRIPTOR_KEY = 'runwide.descriptor';
export const DESCRIPTOR_VERSION = 2;

/** The key of the `Part` that a build attaches to each function that may reach a kernel. */
export const FUNCTION_KEY = 'runwide.function';
export const LINKER = 'runwide/link';

export type Descriptor = ConvertedDescriptor | UnconvertedDescriptor | OpenDescriptor;

/** A kernel or a function that is still to be linked. `self` is the kernel, or the object that holds the function. */
export interface Part {
  /** The `KernelTree` as JSON text. */
  tree: string;
  read: (self: object) => unknown[];
  changed?: (self: object) => string | undefined;
  /** The function uses `this`, so each object that holds it is linked apart. */
  usesThis?: true;
}

/** The place of a record's function among those that were linked. */
export type FunctionFinder = (fn: unknown, holder: unknown) => number | undefined;

/** A kernel that calls functions which only the running program knows. */
export interface OpenDescriptor extends Part {
  version: number;
  name: string;
  needsGroups: boolean;
  findUnmet?: ConvertedDescriptor['findUnmet'];
  runInPlace?: ConvertedDescriptor['runInPlace'];
  /** `runwide/link`'s, which only such a kernel imports. It compiles the kernel with the functions that it now holds. */
  link(own: OpenDescriptor, kernel: object, needsJs: boolean): Linked | UnconvertedDescriptor;
}

export interface Linked extends Pick<ConvertedDescriptor, 'read' | 'changed'> {
  readonly descriptor: ConvertedDescriptor;
}

export interface ConvertedDescriptor {
  version: number;
  name: string;
  options: TreeOptions;
  inputs: Input[];
  /** The `KernelTree` without `inputs`, as JSON text: only `gpu` and `wasm` pay to parse it. */
  tree: string;
  /** The current value of each field and captured variable: the inputs' roots. */
  read: (kernel: object) => unknown[];
  /** The name of a constant, table or function that was compiled in, if the program has changed one. */
  changed?: (kernel: object) => string | undefined;
  summary: Summary;
  /** Checks `summary.expects`. It is `runwide`'s `__findUnmet`, which only a kernel that has some imports. */
  findUnmet?: (own: ConvertedDescriptor, roots: readonly unknown[]) => Unmet | undefined;
  /** Runs `js.inPlace`. It is `runwide`'s `__runInPlace`, which only a kernel on lists imports. */
  runInPlace?: (request: never) => unknown;
  js: JsProgram;
  /** A `Precompiled` as JSON text. It is no part of the versioned format: only the release that wrote it uses it. */
  shader?: string;
  /** Never stored. The runtime derives a descriptor for the calls whose shared elements need other code. */
  treated?: { original: ConvertedDescriptor; treatment: Treatment };
  /** Never stored. A gradient's kernels have no source, so `tree` holds their IR. */
  isLowered?: true;
}

/** A kernel that the build refused. It runs as plain JavaScript. */
export interface UnconvertedDescriptor {
  version: number;
  name: string;
  /** The first diagnostic, with its code and place, as one sentence. */
  refusal: string;
  /** Barriers and local arrays have no plain JavaScript meaning, so such a kernel cannot run. */
  needsGroups: boolean;
  /** The variables that its methods use. Without it, they may reach anything. */
  captures?(): unknown[];
}

/**
 * The kind of an input at one call.
 * - A typed array, local array or typed rows: its element type.
 * - A number: `i32` if it is whole and fits, `i64` for other safe integers, `f64` if it is beyond
 *   float32's range, else `f32`. That stands for any fraction, with all its digits. An annotation overrides this.
 * - A list, or `number[]` rows: `i32` or `i64` if all its numbers are, else `f64`. With a `precision` option it is
 *   the widest kind of its numbers, but `f64` if it holds a whole number that a float32 cannot, and also
 *   holds a fraction or `mayStoreFractions`.
 * - A boolean, row bounds, or an unused input: `i32`.
 */
export type InputKind = ElementType | 'i64';

/** What the runtime needs to know of a kernel without loading the compiler. It holds for all kinds. */
export interface Summary {
  uses: InputUse[];
  /** It has barriers or local arrays, so the range must be whole groups of a given local size. */
  needsGroups: boolean;
  /** It reads local ids, local sizes, group ids or group counts. */
  usesGroupIds: boolean;
  usesRandom: boolean;
  logs: boolean;
  cost: CostFormulas;
  /** Without it, as in version 1, each call asks the compiler. */
  sharing?: SharingSummary;
  expects?: Expectation[];
  /** It has a `throw`. */
  throws?: true;
  /** It recurses or grows a list, and its options state no size. Past the default, `auto` and `js` run it as plain JavaScript. */
  mayGoDeeper?: true;
}

/** What the code takes for granted of a property of an input, or of each of its rows or records. Types cannot prove it. */
export type Expectation = [input: number, key: string, is: Expected];

/** What is not as expected, and the input's name. */
export type Unmet = [sentence: string, name: string];

export type Expected =
  /** It is undefined. */
  | 'absent'
  /** A spread copies it, if it is there. */
  | 'own'
  /** It is not there, or it has a value. */
  | 'defined'
  /** It is the language's own method of arrays, Node's `Buffer`'s, or either. */
  | 'standard'
  | 'buffer'
  | 'bytes'
  /** The key is the number of another input, and the two share no memory. */
  | 'apart'
  /** For identities: the kernel replaces the objects, and changes none. With `made`, it puts its own there, of the key's class. */
  | 'unchanged'
  | 'made'
  /** The object is of one of these classes. In the first that fits, the member has the stamp, if there is one. */
  | { role: MemberRole; classes: [mark: ClassMark, stamp?: string][] };

export interface InputUse {
  /** False if the kernel never looks at it: the runtime then neither reads nor validates it. */
  used: boolean;
  /** Whether elements of an array are read, and written. */
  read: boolean;
  written: boolean;
  mayStoreFractions?: true;
  /** A number that multiplies or divides, where there may be float32s. See `isBeyondFloat32`. */
  isFactor?: true;
  /** A number that counts as a double at some sizes. See `defeatsFloat32`. */
  role?: ScalarRole;
  /** A list that is only read, in a kernel whose own code has no doubles. See `packedElement`. */
  mayNarrow?: true;
}

/** What one item does in one pass, for the likeliest kinds. Each count is an index into `steps`. */
export interface CostFormulas {
  steps: FormulaStep[];
  /** Simple operations on 32-bit values. */
  arithmetic: number;
  /** Calls of `Math` functions that take a polynomial, such as `sin`. */
  functions: number;
  /** The same two for doubles. */
  doubleArithmetic: number;
  doubleFunctions: number;
  /** Loads and stores of global arrays. */
  accesses: number;
  atomics: number;
  /** Some loop's length depends on data, so the counts are guesses. */
  dataDependent: boolean;
}
