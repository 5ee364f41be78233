/** Runs an arm whether or not its condition holds, and keeps its results only if it does. */
import { weightOf } from '../analysis/weight.js';
import { withSafeLoads } from './item-analysis.js';
import { assign, declare, op, read, variable, when } from '../ir/build.js';
import type { Block, Expr, Stmt } from '../ir/nodes.js';
import { accessesIn, declaredBy, mapExprs, rewriteStmts, someStmt } from '../ir/walk.js';
import { carriedBy } from '../ir/loops.js';

const MAX_LIGHT_WEIGHT = 60;

export const isPlain = (stmt: Stmt): boolean =>
  stmt.kind === 'let' || (stmt.kind !== 'allocate' && declaredBy(stmt).length === 0);

/** Lets the loads of guarded taps, such as those of a filter at an image's edge, be in flight together. */
export function withoutLightBranches(block: Block): Block {
  const hasEffect = ({ kind }: Stmt): boolean => !['let', 'assign', 'if', 'check', 'comment'].includes(kind);
  return rewriteStmts(block, (stmt) => {
    if (stmt.kind !== 'if' || stmt.else.length > 0 || someStmt(stmt.then, hasEffect)) return stmt;
    if (accessesIn(stmt.then).length === 0 || weightOf(stmt.then) > MAX_LIGHT_WEIGHT) return stmt;
    const taken = variable('taken', 'bool');
    return [declare(taken, stmt.condition), ...withoutBranch(stmt.then, read(taken))];
  });
}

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
