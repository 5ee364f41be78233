/** Arrays as a call found them. A later `put` or `release` changes the registry at once, so it is no guide at the call's turn. */
import { ARRAY_TYPES, elementOf } from '../memory/arrays.js';
import type { ResidentArray } from '../memory/registry.js';
import { bringToHost } from '../memory/transfer.js';
import type { Task } from '../queue/task.js';
import { hostView } from '../residents/host-view.js';
import type { NumberArray } from '../types.js';

export interface Held {
  readonly array: NumberArray;
  readonly resident: ResidentArray | undefined;
}

/** Elements from `start` to `end`, which may lie outside the array. */
export function partOf(held: Held, start: number, end: number): Held {
  const { array, resident } = held;
  if (start === 0 && end === array.length) return held;
  const offset = array.byteOffset + start * array.BYTES_PER_ELEMENT;
  return { array: new ARRAY_TYPES[elementOf(array)!](array.buffer, offset, end - start), resident };
}

/** A task that works on the current contents of some arrays, on this thread. It may write all but those in `read`. */
export function onHost<T>(
  written: readonly Held[],
  read: readonly Held[],
  work: (contents: (held: Held) => NumberArray) => T,
): Task<T> {
  const run = (): T => {
    for (const { resident } of written) if (resident) resident.newest = 'host';
    return work(({ array, resident }) => hostView(array, resident));
  };
  return { run: () => bringToHost([...written, ...read].map(({ resident }) => resident))?.then(run) ?? run() };
}

/** Adds one adjoint to another, and clears it. */
export function move(to: NumberArray, from: NumberArray): void {
  for (let i = 0; i < from.length; i++) {
    to[i] += from[i];
    from[i] = 0;
  }
}
