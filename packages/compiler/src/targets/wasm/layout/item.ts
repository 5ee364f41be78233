/** The passes on one item's code that the CPU shares with the GPU. */
import { mapTriple } from '../../../../../format/src/contracts/schedule.js';
import { MODEST_SIZE, type LayoutRequest } from '../../../../../format/src/contracts/wasm.js';
import type { Triple } from '../../../../../format/src/formula.js';
import { ItemAnalysis } from '../../../loops/item-analysis.js';
import { weightOf } from '../../../analysis/weight.js';
import { int } from '../../../ir/build.js';
import type { Block, Expr, IrKernel, Label, Loop, Stmt } from '../../../ir/nodes.js';
import {
  accessesIn,
  arraysOf,
  rewriteExprs,
  rewriteStmts,
  someExpr,
  visitAccesses,
  visitStmts,
} from '../../../ir/walk.js';
import { bound } from '../../../loops/bound.js';
import { Memory, type Context, type Outcome } from '../../../loops/context.js';
import { hoist } from '../../../loops/hoist.js';
import { constantTrips, hasLoops } from '../../../ir/loops.js';
import { promote } from '../../../loops/promote.js';
import { normaliseLoops } from '../../../loops/normalise.js';
import { scalarise } from '../../../loops/scalarise.js';
import { unroll } from '../../../loops/unroll.js';
import { simplifyBlock } from '../../../simplify/index.js';

/** A gang already spreads a loop's overhead, so copies serve only to fix indexes and free private arrays. */
const UNROLL_LIMITS = { trips: 32, weight: 160 };
const MOST_WEIGHT_UNROLLED = 1000;

export function apply(body: Block, pass: (body: Block) => Outcome): Block {
  const outcome = pass(body);
  return typeof outcome === 'string' ? body : simplifyBlock(outcome.body);
}

export type CpuContext = Context & { readonly likelySize: Triple };

export function contextFor(
  body: Block,
  { aliased, measures, size, longest }: LayoutRequest,
  likelySize: Triple,
): CpuContext {
  const facts = measures.map((_, input) => ({
    memory: aliased.includes(input) ? -1 : input,
    vectors: false,
    wholeVectors: false,
    capacity: Infinity,
  }));
  return {
    shape: { extent: mapTriple(() => longest ?? MODEST_SIZE), size, whole: longest !== undefined },
    likelySize,
    axes: [0, 1, 2],
    memory: new Memory(body, facts),
  };
}

export async function withStableSums({ hasLongSums }: IrKernel, body: Block, blocks?: 'tests'): Promise<Block> {
  return hasLongSums ? (await import('../../../loops/long-sums.js')).stabiliseSums(body, { blocks }) : body;
}

export function isAllProven(body: Block): boolean {
  return accessesIn(body).every(({ inBounds }) => inBounds);
}

/** A failed check stops the whole gang, so an access that still stands behind its check is in bounds. */
export function trustChecks(body: Block): Block {
  const loads = rewriteExprs(body, (expr): Expr => (expr.kind === 'load' ? { ...expr, inBounds: true } : expr));
  return rewriteStmts(loads, (stmt) =>
    stmt.kind === 'store' || stmt.kind === 'atomic' ? { ...stmt, inBounds: true } : stmt,
  );
}

/** Whether loop counters alone decide which private elements are touched, in loops short enough to write out. */
function canFreePrivateArrays(body: Block, context: Context): boolean {
  const analysis = new ItemAnalysis(body, context);
  const counters = [...analysis.loops.values()].map(({ counter }) => counter);
  const trips = new Map([...analysis.loops].map(([label, loop]) => [label, constantTrips(loop)]));
  const longest = Math.max(1, ...[...trips.values()].filter((count): count is number => count! <= UNROLL_LIMITS.trips));
  // A loop of unknown length may be an inner one whose bounds are an outer counter.
  const copiesOf = (loop: Stmt): number => {
    const count = (loop.kind === 'loop' && trips.has(loop.label) && (trips.get(loop.label) ?? longest)) || 1;
    return count <= UNROLL_LIMITS.trips ? count : 1;
  };
  let regular = weightOf(body, copiesOf) <= MOST_WEIGHT_UNROLLED;
  visitAccesses(body, ({ array, index }) => {
    const closed = array.space === 'private' ? analysis.closed(index, counters) : int(0);
    regular &&= closed !== undefined && !someExpr(closed, ({ kind }) => kind === 'load' || kind === 'builtin');
  });
  return regular;
}

/** V8 does all the loads of straight code first. With a gang's rows in half the registers, it would then spill them. */
function innerLoopsThatLoad(body: Block): (loop: Loop) => boolean {
  const inner = new Set<Label>();
  visitStmts(body, (outer) => {
    for (const stmt of outer.kind === 'loop' ? outer.body : [])
      visitStmts([stmt], (each) => each.kind === 'loop' && inner.add(each.label));
  });
  return (loop) => inner.has(loop.label) && arraysOf([loop]).length > 0;
}

/** Nested loops are written out for the sake of private arrays, so only if those can then live in registers. */
function unrolled(body: Block, context: Context, isTall: boolean): Block {
  if (!arraysOf(body).some(({ space }) => space === 'private'))
    return unroll(body, { ...UNROLL_LIMITS, keep: isTall ? innerLoopsThatLoad(body) : undefined }).body;
  return canFreePrivateArrays(body, context) ? apply(unroll(body, UNROLL_LIMITS).body, scalarise) : body;
}

/** Without `movesLoads`, every access stays behind its check. `isTall` is for gangs of several rows. */
export function improveItem(item: Block, context: Context, movesLoads: boolean, isTall = false): Block {
  const moving = (body: Block, pass: typeof hoist): Block =>
    movesLoads && hasLoops(body) ? apply(body, (each) => pass(each, context)) : body;
  return moving(unrolled(normaliseLoops(apply(moving(item, promote), bound), context), context, isTall), hoist);
}
