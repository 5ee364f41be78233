import type { Launch } from '../../format/src/formula.js';

export type KernelErrorCode =
  | 'out-of-bounds'
  | 'overflow'
  | 'race'
  | 'thrown'
  | 'divergent-barrier'
  | 'bad-range'
  | 'bad-field'
  | 'bad-option'
  | 'bad-descriptor'
  | 'disposed'
  | 'unsupported'
  | 'unavailable'
  | 'out-of-memory'
  | 'device-lost';

export interface ErrorDetails {
  file?: string;
  line?: number;
  array?: string;
  index?: number;
  item?: readonly number[];
  cause?: unknown;
}

export class KernelError extends Error {
  override readonly name = 'KernelError';
  readonly code: KernelErrorCode;
  /** Where in the user's source, for a fault that has a place. */
  declare readonly file?: string;
  declare readonly line?: number;
  declare readonly array?: string;
  declare readonly index?: number;
  declare readonly item?: readonly number[];

  constructor(code: KernelErrorCode, message: string, { cause, ...details }: ErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    Object.assign(this, details);
  }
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
