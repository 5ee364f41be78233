import { readFileSync, realpathSync, statSync, type Stats } from 'node:fs';
import { normalize } from 'pathe';
import type { FileSystem } from '../../../compiler/src/front/source/programs.js';
import { isComponent, languageOf } from '../embed/components.js';

function stat(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // A file stands where the path has a folder.
    return undefined;
  }
}

export function withoutByteOrderMark(text: string): string {
  return text.startsWith('\uFEFF') ? text.slice(1) : text;
}

export const disk: FileSystem = {
  readFile(path) {
    try {
      return withoutByteOrderMark(readFileSync(path, 'utf8'));
    } catch {
      return undefined;
    }
  },
  fileExists: (path) => stat(path)?.isFile() ?? false,
  directoryExists: (path) => stat(path)?.isDirectory() ?? false,
  realpath: (path) => normalize(realpathSync.native(path)),
  languageOf: (path) => (isComponent(path) ? languageOf(disk.readFile(path) ?? '') : undefined),
};
