/** Turns each small private array whose indexes are all constants into variables, which live in registers. */
import { assign, constant, declare, read, variable } from '../ir/build.js';
import type { Block, IrArray, Variable } from '../ir/nodes.js';
import { ELEMENT_BYTES, valueType } from '../ir/types.js';
import { arraysOf, rewriteExprs, rewriteStmts, visitAccesses } from '../ir/walk.js';
import { listNames, type Outcome } from './context.js';

const MAX_LENGTH = 256;

function elementsOf(array: IrArray, body: Block): Variable[] | undefined {
  const length = array.length?.kind === 'const' ? array.length.value : Infinity;
  // A narrow element wraps when it is stored, and a variable would not.
  let fits = length <= MAX_LENGTH && ELEMENT_BYTES[array.element] >= 4;
  visitAccesses(body, ({ kind, array: accessed, index }) => {
    if (accessed !== array) return;
    fits &&=
      (kind === 'load' || kind === 'store') && index.kind === 'const' && index.value >= 0 && index.value < length;
  });
  if (!fits) return undefined;
  return Array.from({ length }, (_, i) => variable(`${array.name}${i}`, valueType(array.element), true));
}

export function scalarise(body: Block): Outcome {
  const arrays = arraysOf(body).filter((array) => array.space === 'private');
  if (arrays.length === 0) return 'there are no private arrays';
  const elements = new Map(arrays.map((array) => [array, elementsOf(array, body)]));
  const freed = arrays.filter((array) => elements.get(array));
  if (freed.length === 0) return `${listNames(arrays)}: too long, too narrow, or indexed by a variable`;

  const withoutLoads = rewriteExprs(body, (expr) => {
    const element = expr.kind === 'load' && expr.index.kind === 'const' && elements.get(expr.array)?.[expr.index.value];
    return element ? read(element) : expr;
  });
  const rewritten = rewriteStmts(withoutLoads, (stmt) => {
    const own = 'array' in stmt && elements.get(stmt.array);
    if (!own) return stmt;
    if (stmt.kind === 'store' && stmt.index.kind === 'const') return assign(own[stmt.index.value], stmt.value);
    return own.map((element) => declare(element, constant(element.type, 0)));
  });
  return { body: rewritten, text: `${listNames(freed)} in registers` };
}
