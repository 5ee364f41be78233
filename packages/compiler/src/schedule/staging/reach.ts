/** Finds the tiles in which no item passes a guard such as `if (column < row)`, so that they can skip its loops. */
import { atCorner, formToExpr, subtractForms } from '../../analysis/affine.js';
import type { ItemAnalysis } from '../../loops/item-analysis.js';
import { int, op, TRUE } from '../../ir/build.js';
import { MIRRORED } from '../../ir/comparisons.js';
import type { Dimension, Expr } from '../../ir/nodes.js';
import { fitsType, isWord } from '../../ir/types.js';

/** By dimension: a tile's first and last ids, in a form that the analyses can see is uniform. */
export interface Corners {
  readonly first: readonly Expr[];
  readonly last: readonly Expr[];
}

/** Within this, a sum of ids cannot wrap round even for the items that pad a tile. */
const MAX_VALUE = 2 ** 29;

/** A test that holds if some item of the tile passes this one. It is exact for `<` and `>` between sums of ids. */
export function mayHold(condition: Expr, { first, last }: Corners, analysis: ItemAnalysis): Expr {
  if (condition.kind !== 'op' || !MIRRORED[condition.op] || !isWord(condition.args[0].type)) return TRUE;
  const [left, right] = condition.args.map((side) => analysis.affine.formOf(side));
  const isExact = [left, right].every((form) =>
    analysis.rangeOf(form, true)?.every((end) => Math.abs(end) <= MAX_VALUE && fitsType(end, condition.args[0].type)),
  );
  if (!isExact) return TRUE;
  const corner = (dimension: Dimension, isLast: boolean): Expr => (isLast ? last : first)[dimension];
  const best = atCorner(subtractForms(left, right), condition.op.startsWith('l') ? -1 : 1, corner);
  return op(condition.op, formToExpr(best), int(0));
}
