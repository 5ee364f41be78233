/** What the analysis of shared elements tells the runtime about one call. */
import type { FormulaStep, InputValue, Launch, Triple } from '../formula.js';
import type { Site } from './values.js';

/** In a descriptor. Most calls need nothing more, and so no compiler. */
export interface SharingSummary {
  /** The step `holds` gives 1 where the items may run at once, if no two arrays share memory. */
  steps: FormulaStep[];
  holds: number;
  /** Inputs that may all be one array, where the step `areAligned` gives 1. */
  aligned: number[];
  areAligned: number;
  /** Some stores became atomics, which is known to be right only for the likeliest kinds. */
  hasTotals?: true;
}

export interface Touch {
  readonly array: string;
  readonly index: number;
  readonly item: Triple;
  readonly site: Site;
  readonly writes: boolean;
}

/** Two items that reach one element, with nothing to order them. */
export interface Conflict {
  readonly write: Touch;
  readonly other: Touch;
}

/** One stretch of memory that needs `words` stamps for each cell. */
export interface Stamped {
  readonly inputs: readonly number[];
  readonly cellBytes: number;
  readonly words: number;
}

/** How a kernel's code is rewritten for a call, as plain data. Calls that need the same rewrite get the same object. */
export interface Treatment {
  /** The totals that become atomics, and the pairs of accesses that are checked, as the analysis numbers them. */
  readonly atomics: readonly number[];
  readonly contested: readonly {
    readonly inputs: readonly number[];
    readonly pairs: readonly (readonly [number, number])[];
  }[];
  /** It may fault with `race`. */
  readonly isChecked: boolean;
  readonly stamped: readonly Stamped[];
}

/** Where items accumulate into an input together, and where they touch it in other ways. */
export interface Accumulated {
  readonly input: number;
  readonly sites: readonly Site[];
  readonly others: readonly Site[];
}

/** What decides a call's verdict. */
export interface Situation {
  readonly values: readonly InputValue[];
  readonly launch: Launch;
  /** Each has several inputs whose arrays overlap, and where each of those starts, in bytes. */
  readonly memories: readonly ReadonlyMap<number, number>[];
  /** The inputs with rows that overlap. */
  readonly tangled: readonly number[];
}

export interface Verdict {
  /** Set if the items must run in order. */
  readonly conflict?: Conflict;
  /** Set if the code that a build assumes will not do. */
  readonly treatment?: Treatment;
  /** Whether items may meet in an element in a way that shows their order. */
  readonly mayConflict: boolean;
  readonly totals: readonly Accumulated[];
}

/** A stamp has room to tell this many passes apart. */
export const MOST_EPOCHS = 255;

/**
 * The inputs that follow a kernel's own where it has stamps: the stamps, the passes that they have served, the
 * id of this dispatch's first pass, and for each input, the place of its first stamp.
 */
export function hiddenInputs(own: number): Record<'stamps' | 'epoch' | 'firstPass' | 'bases', number> {
  return { stamps: own, epoch: own + 1, firstPass: own + 2, bases: own + 3 };
}
