/**
 * Takes the branch out of a loop that skips one iteration, as with `if (j === i) continue`. Every iteration
 * then computes, and the skipped one keeps its old values. Without branches between them, iterations overlap.
 */
import { weightOf } from '../../../analysis/weight.js';
import { assign, op, read, when } from '../../../ir/build.js';
import type { Block, Expr, Stmt } from '../../../ir/nodes.js';
import { declaredBy, mapExprs } from '../../../ir/walk.js';
import { hasLoops, rewriteCounted } from '../../iterations.js';
import { type Context, type Outcome, plural } from './context.js';
import { carriedBy } from './speculate.js';
import { hasLoads, Survey, withSafeLoads } from './survey.js';

/** Drivers do the same for less. */
const MIN_WEIGHT = 6;

const isPlain = (stmt: Stmt): boolean =>
  stmt.kind === 'let' || (stmt.kind !== 'allocate' && declaredBy(stmt).length === 0);

/** Does what `if (condition) arm` does, with few branches or none. `condition` must hold still while the arm runs. */
export function withoutBranch(arm: Block, condition: Expr): Block {
  if (!arm.every(isPlain)) return [when(condition, arm)];
  const kept = new Set(carriedBy(arm));
  return arm.map((stmt): Stmt => {
    if (stmt.kind !== 'let' && stmt.kind !== 'assign') return when(condition, [stmt]);
    if (stmt.kind === 'let' || !kept.has(stmt.variable)) return mapExprs(stmt, withSafeLoads);
    return assign(stmt.variable, op('select', condition, withSafeLoads(stmt.value), read(stmt.variable)));
  });
}

export function unbranch(body: Block, context: Context): Outcome {
  const survey = new Survey(body, context);
  let count = 0;
  const rewritten = rewriteCounted(body, ({ loop, counter }) => {
    const skipsOne = (condition: Expr): boolean => {
      const closed = survey.closed(condition, [counter]);
      const isTest = closed?.kind === 'op' && closed.op === 'ne' && closed.args[0].type === 'i32';
      return isTest && !hasLoads(closed) && closed.args.some((arg) => arg.kind === 'variable');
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
