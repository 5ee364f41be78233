/** Power series by Horner's rule. The sum stays in half words, which the next product needs. */
import { HALF_WORD, halves, nudgeRight, type Digits, type Halves } from './digits.js';

/** A variable whose size is below 1. Each half word has its sign. */
export function variableOf(negative: boolean, size: Digits): Halves {
  const [sign, [a, b, c, d, e, f]] = [negative ? -1 : 1, halves(size)];
  return [sign * a, sign * b, sign * c, sign * d, sign * e, sign * f];
}

/** `sum * x + term`, which is not negative, to 56 bits. */
export function shortStep([a0, a1, a2, a3]: Halves, [x0, x1, x2, x3]: Halves, top: number, middle: number): Halves {
  const column2 = a0 * x2 + a1 * x1 + a2 * x0 + middle + ((a0 * x3 + a1 * x2 + a2 * x1 + a3 * x0) >> 14);
  const column1 = a0 * x1 + a1 * x0 + (column2 >> 14);
  const column0 = a0 * x0 + top + (column1 >> 14);
  return [column0 >> 14, column0 & HALF_WORD, column1 & HALF_WORD, column2 & HALF_WORD, 0, 0];
}

/** The same to 84 bits. */
export function step([a0, a1, a2, a3, a4, a5]: Halves, [x0, x1, x2, x3, x4, x5]: Halves, term: Digits): Halves {
  const column5 = a0 * x5 + a1 * x4 + a2 * x3 + a3 * x2 + a4 * x1 + a5 * x0;
  const column4 = a0 * x4 + a1 * x3 + a2 * x2 + a3 * x1 + a4 * x0 + term[2] + (column5 >> 14);
  const column3 = a0 * x3 + a1 * x2 + a2 * x1 + a3 * x0 + (column4 >> 14);
  const column2 = a0 * x2 + a1 * x1 + a2 * x0 + term[1] + (column3 >> 14);
  const column1 = a0 * x1 + a1 * x0 + (column2 >> 14);
  const column0 = a0 * x0 + term[0] + (column1 >> 14);
  return [
    column0 >> 14,
    column0 & HALF_WORD,
    column1 & HALF_WORD,
    column2 & HALF_WORD,
    column3 & HALF_WORD,
    column4 & HALF_WORD,
  ];
}

export const joined = ([a, b, c, d, e, f]: Halves): Digits => [(a << 14) + b, (c << 14) + d, (e << 14) + f];

/**
 * Half the sum of a series. A stretch of the table has halves of its coefficients, the highest first. Only the last
 * two steps need all their digits: the sum until then is small, and is kept `spare` places further left.
 */
export function series(table: Int32Array, spare: number, x: Halves, start = 0, length = table.length): Halves {
  const termAt = (at: number): Digits => [table[at], table[at + 1], table[at + 2]];
  let sum = halves([table[start], table[start + 1], 0]);
  for (let offset = 3; offset < length - 6; offset += 3) {
    sum = shortStep(sum, x, table[start + offset], table[start + offset + 1]);
  }
  const [top, middle] = joined(sum);
  const small = halves(nudgeRight([top, middle, 0], spare));
  return step(step(small, x, termAt(start + length - 6)), x, termAt(start + length - 3));
}
