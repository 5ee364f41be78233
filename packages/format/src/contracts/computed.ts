/** Values that are the same for all items, which the host computes for each dispatch in place of the compiled code. */
import type { InputValue, Launch } from '../formula.js';
import type { ElementType } from '../tree/nodes.js';
import type { Type } from './values.js';

/** What such a value may depend on. */
export interface Dispatch {
  readonly values: readonly InputValue[];
  readonly launch: Launch;
  readonly pass: number;
}

/** A number, as text where JSON would lose it. */
export type Literal = number | string;

/** Operands are indexes of earlier steps. */
export type ComputationStep =
  | readonly ['const', Literal]
  /** A scalar input's value, or an array input's length. */
  | readonly ['input', input: number, Type]
  | readonly ['size', dimension: number]
  | readonly ['pass']
  /** One of the integers that an entry stands for: it takes `count` values from `first`, each for `stride` entries. */
  | readonly ['key', first: number, count: number, stride: number]
  /** An entry of another table, or its first. */
  | readonly ['entry', table: Computation | readonly Literal[], index?: number]
  | readonly ['op', name: string, type: Type, from: Type, operands: readonly number[]];

/** A table, or with one entry a scalar, as plain data. The last step gives an entry's value. */
export interface Computation {
  readonly steps: readonly ComputationStep[];
  readonly entries: number;
  readonly element: ElementType;
}

/** Gives the elements in whole words, and the same array for as long as they stay the same. */
export type Computer = (dispatch: Dispatch) => Uint32Array;
