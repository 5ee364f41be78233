/** Runs an arm whether or not its condition holds, and keeps its results only if it does. */
import { withSafeLoads } from './item-analysis.js';
import { assign, op, read, when } from '../ir/build.js';
import type { Block, Expr, Stmt } from '../ir/nodes.js';
import { declaredBy, mapExprs } from '../ir/walk.js';
import { carriedBy } from '../ir/loops.js';

export const isPlain = (stmt: Stmt): boolean =>
  stmt.kind === 'let' || (stmt.kind !== 'allocate' && declaredBy(stmt).length === 0);

/** Does what `if (condition) arm` does, with few branches or none. `condition` must not change while the arm runs. */
export function withoutBranch(arm: Block, condition: Expr): Block {
  if (!arm.every(isPlain)) return [when(condition, arm)];
  const kept = new Set(carriedBy(arm));
  return arm.map((stmt): Stmt => {
    if (stmt.kind !== 'let' && stmt.kind !== 'assign') return when(condition, [stmt]);
    if (stmt.kind === 'let' || !kept.has(stmt.variable)) return mapExprs(stmt, withSafeLoads);
    return assign(stmt.variable, op('select', condition, withSafeLoads(stmt.value), read(stmt.variable)));
  });
}
