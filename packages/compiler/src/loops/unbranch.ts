/**
 * Takes the branch out of a loop that skips one iteration, as with `if (j === i) continue`. Every iteration
 * then computes, and the skipped one keeps its old values. Without branches between them, iterations overlap.
 */
import { constantOf, linearIn, subtractForms } from '../analysis/affine.js';
import { hasLoads } from '../ir/walk.js';
import { ItemAnalysis } from './item-analysis.js';
import { weightOf } from '../analysis/weight.js';
import { isRead } from '../ir/build.js';
import type { Block, Expr } from '../ir/nodes.js';
import { isWord } from '../ir/types.js';
import { type Context, type Outcome, plural } from './context.js';
import { hasLoops } from '../ir/loops.js';
import { rewriteCounted } from './iterations.js';
import { isPlain, withoutBranch } from './without-branch.js';

/** Drivers do the same for less. */
const MIN_WEIGHT = 6;

export function unbranch(body: Block, context: Context): Outcome {
  const analysis = new ItemAnalysis(body, context);
  let count = 0;
  const rewritten = rewriteCounted(body, ({ loop, counter }) => {
    const skipsOne = (condition: Expr): boolean => {
      const closed = analysis.closed(condition, [counter]);
      if (closed?.kind !== 'op' || closed.op !== 'ne' || !isWord(closed.args[0].type) || hasLoads(closed)) return false;
      const difference = subtractForms(analysis.affine.formOf(closed.args[0]), analysis.affine.formOf(closed.args[1]));
      const line = linearIn(difference, (expr) => isRead(expr, counter));
      return !!line && !!constantOf(line.coefficient);
    };
    if (hasLoops(loop.body)) return undefined;
    const opened = loop.body.flatMap((stmt) => {
      if (stmt.kind !== 'if' || stmt.else.length > 0 || !skipsOne(stmt.condition)) return stmt;
      if (weightOf(stmt.then) < MIN_WEIGHT || !stmt.then.every(isPlain)) return stmt;
      count++;
      return withoutBranch(stmt.then, stmt.condition);
    });
    return [{ ...loop, body: opened }];
  });
  if (count === 0) return 'no loop skips much work for one value of its counter';
  return { body: rewritten, text: `${plural(count, 'skipped iteration')} computed, and then dropped` };
}
