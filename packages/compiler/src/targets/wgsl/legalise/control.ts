/** Questions about control flow that several legalising passes ask. */
import type { Block, Label, Stmt } from '../../../ir/nodes.js';
import { someStmt } from '../../../ir/walk.js';

export const leave = (label: Label): Stmt => ({ kind: 'break', label });

/** Whether the block has a statement that other threads must reach too. */
export function cooperates(block: Block): boolean {
  return someStmt(block, ({ kind }) => kind === 'barrier' || kind === 'vote' || kind === 'subgroup');
}

export function canFault(block: Block): boolean {
  return someStmt(block, (stmt) => stmt.kind === 'check' || (stmt.kind === 'vote' && stmt.value.type === 'bool'));
}
