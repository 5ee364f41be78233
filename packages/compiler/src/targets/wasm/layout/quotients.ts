/**
 * Neighbouring items nearly always agree on `id / n`, and `id % n` steps by one. Code that takes the quotient from a gang's
 * first item shows that, and a test keeps out the gangs that cross a multiple of `n`.
 */
import { allOf, builtin, int, op, plus, times } from '../../../ir/build.js';
import type { Block, Dimension, Expr } from '../../../ir/nodes.js';
import { rewriteDigits } from './digits.js';

/** Some code needs all the items of a gang to agree on `id / length`. */
export interface Period {
  readonly dimension: Dimension;
  readonly length: number;
}

export interface Pinned {
  readonly body: Block;
  readonly periods: readonly Period[];
}

const quotient = (id: Expr, length: number): Expr => op('div', id, int(length));

/** Periods below `shortest` stay each item's own. A remainder still becomes a difference, which cancels in `y * width + x`. */
export function pinQuotients(source: Block, dimension: Dimension, shortest: number): Pinned {
  const lengths = new Set<number>();
  const [id, first] = [builtin('globalId', dimension), builtin('tileFirst', dimension)];
  const body = rewriteDigits(source, ({ dimension: own, stride, radix }) => {
    const length = stride > 1 ? stride : radix;
    if (own !== dimension || length === Infinity) return undefined;
    if (length >= shortest) lengths.add(length);
    const whole = quotient(length >= shortest ? first : id, length);
    if (stride === 1) return op('sub', id, times(whole, length));
    return radix === Infinity ? whole : op('rem', whole, int(radix));
  });
  return { body, periods: [...lengths].map((length) => ({ dimension, length })) };
}

/** Whether a gang that reaches `span` beyond its first ids lies within each period. */
export function liesInPeriods(periods: readonly Period[], span: readonly number[]): Expr {
  const open = periods.filter(({ dimension }) => span[dimension] > 0);
  return allOf(
    open.map(({ dimension, length }) =>
      op('lt', op('rem', builtin('tileFirst', dimension), int(length)), int(length - span[dimension])),
    ),
  );
}

/** A number that changes whenever a gang moves into another period along a dimension. */
export function periodAlong(periods: readonly Period[], along: Dimension | undefined): Expr {
  return periods
    .filter(({ dimension }) => dimension === along)
    .reduce((sum, { dimension, length }) => plus(sum, quotient(builtin('tileFirst', dimension), length)), int(0));
}
