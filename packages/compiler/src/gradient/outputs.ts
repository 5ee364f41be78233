/**
 * The reverse of a store takes the element's adjoint and clears it. If nothing loads the array and no element is stored
 * twice, the clearing can wait for a kernel of its own. Gathers may then read the adjoint, and the runtime can mostly do
 * without that kernel.
 */
import { constant, store } from '../ir/build.js';
import type { Block, IrArray, Stmt, Store } from '../ir/nodes.js';
import { rewriteStmts } from '../ir/walk.js';
import { distanceOf } from './forms.js';
import { sitesOf, statementAt, type Site } from './sites.js';
import type { Indexes } from './indexes.js';
import { prune } from './liveness.js';
import { areOwned, comparable } from './ownership.js';
import { loadedBy } from './places.js';

/** Whether they lie on the two sides of a branch. */
function areExclusive(a: Site<Store>, b: Site<Store>): boolean {
  const depth = a.path.findIndex((level, i) => statementAt(level) !== statementAt(b.path[i]));
  return a.path[depth].block !== b.path[depth].block;
}

/** The code must be structured, and have been through `withAxes`. */
export function isOutput(code: Block, array: IrArray, indexes: Indexes): boolean {
  const sites = sitesOf(code, (stmt: Stmt): stmt is Store => stmt.kind === 'store' && stmt.array === array);
  if (sites.length === 0 || loadedBy(code).has(array)) return false;
  const { loops } = sites[0];
  const axes = loops.flatMap((loop) => indexes.axisOf(loop) ?? []);
  const forms = comparable(
    sites.map(({ stmt }) => indexes.exactForm(stmt.index)),
    indexes,
  );
  if (!forms || axes.length < loops.length || sites.some((site) => site.loops.at(-1) !== loops.at(-1))) return false;
  const areApart = (i: number, j: number): boolean =>
    !!distanceOf(forms[i], forms[j]) || areExclusive(sites[i], sites[j]);
  return (
    sites.every((_, i) => sites.every((_, j) => j >= i || areApart(i, j))) &&
    areOwned(forms, [...indexes.itemAxes, ...axes])
  );
}

/** Stores zeros in the adjoint wherever the code stores to its array. */
export function clearingOf(code: Block, array: IrArray, adjoint: IrArray): Block {
  const clears = rewriteStmts(code, (stmt) =>
    stmt.kind === 'store' && stmt.array === array
      ? store(adjoint, stmt.index, constant(stmt.value.type, 0), stmt.inBounds)
      : stmt,
  );
  return prune(clears, [adjoint]).body;
}
