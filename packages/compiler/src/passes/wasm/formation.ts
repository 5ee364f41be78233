/** The shapes in which items run together. */
import type { BuiltinName, Dimension } from '../../ir/nodes.js';

/** The lanes of one 32-bit vector. */
export const PACK = 4;
/** A gang's items fit the bits of one word. */
export const LARGEST_GANG = 32;

/** How a gang lies in the range, or in a group. Without `across`, one item runs alone. */
export interface Spread {
  readonly id: BuiltinName;
  /** The dimensions in which its lanes and its rows differ. */
  readonly across?: Dimension;
  readonly down?: Dimension;
}

export interface Formation extends Spread {
  /** In each row; 0 for an item that runs alone. */
  readonly packs: number;
  readonly rows: number;
}

export const ALONE: Formation = { id: 'globalId', packs: 0, rows: 1 };

export function lanesOf({ packs }: Formation): number {
  return Math.max(1, packs * PACK);
}
