import { nodeModule, nodeProcess } from './node.js';

/** Sixteen hexadecimal digits, for names and checksums. It guards against accidents only. */
export function hashOf(bytes: Uint8Array): string {
  const words = new Int32Array(Math.ceil(bytes.length / 4));
  new Uint8Array(words.buffer).set(bytes);
  let [low, high] = [bytes.length, 1];
  for (let i = 0; i < words.length; i++) {
    low = Math.imul(low ^ (low >>> 15) ^ words[i], 0x85ebca6b);
    high = Math.imul(high ^ (high >>> 13), 0xc2b2ae35) ^ low;
  }
  return [high, low].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}

/** The file is renamed into place, so that another process sees the old contents or the new ones, whole. */
export function replaceFile(folder: string, name: string, contents: string | Uint8Array): void {
  const fs = nodeModule('fs')!;
  const draft = `${folder}/${name}.${nodeProcess()!.pid}${Math.random()}`;
  fs.mkdirSync(folder, { recursive: true });
  try {
    fs.writeFileSync(draft, contents);
    fs.renameSync(draft, `${folder}/${name}`);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}
