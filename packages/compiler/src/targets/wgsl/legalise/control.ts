/** Questions about control flow that several legalising passes ask. */
import type { Block, Label, Stmt } from '../../../ir/nodes.js';
import { someStmt } from '../../../ir/walk.js';

export const leave = (label: Label): Stmt => ({ kind: 'break', label });

export function canFault(block: Block): boolean {
  return someStmt(block, (stmt) => stmt.kind === 'check' || (stmt.kind === 'vote' && stmt.value.type === 'bool'));
}
