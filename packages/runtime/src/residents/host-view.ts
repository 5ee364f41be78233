import { ARRAY_TYPES, elementOf } from '../memory/arrays.js';
import type { Resident } from '../memory/resident.js';
import type { NumberArray } from '../types.js';

const hostViews = new WeakMap<NumberArray, { host: Uint8Array; view: NumberArray }>();

/** What a CPU engine reads and writes for an input: the same part of the resident's host copy, or the array itself. */
export function hostView(array: NumberArray, resident: Resident | undefined): NumberArray {
  if (!resident) return array;
  const { host } = resident;
  const known = hostViews.get(array);
  if (known?.host === host && known.view.length === array.length) return known.view;
  const offset = host.byteOffset + array.byteOffset - resident.byteOffset;
  const view = new ARRAY_TYPES[elementOf(array)!](host.buffer, offset, array.length);
  hostViews.set(array, { host, view });
  return view;
}
