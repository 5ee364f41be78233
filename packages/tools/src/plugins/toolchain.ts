/** The part of a plugin that needs TypeScript. A build without kernels never loads it. */
import { compileFile } from '../../../compiler/src/front/compile.js';
import type { CompiledFile, CompiledKernel } from '../../../compiler/src/front/compiled.js';
import { type FileSystem, Programs } from '../../../compiler/src/front/source/programs.js';
import { hasTypes } from '../../../compiler/src/front/source/strip-types.js';
import { precompile } from '../../../compiler/src/targets/wgsl/precompile.js';
import { getOrAdd } from '../../../format/src/maps.js';
import { embed } from '../embed/embed.js';

export interface Toolchain {
  compile(path: string, text: string, givesFunctions?: boolean): CompiledFile;
  /** Adds the shaders of its small kernels. */
  withShaders(file: CompiledFile): Promise<CompiledFile>;
  /** Fits a compiled file to the JavaScript that its source has become. */
  transpiled(file: CompiledFile): CompiledFile;
  embed: typeof embed;
  hasTypes(text: string): boolean;
  refresh(): void;
}

/** Transpiling keeps the order of classes but not their lines, so the `js` code loses its mappings. */
function transpiled(file: CompiledFile): CompiledFile {
  const kernels = file.kernels.map((kernel) =>
    kernel.kind === 'converted' ? { ...kernel, js: { ...kernel.js, mappings: [] } } : kernel,
  );
  return { ...file, kernels };
}

const shaded = new WeakMap<CompiledFile, Promise<CompiledFile>>();

/** A shader is only a head start. Whatever keeps one from compiling, a call on the GPU reports. */
async function withShader(kernel: CompiledKernel): Promise<CompiledKernel> {
  if (kernel.kind !== 'converted') return kernel;
  return { ...kernel, shader: await precompile(kernel.tree, kernel.summary).catch(() => undefined) };
}

function withShaders(file: CompiledFile): Promise<CompiledFile> {
  return getOrAdd(shaded, file, () =>
    Promise.all(file.kernels.map(withShader)).then((kernels) => ({ ...file, kernels })),
  );
}

export function createToolchain(files: FileSystem, root: string): Toolchain {
  const programs = new Programs(files, root);
  return {
    compile: (path, text, givesFunctions) => compileFile(programs, path, text, givesFunctions),
    embed,
    refresh: () => programs.refresh(),
    withShaders,
    transpiled,
    hasTypes,
  };
}
