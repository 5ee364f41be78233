/** The user's own arrays that unfinished tasks will write. A `put` of such an array means the contents after them. */
import { overlaps } from '../memory/arrays.js';
import { trackTasks } from './queue.js';

export interface Write {
  readonly array: ArrayBufferView;
  readonly followers: (() => void)[];
}

/** The latest write of each array. Tasks end in order, so the earlier ones do not matter. */
const byBuffer = new WeakMap<ArrayBufferLike, Map<ArrayBufferView, Write>>();

/** `isFirst` says that it comes before all that have begun. */
export function beginWrite(array: ArrayBufferView, isFirst: boolean): Write {
  const write: Write = { array, followers: [] };
  const { buffer } = array;
  let latest = byBuffer.get(buffer);
  if (!latest) byBuffer.set(buffer, (latest = new Map()));
  if (!isFirst || !latest.has(array)) latest.set(array, write);
  return write;
}

/** It must run before the task's caller learns that it has ended, and so may change the array. */
export function endWrite(write: Write): void {
  const { array, followers } = write;
  for (const follow of followers) follow();
  const latest = byBuffer.get(array.buffer);
  if (latest?.get(array) === write) latest.delete(array);
}

/** Only resident arrays need to know, so a program that makes none pays nothing. */
export function trackWrites(): void {
  trackTasks((task, isFirst) => {
    const writes = task.plainWrites?.().map((array) => beginWrite(array, isFirst));
    return writes?.length ? () => writes.forEach(endWrite) : undefined;
  });
}

export function unfinishedWrites(array: ArrayBufferView): Write[] {
  return [...(byBuffer.get(array.buffer)?.values() ?? [])].filter((write) => overlaps(write.array, array));
}
