/**
 * Gives two dimensions to a range of one whose kernel splits its id into a row and a column, so that the
 * later passes see which items share what. The range's size and the divisor must be compiled in.
 */
import { isGlobalId } from '../analysis/axes.js';
import { ItemAnalysis } from './item-analysis.js';
import { builtin, convert, int, op, plus, times, unsigned } from '../ir/build.js';
import { replaceBuiltins } from '../ir/ids.js';
import type { Block, Expr } from '../ir/nodes.js';
import { isInteger } from '../ir/types.js';
import { rewriteExprs, visitExprs } from '../ir/walk.js';
import type { Context } from './context.js';

const MAX_SIZE = 2 ** 30;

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
