/**
 * Gives two dimensions to a range of one whose kernel splits its id into a row and a column, so that the
 * later passes see which items share what. The range's size and the divisor must be compiled in.
 */
import type { Launch, Triple } from '../../../format/src/formula.js';
import { isGlobalId } from '../analysis/axes.js';
import { ItemAnalysis } from './item-analysis.js';
import { builtin, convert, guarded, int, op, plus, times, TRUE, unsigned } from '../ir/build.js';
import { replaceBuiltins } from '../ir/ids.js';
import type { Block, Expr } from '../ir/nodes.js';
import { isInteger } from '../ir/types.js';
import { rewriteExprs, visitExprs } from '../ir/walk.js';
import type { Context } from './context.js';

/** Shorter rows would leave too many threads idle at their ends. */
const MIN_WIDTH = 48;
const MIN_EAGER_WIDTH = 4;
const MAX_SIZE = 2 ** 30;

export interface Unflattened {
  readonly body: Block;
  readonly text: string;
  /** What to schedule in place of the user's launch. */
  readonly launch: Launch;
}

/** Reads `id / n`, `id % n`, and the shifts and masks that mean the same. */
function divisionOfId(expr: Expr, analysis: ItemAnalysis): { divisor: number; part: 'div' | 'rem' } | undefined {
  if (expr.kind !== 'op' || !isInteger(expr.type) || expr.args[1]?.kind !== 'const') return undefined;
  let dividend = analysis.affine.resolve(expr.args[0]);
  if (dividend.kind === 'op' && dividend.op === 'convert') dividend = analysis.affine.resolve(dividend.args[0]);
  if (!isGlobalId(dividend, 0)) return undefined;
  const { value } = expr.args[1];
  if (expr.op === 'div' || expr.op === 'rem') return { divisor: value, part: expr.op };
  if (expr.op === 'shr') return { divisor: 2 ** (value & 31), part: 'div' };
  return expr.op === 'and' && (value & (value + 1)) === 0 ? { divisor: value + 1, part: 'rem' } : undefined;
}

/** The constants by which the kernel divides its id. */
export function divisorsOfId(body: Block, context: Context): number[] {
  const analysis = new ItemAnalysis(body, context);
  const divisors: number[] = [];
  visitExprs(body, (expr) => divisors.push(divisionOfId(expr, analysis)?.divisor ?? 0));
  return divisors.filter((divisor) => divisor > 0);
}

/** The body for a range of rows that are `width` long. */
export function splitId(body: Block, context: Context, width: number): Block {
  const analysis = new ItemAnalysis(body, context);
  // The local ids stand in for the new ids until the old ones are gone.
  const [column, row] = [builtin('localId', 0), builtin('localId', 1)];
  const flat = op('add', op('mul', row, int(width)), column);
  const split = rewriteExprs(body, (expr) => {
    const division = divisionOfId(expr, analysis);
    if (!division || division.divisor < width || division.divisor > MAX_SIZE || division.divisor % width !== 0)
      return expr;
    const rows = unsigned(division.part, row, int(division.divisor / width));
    return convert(division.part === 'div' ? rows : plus(times(rows, width), column), expr.type);
  });
  const joined = replaceBuiltins(split, { globalId: [flat, int(0), int(0)] });
  return replaceBuiltins(joined, { localId: [builtin('globalId', 0), builtin('globalId', 1)] });
}

export function unflatten(body: Block, context: Context): Unflattened | string {
  const { size, whole, extent } = context.shape;
  if (extent[1] * extent[2] > 1) return 'the range has more than one dimension';
  const wideEnough = divisorsOfId(body, context).filter(
    (divisor) => divisor >= (context.eager ? MIN_EAGER_WIDTH : MIN_WIDTH),
  );
  if (wideEnough.length === 0) return 'the id is not split into rows of a constant, useful length';
  const width = Math.min(...wideEnough);
  if (!size || !whole || size[0] < 2 * width || size[0] > MAX_SIZE)
    return "the range's size is not a suitable constant";

  const flat = op('add', op('mul', builtin('globalId', 1), int(width)), builtin('globalId', 0));
  const inRange = size[0] % width === 0 ? TRUE : op('lt', flat, int(size[0]));
  const end: Triple = [width, Math.ceil(size[0] / width), 1];
  return {
    body: guarded(inRange, splitId(body, context, width)),
    text: `the range runs as ${end[0]} x ${end[1]}`,
    launch: { size: end, localSize: [1, 1, 1], start: [0, 0, 0], end, passes: 1 },
  };
}
