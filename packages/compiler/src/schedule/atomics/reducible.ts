/** Finds the atomics whose work can wait: nothing in the kernel can see their array until it ends. */
import { ItemAnalysis, usesId } from '../../loops/item-analysis.js';
import { DIMENSIONS } from '../../ir/ids.js';
import type { Block, Dimension, Expr, IrArray, Stmt } from '../../ir/nodes.js';
import { valueType } from '../../ir/types.js';
import { type AccessNode, rewriteStmts, someStmt, visitAccesses } from '../../ir/walk.js';
import type { GpuContext } from '../context.js';
import { listNames } from '../../loops/context.js';
import { type Combiner, combinerOf } from './combiners.js';

export type Atomic = Extract<Stmt, { kind: 'atomic' }>;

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

function blindCombiner(array: IrArray, accesses: readonly AccessNode[], { memory }: GpuContext): Combiner | undefined {
  const combiners = accesses
    .filter((access) => memory.mayOverlap(access.array, array))
    .map((access) =>
      access.kind === 'atomic' && access.array === array && !access.result
        ? combinerOf(access.op, valueType(array.element))
        : undefined,
    );
  return combiners.every((each) => each && each.atomic === combiners[0]!.atomic) ? combiners[0] : undefined;
}

function repeats(atomic: Atomic, body: Block): boolean {
  return someStmt(body, (stmt) => stmt.kind === 'loop' && someStmt(stmt.body, (inner) => inner === atomic));
}

/** The targets and the code with their stand-ins, or the reason that there are none. */
export function findTargets(body: Block, context: GpuContext): { body: Block; targets: AtomicGroup[] } | string {
  const analysis = new ItemAnalysis(body, context);
  const { extent } = context.shape;
  const accesses: AccessNode[] = [];
  visitAccesses(body, (access) => accesses.push(access));
  const atomics = accesses.filter((access) => access.kind === 'atomic').filter(({ array }) => array.space === 'global');
  if (atomics.length === 0) return 'there are no atomics on global arrays';

  const arrays = [...new Set(atomics.map(({ array }) => array))];
  const targets = new Map<string, AtomicGroup>();
  for (const atomic of atomics) {
    const { array } = atomic;
    const combiner = blindCombiner(array, accesses, context);
    if (!combiner) continue;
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
