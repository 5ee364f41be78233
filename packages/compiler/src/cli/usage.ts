import { resolve } from 'pathe';
import { disk } from '../plugins/disk.js';
import { SOURCE_FILE } from '../plugins/resolver.js';

/** The command line is wrong. */
export class UsageError extends Error {}

/** The real path of a source file that the user named. */
export function sourcePath(name: string): string {
  const path = resolve(name);
  if (disk.directoryExists(path)) throw new UsageError(`${name} is a folder. Name a file in it.`);
  if (!disk.fileExists(path)) throw new UsageError(`${name} does not exist.`);
  if (!SOURCE_FILE.test(path)) throw new UsageError(`${name} is not a TypeScript or JavaScript file.`);
  if (disk.readFile(path) === undefined) throw new UsageError(`${name} cannot be read.`);
  return disk.realpath(path);
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, undefined, 2));
}
