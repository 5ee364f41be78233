/** What compiling a file gives. It is plain data, so a build can keep it without holding a type checker. */
import type { Summary } from '../../../format/src/descriptor.js';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { EmittedJs } from '../targets/js/index.js';

/** The name of the kernel instance in generated source. */
export const INSTANCE = '__kernel';

/** A class, by its file's path and its number among that file's classes. */
export interface ClassId {
  readonly file: string;
  readonly ordinal: number;
}

/** A value that only another place can reach. That place gains an opening which evaluates `text`. */
export type Opening =
  | { readonly in: 'module'; readonly file: string; readonly text: string }
  /** `member` is a declaration that `text` needs in the class. */
  | ({ readonly in: 'class'; readonly text: string; readonly member?: string } & ClassId);

/** How the descriptor gets one value. `suffix` is source that follows it. */
export type Reader = { readonly suffix: string } & (
  | { readonly in: 'scope'; readonly text: string }
  | { readonly in: 'export'; readonly file: string; readonly exported: string }
  | Opening
);

export interface ConvertedKernel {
  readonly kind: 'converted';
  readonly tree: KernelTree;
  readonly summary: Summary;
  readonly js: EmittedJs;
  readonly shader?: string;
  readonly readers: readonly Reader[];
  /** Each gives whether a field still holds the function that was compiled in. */
  readonly guards: readonly { readonly field: string; readonly opening: Opening }[];
  /** Where only the running program knows the base classes: the ones that were assumed, nearest first. */
  readonly assumedBases: readonly Opening[];
}

export type CompiledKernel = { readonly name: string; readonly ordinal: number } & (
  | ConvertedKernel
  | { readonly kind: 'refused'; readonly refusal: string; readonly needsGroups: boolean }
  /** It runs what its published base class does. */
  | { readonly kind: 'inherited' }
);

export interface CompiledFile {
  readonly kernels: readonly CompiledKernel[];
  readonly diagnostics: readonly Diagnostic[];
  /** The offset of each class's closing brace, by ordinal. */
  readonly classEnds: readonly number[];
  /** The text of each of the project's files that the result depends on, by path. */
  readonly sources: ReadonlyMap<string, string>;
}

/** The openings that a file's kernels need, in any file. */
export function openingsOf({ kernels }: CompiledFile): Opening[] {
  return kernels.flatMap((kernel) =>
    kernel.kind === 'converted'
      ? [
          ...kernel.readers.filter((reader) => reader.in === 'module' || reader.in === 'class'),
          ...kernel.guards.map((guard) => guard.opening),
          ...kernel.assumedBases,
        ]
      : [],
  );
}
