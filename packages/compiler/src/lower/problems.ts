import type { Site } from '../ir/nodes.js';

/** Why a well-formed tree cannot be lowered, or deserves a warning. The diagnostics catalogue has the words. */
export type ProblemReason =
  /** A function that calls itself does what `subject` says. */
  | 'recursion'
  /** A private array's length depends on the item or on data. */
  | 'dynamic-allocation'
  /** A write to `subject`: a scalar field, a captured variable, a settings object or a constant table. */
  | 'writes-host'
  /** The function to call is not known at build time. */
  | 'unknown-callee'
  /** `subject` ("an object", "an array", "a function", "undefined") stands where a number must. */
  | 'not-a-number'
  /** One variable or result holds different sorts of value; `subject` names the two. */
  | 'mixed-values'
  /** The value has no property or element `subject`. */
  | 'unknown-property'
  /** A string is joined, or stands where a number must. */
  | 'string'
  | 'null-or-undefined'
  /** The method `subject` is used as a value. */
  | 'escaping-this'
  /** Code that the front end could not convert is reached. `subject` is the number of its finding. */
  | 'refused'
  /** `subject` is a sentence on why an array cannot change its length. */
  | 'growing-array'
  /** `subject`, which is not an array, is indexed. */
  | 'not-an-array'
  /** An assignment to `subject`: a whole record or row of the host's. */
  | 'replaces-record'
  /** `subject` is a sentence on what is wrong with a builtin's arguments. */
  | 'bad-argument'
  /** `subject` is a sentence that names the limit that was passed. */
  | 'too-large'
  /** A warning: items depend on each other. `subject` is a sentence that says where. */
  | 'shared-write';

export interface Problem {
  readonly reason: ProblemReason;
  readonly subject?: string;
  readonly site: Site;
}
