/** Failures of a processor, after which another may finish the call. */
import type { Launch } from '../../../format/src/formula.js';
import { readsInput, writesInput } from '../call/call.js';
import { asClause } from '../call/report.js';
import { KernelError } from '../errors.js';
import { overlaps } from '../memory/arrays.js';
import { arraysWhere } from '../residents/of-call.js';
import type { Backend } from '../types.js';
import type { Call } from './engine.js';

/** Whether the processor failed, rather than the kernel. */
export function isEngineFailure(error: unknown): error is KernelError {
  const codes = ['unavailable', 'unsupported', 'out-of-memory', 'device-lost'];
  return error instanceof KernelError && codes.includes(error.code);
}

const remainders = new WeakMap<Error, Launch>();

/**
 * For an engine whose device or thread has failed: promises that the call's plain arrays hold the
 * results of every item outside `rest` and nothing of those inside it, so `auto` can finish elsewhere.
 */
export function resumable<E extends Error>(error: E, rest: Launch): E {
  remainders.set(error, rest);
  return error;
}

export function remainderOf(error: Error): Launch | undefined {
  return remainders.get(error);
}

/** Whether a call writes nothing that it reads, so that its items may run twice. */
export function canRepeat(call: Call): boolean {
  const read = arraysWhere(readsInput, call);
  return !arraysWhere(writesInput, call).some((written) => read.some((array) => overlaps(array, written)));
}

/** The note for a call that another back end has finished. */
export function whyAgain(failed: Backend, error: Error): string {
  return `it ran again after ${failed} failed (${asClause(error.message)})`;
}
