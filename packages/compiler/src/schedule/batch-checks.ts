/** Tests the copies of one check, for all of a thread's items, at once. Only a thread that fails goes on to record which. */
import { allOf, op, when } from '../ir/build.js';
import type { Block, Check, Stmt } from '../ir/nodes.js';
import { mapBlocks } from '../ir/walk.js';

export function batchChecks(block: Block): Block {
  const runs: (Stmt | Check[])[] = [];
  for (const stmt of block) {
    const last = runs.at(-1);
    if (stmt.kind !== 'check') runs.push(mapBlocks(stmt, batchChecks));
    else if (Array.isArray(last) && last[0].fault === stmt.fault && last[0].at === stmt.at) last.push(stmt);
    else runs.push([stmt]);
  }
  return runs.flatMap((run) =>
    Array.isArray(run) && run.length > 1 ? when(op('not', allOf(run.map(({ condition }) => condition))), run) : run,
  );
}
