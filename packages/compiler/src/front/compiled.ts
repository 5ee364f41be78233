/** What compiling a file gives. It is plain data, so a build can keep it without holding a type checker. */
import type { Summary } from '../../../format/src/descriptor.js';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { EmittedJs } from '../targets/js/index.js';
import type { Excerpt } from './resolve/excerpts.js';

/** The name of the kernel instance in generated source. */
export const INSTANCE = '__kernel';

/** A class, by its file's path and its number among that file's classes. */
export interface ClassId {
  readonly file: string;
  readonly ordinal: number;
}

/** A generated export or static method that evaluates `text`, for a value that only that module or class can reach. */
export type Accessor =
  | { readonly in: 'module'; readonly file: string; readonly text: string }
  /** `member` is a declaration that `text` needs in the class. */
  | ({ readonly in: 'class'; readonly text: string; readonly member?: string } & ClassId);

/** A variable, by its name and its number among its file's variables of that name. */
export interface VariableId {
  readonly file: string;
  readonly variable: string;
  readonly ordinal: number;
}

/**
 * Marks a function as soon as its class or its constant object is made, so that a call can tell it from any other.
 * `text` is source for the function. The class, or the object `holder`, gains the same mark.
 */
export type Stamp = { readonly mark: string; readonly text: string } & (
  | ({ readonly in: 'member' } & ClassId)
  /** Only the class gains the mark. */
  | ({ readonly in: 'static' } & ClassId)
  /** The class gains a getter and a setter under the mark, for the private field `text`. */
  | ({ readonly in: 'private' } & ClassId)
  | ({ readonly in: 'entry'; readonly holder: string } & VariableId)
);

/** Attaches a `Part` to a function. The function is found by its `text`, which starts at `start` unless another tool has moved it. */
export interface FunctionStamp extends Needs {
  readonly in: 'function';
  readonly file: string;
  readonly mark: string;
  readonly start: number;
  readonly text: string;
  /** A `method` is an object literal's, and a `member` a class's. The last two are expressions that name a package's function. */
  readonly form: 'expression' | 'declaration' | 'method' | 'member' | 'name' | 'factory';
  /** For a `factory`: its source, and the stamps of the functions that it gives. */
  readonly copy?: { readonly excerpt: Excerpt; readonly inner: readonly FunctionStamp[] };
}

/** What the build may add to a file, besides descriptors. */
export type Addition = Accessor | Stamp | FunctionStamp;

export type Check =
  | { readonly is: 'value'; readonly value: number | boolean | string | undefined }
  | { readonly is: 'bigint'; readonly digits: string }
  | { readonly is: 'table'; readonly values: readonly number[] }
  | { readonly is: 'global'; readonly name: string }
  /** `marked` is source that gets what has the holder's mark. */
  | ({ readonly is: 'stamped'; readonly stamp: Stamp; readonly marked: string } & Member)
  /** A package's function, which no stamp can mark, is the one that was there as the kernel's module began. */
  | ({ readonly is: 'unchanged' } & Member);

export interface Member {
  /** Source that gets the function from its holder. */
  readonly property: string;
  /** The `name` of a class's method or accessor. A function that is assigned in its place seldom has it. */
  readonly name?: string;
}

/** Tells whether something that was compiled in is still as it was. */
export interface Guard {
  readonly name: string;
  readonly reader: Reader;
  readonly check: Check;
}

/** How the descriptor gets one value. `suffix` is source that follows it, and `through` a function to pass all that to. */
export type Reader = { readonly suffix: string; readonly through?: string } & (
  | { readonly in: 'scope'; readonly text: string }
  | { readonly in: 'export'; readonly file: string; readonly exported: string }
  | { readonly in: 'package'; readonly specifier: string; readonly exported: string }
  | { readonly in: 'excerpt'; readonly excerpt: Excerpt }
  | Accessor
);

/** A tree, and what it needs of the running program. */
export interface Needs {
  readonly tree: KernelTree;
  readonly readers: readonly Reader[];
  readonly guards: readonly Guard[];
  /** The stamps that the tree names. */
  readonly stamps: readonly Stamp[];
}

/** A kernel that calls functions which only the running program knows. */
export interface OpenKernel extends Needs {
  readonly kind: 'open';
  readonly needsGroups: boolean;
  readonly assumedBases: readonly Accessor[];
}

export interface ConvertedKernel extends Needs {
  readonly kind: 'converted';
  readonly summary: Summary;
  readonly js: EmittedJs;
  readonly shader?: string;
  /** Where only the running program knows the base classes: the ones that were assumed, nearest first. */
  readonly assumedBases: readonly Accessor[];
}

export type CompiledKernel = { readonly name: string; readonly ordinal: number } & (
  | ConvertedKernel
  | OpenKernel
  | {
      readonly kind: 'refused';
      readonly refusal: string;
      readonly needsGroups: boolean;
      readonly captures?: readonly string[];
    }
  /** It runs what its published base class does. */
  | { readonly kind: 'inherited' }
);

export interface CompiledFile {
  readonly kernels: readonly CompiledKernel[];
  /** The functions that this file may give a kernel, in any file. Absent unless they were looked for. */
  readonly functions?: readonly FunctionStamp[];
  readonly diagnostics: readonly Diagnostic[];
  /** The text of each of the project's files that the result depends on, by path. */
  readonly sources: ReadonlyMap<string, string>;
}

/** What a file's kernels need, in any file. */
export function additionsOf({ kernels, functions = [] }: CompiledFile): Addition[] {
  const compiled = kernels.filter((kernel) => kernel.kind === 'converted' || kernel.kind === 'open');
  const needs = [...compiled, ...functions].flatMap(({ readers, guards, stamps }: Needs) => [
    ...[...readers, ...guards.map((guard) => guard.reader)].filter(
      (reader) => reader.in === 'module' || reader.in === 'class',
    ),
    ...guards.flatMap(({ check }) => (check.is === 'stamped' ? [check.stamp] : [])),
    ...stamps,
  ]);
  return [...needs, ...compiled.flatMap((kernel) => kernel.assumedBases), ...functions];
}

export function isStamp(addition: Addition): addition is Stamp | FunctionStamp {
  return 'mark' in addition;
}
