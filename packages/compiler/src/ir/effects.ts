/** What statements change, and so which expressions keep their value across them. */
import type { Block, Expr, IrArray, Stmt, Variable } from './nodes.js';
import { someExpr, visitStmts } from './walk.js';

/** Something that can change. All global arrays count as one, since two fields may hold the same array. */
export type Location = Variable | IrArray | 'global' | 'shared';

const NOWHERE: readonly Location[] = [];

const placeOf = (array: IrArray): Location => (array.space === 'global' ? 'global' : array);

/** What the statement itself changes. Where items may hand over data, that is all `shared` memory. */
export function changedBy(stmt: Stmt): Location | undefined {
  switch (stmt.kind) {
    case 'assign':
      return stmt.variable;
    case 'store':
    case 'storeVector':
    case 'allocate':
      return placeOf(stmt.array);
    case 'atomic':
      return stmt.array.space === 'private' ? stmt.array : 'shared';
    case 'barrier':
    case 'vote':
      return 'shared';
    default:
      return undefined;
  }
}

/** The places on which the node itself depends. */
export function placesRead(expr: Expr): readonly Location[] {
  if (expr.kind === 'variable') return expr.variable.mutable ? [expr.variable] : NOWHERE;
  if (expr.kind !== 'load' || expr.array.space === 'constant') return NOWHERE;
  return expr.array.space === 'private' ? [expr.array] : [placeOf(expr.array), 'shared'];
}

export function changedIn(block: Block): Set<Location> {
  const changed = new Set<Location>();
  visitStmts(block, (stmt) => {
    const place = changedBy(stmt);
    if (place) changed.add(place);
  });
  return changed;
}

export function dependsOn(root: Expr, places: ReadonlySet<Location>): boolean {
  return someExpr(root, (expr) => placesRead(expr).some((place) => places.has(place)));
}
