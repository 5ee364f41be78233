/** Questions about control flow that several legalising passes ask. */
import type { Block, Label, Stmt } from '../../../ir/nodes.js';
import { someStmt, visitStmts } from '../../../ir/walk.js';

export type Loop = Extract<Stmt, { kind: 'loop' }>;
export type Jump = Extract<Stmt, { kind: 'break' | 'continue' }>;

export const leave = (label: Label): Stmt => ({ kind: 'break', label });

/** The jumps whose targets lie outside the block. */
export function jumpsOutOf(block: Block): Jump[] {
  const inner = new Set<Label>();
  const jumps: Jump[] = [];
  visitStmts(block, (stmt) => {
    if (stmt.kind === 'loop' || stmt.kind === 'block') inner.add(stmt.label);
    else if ((stmt.kind === 'break' || stmt.kind === 'continue') && !inner.has(stmt.label)) jumps.push(stmt);
  });
  return jumps;
}

/** Whether the block has a statement that other threads must reach too. */
export function cooperates(block: Block): boolean {
  return someStmt(block, ({ kind }) => kind === 'barrier' || kind === 'vote' || kind === 'subgroup');
}

export function canFault(block: Block): boolean {
  return someStmt(block, ({ kind }) => kind === 'check' || kind === 'vote');
}
