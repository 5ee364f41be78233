/**
 * Operations on doubles for WGSL that get only the leading 24 bits or so right, for results that end as float32.
 * `precision/rough.ts` has the bound on each one's error. Zeros, infinities and NaN are JavaScript's.
 */
import {
  doubleHigh,
  doubleLow,
  floatFromBits,
  floatToInt,
  fma,
  nativeSqrt,
  opaque,
  roundToEven,
  type f32,
  type f64,
} from '../intrinsics.js';
import { absolute, fromDouble } from './extended/arithmetic.js';
import { reduce, type Reduced } from './extended/reduce-angle.js';
import { cosineRest, expTail, LN2_1, LN2_2, sineTail } from './float/fitted.js';
import { nearestWhole } from './float/steps.js';
import {
  BIAS,
  biasedExponent,
  DOUBLE_INFINITY,
  isFiniteDouble,
  isNaNDouble,
  isNormalExponent,
  isZeroDouble,
  signOf,
  withSign,
} from './shared/double-bits.js';
import { twoTo } from './shared/float-bits.js';
import { SIGN } from './shared/words.js';
import { pack, unpack } from './soft/packing.js';

/** A biased exponent, and a significand whose leading bit is bit 31. */
type Leading = readonly [exponent: number, word: number];

/** For a finite x that is not zero. */
function leadingOf(x: f64): Leading {
  let leading: Leading = [biasedExponent(x), ((doubleHigh(x) << 11) | (doubleLow(x) >>> 21) | SIGN) >>> 0];
  if (biasedExponent(x) === 0) {
    const [exponent, [high, low]] = unpack(x);
    leading = [exponent, ((high << 11) | (low >>> 21)) >>> 0];
  }
  return leading;
}

/** `word * 2 ** (exponent - BIAS - 31)`, for a word that is not zero. */
function toDouble(sign: number, exponent: number, word: number): f64 {
  const zeros = Math.clz32(word);
  const top = (word << zeros) >>> 0;
  let result = withSign(sign, [(((exponent - zeros - 1) << 20) + (top >>> 11)) >>> 0, (top << 21) >>> 0]);
  if (!isNormalExponent(exponent - zeros)) result = withSign(sign, pack(exponent - zeros, [top, 0]));
  return result;
}

/** The high word of a product, short by less than 3. */
function highProduct(a: number, b: number): number {
  const cross = (Math.imul(a >>> 16, b & 0xffff) >>> 16) + (Math.imul(a & 0xffff, b >>> 16) >>> 16);
  return (Math.imul(a >>> 16, b >>> 16) + cross) >>> 0;
}

function atEdges(a: f64, b: f64, infinite: boolean, zero: boolean): f64 {
  const invalid = (infinite && zero) || isNaNDouble(a) || isNaNDouble(b);
  return invalid ? NaN : withSign(signOf(a) ^ signOf(b), [infinite ? DOUBLE_INFINITY : 0, 0]);
}

export function roughMul(a: f64, b: f64): f64 {
  const [[aExponent, aWord], [bExponent, bWord]] = [leadingOf(a), leadingOf(b)];
  let result = toDouble(signOf(a) ^ signOf(b), aExponent + bExponent - BIAS + 1, highProduct(aWord, bWord));
  const [infinite, zero] = [!isFiniteDouble(a) || !isFiniteDouble(b), isZeroDouble(a) || isZeroDouble(b)];
  if (infinite || zero) result = atEdges(a, b, infinite, zero);
  return result;
}

/** A float gives 20 bits of the quotient, and their exact remainder gives 9 more. */
export function roughDiv(a: f64, b: f64): f64 {
  const [[aExponent, aWord], [bExponent, bWord]] = [leadingOf(a), leadingOf(b)];
  const [dividend, divisor] = [(aWord >>> 4) | 0, (bWord >>> 4) | 0];
  const inverse = 1 / Math.fround(divisor);
  const first = floatToInt(Math.fround(dividend) * inverse * 2 ** 20);
  const rest = ((dividend << 20) - Math.imul(first, divisor)) | 0;
  const quotient = ((first << 9) + floatToInt(roundToEven(Math.fround(rest) * inverse * 2 ** 9))) >>> 0;
  let result = toDouble(signOf(a) ^ signOf(b), aExponent - bExponent + BIAS + 2, quotient);
  const [infinite, zero] = [!isFiniteDouble(a) || isZeroDouble(b), isZeroDouble(a) || !isFiniteDouble(b)];
  if (infinite || zero) result = atEdges(a, b, infinite, zero);
  return result;
}

/** As `roughDiv`. */
export function roughSqrt(x: f64): f64 {
  const [exponent, word] = leadingOf(x);
  const square = (word >>> (2 + (exponent & 1))) | 0;
  const first = floatToInt(nativeSqrt(Math.fround(square)) * 2 ** 5);
  const rest = ((square << 10) - Math.imul(first, first)) | 0;
  const root = ((first << 10) + floatToInt(roundToEven((Math.fround(rest) * 2 ** 9) / Math.fround(first)))) >>> 0;
  const result = toDouble(0, ((exponent + BIAS) >> 1) + 2, root);
  return isZeroDouble(x) ? x : signOf(x) !== 0 ? NaN : isFiniteDouble(x) ? result : x;
}

/** In units of 2^-30. */
const units = (x: f32): number => floatToInt(x * 2 ** 30);

/** Beyond these powers of two, the size of x makes no difference to its exponential. */
const LEAST_POWER = -64;
const GREATEST_POWER = 10;

export function roughExp(x: f64): f64 {
  const power = Math.min(Math.max(biasedExponent(x) - BIAS, LEAST_POWER), GREATEST_POWER);
  const fraction = ((doubleHigh(x) & 0xfffff) << 3) | (doubleLow(x) >>> 29);
  const lead = floatFromBits((signOf(x) | ((power + 127) << 23) | fraction) >>> 0);
  const trail = Math.fround(doubleLow(x) & 0x1fffffff) * twoTo(power - 52) * (signOf(x) === 0 ? 1 : -1);
  const [count, twos] = nearestWhole(lead, Math.LOG2E);
  const exact = opaque(fma(count, -LN2_1, lead));
  const small = opaque(fma(count, -LN2_2, trail));
  const rest = exact + small;
  const word = ((1 << 30) + units(exact) + units(fma(rest * rest, expTail(rest), small))) >>> 0;
  return isNaNDouble(x) ? x : toDouble(0, twos + BIAS + 1, word);
}

const QUARTER_PI_WORD = 0xc90fdaa2;

/** The sine of `quarters · π/2 + rest · π/4`, negated if `sign` is set. */
function wave([quarters, { negative, exponent, digits }]: Reduced, sign: number): f64 {
  const word = highProduct(((digits[0] << 4) | (digits[1] >> 24)) >>> 0, QUARTER_PI_WORD);
  const angle = word >>> Math.min(-exponent, 31);
  const squareWord = highProduct(angle, angle);
  const square = Math.fround(squareWord) * 2 ** -32;
  const sine = word + floatToInt(Math.fround(word) * square * sineTail(square));
  const cosine = SIGN - (squareWord >>> 2) + floatToInt(square * square * cosineRest(square) * 2 ** 31);
  const isSine = (quarters & 1) === 0;
  const flips = sign ^ (quarters << 30) ^ (isSine && negative ? SIGN : 0);
  return toDouble((flips & SIGN) >>> 0, isSine ? exponent + BIAS - 1 : BIAS, (isSine ? sine : cosine) >>> 0);
}

const reduced = (x: f64): Reduced => reduce(absolute(fromDouble(x)), 30);

export function roughSin(x: f64): f64 {
  const result = wave(reduced(x), signOf(x));
  return isZeroDouble(x) ? x : isFiniteDouble(x) ? result : NaN;
}

export function roughCos(x: f64): f64 {
  const [quarters, rest] = reduced(x);
  const result = wave([quarters + 1, rest], 0);
  return isFiniteDouble(x) ? result : NaN;
}
