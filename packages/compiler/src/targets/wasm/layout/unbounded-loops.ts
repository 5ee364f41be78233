/** Finds the loops that must poll for an abort: all but those that are sure to end within milliseconds. */
import { mostTrips } from '../../../ir/loops.js';
import type { Block, Label } from '../../../ir/nodes.js';
import { blocksOf, visitExprs } from '../../../ir/walk.js';

const MOST_UNWATCHED_ROUNDS = 2 ** 17;

/** Gives each with the fuel that a round of it uses, which is about its operations, or 0 unless `usesFuel`. */
export function unboundedLoops(body: Block, usesFuel = false): Map<Label, number> {
  const loops = new Map<Label, number>();

  /** Gives the most rounds of inner loops that the block can run without polling. */
  function visit(block: Block): number {
    return block.reduce((most, stmt) => {
      const inside = Math.max(1, ...blocksOf(stmt).map(visit));
      const trips = mostTrips(stmt);
      const rounds = inside * Math.max(1, trips);
      if (stmt.kind !== 'loop' || rounds <= MOST_UNWATCHED_ROUNDS) return Math.max(most, rounds);
      let fuel = 0;
      if (usesFuel) visitExprs([stmt], () => (fuel += inside));
      loops.set(stmt.label, fuel);
      return Math.max(most, inside);
    }, 1);
  }

  visit(body);
  return loops;
}
