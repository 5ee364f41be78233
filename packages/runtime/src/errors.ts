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
