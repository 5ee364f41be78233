/** Finds the loads of a loop that several items of a tile have in common. */
import type { Dimension, Expr, Variable } from '../../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../../ir/types.js';
import { exprsOf, operandsOf, someStmt, visitStmts } from '../../../ir/walk.js';
import type { Context } from './context.js';
import { type SteadyLoop, steadyLoops } from './speculate.js';
import { type Survey, usesId, usesVariable } from './survey.js';

export type Load = Extract<Expr, { kind: 'load' }>;

/** A shorter loop cannot repay two barriers. */
const MIN_TRIPS = 8;

export interface SharedLoad {
  /** A function of the loop's counter, of uniform values, and of at most one of the tile's ids. */
  readonly closed: Load;
  /** That id. */
  readonly dimension?: Dimension;
  /** The places in the loop that load it. */
  readonly uses: Expr[];
}

export interface TileableLoop extends SteadyLoop {
  readonly loads: readonly SharedLoad[];
}

function sharedLoads({ loop, counter, outer }: SteadyLoop, survey: Survey, { axes, shape }: Context): SharedLoad[] {
  const counters: Variable[] = [...outer, counter];
  const spanned = axes.slice(0, 2).filter((d) => shape.extent[d] > 1);
  const found = new Map<string, SharedLoad>();

  function visit(expr: Expr): void {
    const fits = expr.kind === 'load' && expr.array.space === 'global' && ELEMENT_BYTES[expr.array.element] <= 4;
    const closed = fits && (survey.closed(expr, counters) as Load | undefined);
    const ids = closed ? spanned.filter((d) => usesId(closed, d)) : spanned;
    if (!closed || ids.length === spanned.length || !usesVariable(closed, (used) => used === counter)) {
      return operandsOf(expr).forEach(visit);
    }
    const key = survey.affine.keyOf(expr);
    if (!found.has(key)) found.set(key, { closed, dimension: ids[0], uses: [] });
    found.get(key)!.uses.push(expr);
  }

  visitStmts(loop.body, (stmt) => exprsOf(stmt).forEach(visit));
  return [...found.values()];
}

/** The innermost loops that a tile runs in step and that have shared loads. */
export function tileableLoops(survey: Survey, context: Context): TileableLoop[] {
  const loops = steadyLoops(survey)
    .filter(({ loop }) => survey.trips(loop) >= MIN_TRIPS)
    .map((steady) => ({ ...steady, loads: sharedLoads(steady, survey, context) }))
    .filter(({ loads }) => loads.length > 0);
  return loops.filter(({ loop }) => !someStmt(loop.body, (stmt) => loops.some((other) => other.loop === stmt)));
}

/** Whether a loop's loads are shared by rows or by columns, as in a matrix product. */
export function sharesByLine({ loads }: TileableLoop): boolean {
  return loads.some(({ dimension }) => dimension !== undefined);
}
