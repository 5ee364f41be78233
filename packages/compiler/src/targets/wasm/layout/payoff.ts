/** Guesses how much faster gangs run a block than lone items do. */
import { PACK } from '../../../../../format/src/contracts/wasm.js';
import { likelyTrips } from '../../../analysis/weight.js';
import type { Block, Expr, Stmt } from '../../../ir/nodes.js';
import { isInteger } from '../../../ir/types.js';
import { blocksOf, exprsOf, operandsOf } from '../../../ir/walk.js';
import { isWide } from '../../../library/native.js';
import type { Divergence } from './divergence.js';
import { roleOf } from './loop-roles.js';
import { isUniform, isVector } from './shapes.js';
import { callWeight } from './weights.js';

/** In scalar instructions for each item. */
interface Cost {
  alone: number;
  inGang: number;
}

export interface Payoff {
  readonly speedUp: number;
  /** Items leave some loop at different times, so the data decides. */
  readonly isUneven: boolean;
}

/** A gang goes round an uneven loop this many times as often as its average item. */
const UNEVENNESS = 1.6;
/** Taking a lane out of a vector, working on it, and putting it back. */
const LANE_BY_LANE = 2.5;
const MISPREDICTION = 2;

export function payoffOf(body: Block, divergence: Divergence): Payoff {
  const total: Cost = { alone: 0, inGang: 0 };
  let isUneven = false;

  function accessCost(index: Expr, isPrivate: boolean): number {
    const { stride } = divergence.shapeOf(index);
    const isWhole = isPrivate ? stride === 0 : stride === 0 || stride === 1;
    return isWhole ? 1 / PACK : LANE_BY_LANE;
  }

  function vectorCost(expr: Expr): number {
    if (expr.kind === 'load') return accessCost(expr.index, expr.array.space === 'private');
    if (expr.kind !== 'op' || !isVector(divergence.shapeOf(expr))) return 1 / PACK;
    const [a, b] = expr.args;
    const divides = (expr.op === 'div' || expr.op === 'rem') && isInteger(a.type);
    const crosses64 =
      expr.op === 'convert' && [a.type, expr.type].includes('i64') && !(isInteger(a.type) && isInteger(expr.type));
    const shiftsUnevenly = (expr.op === 'shl' || expr.op === 'shr') && divergence.shapeOf(b).stride !== 0;
    if ((divides && a.type === 'i64') || crosses64 || shiftsUnevenly || expr.op === 'clz') return LANE_BY_LANE;
    return (isWide(a.type) || isWide(expr.type) ? 2 : 1) / PACK;
  }

  function add(alone: number, inGang: number, times: Cost): void {
    total.alone += alone * times.alone;
    total.inGang += inGang * times.inGang;
  }

  function addExpr(expr: Expr, times: Cost): void {
    for (const operand of operandsOf(expr)) addExpr(operand, times);
    if (expr.kind === 'call') add(callWeight(expr.callee), (2 * callWeight(expr.callee)) / PACK, times);
    else if (expr.kind === 'op' || expr.kind === 'load') add(1, vectorCost(expr), times);
  }

  function timesInside(stmt: Stmt, times: Cost): Cost {
    if (stmt.kind === 'loop') {
      if (roleOf(stmt.label) === 'rest') return { alone: 0, inGang: 0 };
      const hasDivergentExit = divergence.hasDivergentExit(stmt.label);
      isUneven ||= hasDivergentExit;
      const trips = likelyTrips(stmt);
      return { alone: times.alone * trips, inGang: times.inGang * trips * (hasDivergentExit ? UNEVENNESS : 1) };
    }
    if (stmt.kind !== 'if') return times;
    const parts = !isUniform(divergence.shapeOf(stmt.condition));
    if (parts) add(MISPREDICTION, 1, times);
    return { alone: times.alone / 2, inGang: parts ? times.inGang : times.inGang / 2 };
  }

  function addBlock(block: Block, times: Cost): void {
    for (const stmt of block) {
      const inside = timesInside(stmt, times);
      for (const expr of stmt.kind === 'check' ? [stmt.condition] : exprsOf(stmt))
        addExpr(expr, stmt.kind === 'loop' ? inside : times);
      if (stmt.kind === 'store' || stmt.kind === 'atomic')
        add(1, accessCost(stmt.index, stmt.array.space === 'private'), times);
      if (divergence.blends(stmt)) add(0, 2 / PACK, times);
      for (const inner of blocksOf(stmt)) addBlock(inner, inside);
    }
  }

  addBlock(body, { alone: 1, inGang: 1 });
  return { speedUp: total.inGang > 0 ? total.alone / total.inGang : PACK, isUneven };
}
