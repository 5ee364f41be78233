/**
 * Measurements that are worth keeping between runs, as one JSON file a key. Any of them can be made
 * again, so a cache that is missing, read-only or corrupt is only a miss. A browser keeps none.
 */
import { hashOf, replaceFile } from './files.js';
import { environment, isPermitted, nodeModule, nodeProcess } from './node.js';

/** `RUNWIDE_CACHE`, else the user's cache folder. `undefined` in a browser or with `RUNWIDE_CACHE=off`. */
export function cacheFolder(): string | undefined {
  const [path, os] = [nodeModule('path'), nodeModule('os')];
  const chosen = environment('RUNWIDE_CACHE');
  if (!path || !os || chosen === 'off' || !['read', 'write', 'sys'].every((name) => isPermitted(name)))
    return undefined;
  if (chosen) return path.resolve(chosen);
  const usual = nodeProcess()?.platform === 'darwin' ? 'Library/Caches' : '.cache';
  const base = environment('XDG_CACHE_HOME') ?? environment('LOCALAPPDATA') ?? path.join(os.homedir(), usual);
  return path.join(base, 'runwide');
}

let hasCompilerCode: boolean | undefined;

/** Whether this is Node, and no earlier process has left V8's code for the compiler. */
export function isCompilerCold(): boolean {
  const fs = nodeModule('fs');
  return !!fs && !(hasCompilerCode ??= !!cacheFolder() && fs.existsSync(`${cacheFolder()}/compiler`));
}

/** Files hold their whole key, so a collision is a miss. */
function fileName(key: string): string {
  return `${hashOf(Buffer.from(key))}.json`;
}

/** The value kept under `key`, if there is one and `isValid` accepts it. */
export function readCache<T>(key: string, isValid: (value: unknown) => value is T): T | undefined {
  try {
    const folder = cacheFolder();
    const [fs, file] = [nodeModule('fs'), folder && `${folder}/${fileName(key)}`];
    // A first error takes a millisecond to throw.
    if (!file || !fs!.existsSync(file)) return undefined;
    const entry = JSON.parse(fs!.readFileSync(file, 'utf8')) as { key: unknown; value: unknown };
    return entry.key === key && isValid(entry.value) ? entry.value : undefined;
  } catch {
    return undefined;
  }
}

export function writeCache(key: string, value: unknown): void {
  try {
    const folder = cacheFolder();
    if (folder) replaceFile(folder, fileName(key), JSON.stringify({ key, value }));
  } catch {
    // The value is measured again in the next run.
  }
}
