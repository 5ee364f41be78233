import type { NumberArray } from '../types.js';
import { checkNewArray } from './arrays.js';

const localArrays = new WeakSet<object>();

/**
 * For a field: an array that the items of one group share. Each group starts with zeros. The range
 * must give a local size.
 */
export function localArray<T extends NumberArray>(type: new (length: number) => T, length: number): T {
  checkNewArray('localArray', type, length);
  const array = new type(length);
  localArrays.add(array);
  return array;
}

export function isLocalArray(value: unknown): boolean {
  return localArrays.has(value as object);
}
