import { Checks, isWordArray, type OperationOptions, type Output, type WordArray } from '../arguments.js';
import { bitsOf, moveStep, residentCopy } from '../resident-copy.js';
import type { Steps } from '../steps.js';
import { orderOf } from './order.js';
import { permutationSteps, permuteSteps } from './permutation.js';
import { radixSteps } from './radix.js';

export interface SortOptions extends OperationOptions {
  /** One for each key. They move with their keys. */
  values?: Output;
  descending?: boolean;
}

function sortWords(steps: Steps, keys: WordArray, values: WordArray | undefined, descending: boolean): void {
  const residentKeys = residentCopy(steps, keys);
  const residentValues = values && residentCopy(steps, values);
  radixSteps(steps, bitsOf(residentKeys), residentValues && bitsOf(residentValues), orderOf(keys, descending));
  moveStep(steps, residentKeys, keys);
  if (values) moveStep(steps, residentValues!, values);
}

/** Sorts in place, in the order of a typed array's own `sort`. Equal keys keep their order. */
export async function sort<Keys extends Output>(given: Keys, options: SortOptions = {}): Promise<Keys> {
  const check = new Checks('sort', options, ['values', 'descending'], [given, options?.values]);
  const { descending = false } = options;
  const { keys } = check.arrays({ keys: given as Output });
  check.booleans({ descending });
  const values = options.values === undefined ? undefined : check.arrays({ values: options.values }).values;
  if (values) {
    check.sameLength({ keys, values });
    check.apart('values', values, { keys });
  }
  await check.run((steps) => {
    if (isWordArray(keys) && (!values || isWordArray(values))) return sortWords(steps, keys, values, descending);
    const indexes = permutationSteps(steps, keys, descending);
    permuteSteps(steps, keys, indexes);
    if (values) permuteSteps(steps, values, indexes);
  });
  return given;
}
