import { isComputedParam } from '../../../ir/computed.js';
import type { Block } from '../../../ir/nodes.js';
import { rewriteExprs } from '../../../ir/walk.js';
import type { Context } from './context.js';

/** Makes a parameter of each scalar that the host computes. */
export function resolveComputed(body: Block, context: Context): Block {
  return rewriteExprs(body, (expr) => {
    if (!isComputedParam(expr)) return expr;
    const computation = context.numberOf(expr.computation);
    return context.parameter(expr.name, { kind: 'computed', computation, type: expr.type });
  });
}
