/** Makes loops stop by themselves, for a call that may be aborted where nothing can interrupt it. */
import { LOOP_LIMIT } from '../../../format/src/contracts/values.js';
import { assign, declare, int, op, read, variable } from '../ir/build.js';
import type { Block, IrKernel } from '../ir/nodes.js';
import { rewriteStmts } from '../ir/walk.js';

/** Each loop has a counter of its own, which is uniform wherever the loop is, so barriers stay legal. */
export function limitLoops(kernel: IrKernel, most: number | undefined): IrKernel {
  if (!most) return kernel;
  const body = rewriteStmts(kernel.body, (stmt) => {
    if (stmt.kind !== 'loop' || stmt.count || !stmt.at) return stmt;
    const left = variable('iterationsLeft', 'i32', true);
    const spend: Block = [
      assign(left, op('sub', read(left), int(1))),
      {
        kind: 'check',
        condition: op('ge', read(left), int(0)),
        fault: { code: 'overflow', what: LOOP_LIMIT },
        at: stmt.at,
      },
    ];
    return [declare(left, int(most)), { ...stmt, body: [...spend, ...stmt.body] }];
  });
  return { ...kernel, body };
}
