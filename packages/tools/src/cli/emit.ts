/** `runwide emit`. */
import { formatDiagnostic } from '../../../compiler/src/diagnostics/format.js';
import { compileFile } from '../../../compiler/src/front/compile.js';
import type { ConvertedKernel } from '../../../compiler/src/front/compiled.js';
import { Programs } from '../../../compiler/src/front/source/programs.js';
import { listIr, listWgsl } from '../listings/listings.js';
import type { Shader } from '../listings/shader.js';
import { disk } from '../project/disk.js';
import { ImportGraph } from '../project/import-graph.js';
import { checkConfig } from '../project/tsconfig.js';
import { orUsageError, printJson, sourcePath, UsageError } from './usage.js';

export interface EmitOptions {
  kernel?: string;
  ir?: boolean;
  range?: number[];
  localSize?: number[];
  set?: Record<string, number>;
  json?: boolean;
}

type Listing = { name: string } & ({ ir: string } | Shader);

async function listingOf({ tree, summary }: ConvertedKernel, options: EmitOptions): Promise<Listing> {
  const { ir, range, localSize, set = {} } = options;
  if (ir) return { name: tree.name, ir: listIr(tree) };
  const own = Object.entries(set).filter(([key]) => tree.inputs.some((input) => input.name === key));
  return { name: tree.name, ...(await listWgsl(tree, summary, { range, localSize, values: Object.fromEntries(own) })) };
}

/** The layout is in comments, so that each shader's output is a valid module. */
function formatListing(listing: { ir: string } | Shader): string {
  if ('ir' in listing) return listing.ir.trimEnd();
  const followers = (listing.followers ?? []).map(
    (each) => `\n// The next module runs after that one.\n${formatListing(each)}`,
  );
  const layout = listing.bindings.map(
    ({ binding, name, access }) => `//   @binding(${binding})  ${access.padEnd(10)}  ${name.replace(/\s/g, ' ')}`,
  );
  const heading = `// Workgroups of ${listing.workgroupSize.join(' × ')}, and in @group(0):`;
  return [heading, ...layout, '', listing.code.trimEnd(), ...followers].join('\n');
}

export async function emit(file: string, options: EmitOptions): Promise<void> {
  const path = sourcePath(file);
  checkConfig(path);
  const compiled = compileFile(new Programs(disk, disk.realpath('.')), path, new ImportGraph().textOf(path));
  const isChosen = (name: string): boolean => (options.kernel ?? name) === name;
  const chosen = compiled.kernels.filter(({ name }) => isChosen(name));
  if (chosen.length === 0 && compiled.kernels.length > 0) {
    const names = compiled.kernels.map(({ name }) => name).join(', ');
    throw new UsageError(`${file} has no kernel named ${options.kernel}. It has: ${names}.`);
  }
  const diagnostics = compiled.diagnostics.filter(({ kernel }) => kernel === undefined || isChosen(kernel));
  for (const diagnostic of diagnostics) console.error(`${formatDiagnostic(diagnostic)}\n`);
  if (chosen.length === 0 && diagnostics.length === 0) console.error(`error: ${file} has no kernels.`);
  if (chosen.length === 0 || diagnostics.some(({ severity }) => severity === 'error')) process.exitCode = 1;

  const converted = chosen.filter((kernel) => kernel.kind === 'converted');
  const inputs = converted.flatMap(({ tree }) => tree.inputs.map((input) => input.name));
  const unknown = Object.keys(options.set ?? {}).find((name) => !inputs.includes(name));
  if (unknown && converted.length > 0) {
    throw new UsageError(`No kernel reads \`${unknown}\`. The names are: ${[...new Set(inputs)].join(', ')}.`);
  }
  const listings = await orUsageError(() => Promise.all(converted.map((kernel) => listingOf(kernel, options))));
  if (options.json) printJson(listings);
  else if (listings.length > 0) console.log(listings.map(formatListing).join('\n\n'));
}
