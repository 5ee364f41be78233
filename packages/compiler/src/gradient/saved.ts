/**
 * The reverse of `tanh(sum)` needs the sum. To spare it the loop, the call itself can keep the result of each long loop:
 * one number, however many terms it had.
 */
import { totalOf } from '../analysis/weight.js';
import { assign, load, read, store } from '../ir/build.js';
import { carriedBy, runsToEnd } from '../ir/loops.js';
import type { Block, Expr, IrArray, Loop, Stmt, Variable } from '../ir/nodes.js';
import { isFloat } from '../ir/types.js';
import { mapBlocks, rewriteStmts } from '../ir/walk.js';
import { incrementOf } from '../simplify/induction.js';
import type { Axis } from './forms.js';
import { isCostly } from './gather/slices.js';
import type { Indexes } from './indexes.js';
import { itemOrder, layoutOf, MOST_KEPT_ELEMENTS } from './layout.js';
import type { Sources } from './sources.js';

/** Fewer operations on floats take less time than a store and a load. */
const LEAST_WORK = 48;
const COSTLY_WORK = 8;

function workOf(loop: Loop, indexes: Indexes): number {
  const weigh = (expr: Expr): number =>
    isCostly(expr) ? COSTLY_WORK : Number(isFloat(expr.type) && (expr.kind === 'op' || expr.kind === 'load'));
  return totalOf([loop], weigh, (each) => Math.min(LEAST_WORK, indexes.meanTrips(each)));
}

/** Adds a store for each result. The body must have been through `withAxes`. */
export function withSaves(body: Block, indexes: Indexes, sources: Sources): { body: Block; arrays: IrArray[] } {
  const arrays: IrArray[] = [];
  function visit(block: Block, axes: readonly Axis[]): Block {
    return block.flatMap((stmt) => {
      if (stmt.kind !== 'loop') return mapBlocks(stmt, (inner) => visit(inner, axes));
      const axis = indexes.axisOf(stmt);
      const { index, count } = layoutOf(axes);
      if (count > MOST_KEPT_ELEMENTS) return stmt;
      const isLong = workOf(stmt, indexes) >= LEAST_WORK;
      // An index that only steps is cheap to compute again, and all items may agree on it.
      const isIndex = (result: Variable): boolean => !!stmt.count && runsToEnd(stmt) && !!incrementOf(stmt, result);
      const isWorthSaving = (result: Variable): boolean =>
        isFloat(result.type) || (result.type === 'i32' && !isIndex(result));
      const results = isLong ? carriedBy(stmt.body).filter(isWorthSaving) : [];
      const stores = results.map((result) => {
        const element = result.type as IrArray['element'];
        arrays.push(sources.scratch(`saved_${result.name}`, element, { id: `saved ${arrays.length}`, length: count }));
        return store(arrays.at(-1)!, index, read(result), true);
      });
      return [axis ? { ...stmt, body: visit(stmt.body, [...axes, axis]) } : stmt, ...stores];
    });
  }
  const ids = itemOrder(body, indexes).map((d) => indexes.ids.get(d)!);
  return { body: visit(body, ids), arrays };
}

/** It gives a variable the value that it already has, so the adjoint passes it by. */
export const isRecalled = (stmt: Stmt): boolean => 'isRecalled' in stmt;

/** Turns each of those stores into a load. A loop whose results are all loaded is then dead. */
export function recalling(body: Block, arrays: readonly IrArray[]): Block {
  return rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'store' || !arrays.includes(stmt.array)) return stmt;
    const { array, index, value } = stmt;
    if (value.kind !== 'variable' || !value.variable.mutable) return [];
    return Object.assign(assign(value.variable, load(array, index, true)), { isRecalled: true });
  });
}
