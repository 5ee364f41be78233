/**
 * The first step of `uniformBarriers`: a jump that could carry one item past a barrier becomes a flag,
 * and the code that it skipped goes under `if (!flag)`.
 */
import type { Uniformity } from '../../analysis/uniformity.js';
import { assign, declare, FALSE, op, read, TRUE, variable, when } from '../../ir/build.js';
import { uncounted } from '../../ir/loops.js';
import type { Block, Expr, Jump, Label, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { blocksOf, isJump, mapBlocks, rewriteStmts, someStmt } from '../../ir/walk.js';

export function hasBarrier(block: Block): boolean {
  return someStmt(block, (stmt) => stmt.kind === 'barrier' || stmt.kind === 'vote');
}

/** The loop for the items that are `active`. No other item evaluates its condition or update, which may load. */
export function whileActive(loop: Loop, active: Expr): Block {
  const going = variable('going', 'bool', true);
  const test = when(active, [assign(going, loop.condition)]);
  const update = [when(active, loop.update), assign(going, FALSE), test];
  return [declare(going, FALSE), test, { ...uncounted(loop), condition: read(going), update }];
}

/**
 * The jumps that must go: those to a label with barriers, if only some items take them, or if they
 * leave a loop or block that the items run through on their own.
 */
function strayJumps(body: Block, uniformity: Uniformity): Jump[] {
  const found: Jump[] = [];
  function visit(block: Block, shared: readonly Label[], alone: boolean): void {
    for (const stmt of block) {
      if (isJump(stmt)) {
        if (shared.includes(stmt.label) && (alone || !uniformity.isUniformControl(stmt))) found.push(stmt);
      } else if (stmt.kind === 'loop' || stmt.kind === 'block') {
        const together = hasBarrier([stmt]);
        for (const inner of blocksOf(stmt)) visit(inner, together ? [...shared, stmt.label] : shared, !together);
      } else {
        for (const inner of blocksOf(stmt)) visit(inner, shared, alone);
      }
    }
  }
  visit(body, [], false);
  return found;
}

/** Replaces the jumps by setting `flag`, and skips what follows them, to the end of the block. */
function skipAfter(block: Block, jumps: ReadonlySet<Stmt>, flag: Variable): Block {
  const first = block.findIndex((stmt) => someStmt([stmt], (inner) => jumps.has(inner)));
  if (first < 0) return block;
  const before = block.slice(0, first);
  const [stmt, ...after] = block.slice(first);
  const staying = op('not', read(flag));

  function leave(stmts: Block): Stmt {
    const label = { name: 'skip' };
    const exit: Block = [assign(flag, TRUE), { kind: 'break', label }];
    return { kind: 'block', label, body: rewriteStmts(stmts, (inner) => (jumps.has(inner) ? exit : inner)) };
  }

  if (!hasBarrier([stmt, ...after])) return [...before, leave([stmt, ...after])];
  const flagged = hasBarrier([stmt]) ? mapBlocks(stmt, (inner) => skipAfter(inner, jumps, flag)) : leave([stmt]);
  return [
    ...before,
    ...(flagged.kind === 'loop' ? whileActive(flagged, staying) : [flagged]),
    ...(after.length > 0 ? [when(staying, skipAfter(after, jumps, flag))] : []),
  ];
}

/** Removes the stray jumps of one kind to one label. Gives the same block if there are none at all. */
export function flagStrayJumps(body: Block, uniformity: Uniformity): Block {
  const stray = strayJumps(body, uniformity);
  if (stray.length === 0) return body;
  const { kind, label } = stray[0];
  const jumps = new Set(stray.filter((jump) => jump.kind === kind && jump.label === label));
  const flag = variable(kind === 'break' ? 'left' : 'skipped', 'bool', true);
  const skip = (block: Block): Block => [declare(flag, FALSE), ...skipAfter(block, jumps, flag)];
  return rewriteStmts(body, (stmt) => {
    if ((stmt.kind !== 'loop' && stmt.kind !== 'block') || stmt.label !== label) return stmt;
    return kind === 'continue' ? { ...stmt, body: skip(stmt.body) } : skip([stmt]);
  });
}
