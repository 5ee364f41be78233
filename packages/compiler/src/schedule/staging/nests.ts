/** The pass `collapse`. It takes the nests that are products, whose one long loop can then be staged. */
import { withPlainIndexes } from '../../analysis/quotients.js';
import { hasLoops } from '../../ir/loops.js';
import type { Block } from '../../ir/nodes.js';
import { mapBlocks, rewriteStmts, someStmt } from '../../ir/walk.js';
import { collapse, nestOf } from '../../loops/collapse.js';
import type { Outcome } from '../../loops/context.js';
import { ItemAnalysis } from '../../loops/item-analysis.js';
import { normaliseLoops } from '../../loops/normalise.js';
import { withoutPartialSums } from '../../loops/partial-sums.js';
import { simplifyBlock } from '../../simplify/index.js';
import type { GpuContext } from '../context.js';
import { isProduct, tileableLoops } from './shared-loads.js';

const NONE = 'no nest of loops has only loads that rows and columns of items share';

export function collapseProducts(source: Block, context: GpuContext): Outcome {
  const hasNest = someStmt(source, (stmt) => stmt.kind === 'loop' && hasLoops(stmt.body));
  if (!hasNest || context.shape.extent[context.axes[1]] === 1 || !context.enabled('tile')) return NONE;
  const direct = (block: Block): Block =>
    block.map((stmt) => (stmt.kind === 'loop' ? withoutPartialSums(stmt) : mapBlocks(stmt, direct)));
  let body = direct(normaliseLoops(source, context));
  const sizes: number[] = [];
  // An outer loop comes before those inside it, and takes them away.
  for (const label of new ItemAnalysis(body, context).loops.keys()) {
    const analysis = new ItemAnalysis(body, context);
    const counted = analysis.loops.get(label);
    const nest = counted ? nestOf(counted, context.memory, { fewest: 1, affine: analysis.affine }) : [];
    if (nest.length < 2) continue;
    const single = collapse(nest);
    const next = rewriteStmts(body, (stmt) => (stmt === nest[0].loop ? single : stmt));
    const own = tileableLoops(new ItemAnalysis(next, context), context).find(({ loop }) => single.includes(loop));
    if (!own || !isProduct(own) || own.to.kind !== 'const') continue;
    sizes.push(own.to.value);
    body = next;
  }
  if (sizes.length === 0) return NONE;
  return {
    body: simplifyBlock(withPlainIndexes(body)),
    text: `nested loops run as one of ${sizes.join(', and one of ')}`,
  };
}
