/** What the parts of `fft` are told. */
import type { FloatArray } from '../arguments.js';
import type { FloatType } from './roots.js';

/** What all the steps of one call share. */
export interface Transform {
  /** Of the roots, and of all partial results. */
  readonly Type: FloatType;
  readonly inverse: boolean;
  readonly usesGroups: boolean;
  /** Scratch memory for one pass to leave to the next: the same array for the same arguments. */
  readonly spare: (length: number, turn: number) => FloatArray;
}

/** The data as `batch` × `length` × `inner` complex numbers, to be transformed along the middle. */
export interface Axis {
  readonly batch: number;
  readonly length: number;
  readonly inner: number;
}
