/** `runwide check`. */
import { formatDiagnostic } from '../../../compiler/src/diagnostics/format.js';
import { compileFile } from '../../../compiler/src/front/compile.js';
import { Programs } from '../../../compiler/src/front/source/programs.js';
import { disk } from '../project/disk.js';
import { ImportGraph } from '../project/import-graph.js';
import { checkConfig } from '../project/tsconfig.js';
import { count, printJson, sourcePaths } from './usage.js';

export interface CheckOptions {
  strict?: boolean;
  json?: boolean;
}

export function check(paths: readonly string[], { strict, json }: CheckOptions): void {
  const graph = new ImportGraph();
  const programs = new Programs(disk, disk.realpath('.'));
  const files = sourcePaths(paths).filter((path) => graph.mayHoldKernels(path));
  files.forEach(checkConfig);
  const results = files.map((path) => compileFile(programs, path, graph.textOf(path)));

  const diagnostics = results.flatMap((result) => result.diagnostics);
  const kernels = results.flatMap((result) => result.kernels).length;
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  const warnings = diagnostics.length - errors;
  process.exitCode = errors > 0 || (strict && warnings > 0) ? 1 : 0;
  if (json) return printJson({ kernels, errors, warnings, diagnostics });
  for (const diagnostic of diagnostics) console.log(`${formatDiagnostic(diagnostic)}\n`);
  console.log(`${count(kernels, 'kernel')}, ${count(errors, 'error')}, ${count(warnings, 'warning')}`);
}
