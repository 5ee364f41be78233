/** Guesses how much faster gangs run a block than lone items do. */
import { LANE_COSTS, PACK } from '../../../../../format/src/contracts/wasm.js';
import { GUESSED_TRIPS } from '../../../../../format/src/trips.js';
import { likelyTrips, operationCount } from '../../../analysis/weight.js';
import type { Access, Block, Expr, Stmt } from '../../../ir/nodes.js';
import { ELEMENT_BYTES, isInteger } from '../../../ir/types.js';
import { blocksOf, exprsOf, functionBlock, hasExpr, operandsOf } from '../../../ir/walk.js';
import { isWide } from '../../../library/native.js';
import { Divergence } from './divergence.js';
import { ALONE } from './gang-shape.js';
import { roleOf } from './loop-roles.js';
import { isUniform, isVector } from './shapes.js';

const PAGE_BYTES = 4096;

/** In scalar instructions for each item. */
export interface Cost {
  alone: number;
  inGang: number;
}

export interface Payoff extends Readonly<Cost> {
  readonly speedUp: number;
  /** Items leave some loop at different times, so the data decides. */
  readonly isUneven: boolean;
}

/** Whether a block is short, and harmless for items that do not take part in it. */
export function isCheaperThanBranch(block: Block): boolean {
  const reachesOut = (expr: Expr): boolean => expr.kind === 'load' || expr.kind === 'call';
  const isStraight = block.every(({ kind }) => kind === 'let' || kind === 'assign');
  return isStraight && !hasExpr(block, reachesOut) && operationCount(block) <= LANE_COSTS.branch;
}

export function payoffOf(body: Block, divergence: Divergence): Payoff {
  const total: Cost = { alone: 0, inGang: 0 };
  let isUneven = false;

  function accessCost({ array, index }: Access): number {
    const { stride } = divergence.ofExpr(index);
    const isWhole = divergence.isOwn(array) ? stride === 0 : stride === 0 || stride === 1;
    return isWhole ? 1 / PACK : LANE_COSTS.laneByLane;
  }

  function storeCost(store: Access, times: Cost): number {
    const bytes = (divergence.ofExpr(store.index).stride ?? 0) * ELEMENT_BYTES[store.array.element];
    return times.inGang > 1 && bytes !== 0 && bytes % PAGE_BYTES === 0 ? LANE_COSTS.conflict : accessCost(store);
  }

  function vectorCost(expr: Expr): number {
    if (expr.kind === 'load') return accessCost(expr);
    if (expr.kind !== 'op' || !isVector(divergence.ofExpr(expr))) return 1 / PACK;
    const [a, b] = expr.args;
    const divides = (expr.op === 'div' || expr.op === 'rem') && isInteger(a.type);
    const crosses64 =
      expr.op === 'convert' && [a.type, expr.type].includes('i64') && !(isInteger(a.type) && isInteger(expr.type));
    const shiftsUnevenly = (expr.op === 'shl' || expr.op === 'shr') && divergence.ofExpr(b).stride !== 0;
    if ((divides && a.type === 'i64') || crosses64 || shiftsUnevenly || expr.op === 'clz') return LANE_COSTS.laneByLane;
    return (isWide(a.type) || isWide(expr.type) ? 2 : 1) / PACK;
  }

  function add(alone: number, inGang: number, times: Cost): void {
    total.alone += alone * times.alone;
    total.inGang += inGang * times.inGang;
  }

  function addExpr(expr: Expr, times: Cost): void {
    for (const operand of operandsOf(expr)) addExpr(operand, times);
    if (expr.kind === 'call') {
      const weight = operationCount(functionBlock(expr.callee));
      add(weight, (2 * weight) / PACK, times);
    } else if (expr.kind === 'op' || expr.kind === 'load') add(1, vectorCost(expr), times);
  }

  function timesInside(stmt: Stmt, times: Cost): Cost {
    if (stmt.kind === 'loop') {
      if (roleOf(stmt.label) === 'rest') return { alone: 0, inGang: 0 };
      const hasDivergentExit = divergence.hasDivergentExit(stmt.label);
      isUneven ||= hasDivergentExit;
      // It has a round for each logged store, and those are counted where they stand.
      const trips = stmt.label.restores ? 1 : likelyTrips(stmt);
      return {
        alone: times.alone * trips,
        inGang: times.inGang * trips * (hasDivergentExit ? GUESSED_TRIPS.uneven : 1),
      };
    }
    if (stmt.kind !== 'if') return times;
    const parts = !isUniform(divergence.ofExpr(stmt.condition));
    if (parts) add(LANE_COSTS.misprediction, blocksOf(stmt).every(isCheaperThanBranch) ? 1 / PACK : 1, times);
    return { alone: times.alone / 2, inGang: parts ? times.inGang : times.inGang / 2 };
  }

  function addBlock(block: Block, times: Cost): void {
    for (const stmt of block) {
      const inside = timesInside(stmt, times);
      for (const expr of stmt.kind === 'check' ? [stmt.condition] : exprsOf(stmt))
        addExpr(expr, stmt.kind === 'loop' ? inside : times);
      if (stmt.kind === 'store' || stmt.kind === 'atomic') add(1, storeCost(stmt, times), times);
      if (divergence.blends(stmt)) add(0, 2 / PACK, times);
      for (const inner of blocksOf(stmt)) addBlock(inner, inside);
    }
  }

  addBlock(body, { alone: 1, inGang: 1 });
  return { ...total, speedUp: total.inGang > 0 ? total.alone / total.inGang : PACK, isUneven };
}

export function costAlone(body: Block): number {
  return payoffOf(body, new Divergence(body, ALONE)).alone;
}
