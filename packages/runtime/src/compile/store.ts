/**
 * What the compiler has made, on disk, in Node. A file holds a checksum, its whole key and its value, so one that is
 * stale, corrupt or another's is only a miss. It does without `node:crypto`, which takes as long to load as a hit takes.
 */
import { hashOf, replaceFile } from '../platform/files.js';
import { nodeModule, nodeProcess } from '../platform/node.js';
import { COMPILER_HASH } from './build.js';

const CHECKSUM_LENGTH = 16;
/** Past this many files, the older half goes. A file has some tens of kilobytes. */
const MOST_FILES = 4000;
const WRITES_BETWEEN_COUNTS = 100;

function dropOldest(folder: string): void {
  const fs = nodeModule('fs')!;
  const names = fs.readdirSync(folder);
  if (names.length <= MOST_FILES) return;
  const files = names.map((name) => ({ path: `${folder}/${name}`, time: fs.statSync(`${folder}/${name}`).mtimeMs }));
  for (const { path } of files.sort((a, b) => b.time - a.time).slice(MOST_FILES / 2)) fs.rmSync(path, { force: true });
}

export class Stored {
  readonly #folder: string;
  readonly #key: Buffer;
  readonly #name: string;

  constructor(folder: string, key: string) {
    // The compiler folds constants with this engine's `Math`.
    const { version, arch } = nodeProcess()!;
    this.#folder = folder;
    this.#key = Buffer.from(`${COMPILER_HASH} ${version} ${arch} ${key}\0`);
    this.#name = hashOf(this.#key);
  }

  read(): unknown {
    try {
      const file = nodeModule('fs')!.readFileSync(`${this.#folder}/${this.#name}`);
      const contents = file.subarray(CHECKSUM_LENGTH);
      if (!this.#key.equals(contents.subarray(0, this.#key.length))) return undefined;
      if (file.toString('latin1', 0, CHECKSUM_LENGTH) !== hashOf(contents)) return undefined;
      return nodeModule('v8')!.deserialize(contents.subarray(this.#key.length));
    } catch {
      return undefined;
    }
  }

  write(value: unknown): void {
    try {
      const contents = Buffer.concat([this.#key, nodeModule('v8')!.serialize(value)]);
      replaceFile(this.#folder, this.#name, Buffer.concat([Buffer.from(hashOf(contents)), contents]));
      // Most processes write only a few, so a count of writes would never come round.
      if (Math.random() * WRITES_BETWEEN_COUNTS < 1) dropOldest(this.#folder);
    } catch {
      // It is made again in the next run.
    }
  }
}
