import { resolve } from 'pathe';
import { isComponent } from '../embed/components.js';
import { disk } from '../project/disk.js';
import { SOURCE_FILE, sourcesIn } from '../project/sources.js';

/** The command line is wrong. */
export class UsageError extends Error {}

/** The real path of a source file that the user named. */
export function sourcePath(name: string): string {
  const path = resolve(name);
  if (disk.directoryExists(path)) throw new UsageError(`${name} is a folder. Name a file in it.`);
  if (!disk.fileExists(path)) throw new UsageError(`${name} does not exist.`);
  if (!SOURCE_FILE.test(path) && !isComponent(path))
    throw new UsageError(`${name} is not a TypeScript or JavaScript file.`);
  const text = disk.readFile(path);
  if (text === undefined) throw new UsageError(`${name} cannot be read.`);
  if (/^\uFFFD\uFFFD/.test(text)) throw new UsageError(`${name} is not UTF-8. Save it as UTF-8.`);
  return disk.realpath(path);
}

/** The real paths of the sources in the files and folders that the user named. */
export function sourcePaths(names: readonly string[]): string[] {
  return [
    ...new Set(names.flatMap((name) => (disk.directoryExists(name) ? sourcesIn(resolve(name)) : sourcePath(name)))),
  ];
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** For work that can fail only on a value that the user gave. */
export async function orUsageError<T>(work: () => T): Promise<Awaited<T>> {
  try {
    return await work();
  } catch (error) {
    const isRefusal = error instanceof RangeError || (error as Error).name === 'KernelError';
    throw isRefusal ? new UsageError((error as Error).message) : error;
  }
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, undefined, 2));
}
