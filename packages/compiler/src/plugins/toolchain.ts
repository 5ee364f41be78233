/** The part of a plugin that needs TypeScript. A build without kernels never loads it. */
import { embed, type EmbedOptions } from '../embed/embed.js';
import { compileFile } from '../front/compile.js';
import { type FileSystem, Programs } from '../front/programs.js';
import type { Toolchain } from './transformer.js';

export function createToolchain(files: FileSystem, options: EmbedOptions): Toolchain {
  const programs = new Programs(files, options.root);
  return {
    compile: (path, text) => compileFile(programs, path, text),
    embed: (path, text, file, openings) => embed(path, text, file, openings, options),
    refresh: () => programs.refresh(),
  };
}
