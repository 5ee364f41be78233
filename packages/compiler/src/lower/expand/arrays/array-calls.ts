/** A call of one of the methods of arrays. */
import { callOnList } from '../../features.js';
import { callArrayMethod } from './array-methods.js';
import { isVisit, visitArray } from './array-visits.js';
import type { Expansion } from '../expansion.js';
import { callOnHostArray, isPlainArray } from './host-methods.js';
import type { Key, Value } from '../values.js';

export { rowOfTable, setRowOfTable } from './private-tables.js';

export function callOnArray(x: Expansion, key: Key, name: string, args: readonly Value[]): Value {
  if (name === 'isArray') return isPlainArray(x, args[0]);
  if (['push', 'pushAll', 'pop', 'shift'].includes(name)) return callOnList(x, key, name, args);
  return callOnHostArray(x, name, args, (method, given) =>
    (isVisit(method) ? visitArray : callArrayMethod)(x, key, method, given),
  );
}
