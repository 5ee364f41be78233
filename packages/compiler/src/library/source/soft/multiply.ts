import { doubleFromWords, doubleHigh, doubleLow, type f64 } from '../../intrinsics.js';
import {
  BIAS,
  biasedExponent,
  DOUBLE_INFINITY,
  DOUBLE_NAN,
  isFiniteDouble,
  isNaNDouble,
  isNormalExponent,
  isZeroDouble,
  signOf,
  magnitudeOf,
  withSign,
} from '../shared/double-bits.js';
import { choose, leadingZeros, nudgeLeft, shiftLeft, shiftRight, withSticky, type Words } from '../shared/words.js';
import { pack, round, storedFields, unpack } from './packing.js';

const LIMB = 0x3fff;

/** WGSL has no wide multiply. Limbs of 14 bits let a whole column of products add up in one word. */
function limbs([high, low]: Words): [number, number, number, number] {
  return [low & LIMB, (low >>> 14) & LIMB, ((high << 4) | (low >>> 28)) & LIMB, high >>> 10];
}

/** The 106 bits of a product, as the upper 64 and three limbs below them. */
function product(a: Words, b: Words): [upper: Words, lower: [number, number, number]] {
  const [a0, a1, a2, a3] = limbs(a);
  const [b0, b1, b2, b3] = limbs(b);
  const column0 = a0 * b0;
  const column1 = a0 * b1 + a1 * b0 + (column0 >> 14);
  const column2 = a0 * b2 + a1 * b1 + a2 * b0 + (column1 >> 14);
  const column3 = a0 * b3 + a1 * b2 + a2 * b1 + a3 * b0 + (column2 >> 14);
  const column4 = a1 * b3 + a2 * b2 + a3 * b1;
  const column5 = a2 * b3 + a3 * b2;
  const high = (((a3 * b3) << 10) + ((column5 + ((column4 + (column3 >> 14)) >> 14)) >> 4)) >>> 0;
  return [
    [high, (column3 + (column4 << 14) + (column5 << 28)) >>> 0],
    [column2, column1, column0],
  ];
}

/** The operands are read as they are stored, so that products with a shared operand share its limbs. */
export function mulF64(a: f64, b: f64): f64 {
  const [aExponent, aBits] = storedFields(a);
  const [bExponent, bBits] = storedFields(b);
  const [upper, [first, second, third]] = product(aBits, bBits);
  const carry = upper[0] >>> 31;
  const exponent = aExponent + bExponent - BIAS;
  const lost = (first | second | third) & LIMB;
  let bits = round(exponent + carry, withSticky(nudgeLeft(upper, carry ^ 1), lost));
  const finite = isFiniteDouble(a) && isFiniteDouble(b);
  if (!(upper[0] >= 1 << 30 && isNormalExponent(exponent + carry) && finite)) {
    // Unless the product underflows to zero, it has at least 53 bits.
    const lower: Words = [((first << 18) | ((second & LIMB) << 4) | ((third & LIMB) >> 10)) >>> 0, (third << 22) >>> 0];
    const zeros = Math.min(leadingZeros(upper), 63);
    const [[high, low], rest] = shiftRight(lower, Math.min(64 - zeros, 63));
    const moved = shiftLeft(upper, zeros);
    const packed = pack(exponent + 1 - zeros, withSticky([(moved[0] | high) >>> 0, (moved[1] | low) >>> 0], rest));
    const zero = isZeroDouble(a) || isZeroDouble(b);
    const invalid = zero || isNaNDouble(a) || isNaNDouble(b);
    bits = choose(finite && !zero, packed, [finite ? 0 : invalid ? DOUBLE_NAN : DOUBLE_INFINITY, 0]);
  }
  return withSign(signOf(a) ^ signOf(b), bits);
}

/** The factor is ±2^n, with n within ±64, so all that changes in a normal product is the exponent and the sign. */
export function mulPowerOfTwoF64(x: f64, factor: f64): f64 {
  let result = doubleFromWords((doubleHigh(x) + doubleHigh(factor) - (BIAS << 20)) >>> 0, doubleLow(x));
  const twos = biasedExponent(factor) - BIAS;
  if (!(isNormalExponent(biasedExponent(x)) && isNormalExponent(biasedExponent(x) + twos))) {
    const [exponent, significand] = unpack(x);
    const packed = pack(exponent + twos, nudgeLeft(significand, 11));
    const bits = choose(isFiniteDouble(x) && !isZeroDouble(x), packed, [magnitudeOf(x), doubleLow(x)]);
    result = withSign(signOf(x) ^ signOf(factor), bits);
  }
  return result;
}
