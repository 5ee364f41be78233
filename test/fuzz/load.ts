/** Turns programs into kernels: compiled ones, and plain JavaScript ones that owe nothing to runwide. */
import { compileFunction } from 'node:vm';
import { __findUnmet, __runInPlace, Kernel, localArray } from 'runwide';
import { additionsOf } from '../../packages/compiler/src/front/compiled.js';
import { stripTypes } from '../../packages/compiler/src/front/source/strip-types.js';
import { link } from '../../packages/compiler/src/link/index.js';
import { createToolchain } from '../../packages/tools/src/plugins/toolchain.js';
import { bits, PACKAGE_FILES } from './package.js';
import { textOf, type Program } from './program.js';
import { PlainKernel, plainLocalArray } from './reference.js';

export type Varying = { vary?(): void };

export interface Loaded {
  readonly program: Program;
  compiled(): Kernel & Varying;
  plain(): PlainKernel & Varying;
  /** The compiler's diagnostics for this program. */
  readonly complaints: readonly string[];
  lineAt(line: number): string;
}

const ROOT = '/project';
const PATH = `${ROOT}/programs.ts`;
const FILES = new Map(Object.entries(PACKAGE_FILES).map(([name, text]) => [`${ROOT}/${name}`, text]));
const toolchain = createToolchain(
  {
    readFile: (path) => FILES.get(path),
    fileExists: (path) => FILES.has(path),
    directoryExists: (path) => [...FILES.keys()].some((each) => each.startsWith(`${path.replace(/\/$/, '')}/`)),
    realpath: String,
  },
  ROOT,
);

const IMPORT = /^import (?:\* as )?(.*?) from ['"](.*?)['"];/gm;

function evaluate<T>(module: string, runwide: object): (() => T)[] {
  const imports = [...module.matchAll(IMPORT)].map(
    ([, names, from]) => `const ${names.replaceAll(' as ', ': ')} = modules['${from}'];`,
  );
  const body = module.replace(IMPORT, '').replace('export const makers', 'const makers');
  const run = compileFunction(`'use strict'; ${imports.join('')}${body}\nreturn makers;`, ['modules']);
  return run({ runwide, 'runwide/link': { link }, bits });
}

/** Each barrier becomes a `yield` of its own number. */
function withYields(module: string): string {
  let barriers = 0;
  return module
    .replace(/^(\s*)run\(\) \{/gm, '$1*run() {')
    .replace(/this\.(local|global)Barrier\(\)/g, () => `yield ${barriers++}`);
}

/** TypeScript reads `a < (b > (c))` as the start of a call with type arguments. */
const unambiguous = (text: string): string => text.replaceAll('> (', '> +(').replaceAll('=> +(', '=> (');

/** Many programs share one file, which spares the type checker its start. */
export function load(programs: readonly Program[]): Loaded[] {
  const lines = [
    "import { Kernel, localArray, type f32, type f64, type i32, type u32 } from 'runwide';",
    "import * as bits from 'bits';",
  ];
  const starts = programs.map(({ body }, i) => {
    const start = lines.length + 1;
    lines.push(`function make${i}() {`, ...unambiguous(textOf(body)).split('\n'), '}');
    return start;
  });
  lines.push(`export const makers = [${programs.map((_, i) => `make${i}`).join()}];`);
  const source = lines.join('\n');
  const file = toolchain.compile(PATH, source);
  const stripped = stripTypes(PATH, source).code;
  // A function that carries its tree is found by its text, which stripping types changes.
  const code = file.functions
    ? stripTypes(PATH, toolchain.embed(PATH, source, file, additionsOf(file), { root: ROOT }).code).code
    : toolchain.embed(PATH, stripped, toolchain.transpiled(file), additionsOf(file), { root: ROOT }).code;
  const compiled = evaluate<Kernel>(code, { __findUnmet, __runInPlace, Kernel, localArray });
  const plain = evaluate<PlainKernel>(withYields(stripped), {
    Kernel: PlainKernel,
    localArray: plainLocalArray,
  });
  return programs.map((program, i) => ({
    program,
    compiled: compiled[i],
    plain: plain[i],
    complaints: file.diagnostics
      .filter(({ location }) => starts.findLastIndex((start) => start <= location.line) === i)
      .map(
        ({ code, message, location }) =>
          `${code}: ${message} In: ${location.lineText.slice(location.column, location.column + 80)}`,
      ),
    lineAt: (line) => lines[line - 1] ?? '',
  }));
}
