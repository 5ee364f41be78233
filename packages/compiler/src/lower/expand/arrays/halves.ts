/** Float16. An array holds the bits of its elements, and integer operations convert them, which every back end does alike. */
import type { Cell } from '../../flat.js';
import { operations } from './casts.js';
import type { Expansion } from '../expansion.js';
import { compute } from '../scalars.js';

/** A float32's bias less a float16's. */
const BIAS = 112;
const INFINITY = 0x7c00;

export function halfFromBits(x: Expansion, bits: Cell): Cell {
  const { op, cast } = operations(x);
  const size = op('&', bits, 0x7fff);
  // A subnormal number's leading bit moves up to where a normal one's is implied.
  const shift = op('max', op('-', compute(x, 'clz32', size), 21), 0);
  const bias = op('+', op('-', BIAS, shift), op('*', compute(x, 'fromBoolean', op('>=', size, INFINITY)), BIAS));
  const nonzero = op('+', op('<<', size, op('+', shift, 13)), op('<<', bias, 23));
  const magnitude = op('&', nonzero, op('>>', op('-', 0, size), 31));
  return cast('floatFromBits', op('>>>', op('|', magnitude, op('<<', op('&', bits, 0x8000), 16)), 0));
}

/** It goes by way of a float32, and what that has dropped breaks a tie, so the value is rounded only once. */
export function halfBits(x: Expansion, value: Cell): Cell {
  const { op, cast } = operations(x);
  const bit = (test: Cell): Cell => compute(x, 'fromBoolean', test);
  const single = x.define('fround', [value]);
  const bits = cast('floatBits', single);
  const size = op('&', bits, 0x7fffffff);
  const exponent = op('min', op('>>', size, 23), BIAS + 1);
  const digits = op('|', op('-', size, op('<<', op('-', exponent, 1), 23)), 0);
  const shift = op('min', op('-', BIAS + 14, exponent), 25);
  const [exact, rounded] = [compute(x, 'abs', value), compute(x, 'abs', single)];
  const goesUp = op(
    '|',
    bit(op('>', exact, rounded)),
    op('&', bit(op('===', exact, rounded)), op('>>', digits, shift)),
  );
  const half = op('+', op('-', op('<<', 1, op('-', shift, 1)), 1), goesUp);
  const finite = op('min', op('>>', op('+', digits, half), shift), INFINITY);
  return op('|', op('|', finite, op('<<', bit(op('>', size, 0x7f800000)), 9)), op('&', op('>>', bits, 16), 0x8000));
}
