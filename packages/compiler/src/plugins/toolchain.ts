/** The part of a plugin that needs TypeScript. A build without kernels never loads it. */
import type { CompiledFile, Opening } from '../embed/compiled.js';
import { embed, type EmbedOptions } from '../embed/embed.js';
import type { Edited } from '../embed/source-map.js';
import { compileFile } from '../front/compile.js';
import { classEndsIn } from '../front/openings.js';
import { type FileSystem, parse, Programs } from '../front/programs.js';
import { hasTypes } from '../front/strip-types.js';

export interface Toolchain {
  compile(path: string, text: string): CompiledFile;
  /** Fits a compiled file to the JavaScript that its source has become. */
  transpiled(path: string, text: string, file: CompiledFile): CompiledFile;
  embed(path: string, text: string, file: CompiledFile, openings: readonly Opening[]): Edited;
  hasTypes(text: string): boolean;
  refresh(): void;
}

/** Its classes keep their order, but not their places, so the `js` code cannot be mapped through that text. */
function transpiled(path: string, text: string, file: CompiledFile): CompiledFile {
  const kernels = file.kernels.map((kernel) =>
    kernel.kind === 'converted' ? { ...kernel, js: { ...kernel.js, mappings: [] } } : kernel,
  );
  return { ...file, kernels, classEnds: classEndsIn(parse(path, text)) };
}

export function createToolchain(files: FileSystem, options: EmbedOptions): Toolchain {
  const programs = new Programs(files, options.root);
  return {
    compile: (path, text) => compileFile(programs, path, text),
    embed: (path, text, file, openings) => embed(path, text, file, openings, options),
    refresh: () => programs.refresh(),
    transpiled,
    hasTypes,
  };
}
