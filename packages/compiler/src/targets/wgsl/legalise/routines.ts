/** What a driver must compile of the library's routines for doubles. It inlines each use. */
import { workgroupsOf } from '../../../../../format/src/contracts/schedule.js';
import type { WgslRequest } from '../../../../../format/src/contracts/wgsl.js';
import { getOrAdd } from '../../../../../format/src/maps.js';
import { launchOver } from '../../../schedule/launch.js';
import type { Scheduled } from '../../../schedule/scheduled.js';
import { likelyTrips, measureOf, totalOf } from '../../../analysis/weight.js';
import type { Block, Expr, IrFunction, Stmt } from '../../../ir/nodes.js';
import { blocksOf, exprsOf, functionBlock, visitExpr, visitExprs } from '../../../ir/walk.js';

export const isRoutine = (expr: Expr): expr is Extract<Expr, { kind: 'call' }> =>
  expr.kind === 'call' && [1, 2].includes(expr.args.length) && [expr, ...expr.args].every(({ type }) => type === 'f64');

const sizes = new WeakMap<IrFunction, number>();

function sizeOf(routine: IrFunction): number {
  return getOrAdd(sizes, routine, () => {
    let size = 0;
    visitExprs(functionBlock(routine), (expr) => {
      size += expr.kind === 'call' ? sizeOf(expr.callee) : Number(expr.kind === 'op');
    });
    return size;
  });
}

/** The operations of every use of a routine but the first, in the statements that `counts` accepts. */
export function excessOf(body: Block, counts: (stmt: Stmt) => boolean = () => true): number {
  const seen = new Set<IrFunction>();
  let excess = 0;
  const count = (expr: Expr): void => {
    if (!isRoutine(expr)) return;
    if (seen.has(expr.callee)) excess += sizeOf(expr.callee);
    seen.add(expr.callee);
  };
  const visit = (stmt: Stmt): void => {
    if (!counts(stmt)) return;
    for (const root of exprsOf(stmt)) visitExpr(root, count);
    blocksOf(stmt).flat().forEach(visit);
  };
  body.forEach(visit);
  return excess;
}

/** A driver takes a few seconds over this many. */
const MOST_EXCESS = 5000;
/** So few leave a GPU nearly idle. */
const FEW_THREADS = 4096;
/** A software adapter runs every branch, and so interprets only about this many operations while it could compile one. */
const RUNS_PER_COMPILATION = 100;

/** Past this, doubles are interpreted. That is slower, so on a real GPU it is for light calls, and for a gradient until it is tuned. */
export function mostExcessFor(
  { kernel, tiling, workgroupSize }: Scheduled,
  { device, shape, optimise, isProvisional }: WgslRequest,
): number {
  if (!isProvisional || optimise?.variant !== undefined) return Infinity;
  if (!optimise) return MOST_EXCESS;
  const threads = workgroupsOf(tiling, launchOver(shape.extent)).reduce((a, b) => a * b, workgroupSize[0]);
  if (device.software) {
    const each = totalOf(kernel.body, (expr) => Number(!!measureOf(expr)?.startsWith('double')), likelyTrips);
    const items = shape.extent.reduce((a, b) => a * b);
    return Math.max(MOST_EXCESS, (each * Math.min(threads, items)) / RUNS_PER_COMPILATION);
  }
  return kernel.mayBeInterpreted && (kernel.isDerivative || threads <= FEW_THREADS) ? MOST_EXCESS : Infinity;
}
