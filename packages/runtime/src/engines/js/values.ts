import type { ElementType } from '../../../../format/src/tree/nodes.js';
import { ARRAY_TYPES } from '../../memory/arrays.js';
import { residentSupport } from '../../residents/support.js';
import type { NumberArray } from '../../types.js';
import type { Call } from '../engine.js';

export type Values = readonly (number | NumberArray)[];

/** A call's inputs as a body takes them: resident arrays are the runtime's copies, and local arrays have memory. */
export function hostValues({ descriptor, values, kinds, residents }: Call): Values {
  if (!descriptor.summary.needsGroups && residents.every((resident) => !resident)) return values;
  return values.map((value, input) => {
    if (typeof value !== 'number') return residentSupport?.hostView(value, residents[input]) ?? value;
    return descriptor.inputs[input].shape === 'local' ? new ARRAY_TYPES[kinds[input] as ElementType](value) : value;
  });
}

/** The memory of the two arrays that a call swaps. */
export function swappedPair({ swap, values, residents }: Call): NumberArray[] | undefined {
  return swap?.map((array) => residentSupport?.hostView(array, residents[values.indexOf(array)]) ?? array);
}
