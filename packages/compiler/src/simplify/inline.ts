/** Moves a temporary's value to its one use, if that is in the same statement list and nothing it reads has changed. */
import { changedBy, placesRead, type Location } from '../ir/effects.js';
import type { Block, Expr, Stmt, Variable } from '../ir/nodes.js';
import { mapBlocks, mapExprs, orUnchanged, rewriteExpr, someExpr } from '../ir/walk.js';
import { countReads, type Settings } from './shared.js';

/** Keeps lines readable, and nesting within what drivers accept. */
const MOST_NODES = 40;

export function inlineTemporaries(body: Block, { inlinesNames }: Pick<Settings, 'inlinesNames'>): Block {
  const reads = countReads(body);
  const changedAt = new Map<Location, number>();
  let clock = 0;

  function canMove(value: Expr, since: number): boolean {
    let nodes = 0;
    const isNewer = (place: Location): boolean => (changedAt.get(place) ?? 0) > since;
    return !someExpr(value, (expr) => ++nodes > MOST_NODES || placesRead(expr).some(isNewer));
  }

  function visit(block: Block): Block {
    const out: (Stmt | undefined)[] = [];
    const waiting = new Map<Variable, { value: Expr; position: number; time: number }>();

    function take(expr: Expr): Expr {
      const found = expr.kind === 'variable' && waiting.get(expr.variable);
      if (!found || !canMove(found.value, found.time)) return expr;
      out[found.position] = undefined;
      return found.value;
    }

    for (const source of block) {
      // A loop's condition runs many times.
      const takes = waiting.size > 0 && source.kind !== 'loop';
      const stmt = mapBlocks(takes ? mapExprs(source, (root) => rewriteExpr(root, take)) : source, visit);
      const place = changedBy(stmt);
      if (place) changedAt.set(place, ++clock);
      if (
        stmt.kind === 'let' &&
        (inlinesNames || !stmt.variable.name) &&
        !stmt.variable.mutable &&
        reads.get(stmt.variable) === 1
      ) {
        waiting.set(stmt.variable, { value: stmt.value, position: out.length, time: clock });
      }
      out.push(stmt);
    }
    return orUnchanged(
      block,
      out.filter((stmt) => stmt !== undefined),
    );
  }

  return visit(body);
}
