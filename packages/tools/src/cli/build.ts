/** `runwide build`: what `tsc` would write, with the kernels compiled, and with imports that Node can follow. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'pathe';
import { isComponent } from '../embed/components.js';
import type { Edited } from '../embed/source-map.js';
import { BuildError } from '../project/build-error.js';
import { disk } from '../project/disk.js';
import { report } from '../plugins/options.js';
import { Transformer } from '../plugins/transformer.js';
import { configPathOf } from '../project/tsconfig.js';
import { type Format, optionsFrom, packageTypeAt, transpile, withImported } from './transpile.js';
import { count, sourcePaths, UsageError } from './usage.js';

export interface BuildOptions {
  outdir: string;
  project?: string;
  format?: Format;
  sourcemap?: boolean;
  strict?: boolean;
}

const isInside = (folder: string, path: string): boolean => !relative(folder, path).startsWith('../');

function commonFolder(files: readonly string[]): string {
  let folder = dirname(files[0]);
  while (!files.every((file) => isInside(folder, file))) folder = dirname(folder);
  return folder;
}

function write(outputs: ReadonlyMap<string, string>): void {
  for (const [path, text] of outputs) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
    } catch (error) {
      throw new UsageError(`${relative('.', path)} cannot be written: ${(error as Error).message}`);
    }
  }
}

export async function build(
  names: readonly string[],
  { outdir, project, format, sourcemap, strict }: BuildOptions,
): Promise<void> {
  const outDir = disk.directoryExists(outdir) ? disk.realpath(outdir) : resolve(disk.realpath('.'), outdir);
  const found = sourcePaths(names).filter((path) => !isComponent(path));
  // A folder that holds the output also holds what the last build wrote.
  const outside = found.filter((path) => !isInside(outDir, path));
  const entries = outside.length > 0 ? outside : found;
  if (entries.length === 0) throw new UsageError(`There is no TypeScript or JavaScript file in ${names.join(', ')}.`);
  if (project !== undefined && !disk.fileExists(project)) throw new UsageError(`${project} is not a file.`);

  const files = withImported(entries);
  const options = optionsFrom(project === undefined ? configPathOf(entries[0]) : resolve(project), entries[0], format);
  const { rootDir } = options;
  options.rootDir = rootDir && files.every((file) => isInside(rootDir, file)) ? rootDir : commonFolder(files);
  options.outDir = outDir;
  options.sourceMap ||= sourcemap;

  const transformer = new Transformer({ root: disk.realpath('.') });
  await transformer.start(files);
  const edited = new Map<string, Edited | undefined>();
  const failures: string[] = [];
  let kernels = 0;
  for (const path of files) {
    const transformed = await transformer.transform(path);
    edited.set(path, transformed.output);
    kernels += transformed.kernels;
    failures.push(report(transformed.diagnostics, { strict }, (text) => console.error(`${text}\n`)));
  }
  if (failures.some(Boolean)) throw new BuildError(failures.filter(Boolean).join('\n\n'));

  const outputs = transpile(edited, options);
  const [manifest, type] = [join(outDir, 'package.json'), format === 'cjs' ? 'commonjs' : 'module'];
  if (format && packageTypeAt(outDir) !== type && !disk.fileExists(manifest))
    outputs.set(manifest, `{ "type": "${type}" }\n`);
  write(outputs);
  console.log(`${count(files.length, 'file')}, ${count(kernels, 'kernel')}`);
}
