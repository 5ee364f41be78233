import type { ElementType } from './nodes.js';
import { ELEMENT_BYTES } from './types.js';

const ARRAYS = {
  i8: Int8Array,
  u8: Uint8Array,
  u8c: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
};

/** The words that so many elements take, in whole vectors of four. */
export function wordCount(length: number, element: ElementType): number {
  return 4 * Math.max(1, Math.ceil((length * ELEMENT_BYTES[element]) / 16));
}

/** A table as it lies in memory. */
export function wordsOf(values: readonly number[], element: ElementType): Uint32Array {
  const words = new Uint32Array(wordCount(values.length, element));
  new ARRAYS[element](words.buffer).set(values);
  return words;
}
