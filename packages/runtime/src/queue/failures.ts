import { overlaps } from '../memory/arrays.js';

/** A typed array, which stands for its bytes, or a list. */
export type Memory = object;

interface Failure {
  readonly memory: Memory;
  readonly error: unknown;
  /** The number of the last task that was queued before the caller could know of it. */
  readonly until: number;
}

function keyOf(memory: Memory): object {
  return ArrayBuffer.isView(memory) ? memory.buffer : memory;
}

export function touches(a: Memory, b: Memory): boolean {
  return ArrayBuffer.isView(a) && ArrayBuffer.isView(b) ? overlaps(a, b) : a === b;
}

function covers(outer: ArrayBufferView, inner: ArrayBufferView): boolean {
  return (
    outer.byteOffset <= inner.byteOffset && outer.byteOffset + outer.byteLength >= inner.byteOffset + inner.byteLength
  );
}

/** The memory that failed tasks have left unspecified. */
export class Failures {
  readonly #byMemory = new Map<object, Failure[]>();

  get isEmpty(): boolean {
    return this.#byMemory.size === 0;
  }

  add(written: readonly Memory[], error: unknown, until: number): void {
    for (const memory of written) {
      const others = this.#byMemory.get(keyOf(memory))?.filter((failure) => failure.memory !== memory) ?? [];
      this.#byMemory.set(keyOf(memory), [...others, { memory, error, until }]);
    }
  }

  /** The failure that the task with this number would build on by reading `read`. */
  find(read: readonly Memory[], number: number): { error: unknown } | undefined {
    for (const memory of read) {
      for (const { memory: spoiled, error, until } of this.#byMemory.get(keyOf(memory)) ?? []) {
        if (touches(memory, spoiled) && number <= until) return { error };
      }
    }
    return undefined;
  }

  remove(rewritten: ArrayBufferView): void {
    const left = this.#byMemory.get(rewritten.buffer)?.filter(({ memory }) => !covers(rewritten, memory as Uint8Array));
    if (left) this.#byMemory.set(rewritten.buffer, left);
  }

  clear(): void {
    if (!this.isEmpty) this.#byMemory.clear();
  }
}
