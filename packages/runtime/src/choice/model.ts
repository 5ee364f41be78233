/** Predicts the steady time of some work on a processor, from its rates. */
import { operationsOn } from '../call/counts.js';
import { ratesOf, threads, type Processor } from './rates.js';
import type { Work } from './work.js';

/** In milliseconds. Memory and arithmetic overlap, so only the larger of the two counts. */
export interface Parts {
  readonly overhead: number;
  readonly copies: number;
  readonly memory: number;
  readonly arithmetic: number;
}

/** Waking the threads, and waiting for the last of them. */
const WAKE_MS = 0.04;
/** One dispatch within a submit, and one call within a batch. */
const GPU_PASS_MS = 0.004;
const GPU_QUEUED_MS = 0.008;
/** A GPU runs one item alone more slowly than a CPU does. */
const GPU_LONE_OPERATION_MS = 1.5e-6;

export function predict(processor: Processor, work: Work): Parts {
  const rates = ratesOf(processor);
  const { items, passes } = work;
  const operations = operationsOn(processor, work.counts);
  const memory = passes * work.memoryBytes * rates.memory;
  const arithmetic = passes * items * operations * rates.operation;
  switch (processor) {
    case 'js':
      return { overhead: rates.call * passes, copies: 0, memory, arithmetic };
    case 'wasm': {
      const copies = work.wasmBytes * rates.copy;
      const alone = {
        overhead: rates.call,
        copies,
        memory: memory * Math.sqrt(threads),
        arithmetic: arithmetic * threads,
      };
      const overhead = rates.call + passes * WAKE_MS;
      const spread = { overhead, copies, memory, arithmetic: arithmetic * Math.max(1, threads / items) };
      return totalOf(alone) < totalOf(spread) ? alone : spread;
    }
    case 'gpu': {
      const lone = passes * operations * GPU_LONE_OPERATION_MS;
      const overhead = (work.isQueued ? GPU_QUEUED_MS : rates.call) + (passes - 1) * GPU_PASS_MS;
      return { overhead, copies: work.gpuBytes * rates.copy, memory, arithmetic: Math.max(arithmetic, lone) };
    }
  }
}

/** `scale` corrects the count of operations, for loops whose length was a guess. */
export function totalOf({ overhead, copies, memory, arithmetic }: Parts, scale = 1): number {
  return overhead + copies + Math.max(memory, arithmetic * scale);
}

/** The least time that is plausible. Overheads are well known, and what caches and compilers make of a loop is not. */
export function bestCaseOf({ overhead, copies, memory, arithmetic }: Parts, scale = 1): number {
  return 0.6 * overhead + 0.5 * copies + 0.25 * Math.max(memory / 2, arithmetic * scale);
}
