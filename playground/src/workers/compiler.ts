/** Compiles the editor's text, away from the page's thread. */
import { expose } from 'comlink';
import { compile, type Compilation, type Diagnostic } from 'runwide/compiler';

export interface Checked {
  diagnostics: readonly Diagnostic[];
  kernels: string[];
}

let last: { source: string; compilation: Compilation } | undefined;

function compiled(source: string): Compilation {
  if (last?.source !== source) last = { source, compilation: compile(source) };
  return last.compilation;
}

const compiler = {
  check(source: string): Checked {
    const { diagnostics, kernels } = compiled(source);
    return { diagnostics, kernels: kernels.map(({ name }) => name) };
  },
  code: (source: string): string => compiled(source).code,
  sourceLineOf: (source: string, line: number, column: number): number | undefined =>
    compiled(source).sourceLineOf(line, column),
  wgsl: async (source: string, kernel: number): Promise<string | undefined> =>
    (await compiled(source).kernels[kernel]?.wgsl())?.code,
  kindAt: (source: string, line: number, column: number): string | undefined => compiled(source).kindAt(line, column),
};

export type Compiler = typeof compiler;
expose(compiler);
