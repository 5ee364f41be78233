/** A call that is refused writes nothing, so the calls after it that read its outputs must not run either. */
import { submitRefusal } from '../queue/queue.js';
import type { Memory } from '../queue/task.js';
import type { ExecuteOptions } from '../types.js';
import { sourceOf } from './capture.js';
import { definitionOf } from './descriptors.js';
import { fieldValues } from './snapshot.js';

/** The arrays, lists and rows among some values, which may be anything. */
export function memoryIn(values: readonly unknown[]): Memory[] {
  const isMemory = (value: unknown): value is Memory => ArrayBuffer.isView(value) || Array.isArray(value);
  return values.filter(isMemory).flatMap((value) => [value, ...(Array.isArray(value) ? value.filter(isMemory) : [])]);
}

/** Where the kernel cannot say what it writes, that may be any field. */
function outputsOf(kernel: object): unknown[] {
  try {
    const definition = definitionOf(kernel);
    if (!('descriptor' in definition)) return fieldValues(kernel);
    const { inputs, summary } = definition.descriptor;
    const roots = definition.read(kernel);
    return inputs.filter((_, i) => summary.uses[i].written).map((input) => sourceOf(input, roots));
  } catch {
    return fieldValues(kernel);
  }
}

export function refuseCall(kernel: object, options: ExecuteOptions | undefined, error: unknown): Promise<never> {
  return submitRefusal(error, memoryIn([...outputsOf(kernel), options?.swap]));
}
