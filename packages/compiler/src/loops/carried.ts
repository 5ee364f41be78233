/** What a block does that the code around it can see. */
import type { Block, Stmt, Variable } from '../ir/nodes.js';
import { assignedIn, declaredBy, someStmt, visitStmts } from '../ir/walk.js';

const HARMLESS: ReadonlySet<Stmt['kind']> = new Set(['let', 'assign', 'if', 'block', 'break', 'continue', 'comment']);

/** Whether the code does nothing but compute and jump, with no loop. */
export function onlyComputes(block: Block): boolean {
  return !someStmt(block, ({ kind }) => !HARMLESS.has(kind));
}

/** The variables from outside that a block assigns. */
export function carriedBy(block: Block): Variable[] {
  const assigned = assignedIn(block);
  visitStmts(block, (stmt) => declaredBy(stmt).forEach((declared) => assigned.delete(declared)));
  return [...assigned];
}
