/** Finds the atomics whose work can wait: nothing in the kernel can see their array until it ends. */
import { getOrAdd } from '../../../../format/src/maps.js';
import { atomicReductionsOf } from '../../analysis/atomic-reductions.js';
import { ItemAnalysis, usesId } from '../../loops/item-analysis.js';
import { likelyTrips } from '../../analysis/weight.js';
import { int } from '../../ir/build.js';
import { DIMENSIONS } from '../../ir/ids.js';
import type { Atomic, Block, Dimension, Expr, IrArray } from '../../ir/nodes.js';
import { valueType } from '../../ir/types.js';
import { blocksOf, rewriteStmts, someStmt, stmtsIn } from '../../ir/walk.js';
import type { GpuContext } from '../context.js';
import { deferAdditions, type Deferral } from '../../loops/deferral/index.js';
import { listNames } from '../../loops/context.js';
import { type Combiner, combinerOf } from './combiners.js';
import { paysToReserve } from './reserve.js';

/** Atomics on one array, whose order does not matter. */
export interface AtomicGroup {
  readonly array: IrArray;
  readonly combiner: Combiner;
  /** Takes the array's place in these atomics, so that they can be found again after other passes. */
  readonly standIn: IrArray;
  readonly atomics: Atomic[];
  /** The one element that they update, as a function of these ids. Without it, the element varies freely. */
  readonly cell?: { readonly index: Expr; readonly ids: readonly Dimension[] };
  /** A guess at how many of them an item runs. */
  readonly updates: number;
  /** Set on the one group that stands for all the additions whose old values are used. */
  readonly deferral?: Deferral;
}

/** Fewer items than this along a dimension are not worth combining. */
const MIN_SHARERS = 8;

function repeats(atomic: Atomic, body: Block): boolean {
  return someStmt(body, (stmt) => stmt.kind === 'loop' && someStmt(stmt.body, (inner) => inner === atomic));
}

function timesRun(atomics: readonly Atomic[], block: Block): number {
  return block.reduce((sum, stmt) => {
    if (stmt.kind === 'atomic') return sum + Number(atomics.includes(stmt));
    const inside = blocksOf(stmt).reduce((each, inner) => each + timesRun(atomics, inner), 0);
    return sum + inside * (stmt.kind === 'loop' ? likelyTrips(stmt) : 1);
  }, 0);
}

function groupOf(deferral: Deferral): AtomicGroup {
  const [{ array }] = deferral.sites;
  const cell = { index: int(0), ids: [] };
  return { array, standIn: { ...array }, combiner: combinerOf('add', 'i32')!, atomics: [], cell, updates: 1, deferral };
}

/** The targets and the code with their stand-ins, or the reason that there are none. */
export function findTargets(body: Block, context: GpuContext): { body: Block; targets: AtomicGroup[] } | string {
  const analysis = new ItemAnalysis(body, context);
  const { extent } = context.shape;
  const atomics = stmtsIn(body).filter(
    (stmt): stmt is Atomic => stmt.kind === 'atomic' && stmt.array.space === 'global',
  );
  if (atomics.length === 0) return 'there are no atomics on global arrays';

  const reductions = atomicReductionsOf(body, (a, b) => context.memory.mayOverlap(a, b));
  const arrays = [...new Set(atomics.map(({ array }) => array))];
  const targets = new Map<string, Omit<AtomicGroup, 'updates'>>();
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
    getOrAdd(targets, key, () => ({ array, standIn: { ...array }, combiner, cell, atomics: [] })).atomics.push(atomic);
  }
  const marked = rewriteStmts(body, (stmt) => {
    const target = stmt.kind === 'atomic' && [...targets.values()].find((each) => each.atomics.includes(stmt));
    return target ? { ...stmt, array: target.standIn } : stmt;
  });
  const blind = [...targets.values()].map((target) => ({ ...target, updates: timesRun(target.atomics, body) }));
  const deferral = deferAdditions(marked, context, (found) => paysToReserve(found, context));
  if (deferral) return { body: deferral.body, targets: [groupOf(deferral), ...blind] };
  if (blind.length > 0) return { body: marked, targets: blind };
  return `the kernel needs the old values of ${listNames(arrays)} at once, or touches it in other ways too`;
}
