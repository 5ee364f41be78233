/** What an item's code is like, as far as that decides which schedules suit it. Nothing but speed rests on it. */
import { constantOf, linearIn } from '../../analysis/affine.js';
import { FAR, isGlobalId, strideEstimator } from '../../analysis/axes.js';
import { isQuotient } from '../../analysis/quotients.js';
import { Dependence } from '../../analysis/dependence.js';
import { ItemAnalysis, usesId } from '../../loops/item-analysis.js';
import { likelyTrips, totalOf, weightOf } from '../../analysis/weight.js';
import { int, plus, read } from '../../ir/build.js';
import type { Block, Dimension, Expr, Stmt, Variable } from '../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../ir/types.js';
import { accessesIn, hasExpr, rewriteExpr, someExpr, someStmt, usesVariable, type AccessNode } from '../../ir/walk.js';
import { carriedBy } from '../../ir/loops.js';
import type { GpuContext } from '../context.js';
import { privateBytes } from '../private-bytes.js';
import { canLengthen } from '../../loops/lengthen.js';
import { uniformLoops } from '../../loops/uniform-loops.js';
import { shortRows } from '../staging/rows.js';
import {
  type SharedLoad,
  sharesByLine,
  type TileableLoop,
  tileableLoops,
  withStagedFields,
} from '../staging/shared-loads.js';
import { takesVectors } from '../vectorise.js';

const VECTOR_BYTES = 16;
const PLAIN_LOAD = 3;

export interface Traits {
  /** The size of the code, and the instructions that it runs. */
  readonly weight: number;
  readonly work: number;
  /** Most of the work is in loops that neighbouring items may take differently. */
  readonly divergent: boolean;
  readonly hasUniformLoops: boolean;
  readonly hasLongLoops: boolean;
  /** The kind of shared load that gains most from group memory, and whether such loops touch memory in no other way. */
  readonly tiles: SharedLoad['kind'] | undefined;
  readonly tilesAllLoads: boolean;
  /** Some staged operand takes guards, divisions or other work to fetch. */
  readonly isIndirect: boolean;
  /** The heaviest iteration of a uniform innermost loop, and the most variables that a uniform loop carries. */
  readonly loopWeight: number;
  readonly carried: number;
  /** The same, without those that a row or a column of items shares. */
  readonly carriedByEach: number;
  readonly privateBytes: number;
  /** Four neighbours along the contiguous id touch an aligned vector. */
  readonly vectors: boolean;
  /** Along and across: the share of an item's loads that the next item makes too. */
  readonly reuse: readonly [number, number];
  /** Each item has a long stretch of some array, so that more items a thread only scatter a group's accesses. */
  readonly spreads: boolean;
  /** Each item writes a row, in a loop or without one, and neighbours' stores lie far apart. */
  readonly rows: 'long' | 'short' | undefined;
  /** Some uniform loop adds or multiplies doubles, each of which takes dozens of instructions. */
  readonly loopsOnDoubles: boolean;
  /** How many such operations the code has. */
  readonly doubleOperations: number;
  /** Some access is scattered along the contiguous id, but contiguous across it. */
  readonly transposes: boolean;
}

const isGlobalStore = (stmt: Stmt): boolean => stmt.kind === 'store' && stmt.array.space === 'global';

const isDoubleWork = (expr: Expr): boolean =>
  expr.kind === 'op' && (expr.op === 'add' || expr.op === 'sub' || expr.op === 'mul') && expr.type === 'f64';

const isIndirect = ({ value }: SharedLoad): boolean => value.kind !== 'load' || someExpr(value, isQuotient);

/** The work of finding an operand, which staging takes out of the loop, counts as that of a plain load. */
function iterationWeight({ loop, loads }: TileableLoop): number {
  if (!loads.some(isIndirect)) return weightOf(loop.body);
  return weightOf(withStagedFields(loop.body, loads).body) + PLAIN_LOAD * loads.length;
}

function reuseAlong(dimension: Dimension, loads: readonly Expr[], analysis: ItemAnalysis): number {
  const keys = new Set(loads.map((load) => analysis.affine.keyOf(load)));
  const inNext = (load: Expr): Expr =>
    rewriteExpr(load, (expr) => (isGlobalId(expr, dimension) ? plus(expr, int(1)) : expr));
  const counters = new Set([...analysis.loops.values()].map(({ counter }) => counter));
  const isClosed = (load: Expr): boolean => !usesVariable(load, (used) => !counters.has(used));
  const reused = loads.filter((load) => isClosed(load) && keys.has(analysis.affine.keyOf(inNext(load))));
  return reused.length / Math.max(1, loads.length);
}

/** How far apart two neighbours' accesses lie, where that is a constant. */
function bytesApart({ array, index }: AccessNode, analysis: ItemAnalysis, dimension: Dimension): number {
  const line = linearIn(analysis.affine.formOf(index), (expr) => isGlobalId(expr, dimension));
  return ELEMENT_BYTES[array.element] * Math.abs((line && constantOf(line.coefficient)) ?? 0);
}

function joinsIntoVectors(
  { array, index }: AccessNode,
  analysis: ItemAnalysis,
  { axes, memory, shape }: GpuContext,
): boolean {
  const line = linearIn(analysis.affine.formOf(index), (expr) => isGlobalId(expr, axes[0]));
  const stride = Math.abs((line && constantOf(line.coefficient)) ?? 0);
  if (!line || stride < 1 || stride > 3 || !takesVectors(array, memory) || !shape.alignedStart) return false;
  // Neighbouring threads' doubles are dense as they are, and four of them are two vectors.
  if (ELEMENT_BYTES[array.element] > 4) return false;
  // A counter's multiples show once its loop is lengthened.
  return line.rest.terms.every(
    ({ coefficient, atoms }) =>
      coefficient % 4 === 0 || atoms.some(({ expr }) => expr.kind === 'variable' && expr.variable.mutable),
  );
}

/** `body` is the code that most items run. */
export function traitsOf(body: Block, context: GpuContext): Traits {
  const { axes } = context;
  const analysis = new ItemAnalysis(body, context);
  const accesses = accessesIn(body).filter(({ array }) => array.space === 'global');
  const loads = accesses.flatMap((access) => (access.kind === 'load' ? [analysis.expand(access)] : []));
  const [along, across] = [axes[0], axes[1]].map((d) => strideEstimator(body, (expr) => isGlobalId(expr, d)));
  const uniform = uniformLoops(analysis);
  const tileable = tileableLoops(analysis, context);
  // What only the rows share, or only the columns, is left to the cache: the other operand sets the pace.
  const has = (wanted: SharedLoad['kind']): boolean =>
    tileable.some(({ loads }) => loads.some(({ kind }) => kind === wanted));
  const work = weightOf(body, likelyTrips);
  const uniformLabels = new Set(uniform.map(({ loop }) => loop.label));
  const inStep = weightOf(body, (loop) => (uniformLabels.has(loop.label) ? likelyTrips(loop) : 1));
  const both = (1 << axes[0]) | (1 << axes[1]);
  const dependence = new Dependence(body, both, context.memory.isFixed);
  const isOwn = (carrier: Variable): boolean => dependence.ofExpr(read(carrier)) === both;
  // Neighbours' stores lie near, as a butterfly's do, but will not join into vectors.
  const isLooseStore = ({ kind, index }: AccessNode): boolean => {
    if (kind !== 'store' || along(index) <= 1 || along(index) >= FAR) return false;
    const varies = (atom: Expr): boolean => usesId(analysis.expand(atom), axes[0]);
    return !linearIn(analysis.affine.formOf(index), (expr) => isGlobalId(expr, axes[0]), varies);
  };
  return {
    weight: weightOf(body),
    work,
    divergent: inStep < work / 2,
    hasUniformLoops: uniform.length > 0,
    hasLongLoops: [...analysis.loops.values()].some((counted) => canLengthen(counted, analysis)),
    tiles: tileable.some(sharesByLine) ? 'line' : has('line') ? undefined : (['own', 'whole'] as const).find(has),
    tilesAllLoads: tileable.every(({ isComplete, loop }) => isComplete && !someStmt(loop.body, isGlobalStore)),
    isIndirect: tileable.some(({ loads }) => loads.some(isIndirect)),
    loopWeight: Math.max(0, ...tileable.map(iterationWeight)),
    carried: Math.max(0, ...uniform.map(({ loop }) => carriedBy(loop.body).length)),
    privateBytes: privateBytes(body),
    carriedByEach: Math.max(0, ...uniform.map(({ loop }) => carriedBy(loop.body).filter(isOwn).length)),
    vectors: accesses.some((access) => access.kind !== 'atomic' && joinsIntoVectors(access, analysis, context)),
    reuse: [reuseAlong(axes[0], loads, analysis), reuseAlong(axes[1], loads, analysis)],
    spreads: accesses.some((access) => bytesApart(access, analysis, axes[0]) > VECTOR_BYTES || isLooseStore(access)),
    rows: tileable.some(({ rows }) => rows.length > 0)
      ? 'long'
      : shortRows(analysis, context).length > 0
        ? 'short'
        : undefined,
    loopsOnDoubles: uniform.some(({ loop }) => hasExpr(loop.body, isDoubleWork)),
    doubleOperations: totalOf(body, (expr) => Number(isDoubleWork(expr))),
    transposes: accesses.some(({ index }) => along(index) === FAR && across(index) === 1),
  };
}
