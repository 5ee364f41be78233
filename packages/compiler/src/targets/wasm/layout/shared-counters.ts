/**
 * Items that leave a loop one by one, and read its counter afterwards, each need their own. Inside the loop they still
 * agree on it. So the loop gets a second counter, a scalar, for its test and its indexes.
 */
import { declare, read } from '../../../ir/build.js';
import { cloneBlock } from '../../../ir/clone.js';
import { bodyWithoutContinue, hasLoops } from '../../../ir/loops.js';
import type { Block, Expr, Loop } from '../../../ir/nodes.js';
import { rewriteCounted } from '../../../loops/iterations.js';
import { Divergence } from './divergence.js';
import type { Spread } from './gang-shape.js';
import { isUniform } from './shapes.js';

export function shareCounters(body: Block, spread: Spread): Block {
  if (!hasLoops(body)) return body;
  const divergence = new Divergence(body, spread);
  const isShared = (expr: Expr): boolean => isUniform(divergence.ofExpr(expr));
  return rewriteCounted(body, ({ loop, counter, from, to }) => {
    if (isShared(read(counter)) || !isShared(from) || !isShared(to)) return undefined;
    const shared = { ...counter };
    const [copy] = cloneBlock([loop], undefined, new Map([[counter, shared]])) as Loop[];
    return [declare(shared, from), { ...copy, body: [...bodyWithoutContinue(copy), ...loop.update] }];
  });
}
