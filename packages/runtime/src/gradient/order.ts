/** All that one `gradient` asks for, as it was at the call. */
import type { Request } from '../call/call.js';
import type { Options } from '../call/options.js';
import { findResident, type ResidentArray } from '../memory/registry.js';
import { Execution } from '../plan/execution.js';
import type { Floats } from './arguments.js';
import { isTyped, type Typed } from './pieces.js';
import type { Entry, Node } from './recording.js';

export type Located = Typed | number[];

export function locate(array: Floats): Located {
  return Array.isArray(array)
    ? array
    : { array, resident: findResident(array) as ResidentArray | undefined, space: array.buffer };
}

export interface Order {
  readonly nodes: readonly Node[];
  readonly entries: readonly Entry[];
  readonly loss: Located;
  readonly weights: Located | undefined;
  readonly inputs: readonly Located[];
  readonly results: readonly Located[];
}

function addRequest({ descriptor, capture, launch, localSizeGiven, options }: Request, key: unknown[]): void {
  key.push(descriptor, ...capture.values, ...capture.lengths, ...capture.residents, capture.nested.length);
  key.push(...launch.size, ...launch.localSize, localSizeGiven);
  for (const name in options) {
    if (name === 'swap') key.push(...(options.swap ?? []));
    else key.push(name, options[name as keyof Options]);
  }
}

export function keyOfArrays(arrays: readonly Located[]): unknown[] {
  const key: unknown[] = [arrays.length];
  for (const each of arrays) {
    if (isTyped(each)) key.push(each.array, each.array.length, each.resident);
    else key.push(each, each.length);
  }
  return key;
}

export function isSameKey(a: readonly unknown[] | undefined, b: readonly unknown[] | undefined): boolean {
  return !!a && a.length === b?.length && a.every((each, i) => Object.is(each, b[i]));
}

/**
 * Orders whose keys are the same differ at most in their results, their kernel objects and what their arrays hold.
 * One with lists to differentiate by, or with other tasks than calls, has no key.
 */
export function keyOf({ nodes, loss, weights, inputs }: Order): unknown[] | undefined {
  if (!isTyped(loss) || !inputs.every(isTyped)) return undefined;
  const key = [...keyOfArrays([loss, ...inputs]), ...keyOfArrays(weights ? [weights] : [])];
  for (const { request, entries, extras } of nodes) {
    key.push(entries.length, extras?.length);
    if (extras) addRequest(request!, key);
    for (const { task } of entries) {
      if (!(task instanceof Execution)) return undefined;
      addRequest(task.request, key);
    }
  }
  return key;
}
