/** Takes out the last traces of how a loop was written: names that are read once, and where its counter is declared. */
import { hasLoops } from '../../../ir/loops.js';
import type { Block, Stmt } from '../../../ir/nodes.js';
import { mapBlocks } from '../../../ir/walk.js';
import { inlineTemporaries } from '../../../simplify/inline.js';

/** A counter moves past the constants that are declared between it and its loop. */
function withCountersLast(block: Block): Block {
  const out: Stmt[] = [];
  for (const stmt of block) {
    const counter = stmt.kind === 'loop' && stmt.count?.counter;
    const declares = (each?: Stmt): boolean => each?.kind === 'let' && each.variable === counter;
    const at = counter
      ? out.findLastIndex((each) => declares(each) || each.kind !== 'let' || each.value.kind !== 'const')
      : -1;
    if (declares(out[at])) out.push(...out.splice(at, 1));
    out.push(mapBlocks(stmt, withCountersLast));
  }
  return out;
}

export function withoutSpelling(body: Block): Block {
  return hasLoops(body) ? withCountersLast(inlineTemporaries(body, { inlinesNames: true })) : body;
}
