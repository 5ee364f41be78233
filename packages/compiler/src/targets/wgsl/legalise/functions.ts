import { getOrAdd } from '../../../../../format/src/maps.js';
import type { Block, IrFunction } from '../../../ir/nodes.js';
import { exprsOf, functionBlock, rewriteExprs } from '../../../ir/walk.js';
import { GROUP_OR } from './context.js';

/** Applies a rewrite to a block and, once each, to every library function that it reaches. */
export function rewriteWithFunctions(body: Block, rewrite: (block: Block) => Block): Block {
  const done = new Map<IrFunction, IrFunction>([[GROUP_OR, GROUP_OR]]);

  function rewriteFunction(source: IrFunction): IrFunction {
    return getOrAdd(done, source, () => {
      const block = rewriteBlock(functionBlock(source));
      return { ...source, body: block.slice(0, -1), result: exprsOf(block[block.length - 1])[0] };
    });
  }

  function rewriteBlock(block: Block): Block {
    return rewrite(
      rewriteExprs(block, (expr) => (expr.kind === 'call' ? { ...expr, callee: rewriteFunction(expr.callee) } : expr)),
    );
  }
  return rewriteBlock(body);
}
