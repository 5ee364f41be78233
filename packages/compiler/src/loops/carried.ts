/** What a block does that the code around it can see. */
import type { Block, Stmt } from '../ir/nodes.js';
import { someStmt } from '../ir/walk.js';

const HARMLESS: ReadonlySet<Stmt['kind']> = new Set(['let', 'assign', 'if', 'block', 'break', 'continue', 'comment']);

/** Whether the code does nothing but compute and jump, with no loop. */
export function onlyComputes(block: Block): boolean {
  return !someStmt(block, ({ kind }) => !HARMLESS.has(kind));
}

export { carriedBy } from '../ir/loops.js';
