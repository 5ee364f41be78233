import { nodeModule } from './node.js';

/** The file is renamed into place, so that another process sees the old contents or the new ones, whole. */
export function replaceFile(folder: string, name: string, contents: string | Uint8Array): void {
  const fs = nodeModule('fs')!;
  const draft = `${folder}/${name}.${nodeModule('crypto')!.randomUUID()}`;
  fs.mkdirSync(folder, { recursive: true });
  try {
    fs.writeFileSync(draft, contents);
    fs.renameSync(draft, `${folder}/${name}`);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
