/**
 * Cuts an item into slices that touch none of each other's elements. A slice runs one iteration of each of the item's loops
 * over its results, and repeats all the code around them, which may only compute.
 */
import { constantOf, linearIn } from '../analysis/affine.js';
import { assign, int, isRead, read } from '../ir/build.js';
import { bodyWithoutContinue, carriedBy, constantTrips, counterAt, runsToEnd } from '../ir/loops.js';
import type { Block, IrArray, Stmt, Variable } from '../ir/nodes.js';
import {
  accessesIn,
  mapBlocks,
  rewriteExprs,
  rewriteStmts,
  withoutBlocks,
  writes,
  type AccessNode,
} from '../ir/walk.js';
import type { Context, Memory } from './context.js';
import { ItemAnalysis } from './item-analysis.js';
import { asCounted, type Counted, countedLoops, iteration } from './iterations.js';
import { orderedArrayOf, outerAccesses } from './parallel/independence.js';

export interface Slices {
  readonly count: number;
  /** The code of the slice that `number` names. */
  readonly body: Block;
}

function isOverResults(counted: Counted, memory: Memory): boolean {
  const { loop } = counted;
  const isFree = (constantTrips(counted) ?? 0) > 1 && runsToEnd(loop) && carriedBy(loop.body).length === 0;
  return isFree && outerAccesses(loop.body).some(writes) && !orderedArrayOf(counted, memory);
}

/** Whether all the accesses to each array are to one element, which no other slice has. */
function keepApart(accesses: readonly AccessNode[], body: Block, number: Variable, context: Context): boolean {
  const analysis = new ItemAnalysis(body, context);
  const { affine } = analysis;
  return accesses.every(({ array, index }) => {
    const line = analysis.closed(index, [number]) && linearIn(affine.formOf(index), (expr) => isRead(expr, number));
    const isSame = (other: AccessNode): boolean =>
      other.array === array
        ? affine.keyOf(other.index) === affine.keyOf(index)
        : !context.memory.mayOverlap(other.array, array);
    return line && constantOf(line.coefficient) && accesses.every(isSame);
  });
}

/** Leaves each of these arrays the one element that a slice uses. */
function withOneElement(body: Block, arrays: readonly IrArray[]): Block {
  const short = new Map(arrays.map((array) => [array, { ...array, length: int(1) }]));
  const moved = <Node extends { array: IrArray }>(node: Node): Node =>
    short.has(node.array) ? { ...node, array: short.get(node.array), ...('index' in node && { index: int(0) }) } : node;
  return rewriteStmts(
    rewriteExprs(body, (expr) => (expr.kind === 'load' ? moved(expr) : expr)),
    (stmt) => ('array' in stmt ? moved(stmt) : stmt),
  );
}

export function slicesOf(item: Block, number: Variable, context: Context): Slices | undefined {
  const { memory } = context;
  const first = [...countedLoops(item).values()].find((counted) => isOverResults(counted, memory));
  if (!first) return undefined;
  const count = constantTrips(first)!;
  const inside: AccessNode[] = [];
  let [runs, onlyComputes] = [0, true];

  const visit = (block: Block, isRepeated: boolean): Block =>
    block.flatMap((stmt): Stmt | Block => {
      const counted = asCounted(stmt);
      if (counted && constantTrips(counted) === count && isOverResults(counted, memory)) {
        const own = iteration(bodyWithoutContinue(counted.loop), counted.counter, counterAt(counted, read(number)));
        inside.push(...outerAccesses(own).filter(({ array }) => !memory.isFixed(array)));
        runs += isRepeated ? Infinity : 1;
        return [...own, assign(counted.counter, counterAt(counted, int(count)))];
      }
      onlyComputes &&= accessesIn([withoutBlocks(stmt)]).every(({ array }) => memory.isFixed(array));
      return mapBlocks(stmt, (inner) => visit(inner, isRepeated || stmt.kind === 'loop'));
    });
  const body = visit(item, false);
  if (!onlyComputes) return undefined;
  if (runs === 1) return { count, body };
  const own = new Set(inside.map(({ array }) => array).filter(({ space }) => space === 'private'));
  return keepApart(inside, body, number, context) ? { count, body: withOneElement(body, [...own]) } : undefined;
}
