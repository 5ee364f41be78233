/** What the passes for WebAssembly mark on labels, which every rewrite keeps. */
import type { Label, Stmt } from '../../../ir/nodes.js';
import type { GangShape } from './gang-shape.js';

/**
 * Marks the two loops that `splitAgreedRounds` makes of one. An `agreed` loop ends for the whole gang as
 * soon as its condition fails for any item. The `rest` then seldom has a round to run.
 *
 * A `tentative` loop ends for the whole gang, and reports nothing, as soon as any lane fails a check in it.
 */
export type Role = 'agreed' | 'rest' | 'tentative';

export function roleOf(label: Label): Role | undefined {
  return (label as { role?: Role }).role;
}

/** A block that a lone item runs as a gang whose lanes differ in `subgroupLane`. It gives outer variables uniform values. */
export function lanesOfBlock(stmt: Stmt): GangShape | undefined {
  return stmt.kind === 'block' ? (stmt.label as { lanes?: GangShape }).lanes : undefined;
}
