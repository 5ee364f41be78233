import type { Block } from '../ir/nodes.js';
import { ELEMENT_BYTES } from '../ir/types.js';
import { visitStmts } from '../ir/walk.js';

/** The size of a thread's private arrays. WGSL adds up all of a function's variables, whatever their scopes. */
export function privateBytes(body: Block): number {
  let bytes = 0;
  visitStmts(body, (stmt) => {
    if (stmt.kind === 'allocate' && stmt.array.length?.kind === 'const')
      bytes += stmt.array.length.value * ELEMENT_BYTES[stmt.array.element];
  });
  return bytes;
}
