import { doubleFromWords, doubleHigh, doubleLow, type f64 } from '../../intrinsics.js';
import {
  BIAS,
  biasedExponent,
  DOUBLE_INFINITY,
  isFiniteDouble,
  isNaNDouble,
  isNormalExponent,
  isZeroDouble,
  signOf,
  significandOf,
  withSign,
} from '../shared/double-bits.js';
import { nudgeLeft, withSticky, type Words } from '../shared/words.js';
import { pack, round, unpack, type Unpacked } from './packing.js';

const LIMB = 0x3fff;

/** WGSL has no wide multiply. Limbs of 14 bits let a whole column of products add up in one word. */
function limbs([high, low]: Words): [number, number, number, number] {
  return [low & LIMB, (low >>> 14) & LIMB, ((high << 4) | (low >>> 28)) & LIMB, (high >>> 10) & LIMB];
}

function product([aExponent, aBits]: Unpacked, [bExponent, bBits]: Unpacked): Unpacked {
  const [a0, a1, a2, a3] = limbs(aBits);
  const [b0, b1, b2, b3] = limbs(bBits);
  const column0 = a0 * b0;
  const column1 = a0 * b1 + a1 * b0 + (column0 >>> 14);
  const column2 = a0 * b2 + a1 * b1 + a2 * b0 + (column1 >>> 14);
  const column3 = a0 * b3 + a1 * b2 + a2 * b1 + a3 * b0 + (column2 >>> 14);
  const column4 = a1 * b3 + a2 * b2 + a3 * b1;
  const column5 = a2 * b3 + a3 * b2;
  const high = (((a3 * b3) << 10) + ((column5 + ((column4 + (column3 >>> 14)) >>> 14)) >>> 4)) >>> 0;
  const low = (column3 + (column4 << 14) + (column5 << 28)) >>> 0;

  const carry = high >>> 31;
  const top = withSticky(nudgeLeft([high, low], carry ^ 1), (column0 | column1 | column2) & LIMB);
  return [aExponent + bExponent - BIAS + carry, top];
}

/** The common path reads the operands as they are, so that products with a shared operand share its limbs. */
export function mulF64(a: f64, b: f64): f64 {
  const sign = signOf(a) ^ signOf(b);
  const [exponent, significand] = product([biasedExponent(a), significandOf(a)], [biasedExponent(b), significandOf(b)]);
  let result = withSign(sign, round(exponent, significand));
  if (!(isNormalExponent(biasedExponent(a)) && isNormalExponent(biasedExponent(b)) && isNormalExponent(exponent))) {
    const zero = isZeroDouble(a) || isZeroDouble(b);
    if (!isFiniteDouble(a) || !isFiniteDouble(b)) {
      result = zero || isNaNDouble(a) || isNaNDouble(b) ? NaN : withSign(sign, [DOUBLE_INFINITY, 0]);
    } else if (zero) result = withSign(sign, [0, 0]);
    else result = withSign(sign, pack(...product(unpack(a), unpack(b))));
  }
  return result;
}

/** The factor is ±2^n, so all that changes in a normal product is the exponent and the sign. */
export function mulPowerOfTwoF64(x: f64, factor: f64): f64 {
  let result = doubleFromWords((doubleHigh(x) + doubleHigh(factor) - (BIAS << 20)) >>> 0, doubleLow(x));
  const exponent = biasedExponent(x) + biasedExponent(factor) - BIAS;
  if (!(isNormalExponent(biasedExponent(x)) && isNormalExponent(exponent))) result = mulF64(x, factor);
  return result;
}
