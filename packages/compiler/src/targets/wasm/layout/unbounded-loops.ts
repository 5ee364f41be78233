/** Finds the loops that must poll for an abort: all but those that are sure to end within milliseconds. */
import { mostTrips } from '../../../ir/loops.js';
import type { Block, Label } from '../../../ir/nodes.js';
import { blocksOf } from '../../../ir/walk.js';

const MOST_UNWATCHED_ROUNDS = 2 ** 17;

export function unboundedLoops(body: Block): Set<Label> {
  const labels = new Set<Label>();

  /** Gives the most rounds of inner loops that the block can run without polling. */
  function visit(block: Block): number {
    return block.reduce((most, stmt) => {
      const inside = Math.max(1, ...blocksOf(stmt).map(visit));
      const trips = mostTrips(stmt);
      const rounds = inside * Math.max(1, trips);
      if (stmt.kind !== 'loop' || rounds <= MOST_UNWATCHED_ROUNDS) return Math.max(most, rounds);
      labels.add(stmt.label);
      return Math.max(most, inside);
    }, 1);
  }

  visit(body);
  return labels;
}
