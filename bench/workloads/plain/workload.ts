/** Kernels as people plainly write them. The benchmark runs them large, and the tests of the passes run them small. */
import type { Kernel, NumberArray } from 'runwide';
import { randomWords } from '../../harness/data.js';

/** Small sizes come as multiples of 4 and as odd numbers, which take different paths. */
export type Scale = 'even' | 'odd' | 'large';

export interface Instance<K extends Kernel = Kernel> {
  readonly kernel: K;
  readonly range: readonly [width: number, height?: number, depth?: number];
  readonly output: NumberArray;
  /** For a kernel that may call `Math.random`. */
  readonly seed?: number;
}

export interface Workload<K extends Kernel = Kernel> {
  readonly name: string;
  /** Passes that must fire at the `even` scale. */
  readonly fires: readonly string[];
  /** Relative. Without it, results are exact. */
  readonly tolerance?: number;
  create(scale: Scale): Instance<K>;
}

export function bySize<T>(scale: Scale, even: T, odd: T, large: T): T {
  return { even, odd, large }[scale];
}

export function randomBytes(length: number, seed: number): Uint8Array {
  return new Uint8Array(randomWords(Math.ceil(length / 4), seed).buffer, 0, length);
}

export function randomBelow(length: number, seed: number, limit: number): Int32Array {
  const words = randomWords(length, seed);
  for (let i = 0; i < length; i++) words[i] = (words[i] >>> 8) % limit;
  return new Int32Array(words.buffer);
}

/** The typed arrays in a kernel's fields, and in the objects that those hold. */
export function arraysIn(holder: object): NumberArray[] {
  const found = Object.values(holder).flatMap((value: unknown) =>
    ArrayBuffer.isView(value) ? [value as NumberArray] : value instanceof Object ? arraysIn(value) : [],
  );
  return [...new Set(found)];
}
