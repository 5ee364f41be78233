/** Adds terms straight to a sum where the source first gathers them in a part, so that its loops make a perfect nest. */
import { SHORT_SUM } from '../analysis/float-sums.js';
import { isReorderable, reductionsOf } from '../analysis/reductions.js';
import { isConstant, isRead } from '../ir/build.js';
import { cloneBlock } from '../ir/clone.js';
import { jumpsOut, mostTrips } from '../ir/loops.js';
import type { Block, Loop, Stmt } from '../ir/nodes.js';
import { assignedIn, blocksOf, mapBlocks } from '../ir/walk.js';
import { countReads } from '../simplify/shared.js';

/** The most assignments that a statement makes, if the lengths of its loops are constants. */
function assignmentsIn(stmt: Stmt): number {
  const trips = mostTrips(stmt);
  const inner = stmt.kind === 'loop' ? stmt.body : blocksOf(stmt).flat();
  return trips * inner.reduce((sum, each) => sum + assignmentsIn(each), Number(stmt.kind === 'assign'));
}

/** Rewrites `let part = 0; for (…) part += x; sum += part`, where that ends a block. */
function merged(block: Block): Block {
  const [loop, last] = block.slice(-2);
  if (loop?.kind !== 'loop' || last?.kind !== 'assign' || last.value.kind !== 'op' || last.value.op !== 'add')
    return block;
  const {
    variable: sum,
    value: { args },
  } = last;
  const added = args.find((arg) => !isRead(arg, sum));
  if (added?.kind !== 'variable' || !args.some((arg) => isRead(arg, sum))) return block;
  const part = added.variable;
  const start = block.find((stmt) => stmt.kind === 'let' && stmt.variable === part && isConstant(stmt.value, 0));
  const before = block.slice(0, -2).filter((stmt) => stmt !== start);
  const mentions = (code: Block, variable: typeof sum): boolean =>
    countReads(code).has(variable) || assignedIn(code).has(variable);
  const isSum = reductionsOf(loop, [part]).some((each) => each.op === 'add' && isReorderable(each));
  if (!start || !isSum || jumpsOut([loop]) || mentions(before, part) || mentions([loop], sum)) return block;
  return [...before, ...cloneBlock([loop], undefined, new Map([[part, sum]]))];
}

/** It leaves a nest that is so long that the parts keep a float32 sum's error down. */
export function withoutPartialSums(loop: Loop): Stmt {
  const visit = (block: Block): Block => merged(block.map((stmt) => mapBlocks(stmt, visit)));
  const rewritten = mapBlocks(loop, visit);
  return assignmentsIn(rewritten) <= SHORT_SUM ? rewritten : loop;
}
