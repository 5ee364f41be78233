/** Tells the tiles in which no item passes a guard such as `if (column < row)`, so that they can skip its loops. */
import { TRUE } from '../../ir/build.js';
import { MIRRORED } from '../../ir/comparisons.js';
import type { Expr } from '../../ir/nodes.js';

/** By dimension: a tile's first and last ids, spelled so that they show to be the same for all its threads. */
export interface Corners {
  readonly first: readonly Expr[];
  readonly last: readonly Expr[];
}

/** A test that holds if some item of the tile passes this one. It is sharp for an order between ids and constants. */
export function mayHold(condition: Expr, { first, last }: Corners): Expr {
  if (condition.kind !== 'op' || !MIRRORED[condition.op] || condition.args[0].type !== 'i32') return TRUE;
  const favoured = condition.op.startsWith('l') ? [first, last] : [last, first];
  const args = condition.args.flatMap((side, i) => {
    if (side.kind === 'const') return side;
    return side.kind === 'builtin' && side.name === 'globalId' ? favoured[i][side.dimension] : [];
  });
  return args.length === 2 ? { ...condition, args } : TRUE;
}
