/** The shapes in which items run together. */
import type { Schedule } from '../../../../../format/src/contracts/schedule.js';
import { PACK } from '../../../../../format/src/contracts/wasm.js';
import type { BuiltinName, Dimension } from '../../../ir/nodes.js';

/** How a gang lies in the range, or in a group. Without `across`, one item runs alone. */
export interface Spread {
  readonly id: BuiltinName;
  /** The dimensions in which its lanes and its rows differ. */
  readonly across?: Dimension;
  readonly down?: Dimension;
}

export interface GangShape extends Spread {
  /** In each row; 0 for an item that runs alone. */
  readonly packs: number;
  readonly rows: number;
}

export const ALONE: GangShape = { id: 'globalId', packs: 0, rows: 1 };

export function lanesOf({ packs }: GangShape): number {
  return Math.max(1, packs * PACK);
}

/** A schedule's own gang, and then ever smaller ones down to `ALONE`. Each takes the items that the one before leaves over. */
export function gangsOf({ range: [across, down] }: Schedule, id: BuiltinName): GangShape[] {
  if (across.lanes === 1) return [ALONE];
  const single: GangShape = { id, across: across.dimension, packs: 1, rows: 1 };
  const wide = { ...single, packs: across.lanes / PACK };
  if (down.lanes > 1) return [{ ...wide, down: down.dimension, rows: down.lanes }, single, ALONE];
  return wide.packs > 1 ? [wide, single, ALONE] : [single, ALONE];
}
