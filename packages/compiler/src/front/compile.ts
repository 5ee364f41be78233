/** Compiles the kernels of one file to what a build embeds. */
import { relative } from 'pathe';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import { CATALOGUE } from '../diagnostics/catalogue.js';
import { type Diagnostic, toDiagnostic, withoutRepeats } from '../diagnostics/diagnostic.js';
import { asSentence } from '../diagnostics/format.js';
import { seesVariables } from '../lower/expand/functions/closures.js';
import { expand } from '../lower/expand/index.js';
import { summarise } from '../lower/summary.js';
import { emitJsProgram } from '../targets/js/index.js';
import { type AnalysedKernel, analyseFile, crashOf, findingOfCrash } from './analyse.js';
import { guardsOf } from './resolve/assumptions.js';
import type { TreeBuilder } from './convert/builder.js';
import { capturesOf } from './captures.js';
import type { CompiledFile, CompiledKernel, ConvertedKernel, OpenKernel } from './compiled.js';
import { assumedBasesOf, fieldGuardsOf, readerOf } from './resolve/readers.js';
import { classIdOf } from './source/ordinals.js';
import { type Checked, isBuiltInFile, type Programs } from './source/programs.js';

/** Methods and packages' functions are converted in case they are needed. */
function withoutUnreached(tree: KernelTree): KernelTree {
  const { reached } = expand({ ...tree, tree });
  if (reached.size === tree.functions.length) return tree;
  // A function that is never called may still be stored, and whether it sees variables decides how.
  const isKept = (id: number): boolean => reached.has(id) || seesVariables(tree, id);
  return {
    ...tree,
    functions: tree.functions.map((fn, id) => (isKept(id) ? fn : { name: '', parameters: [], body: [], at: fn.at })),
  };
}

function emit(builder: TreeBuilder, tree: KernelTree): ConvertedKernel | OpenKernel {
  const needs = {
    stamps: [...new Map(builder.stamps.map((stamp) => [stamp.mark, stamp])).values()],
    readers: builder.roots.map(readerOf),
    guards: [...fieldGuardsOf(builder.world), ...guardsOf(builder.world)],
    assumedBases: assumedBasesOf(builder.world.kernel!),
  };
  if (expand({ ...tree, tree }).isOpen) return { kind: 'open', tree, needsGroups: builder.needsGroups, ...needs };
  return {
    kind: 'converted',
    tree: withoutUnreached(tree),
    summary: summarise(tree),
    js: emitJsProgram(tree),
    ...needs,
  };
}

function compileKernel(checked: Checked, analysed: AnalysedKernel): [CompiledKernel, Diagnostic[]] {
  const { kernel, conversion, findings } = analysed;
  const identity = { name: kernel.name, ordinal: classIdOf(kernel.node).ordinal };
  const diagnostics = withoutRepeats(findings.map((finding) => toDiagnostic(kernel.name, finding)));
  const first = findings.find(({ reason }) => !CATALOGUE[reason].advisory);
  if (first) {
    const refusal = asSentence(toDiagnostic(kernel.name, first));
    const captures =
      first.reason === 'too-large' || first.reason === 'internal' ? undefined : capturesOf(checked.checker, kernel);
    return [
      { ...identity, kind: 'refused', refusal, needsGroups: !!conversion?.builder.needsGroups, captures },
      diagnostics,
    ];
  }
  if (!conversion?.tree) return [{ ...identity, kind: 'inherited' }, diagnostics];
  try {
    return [{ ...identity, ...emit(conversion.builder, conversion.tree) }, diagnostics];
  } catch (error) {
    return compileKernel(checked, { ...analysed, findings: [...findings, crashOf(checked, kernel, error)] });
  }
}

function projectSources({ program }: Checked): Map<string, string> {
  const isOwn = (path: string): boolean => !isBuiltInFile(path) && !path.includes('/node_modules/');
  const files = program.getSourceFiles().filter((file) => isOwn(file.fileName));
  return new Map(files.map((file) => [file.fileName, file.text]));
}

/** Never throws: what goes wrong is in `diagnostics`. With `givesFunctions`, the file may lead to a kernel that takes some. */
export function compileFile(programs: Programs, path: string, text: string, givesFunctions = false): CompiledFile {
  try {
    const { checked, kernels, functions, findings } = analyseFile(programs, path, text, givesFunctions);
    const results = kernels.map((kernel) => compileKernel(checked, kernel));
    return {
      kernels: results.map(([kernel]) => kernel),
      functions,
      diagnostics: [
        ...findings.map((finding) => toDiagnostic(undefined, finding)),
        ...results.flatMap(([, each]) => each),
      ],
      sources: projectSources(checked).set(path, text),
    };
  } catch (error) {
    // TypeScript's own parser and binder can run out of stack, before any kernel is known.
    const start = { file: relative(programs.root, path), line: 1, column: 0, length: 0, lineText: /.*/.exec(text)![0] };
    const diagnostics = [toDiagnostic(undefined, findingOfCrash(error, start))];
    return { kernels: [], diagnostics, sources: new Map([[path, text]]) };
  }
}
