/** `runwide/compiler`: compiles one module's text, in Node or in a browser. */
import { LEAST_UPPER_BOUND, originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import { join } from 'pathe';
import type { Diagnostic } from '../../compiler/src/diagnostics/diagnostic.js';
import { compileFile } from '../../compiler/src/front/compile.js';
import { additionsOf, type CompiledKernel } from '../../compiler/src/front/compiled.js';
import { type FileSystem, Programs } from '../../compiler/src/front/source/programs.js';
import { stripTypes } from '../../compiler/src/front/source/strip-types.js';
import { embed } from './embed/embed.js';
import { describeKindAt } from './listings/kinds.js';
import { listIr, listWgsl } from './listings/listings.js';
import type { Shader, ShaderOptions } from './listings/shader.js';

export type { CallStep, Diagnostic, SourceLocation } from '../../compiler/src/diagnostics/diagnostic.js';
export { formatDiagnostic } from '../../compiler/src/diagnostics/format.js';
export type { Shader, ShaderBinding, ShaderOptions } from './listings/shader.js';

export interface CompileOptions {
  /** For diagnostics and faults. Its extension says whether the source is TypeScript. Default `kernel.ts`. */
  fileName?: string;
}

export interface KernelListing {
  readonly name: string;
  wgsl(options?: ShaderOptions): Promise<Shader>;
  /** The compiler's typed form, for reading. Its notation may change in any release. */
  ir(): string;
}

export interface Compilation {
  /** A JavaScript module with the source's imports and exports, and with its kernels compiled. */
  readonly code: string;
  readonly diagnostics: readonly Diagnostic[];
  /** The kernels that were converted, in source order. */
  readonly kernels: readonly KernelListing[];
  /** What kind of number the variable at this place holds, in words. Lines count from 1, and columns from 0. */
  kindAt(line: number, column: number): string | undefined;
  /** The line of the source that a place in `code` came from, as for a stack trace. They count as for `kindAt`. */
  sourceLineOf(line: number, column: number): number | undefined;
}

const ROOT = '/project';
const NO_FILES: FileSystem = {
  readFile: () => undefined,
  fileExists: () => false,
  directoryExists: () => false,
  realpath: (path) => path,
};

function listingOf(kernel: CompiledKernel): KernelListing[] {
  if (kernel.kind !== 'converted') return [];
  const { name, tree, summary } = kernel;
  return [{ name, wgsl: (options = {}) => listWgsl(tree, summary, options), ir: () => listIr(tree) }];
}

/** Compiles a module whose kernels need nothing from other files. What is wrong with it is in `diagnostics`. */
export function compile(source: string, { fileName = 'kernel.ts' }: CompileOptions = {}): Compilation {
  if (typeof source !== 'string') throw new TypeError('The source to compile must be a string.');
  if (!/\.m?[jt]sx?$/.test(fileName)) throw new TypeError(`The file name "${fileName}" must end in .ts or .js.`);
  const path = join(ROOT, fileName);
  const text = source.replace(/^\uFEFF/, '');
  const compiled = compileFile(new Programs(NO_FILES, ROOT), path, text);
  const trees = compiled.kernels.flatMap((kernel) => (kernel.kind === 'converted' ? [kernel.tree] : []));
  let stripped: ReturnType<typeof stripTypes> | undefined;
  const strip = (): NonNullable<typeof stripped> =>
    (stripped ??= stripTypes(path, embed(path, text, compiled, additionsOf(compiled), { root: ROOT }).code));
  return {
    get code() {
      return strip().code;
    },
    diagnostics: compiled.diagnostics,
    kernels: compiled.kernels.flatMap(listingOf),
    kindAt: (line, column) => describeKindAt(trees, { file: trees[0]?.files[0], line, column }),
    sourceLineOf(line, column) {
      const map = new TraceMap(strip().map);
      const found =
        originalPositionFor(map, { line, column }).line ??
        originalPositionFor(map, { line, column, bias: LEAST_UPPER_BOUND }).line;
      // Embedding keeps the number of every line, and adds its own after the last.
      return found !== null && found <= text.split('\n').length ? found : undefined;
    },
  };
}
