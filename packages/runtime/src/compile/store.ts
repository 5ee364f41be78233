/**
 * Compiled programs on disk, in Node. A file is named by a hash of all that its program depends on, and starts with a
 * checksum of that name and its contents, so one that is stale, corrupt or another's is only a miss.
 */
import { cacheFolder } from '../platform/cache.js';
import { replaceFile } from '../platform/files.js';
import { nodeModule, nodeProcess } from '../platform/node.js';
import { COMPILER_HASH } from './build.js';

const CHECKSUM_BYTES = 32;
/** Past this many files, the older half goes. A file has some tens of kilobytes. */
const MOST_FILES = 4000;
const WRITES_BETWEEN_COUNTS = 100;

function hashOf(...parts: (string | Uint8Array)[]): Buffer {
  return parts.reduce((hash, part) => hash.update(part), nodeModule('crypto')!.createHash('sha256')).digest();
}

function dropOldest(folder: string): void {
  const fs = nodeModule('fs')!;
  const names = fs.readdirSync(folder);
  if (names.length <= MOST_FILES) return;
  const files = names.map((name) => ({ path: `${folder}/${name}`, time: fs.statSync(`${folder}/${name}`).mtimeMs }));
  for (const { path } of files.sort((a, b) => b.time - a.time).slice(MOST_FILES / 2)) fs.rmSync(path, { force: true });
}

export class StoredProgram {
  private constructor(
    private readonly folder: string,
    private readonly name: string,
  ) {}

  /** Gives nothing where there is no cache. The compiler folds constants with this engine's `Math`. */
  static at(key: () => string): StoredProgram | undefined {
    const folder = COMPILER_HASH && cacheFolder();
    if (!folder) return undefined;
    const { version, arch } = nodeProcess()!;
    return new StoredProgram(
      `${folder}/programs`,
      hashOf(`${COMPILER_HASH} ${version} ${arch} ${key()}`).toString('hex'),
    );
  }

  read(): unknown {
    try {
      const file = nodeModule('fs')!.readFileSync(`${this.folder}/${this.name}`);
      const contents = file.subarray(CHECKSUM_BYTES);
      const isIntact = hashOf(this.name, contents).equals(file.subarray(0, CHECKSUM_BYTES));
      return isIntact ? nodeProcess()!.getBuiltinModule('v8').deserialize(contents) : undefined;
    } catch {
      return undefined;
    }
  }

  write(value: unknown): void {
    try {
      const contents = nodeProcess()!.getBuiltinModule('v8').serialize(value);
      replaceFile(this.folder, this.name, Buffer.concat([hashOf(this.name, contents), contents]));
      // Most processes write only a few, so a count of writes would never come round.
      if (Math.random() * WRITES_BETWEEN_COUNTS < 1) dropOldest(this.folder);
    } catch {
      // It is compiled again in the next run.
    }
  }
}
