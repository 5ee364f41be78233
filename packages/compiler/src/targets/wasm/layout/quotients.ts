/**
 * Neighbouring items nearly always agree on `id / n`, and `id % n` steps by one. Code that takes the quotient from a gang's
 * first item shows that, and a test keeps out the gangs that cross a multiple of `n`.
 */
import { MODEST_SIZE } from '../../../../../format/src/contracts/wasm.js';
import { allOf, builtin, int, op, plus, times } from '../../../ir/build.js';
import type { Block, Dimension, Expr } from '../../../ir/nodes.js';
import { Digits, type Digit } from '../../../loops/digits.js';

/** Some code needs all the items of a gang to agree on `id / length`. */
export interface Period {
  readonly dimension: Dimension;
  readonly length: number;
}

export interface Pinned {
  readonly body: Block;
  readonly periods: readonly Period[];
}

export const quotient = (id: Expr, length: number): Expr => (length === 1 ? id : op('div', id, int(length)));

/** A digit of an id, written with quotients alone, which cancel in `y * width + x`. `above` gives the id's quotient by a stride. */
export function digitFrom({ stride, size }: Digit, above: (stride: number) => Expr): Expr {
  return stride * size < MODEST_SIZE ? op('sub', above(stride), times(above(stride * size), size)) : above(stride);
}

/** Takes an id's quotients by `shortest` or more from the gang's first item. */
export function pinQuotients(source: Block, dimension: Dimension, shortest: number): Pinned {
  const digits = new Digits(source, [MODEST_SIZE, MODEST_SIZE, MODEST_SIZE]);
  const isPinned = (own: Dimension, stride: number): boolean => own === dimension && stride >= shortest;
  const body = digits.respelled((digit) =>
    digitFrom(digit, (stride) =>
      quotient(builtin(isPinned(digit.dimension, stride) ? 'tileFirst' : 'globalId', digit.dimension), stride),
    ),
  );
  const pinned = digits.all.filter((digit) => isPinned(digit.dimension, digit.stride));
  return { body, periods: pinned.map(({ stride }) => ({ dimension, length: stride })) };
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
