/** The passes between a specialised kernel and the WebAssembly emitter. */
import type { Triple } from '../../analysis/formula.js';
import { builtin, int, op } from '../../ir/build.js';
import type { Block, IrArray, IrKernel, Label } from '../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../ir/types.js';
import { arraysOf, someStmt, visitStmts } from '../../ir/walk.js';
import { splitAtBarriers } from '../cpu/split-at-barriers.js';
import { chooseAxes, type Axes } from '../gpu/axes.js';
import { DIMENSIONS, needsUserGroups, normaliseIds, replaceBuiltins } from '../gpu/ids.js';
import { linkLibrary } from '../link-library.js';
import { simplify } from '../simplify.js';
import { uniformBarriers } from '../uniform-barriers.js';
import { chooseFormations, type Choice } from './choose-formation.js';
import { ALONE, LARGEST_GANG, PACK, type Formation } from './formation.js';
import { hasFixedCell, reductionsOf, type AtomicStmt, type Reduction } from './reductions.js';
import { fixedLength } from './sizes.js';
import { unboundedLoops } from './unbounded-loops.js';

/** All that a layout assumes of a call. */
export interface LayoutRequest {
  /** `end - start`, rounded down to a power of two, and at most `LARGEST_GANG`. */
  readonly extent: Triple;
  readonly localSize: Triple;
  /** The most items in a gang that leave work for every thread. */
  readonly mostItems: number;
  /** By input: the value or length, for those in `sizingInputs`. */
  readonly measures: readonly number[];
  /** The inputs that share memory with another. */
  readonly aliased: readonly number[];
}

export interface Layout extends Pick<Choice, 'favourite'> {
  readonly kernel: IrKernel;
  /** The range's dimensions, from the innermost loop outwards. */
  readonly axes: Axes;
  /** Set if the kernel runs group by group. Its items are then in `eachItem` statements. */
  readonly localSize?: Triple;
  /** For the kernel's body, or for that of an `eachItem`. */
  readonly formations: ReadonlyMap<Block, readonly Formation[]>;
  /** Atomics whose operands each thread sums up in registers. */
  readonly accumulated: readonly AtomicStmt[];
  /** By input: the other reductions, for which each thread may work on a copy of the array. */
  readonly separable: ReadonlyMap<number, Reduction['merge']>;
  /** The loops that may run long enough to hold up an abort. */
  readonly unbounded: ReadonlySet<Label>;
  /** Of any array but a global one. */
  lengthOf(array: IrArray): number;
}

/** A gang's private arrays should stay in the second-level cache. */
const PRIVATE_BYTES = 2 ** 18;

function inGroups(kernel: IrKernel, localSize: Triple): IrKernel {
  const split = splitAtBarriers(uniformBarriers(kernel), localSize);
  const firstIds = DIMENSIONS.map((d) => op('mul', builtin('groupId', d), int(localSize[d])));
  const globalId = DIMENSIONS.map((d) => op('add', firstIds[d], builtin('localId', d)));
  return { ...split, body: replaceBuiltins(normaliseIds(split.body, { localSize }, true), { globalId }) };
}

/** A dimension too short to fill a pack goes last. */
function axesFor(body: Block, extent: Triple, hasGroups: boolean): Axes {
  const isShort = (d: number): boolean => extent[d] < Math.min(PACK, Math.max(...extent));
  // A group keeps its items' values side by side along the first dimension.
  const [x, y, z] = hasGroups ? DIMENSIONS : chooseAxes(body, { extent });
  return [x, y, z].sort((a, b) => Number(isShort(a)) - Number(isShort(b))) as [typeof x, typeof y, typeof z];
}

function bodiesOfItems(body: Block, hasGroups: boolean): Block[] {
  const bodies = hasGroups ? [] : [body];
  visitStmts(body, (stmt) => stmt.kind === 'eachItem' && bodies.push(stmt.body));
  return bodies;
}

function reductionsFor(body: Block, aliased: readonly number[]): Pick<Layout, 'accumulated' | 'separable'> {
  const accumulated: AtomicStmt[] = [];
  const separable = new Map<number, Reduction['merge']>();
  for (const [{ input }, { merge, updates }] of reductionsOf(body)) {
    if (aliased.includes(input!)) continue;
    accumulated.push(...updates.filter(hasFixedCell));
    if (!updates.every(hasFixedCell)) separable.set(input!, merge);
  }
  return { accumulated, separable };
}

export async function layOut(source: IrKernel, request: LayoutRequest): Promise<Layout> {
  const { localSize, measures } = request;
  const hasGroups = needsUserGroups(source.body);
  // Lone items, in the order of the range, make each thread's first lines the ones to print.
  const logs = someStmt(source.body, (stmt) => stmt.kind === 'log');
  const extent = hasGroups ? localSize : request.extent;
  const axes = logs ? DIMENSIONS : axesFor(source.body, extent, hasGroups);

  const withIds = hasGroups
    ? inGroups(source, localSize)
    : simplify({ ...source, body: normaliseIds(source.body, { localSize }, false) });
  const kernel = await linkLibrary(withIds, 'wasm');

  const lengthOf = (array: IrArray): number => fixedLength(array, measures);
  const choiceFor = (body: Block): Choice => {
    if (logs) return { formations: [ALONE] };
    const privateBytes = arraysOf(body)
      .filter((array) => array.space === 'private')
      .reduce((sum, array) => sum + lengthOf(array) * ELEMENT_BYTES[array.element], 0);
    const mostItems = Math.min(hasGroups ? LARGEST_GANG : request.mostItems, PRIVATE_BYTES / privateBytes);
    const [across, down] = axes;
    const id = hasGroups ? 'localId' : 'globalId';
    return chooseFormations(body, { id, across, down, width: extent[across], height: extent[down], mostItems });
  };
  const formations = new Map<Block, readonly Formation[]>();
  let favourite: Choice['favourite'];
  for (const body of bodiesOfItems(kernel.body, hasGroups)) {
    const choice = choiceFor(body);
    formations.set(body, hasGroups && choice.favourite === 'alone' ? [ALONE] : choice.formations);
    if (!hasGroups) favourite = choice.favourite;
  }
  const reductions = reductionsFor(kernel.body, request.aliased);
  const unbounded = unboundedLoops(kernel.body);
  return {
    kernel,
    axes,
    localSize: hasGroups ? localSize : undefined,
    formations,
    favourite,
    ...reductions,
    unbounded,
    lengthOf,
  };
}
