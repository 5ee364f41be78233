/** Finds the atomics whose work can wait: nothing in the kernel can see their array until it ends. */
import { atomicReductionsOf } from '../../analysis/atomic-reductions.js';
import { ItemAnalysis, usesId } from '../../loops/item-analysis.js';
import { DIMENSIONS } from '../../ir/ids.js';
import type { Atomic, Block, Dimension, Expr, IrArray } from '../../ir/nodes.js';
import { valueType } from '../../ir/types.js';
import { rewriteStmts, someStmt, visitStmts } from '../../ir/walk.js';
import type { GpuContext } from '../context.js';
import { listNames } from '../../loops/context.js';
import { type Combiner, combinerOf } from './combiners.js';

/** Atomics on one array, whose order does not matter. */
export interface AtomicGroup {
  readonly array: IrArray;
  readonly combiner: Combiner;
  /** Takes the array's place in these atomics, so that they can be found again after other passes. */
  readonly standIn: IrArray;
  readonly atomics: Atomic[];
  /** The one element that they update, as a function of these ids. Without it, the element varies freely. */
  readonly cell?: { readonly index: Expr; readonly ids: readonly Dimension[] };
}

/** Fewer items than this along a dimension are not worth combining. */
const MIN_SHARERS = 8;

function repeats(atomic: Atomic, body: Block): boolean {
  return someStmt(body, (stmt) => stmt.kind === 'loop' && someStmt(stmt.body, (inner) => inner === atomic));
}

/** The targets and the code with their stand-ins, or the reason that there are none. */
export function findTargets(body: Block, context: GpuContext): { body: Block; targets: AtomicGroup[] } | string {
  const analysis = new ItemAnalysis(body, context);
  const { extent } = context.shape;
  const atomics: Atomic[] = [];
  visitStmts(body, (stmt) => stmt.kind === 'atomic' && stmt.array.space === 'global' && atomics.push(stmt));
  if (atomics.length === 0) return 'there are no atomics on global arrays';

  const reductions = atomicReductionsOf(body, (a, b) => context.memory.mayOverlap(a, b));
  const arrays = [...new Set(atomics.map(({ array }) => array))];
  const targets = new Map<string, AtomicGroup>();
  for (const atomic of atomics) {
    const { array } = atomic;
    const combiners = reductions.get(array)?.updates.map(({ op }) => combinerOf(op, valueType(array.element)));
    if (!combiners?.every((each) => each !== undefined)) continue;
    const [combiner] = combiners;
    const index = analysis.closed(atomic.index);
    const ids = DIMENSIONS.filter((d) => extent[d] > 1 && (!index || usesId(index, d)));
    const isShared = ids.length === 0 || DIMENSIONS.some((d) => extent[d] >= MIN_SHARERS && !ids.includes(d));
    const cell = index && (isShared || repeats(atomic, body)) ? { index, ids } : undefined;
    const key = `${arrays.indexOf(array)} ${cell ? analysis.affine.keyOf(atomic.index) : ''}`;
    if (!targets.has(key)) targets.set(key, { array, standIn: { ...array }, combiner, cell, atomics: [] });
    targets.get(key)!.atomics.push(atomic);
  }
  if (targets.size === 0)
    return `the kernel uses the old values of ${listNames(arrays)}, or touches it in other ways too`;
  const marked = rewriteStmts(body, (stmt) => {
    const target = stmt.kind === 'atomic' && [...targets.values()].find((each) => each.atomics.includes(stmt));
    return target ? { ...stmt, array: target.standIn } : stmt;
  });
  return { body: marked, targets: [...targets.values()] };
}
