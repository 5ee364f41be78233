/** Runs a range of one dimension as rows, where the kernel splits its id so: the lanes of a gang then share a row. */
import { builtin, int, op } from '../../../ir/build.js';
import type { Block, Expr } from '../../../ir/nodes.js';
import type { CpuContext } from './item.js';
import { divisorsOfId, splitId } from '../../../loops/unflatten.js';
import { simplifyBlock } from '../../../simplify/index.js';

/** Shorter rows would be mostly edges, and fewer would be mostly padding. */
const SHORTEST_ROW = 16;
const FEWEST_ROWS = 4;

export function asRows(body: Block, context: CpuContext): { body: Block; rowLength: number } | undefined {
  const rowLength = Math.min(...divisorsOfId(body, context).filter((divisor) => divisor >= SHORTEST_ROW));
  if (rowLength * FEWEST_ROWS > context.likelySize[0]) return undefined;
  return { body: simplifyBlock(splitId(body, context, rowLength)), rowLength };
}

/** Whether the items from the ids `first` to `first + span` all belong to the launch, whose first and last rows may be partial. */
export function liesInLaunch(rowLength: number, [x, y]: readonly Expr[], [columns, rows]: readonly number[]): Expr {
  const first = op('add', op('mul', y, int(rowLength)), x);
  const last = op('add', first, int(rows * rowLength + columns));
  return op('and', op('ge', first, builtin('start')), op('lt', last, builtin('end')));
}
