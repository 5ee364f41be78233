/** The terms in which compiled code reports to the runtime, on every target. */
import type { Tabled } from '../tree/nodes.js';

/** An `i64` always lies within ±(2^53 − 1) unless a check has failed, so a double can hold it. */
export type Type = 'bool' | 'i32' | 'u32' | 'i64' | 'f32' | 'f64';

/** A place in the user's source. `caller` is the call that was inlined to reach it. */
export interface Site {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The function that holds this place. */
  readonly function: string;
  readonly caller?: Site;
}

export type Fault =
  | { readonly code: 'out-of-bounds'; readonly array: string }
  | { readonly code: 'divergent-barrier' }
  /** The source's own `throw`. `what` is a `Thrown` as JSON text, and the check's values fill it in. */
  | { readonly code: 'thrown'; readonly what: string }
  /** Another item touches the element, perhaps at `other`. Without that, a total has an operand for which order matters. */
  | { readonly code: 'race'; readonly array: string; readonly other?: Site }
  /** `what` completes "overflow: …", such as "a product does not fit in 32 bits". A second sentence gives its own cure. */
  | { readonly code: 'overflow'; readonly what: string };

/** Starts the `what` of the `overflow` of a recursion's stack. */
export const TOO_DEEP = 'recursion goes more than';
/** And of a private list's. */
export const TOO_LONG = 'a list grows past';

/** The most numbers that a `throw` can take into its error. */
export const MOST_THROWN_VALUES = 8;

/** Text: a constant, or all the strings of an input, end to end. */
export type ThrownText = string | ({ readonly input: number } & Tabled);

/** A piece of an error's argument: text, a part of one of some texts, or one of the check's values. */
export type ThrownPart =
  | ThrownText
  /** The numbers are those of values. `tag` gives the key of the text. */
  | {
      readonly texts: Readonly<Record<number, ThrownText>>;
      readonly tag?: number;
      readonly from: number;
      readonly length: number;
    }
  | { readonly value: number; readonly as?: 'boolean' | 'character' | readonly [method: string, digits?: number] };

export interface Thrown {
  /** The root that makes the error, by `new` or by a plain call. Without one, the first argument is thrown itself. */
  readonly maker?: { readonly root: number; readonly isNew: boolean };
  /** An argument is its parts joined, or with one part, that. */
  readonly args: readonly (readonly ThrownPart[])[];
}

/** The `what` of the `overflow` with which a loop stops, in a program that was asked for `mostIterations`. */
export const LOOP_LIMIT =
  'a loop ran for too long for its call to stay open to an abort. Check that it ends, or pass no signal.';
