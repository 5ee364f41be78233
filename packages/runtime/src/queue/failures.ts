import { covers, overlaps } from '../memory/arrays.js';
import type { Memory } from './task.js';

interface Failure {
  readonly memory: Memory;
  readonly error: unknown;
  /** The number of the last task that was queued before the caller could know of it. */
  readonly until: number;
}

export function keyOf(memory: Memory): object {
  return ArrayBuffer.isView(memory) ? memory.buffer : memory;
}

export function touches(a: Memory, b: Memory): boolean {
  return ArrayBuffer.isView(a) && ArrayBuffer.isView(b) ? overlaps(a, b) : a === b;
}

/** For memory with one key. */
export function includes(outer: Memory, inner: Memory): boolean {
  return outer === inner || covers(outer as ArrayBufferView, inner as ArrayBufferView);
}

/** The memory that failed tasks have left unspecified. */
export class Failures {
  readonly #byMemory = new Map<object, Failure[]>();
  /** Once the queue is past this task, `forgetBefore` has something to drop. */
  #nextSweep = 0;

  get isEmpty(): boolean {
    return this.#byMemory.size === 0;
  }

  add(memory: Memory, error: unknown, until: number): void {
    const isReplaced = (failure: Failure): boolean => failure.until <= until && includes(memory, failure.memory);
    const others = this.#byMemory.get(keyOf(memory))?.filter((failure) => !isReplaced(failure)) ?? [];
    this.#byMemory.set(keyOf(memory), [...others, { memory, error, until }]);
  }

  /** The failure that the task with this number would build on by reading `read`. */
  find(read: readonly Memory[], number: number): { error: unknown } | undefined {
    for (const memory of read) {
      for (const { memory: spoiled, error, until } of this.#byMemory.get(keyOf(memory)) ?? []) {
        if (number <= until && touches(memory, spoiled)) return { error };
      }
    }
    return undefined;
  }

  remove(rewritten: ArrayBufferView): void {
    const left = this.#byMemory.get(rewritten.buffer)?.filter(({ memory }) => !includes(rewritten, memory));
    if (left) this.#byMemory.set(rewritten.buffer, left);
  }

  /** Drops the failures that can reach no task from this number on. */
  forgetBefore(number: number): void {
    if (number <= this.#nextSweep) return;
    for (const [key, failures] of this.#byMemory) {
      const left = failures.filter(({ until }) => until >= number);
      for (const { until } of left) this.#nextSweep = Math.max(this.#nextSweep, until);
      if (left.length > 0) this.#byMemory.set(key, left);
      else this.#byMemory.delete(key);
    }
  }
}
