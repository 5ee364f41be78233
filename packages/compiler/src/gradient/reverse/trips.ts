/** The reverse of a loop numbers its iterations in 32 bits. One that only its data ends must not pass that in silence. */
import { assign, declare, int, op, read, variable } from '../../ir/build.js';
import type { Block, Loop } from '../../ir/nodes.js';
import { rewriteStmts } from '../../ir/walk.js';
import { withLabel } from './jumps.js';

const TOO_MANY = 2 ** 31 - 2;
const what = `a loop or a recursion takes ${TOO_MANY} steps or more. Its gradient needs fewer, so make it a nest of loops.`;

export const asUnbounded = (loop: Loop): Loop => withLabel(loop, { isUnbounded: true });

/** This comes last, since a check would keep a loop that nothing else needs. */
export function withTripChecks(body: Block): Block {
  return rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'loop' || !('isUnbounded' in stmt.label) || !stmt.at) return stmt;
    const trips = variable('trips', 'i32', true);
    const count = assign(trips, op('min', op('add', read(trips), int(1)), int(TOO_MANY)));
    const condition = op('lt', read(trips), int(TOO_MANY));
    return [
      declare(trips, int(0)),
      { ...stmt, body: [count, ...stmt.body] },
      { kind: 'check', condition, fault: { code: 'overflow', what }, at: stmt.at },
    ];
  });
}
