/** Flattens branches and blocks that nest more deeply than WGSL compilers accept. */
import type { Block, Stmt } from '../../../ir/nodes.js';
import { blocksOf, mapBlocks } from '../../../ir/walk.js';

/** Dawn allows 127 levels, and counts up to three for each of these. Later passes add a few. */
const MAX_DEPTH = 28;

const heights = new WeakMap<Stmt, number>();

function heightOf(stmt: Stmt): number {
  let height = heights.get(stmt);
  if (height === undefined) {
    height = blocksOf(stmt).reduce((most, block) => block.reduce((m, s) => Math.max(m, heightOf(s) + 1), most), 0);
    heights.set(stmt, height);
  }
  return height;
}

export async function limitNesting(body: Block): Promise<Block> {
  if (body.every((stmt) => heightOf(stmt) <= MAX_DEPTH)) return body;
  const { predicate } = await import('./predicate.js');
  const opens = (stmt: Stmt): boolean => (stmt.kind === 'if' || stmt.kind === 'block') && heightOf(stmt) > 1;

  // Loops cannot be opened, so what is still too deep in one is flattened on its own.
  function flatten(block: Block, room: number): Block {
    const descend = (stmt: Stmt): Stmt => mapBlocks(stmt, (inner) => flatten(inner, room - 1));
    return block.flatMap((stmt) => {
      if (heightOf(stmt) <= room) return stmt;
      return opens(stmt) && !isGuard(stmt) ? predicate(stmt, { opens }).map(descend) : descend(stmt);
    });
  }
  return flatten(body, MAX_DEPTH);
}

/** What opening leaves around a loop. Opening it again would gain nothing. */
function isGuard(stmt: Stmt): boolean {
  return stmt.kind === 'block' && stmt.body.length === 1 && stmt.body[0].kind === 'loop';
}
