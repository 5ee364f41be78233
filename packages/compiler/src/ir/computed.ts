/** Params and constant arrays that stand for no input: the host computes them. Only a target's addressing treats them differently. */
import type { Computation } from '../../../format/src/contracts/computed.js';
import type { Expr, IrArray } from './nodes.js';

/** Its `input` is negative, and serves only to tell one from another. Its computation's element is `f64`. */
export type ComputedParam = Extract<Expr, { kind: 'param' }> & { readonly computation: Computation };

export interface ComputedArray extends IrArray {
  readonly computation: Computation;
}

export const isComputedParam = (expr: Expr): expr is ComputedParam => 'computation' in expr;
export const isComputedArray = (array: IrArray): array is ComputedArray => 'computation' in array;
