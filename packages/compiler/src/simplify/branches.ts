/** The shapes of one `if`. */
import { op } from '../ir/build.js';
import type { Block, Expr, Stmt, StmtOf } from '../ir/nodes.js';
import { fold } from './fold.js';
import { alwaysJumps } from './shared.js';

export const negated = (condition: Expr): Expr => fold(op('not', condition));

/** Leaves no side empty but the second, and no `else` after a side that jumps. */
export function branch(stmt: StmtOf<'if'>): Block {
  const { condition, then, else: otherwise } = stmt;
  if (otherwise.length === 0) return then.length === 0 ? [] : [stmt];
  const inverse = (): Stmt => ({ ...stmt, condition: negated(condition), then: otherwise, else: [] });
  if (then.length === 0) return [inverse()];
  if (alwaysJumps(then)) return [{ ...stmt, else: [] }, ...otherwise];
  return alwaysJumps(otherwise) ? [inverse(), ...then] : [stmt];
}
