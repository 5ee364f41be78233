/**
 * Store-to-load forwarding. After `s[j] = x`, the statement `most = Math.max(most, s[j])` reads `x` itself. The array is
 * then no part of what the loop's reverse must restore.
 */
import { declare, read, variable } from '../ir/build.js';
import type { Block, Expr, Stmt, Store } from '../ir/nodes.js';
import { sameExpr } from '../ir/same.js';
import { blocksOf, hasExpr, mapBlocks, rewriteExprs } from '../ir/walk.js';
import { addReads, changedBy, type Place } from './places.js';

/** Rewrites the store at a position, and the statements that find its value there. */
function forward(block: Stmt[], position: number): void {
  const stmt = block[position] as Store;
  const { array, index, value } = stmt;
  const deciding = new Set<Place>();
  addReads(index, deciding);
  if (!stmt.inBounds || array.element !== value.type || deciding.has(array)) return;
  deciding.add(array);
  const isLoad = (expr: Expr): boolean => expr.kind === 'load' && expr.array === array && sameExpr(expr.index, index);
  const held = variable(array.name, value.type);
  let isUsed = false;
  for (let next = position + 1, isLast = false; next < block.length && !isLast; next++) {
    const own = [block[next]];
    isLast = changedBy(own).some((place) => deciding.has(place));
    // A simple statement reads before it writes.
    if ((isLast && blocksOf(own[0]).length > 0) || !hasExpr(own, isLoad)) continue;
    [block[next]] = rewriteExprs(own, (expr) => (isLoad(expr) ? read(held) : expr));
    isUsed = true;
  }
  if (isUsed) block.splice(position, 1, { ...declare(held, value), at: stmt.at }, { ...stmt, value: read(held) });
}

export function withForwardedStores(body: Block): Block {
  const block = body.map((stmt) => mapBlocks(stmt, withForwardedStores));
  for (let position = block.length - 1; position >= 0; position--)
    if (block[position].kind === 'store') forward(block, position);
  return block;
}
