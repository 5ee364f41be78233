/**
 * Gives a kernel the one form that the rest of the transformation takes: items that never wait for each other, and that
 * know of the range only their ids. A group with barriers becomes one item. So does a whole range that must run in order.
 */
import type { Triple } from '../../../format/src/formula.js';
import { updatedValue } from '../ir/atomics.js';
import { builtin, countUp, declare, int, load, op, plus, store, times } from '../ir/build.js';
import { cloneBlock } from '../ir/clone.js';
import { DIMENSIONS, replaceBuiltins } from '../ir/ids.js';
import type { Atomic, Block, Dimension, Expr, IrArray, IrKernel, Stmt } from '../ir/nodes.js';
import { arraysOf, rewriteAccesses, rewriteStmts } from '../ir/walk.js';
import { splitAtBarriers } from '../schedule/barriers/split.js';
import { uniformBarriers } from '../schedule/barriers/uniform.js';
import type { Sources } from './sources.js';

export interface Items {
  readonly body: Block;
  /** For the dimensions that have several items. */
  readonly sizes: ReadonlyMap<Dimension, Expr>;
}

/** All that the code assumes of a launch. */
export interface RangeForm {
  readonly isGrouped: boolean;
  readonly localSize: Triple;
  readonly hasSeveral: readonly boolean[];
}

/** Makes loads and stores of the atomics that `isMeant` selects. */
export function withoutAtomics(body: Block, isMeant: (atomic: Atomic) => boolean = () => true): Block {
  return rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'atomic' || !isMeant(stmt)) return stmt;
    const { array, index, inBounds, operands, result } = stmt;
    const old = load(array, index, inBounds);
    const out: Stmt[] = result ? [declare(result, old)] : [];
    if (stmt.op !== 'load')
      out.push(store(array, index, updatedValue(stmt.op, array.element, old, operands), inBounds));
    return out;
  });
}

/** The first dimension runs fastest. */
function loopsOver(sizes: readonly Expr[], body: (ids: Expr[]) => Block, outer: Expr[] = []): Block {
  if (sizes.length === 0) return body(outer);
  const size = sizes.at(-1)!;
  const inner = (id: Expr): Block => loopsOver(sizes.slice(0, -1), body, [id, ...outer]);
  return size.kind === 'const' && size.value === 1 ? inner(int(0)) : countUp('item', int(0), size, inner);
}

/** One item does a group's work. Its global id is the group's. */
function groupAsItem(kernel: IrKernel, localSize: Triple): Block {
  const { body } = splitAtBarriers(uniformBarriers(kernel), localSize);
  const shared = new Map<IrArray, IrArray>();
  for (const array of arraysOf(body).filter(({ space }) => space === 'group')) {
    const { name, element, input } = array;
    shared.set(array, {
      name,
      element,
      space: 'private',
      length: array.length ?? { kind: 'param', type: 'i32', input: input!, name },
    });
  }
  const own = rewriteAccesses(
    withoutAtomics(body, ({ array }) => shared.has(array)),
    ({ array }) => ({ array: shared.get(array) ?? array }),
  );
  const looped = rewriteStmts(own, (stmt) => {
    if (stmt.kind !== 'eachItem') return stmt.kind === 'barrier' ? [] : stmt;
    return loopsOver(localSize.map(int), (localId) => {
      const globalId = DIMENSIONS.map((d) => plus(times(builtin('groupId', d), localSize[d]), localId[d]));
      return cloneBlock(replaceBuiltins(stmt.body, { localId, globalId }));
    });
  });
  const allocations = [...shared.values()].map((array): Stmt => ({ kind: 'allocate', array }));
  return replaceBuiltins([...allocations, ...looped], { groupId: DIMENSIONS.map((d) => builtin('globalId', d)) });
}

export function asItems(
  kernel: IrKernel,
  { isGrouped, localSize, hasSeveral }: RangeForm,
  inOrder: boolean,
  sources: Sources,
): Items {
  const ids = DIMENSIONS.map((d) => builtin('globalId', d));
  const globalSize = DIMENSIONS.map((d) => sources.param(`size${d}`, { is: 'size', dimension: d }));
  const numGroups = DIMENSIONS.map((d) => op('div', plus(globalSize[d], int(localSize[d] - 1)), int(localSize[d])));
  const ungrouped = replaceBuiltins(isGrouped ? groupAsItem(kernel, localSize) : kernel.body, {
    globalSize,
    numGroups,
    localSize: localSize.map(int),
    localId: DIMENSIONS.map((d) => op('rem', ids[d], int(localSize[d]))),
    groupId: DIMENSIONS.map((d) => op('div', ids[d], int(localSize[d]))),
  });
  const sizes = DIMENSIONS.map((d) => (hasSeveral[d] ? (isGrouped ? numGroups : globalSize)[d] : int(1)));
  if (inOrder || !hasSeveral.includes(true))
    return {
      body: loopsOver(sizes, (globalId) => replaceBuiltins(withoutAtomics(ungrouped), { globalId })),
      sizes: new Map(),
    };
  return {
    body: replaceBuiltins(ungrouped, { globalId: DIMENSIONS.map((d) => (hasSeveral[d] ? ids[d] : int(0))) }),
    sizes: new Map(DIMENSIONS.filter((d) => hasSeveral[d]).map((d) => [d, sizes[d]])),
  };
}

/** The item's place in the order of the range. */
export function itemNumber(sizes: Items['sizes']): Expr {
  return [...sizes].reduceRight(
    (outer, [d, size]) => plus(builtin('globalId', d), outer.kind === 'const' ? outer : op('mul', outer, size)),
    int(0),
  );
}
