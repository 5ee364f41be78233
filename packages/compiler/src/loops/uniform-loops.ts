/** Finds the loops that have one length for all the items of a tile, and that most items reach. */
import type { ItemAnalysis } from './item-analysis.js';
import type { Block, Expr, Variable } from '../ir/nodes.js';
import type { Counted } from './iterations.js';
import { hasLoops, jumpsOut, runsToEnd } from '../ir/loops.js';

export interface UniformLoop extends Counted {
  /** The counters of the uniform loops around it. */
  readonly outer: readonly Variable[];
}

/** Whether at least half of the items seem to take this way. Otherwise speculation would mostly be waste. */
function isUsual(condition: Expr, outcome: 0 | 1, analysis: ItemAnalysis): boolean {
  const closed = analysis.closed(condition);
  const samples = closed ? analysis.sample(closed) : [];
  return samples.length > 0 && 2 * samples.filter((value) => value === outcome).length >= samples.length;
}

/** The loops that all items of a tile can run in step, once `speculate` has cleared the way. */
export function uniformLoops(
  analysis: ItemAnalysis,
  block = analysis.body,
  outer: readonly Variable[] = [],
): UniformLoop[] {
  return block.flatMap((stmt) => {
    if (stmt.kind === 'if') {
      const uniform = analysis.isUniform(stmt.condition, outer);
      const arm = (body: Block, outcome: 0 | 1): UniformLoop[] =>
        hasLoops(body) && (uniform || isUsual(stmt.condition, outcome, analysis))
          ? uniformLoops(analysis, body, outer)
          : [];
      return [...arm(stmt.then, 1), ...arm(stmt.else, 0)];
    }
    const counted = stmt.kind === 'loop' && analysis.loops.get(stmt.label);
    if (
      !counted ||
      !runsToEnd(stmt) ||
      ![counted.from, counted.to].every((bound) => analysis.isUniform(bound, outer))
    ) {
      return [];
    }
    const inner = jumpsOut(stmt.body) ? [] : uniformLoops(analysis, stmt.body, [...outer, counted.counter]);
    return [{ ...counted, outer }, ...inner];
  });
}
