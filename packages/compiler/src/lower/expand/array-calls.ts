/** A call of one of the methods of arrays. */
import { callArrayMethod } from './array-methods.js';
import { isVisit, visitArray } from './array-visits.js';
import type { Expansion } from './expansion.js';
import { callOnHostArray } from './host-methods.js';
import type { Key, Value } from './values.js';

export function callOnArray(x: Expansion, key: Key, name: string, args: readonly Value[]): Value {
  return callOnHostArray(x, name, args, (method, given) =>
    (isVisit(method) ? visitArray : callArrayMethod)(x, key, method, given),
  );
}
