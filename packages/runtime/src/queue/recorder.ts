/** While `gradient` runs its callback, tasks go to it in place of the queue. */
import type { Meaning } from '../gradient/operations.js';
import type { Memory, Task } from './task.js';

export interface Recorder {
  /** The tasks of one operation come with the same `isScratch`. */
  add<T>(task: Task<T>, isScratch?: (memory: Memory) => boolean): Promise<T>;
  /** A call was refused. */
  refuse(error: unknown): Promise<never>;
  /** The tasks that `queueAll` adds compute this together. */
  group(meaning: Meaning, queueAll: () => void): void;
}

export let recorder: Recorder | undefined;

export function setRecorder(next: Recorder | undefined): void {
  recorder = next;
}
