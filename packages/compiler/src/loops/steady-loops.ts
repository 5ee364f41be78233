/** Finds the loops that have one length for all the items of a tile, and that most items reach. */
import type { Survey } from '../analysis/survey.js';
import type { Block, Expr, Variable } from '../ir/nodes.js';
import { type Counted, hasLoops, jumpsOut, runsToEnd } from './iterations.js';

export interface SteadyLoop extends Counted {
  /** The counters of the steady loops around it. */
  readonly outer: readonly Variable[];
}

/** Whether at least half of the items seem to take this way. Otherwise speculation would mostly be waste. */
function isUsual(condition: Expr, outcome: 0 | 1, survey: Survey): boolean {
  const closed = survey.closed(condition);
  const samples = closed ? survey.sample(closed) : [];
  return samples.length > 0 && 2 * samples.filter((value) => value === outcome).length >= samples.length;
}

/** The loops that all items of a tile can run in step, once `speculate` has cleared the way. */
export function steadyLoops(survey: Survey, block = survey.body, outer: readonly Variable[] = []): SteadyLoop[] {
  return block.flatMap((stmt) => {
    if (stmt.kind === 'if') {
      const uniform = survey.isUniform(stmt.condition, outer);
      const arm = (body: Block, outcome: 0 | 1): SteadyLoop[] =>
        hasLoops(body) && (uniform || isUsual(stmt.condition, outcome, survey)) ? steadyLoops(survey, body, outer) : [];
      return [...arm(stmt.then, 1), ...arm(stmt.else, 0)];
    }
    const counted = stmt.kind === 'loop' && survey.loops.get(stmt.label);
    if (!counted || !runsToEnd(stmt) || ![counted.from, counted.to].every((bound) => survey.isUniform(bound, outer))) {
      return [];
    }
    const inner = jumpsOut(stmt.body) ? [] : steadyLoops(survey, stmt.body, [...outer, counted.counter]);
    return [{ ...counted, outer }, ...inner];
  });
}
