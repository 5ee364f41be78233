import { includes, MemoryIndex } from './memory-index.js';
import type { Memory } from './task.js';

interface Failure {
  readonly memory: Memory;
  readonly error: unknown;
  /** The number of the last task that was queued before the caller could know of it. */
  readonly until: number;
}

/** The memory that failed tasks have left unspecified. */
export class Failures {
  readonly #index = new MemoryIndex<Failure>();
  /** Once the queue is past this task, `forgetBefore` has something to drop. */
  #nextSweep = 0;

  get isEmpty(): boolean {
    return this.#index.items.size === 0;
  }

  add(memory: Memory, error: unknown, until: number): void {
    this.remove(memory, until);
    this.#index.add({ memory, error, until });
  }

  /** The failure that the task with this number would build on by reading `read`. */
  find(read: readonly Memory[], number: number): { error: unknown } | undefined {
    for (const memory of read) {
      for (const { error, until } of this.#index.touching(memory)) if (number <= until) return { error };
    }
    return undefined;
  }

  /** Drops the failures inside some memory that reach no further than `until`. */
  remove(memory: Memory, until = Infinity): void {
    if (this.isEmpty) return;
    for (const failure of this.#index.touching(memory)) {
      if (failure.until <= until && includes(memory, failure.memory)) this.#index.delete(failure);
    }
  }

  /** Drops the failures that can reach no task from this number on. */
  forgetBefore(number: number): void {
    if (number <= this.#nextSweep) return;
    for (const failure of this.#index.items.keys()) {
      if (failure.until < number) this.#index.delete(failure);
      else this.#nextSweep = Math.max(this.#nextSweep, failure.until);
    }
  }
}
