/**
 * A kernel that stores to only some elements of an array works on a copy of all of them. The host may change the
 * others meanwhile, so only the elements that differ from a baseline, taken as they were sent, are copied back.
 */

/** What some bytes of the host held when they were sent. */
export interface Baseline {
  readonly bytes: Uint8Array;
  /** The size of the elements that the kernel stores. */
  readonly elementBytes: number;
}

const { Buffer } = globalThis as { Buffer?: { compare?(a: Uint8Array, b: Uint8Array): number } };

type Words = Uint8Array | Uint16Array | Uint32Array;

function asWords({ buffer, byteOffset, length }: Uint8Array, size: number): Words {
  const Type = size === 4 ? Uint32Array : size === 2 ? Uint16Array : Uint8Array;
  return new Type(buffer as ArrayBuffer, byteOffset, length / size);
}

function copyChangedWords(host: Words, before: Words, after: Words): void {
  for (let i = 0; i < host.length; i++) if (after[i] !== before[i]) host[i] = after[i];
}

function copyChangedPairs(host: Words, before: Words, after: Words): void {
  for (let i = 0; i < host.length; i += 2) {
    if (after[i] === before[i] && after[i + 1] === before[i + 1]) continue;
    host[i] = after[i];
    host[i + 1] = after[i + 1];
  }
}

/** Whether two arrays of one length are equal. Node compares several times faster than a loop. */
export function haveSameBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (Buffer?.compare) return Buffer.compare(a, b) === 0;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** Copies a kernel's results to the host: all of them, or with a baseline, those that differ from it. */
export function copyBack(host: Uint8Array, results: Uint8Array, baseline?: Baseline): void {
  // Another thread may be writing to shared memory between the comparison and the copy.
  if (!baseline || (Buffer?.compare && host.buffer instanceof ArrayBuffer && haveSameBytes(host, baseline.bytes)))
    return host.set(results);
  const { bytes, elementBytes } = baseline;
  const offsets = host.byteOffset | bytes.byteOffset | results.byteOffset | host.length | Math.min(elementBytes, 4);
  const size = offsets & -offsets;
  const copy = elementBytes === 8 && size === 4 && host.length % 8 === 0 ? copyChangedPairs : copyChangedWords;
  copy(asWords(host, size), asWords(bytes, size), asWords(results, size));
}

export function partOf(baseline: Baseline | undefined, start: number, end: number): Baseline | undefined {
  return baseline && { bytes: baseline.bytes.subarray(start, end), elementBytes: baseline.elementBytes };
}
