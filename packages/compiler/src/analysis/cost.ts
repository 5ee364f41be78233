/** Counts what one item does, as formulas over the sizes that its loops depend on. */
import { MEASURES, type Measure } from '../../../format/src/costs.js';
import type { CostFormulas } from '../../../format/src/descriptor.js';
import { GUESSED_TRIPS } from '../../../format/src/trips.js';
import { isRead } from '../ir/build.js';
import type { Block, Expr, IrKernel, Loop, Stmt } from '../ir/nodes.js';
import { exprsOf, someExpr, visitExpr } from '../ir/walk.js';
import { remainingDoubles, type Shares } from '../precision/remaining.js';
import { assumedOf } from './assumptions.js';
import { add, floorDiv, le, max, min, mul, select, sub, toSteps, typical, type Formula } from './bounds/host.js';
import { proofsOf } from './proofs.js';
import { measureOf } from './weight.js';

type Counts = Record<Measure, Formula>;

/** A loop that data ends is taken to run for a share of its limit, up to this. */
const LONGEST_GUESS = 2 ** 16;
/** At typical sizes, only a limit that stands for "whatever the data holds" is this large. */
const NO_REAL_LIMIT = 2 ** 30;

const SHARE_STEPS = 64;

const countsOf = (count: (measure: Measure) => Formula): Counts =>
  Object.fromEntries(MEASURES.map((measure) => [measure, count(measure)])) as Counts;

function ownCounts(stmt: Stmt): Counts {
  const counts = countsOf(() => 0);
  const count = (measure: Measure | undefined): void => {
    if (measure) counts[measure] = add(counts[measure], 1);
  };
  // Most checks are proven away.
  if (stmt.kind !== 'check') for (const root of exprsOf(stmt)) visitExpr(root, (expr) => count(measureOf(expr)));
  if (stmt.kind === 'store') count(stmt.array.space === 'global' ? 'accesses' : 'arithmetic');
  if (stmt.kind === 'atomic') count('atomics');
  return counts;
}

function isGeometric(stmt: Stmt): boolean {
  const scales = (expr: Expr): boolean =>
    expr.kind === 'op' &&
    ['mul', 'div', 'shl', 'shr'].includes(expr.op) &&
    stmt.kind === 'assign' &&
    someExpr(expr.args[0], (leaf) => isRead(leaf, stmt.variable));
  return stmt.kind === 'assign' && someExpr(stmt.value, scales);
}

/** Counts all but a share of each sort of work on doubles as its float32 kin. */
function withRemaining(counts: Counts, { arithmetic, functions }: Shares): Counts {
  const part = (count: Formula, share: number): Formula =>
    share === 1 ? count : floorDiv(mul(count, Math.round(share * SHARE_STEPS)), SHARE_STEPS);
  const doubleArithmetic = part(counts.doubleArithmetic, arithmetic);
  const doubleFunctions = part(counts.doubleFunctions, functions);
  return {
    ...counts,
    arithmetic:
      arithmetic === 1 ? counts.arithmetic : add(counts.arithmetic, sub(counts.doubleArithmetic, doubleArithmetic)),
    functions: functions === 1 ? counts.functions : add(counts.functions, sub(counts.doubleFunctions, doubleFunctions)),
    doubleArithmetic,
    doubleFunctions,
  };
}

export function estimateCost(kernel: IrKernel): CostFormulas {
  const proofs = assumedOf(kernel)?.proofs ?? proofsOf(kernel);
  let dataDependent = false;

  function tripsOf(loop: Loop): Formula {
    const trips = proofs.trips.get(loop);
    if (!trips) return 0;
    if (loop.update.some(isGeometric)) return GUESSED_TRIPS.geometric;
    const { least, most, loose } = trips;
    const hasLimit = most !== undefined && typical(most) < NO_REAL_LIMIT;
    if (hasLimit && !loose) return floorDiv(add(least, most), 2);
    dataDependent = true;
    return hasLimit
      ? max(least, min(most, add(GUESSED_TRIPS.open, floorDiv(min(most, LONGEST_GUESS), 4))))
      : GUESSED_TRIPS.open;
  }

  function countStmt(stmt: Stmt): Counts {
    const own = ownCounts(stmt);
    if (stmt.kind === 'block') return countBlock(stmt.body);
    if (stmt.kind === 'if') {
      const [then, otherwise] = [countBlock(stmt.then), countBlock(stmt.else)];
      return countsOf((measure) => add(own[measure], max(then[measure], otherwise[measure])));
    }
    if (stmt.kind !== 'loop') return own;
    const [trips, inside] = [tripsOf(stmt), countBlock([...stmt.body, ...stmt.update])];
    return countsOf((measure) => mul(trips, add(own[measure], inside[measure])));
  }

  function countBlock(block: Block): Counts {
    const parts = block.map(countStmt);
    return countsOf((measure) => parts.reduce<Formula>((sum, part) => add(sum, part[measure]), 0));
  }

  const most = 2 ** 52;
  const exact = withRemaining(countBlock(proofs.body), remainingDoubles(kernel));
  const total = countsOf((measure) => select(le(exact[measure], most), exact[measure], most));
  const { steps, indexOf } = toSteps(Object.values(total));
  return { steps, ...(countsOf((measure) => indexOf(total[measure])) as Record<Measure, number>), dataDependent };
}
