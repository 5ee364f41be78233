/**
 * Operations on doubles for WGSL that get only the leading 24 bits or so right, for results that end as float32.
 * `precision/rough.ts` has the bound on each one's error. Zeros, infinities and NaN are JavaScript's.
 */
import { doubleHigh, doubleLow, floatToInt, nativeSqrt, roundToEven, type f64 } from '../intrinsics.js';
import { absolute, fromDouble } from './extended/arithmetic.js';
import { halves, WORD, type Halves } from './extended/digits.js';
import { reduce } from './extended/reduce-angle.js';
import { shortStep } from './extended/series.js';
import { cosineRest, expTail, sineTail } from './float/fitted.js';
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
import { flip, negateWhere, nudgeLeft, shiftRight, SIGN, type Words } from './shared/words.js';
import { pack, unpack } from './soft/packing.js';

/** A biased exponent, and a significand whose leading bit is bit 31. */
type Leading = readonly [exponent: number, word: number];

const isNormal = (x: f64): boolean => isNormalExponent(biasedExponent(x));

/** Of a normal double. */
const leadingWord = (x: f64): number => ((doubleHigh(x) << 11) | (doubleLow(x) >>> 21) | SIGN) >>> 0;

/** For a finite x that is not zero. */
function leadingOf(x: f64): Leading {
  let leading: Leading = [biasedExponent(x), leadingWord(x)];
  if (biasedExponent(x) === 0) {
    const [exponent, [high, low]] = unpack(x);
    leading = [exponent, ((high << 11) | (low >>> 21)) >>> 0];
  }
  return leading;
}

const normalDouble = (sign: number, exponent: number, word: number): f64 =>
  withSign(sign, [(((exponent - 1) << 20) + (word >>> 11)) >>> 0, (word << 21) >>> 0]);

/** `word * 2 ** (exponent - BIAS - 31)`, for a word that is not zero. */
function toDouble(sign: number, exponent: number, word: number): f64 {
  const zeros = Math.clz32(word);
  const top = (word << zeros) >>> 0;
  let result = normalDouble(sign, exponent - zeros, top);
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

function mulAtEdges(a: f64, b: f64): f64 {
  const [[aExponent, aWord], [bExponent, bWord]] = [leadingOf(a), leadingOf(b)];
  const result = toDouble(signOf(a) ^ signOf(b), aExponent + bExponent - BIAS + 1, highProduct(aWord, bWord));
  const [infinite, zero] = [!isFiniteDouble(a) || !isFiniteDouble(b), isZeroDouble(a) || isZeroDouble(b)];
  return infinite || zero ? atEdges(a, b, infinite, zero) : result;
}

export function roughMul(a: f64, b: f64): f64 {
  const word = highProduct(leadingWord(a), leadingWord(b));
  const carry = word >>> 31;
  const exponent = biasedExponent(a) + biasedExponent(b) - BIAS + carry;
  let result = normalDouble(signOf(a) ^ signOf(b), exponent, (word << (carry ^ 1)) >>> 0);
  if (!(isNormal(a) && isNormal(b) && isNormalExponent(exponent))) result = mulAtEdges(a, b);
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

/** The size of a product of normal doubles, as `fraction * 2 ** exponent`, to 52 bits. The fraction is at least a quarter. */
function truncatedProduct(a: f64, b: f64): [exponent: number, fraction: Words] {
  const limbs = (x: f64): Halves => halves([leadingWord(x) >>> 4, (doubleLow(x) << 3) & WORD, 0]);
  const [first, second, third, fourth] = shortStep(limbs(a), limbs(b), 0, 0);
  const fraction: Words = [
    ((first << 18) + (second << 4) + (third >> 10)) >>> 0,
    ((third << 22) + (fourth << 8)) >>> 0,
  ];
  return [biasedExponent(a) + biasedExponent(b) - 2 * BIAS + 2, fraction];
}

const LN2_WORD = 0xb17217f8;
/** From this power of two on, the size of an exponent makes no difference to a double. */
const WHOLE_PLACES = 13;

/** `2 ** (a * b)`. If one factor is subnormal, the other is moderate. */
function powerOfProduct(a: f64, b: f64): f64 {
  const [exponent, fraction] = truncatedProduct(a, b);
  const places = isZeroDouble(a) ? 63 : Math.min(WHOLE_PLACES + 1 - Math.min(exponent, WHOLE_PLACES), 63);
  const [high, low] = negateWhere(shiftRight(fraction, places)[0], (doubleHigh(a) ^ doubleHigh(b)) >> 31);
  const twos = ((high >> 17) + 1) >> 1;
  // What is left, plus a half, and then without the half in natural units.
  const excess = (((high << 14) | (low >>> 18)) ^ SIGN) >>> 0;
  const restWord = (highProduct(excess, LN2_WORD) - (LN2_WORD >>> 1)) | 0;
  const rest = Math.fround(restWord) * 2 ** -32;
  return toDouble(0, twos + BIAS, (SIGN + (restWord >> 1) + floatToInt(rest * rest * expTail(rest) * 2 ** 31)) >>> 0);
}

export function roughExp(x: f64): f64 {
  return isNaNDouble(x) ? x : powerOfProduct(x, Math.LOG2E);
}

/** For a whole `a` and a product that is never rounded. `scaled` is `b * Math.LOG2E`. */
export function roughExpOfProduct(a: f64, b: f64, scaled: f64): f64 {
  return isNaNDouble(b) || (isZeroDouble(a) && !isFiniteDouble(b)) ? NaN : powerOfProduct(a, scaled);
}

const QUARTER_PI_WORD = 0xc90fdaa2;

/** Whole quarter turns, and the rest in eighths of a turn, as `±word * 2 ** (exponent - 32)`. */
type Angle = readonly [quarters: number, negative: boolean, exponent: number, word: number];

/** Its sine, negated if `sign` is set. */
function wave([quarters, negative, exponent, eighths]: Angle, sign: number): f64 {
  const word = highProduct(eighths, QUARTER_PI_WORD);
  const angle = word >>> Math.min(-exponent, 31);
  const squareWord = highProduct(angle, angle);
  const square = Math.fround(squareWord) * 2 ** -32;
  const sine = word + floatToInt(Math.fround(word) * square * sineTail(square));
  const cosine = SIGN - (squareWord >>> 2) + floatToInt(square * square * cosineRest(square) * 2 ** 31);
  const isSine = (quarters & 1) === 0;
  const flips = sign ^ (quarters << 30) ^ (isSine && negative ? SIGN : 0);
  return toDouble((flips & SIGN) >>> 0, isSine ? exponent + BIAS - 1 : BIAS, (isSine ? sine : cosine) >>> 0);
}

/** The sine of `|x| + phase · π/2`, for any x. */
function waveOfAny(x: f64, phase: number, sign: number): f64 {
  const [quarters, { negative, exponent, digits }] = reduce(absolute(fromDouble(x)), 30);
  const result = wave([quarters + phase, negative, exponent, ((digits[0] << 4) | (digits[1] >> 24)) >>> 0], sign);
  return isZeroDouble(x) && phase === 0 ? x : isFiniteDouble(x) ? result : NaN;
}

/** The product that gives the eighths of a turn is good to 51 bits, and 28 must be left after the point and the zeros. */
const SPARE_BITS = 23;

/** The same for an angle of `a * scaled` eighths of a turn. Where that leaves too few digits, `exact` gives the angle. */
function waveOfProduct(a: f64, scaled: f64, phase: number, exact: () => f64): f64 {
  const sign = phase === 0 ? signOf(a) ^ signOf(scaled) : 0;
  const [exponent, fraction] = truncatedProduct(a, scaled);
  const places = Math.min(Math.max(exponent, 0), 31);
  const eighths = (fraction[0] >>> 1) >>> (31 - places);
  const rest = flip(nudgeLeft(fraction, places), -(eighths & 1));
  const zeros = Math.min(Math.clz32(rest[0]), 31);
  const quarters = (((eighths + 1) >> 1) + phase) | 0;
  let result = wave([quarters, (eighths & 1) !== 0, Math.min(exponent, 0) - zeros, nudgeLeft(rest, zeros)[0]], sign);
  if (exponent + zeros > SPARE_BITS || !(isNormal(a) && isNormal(scaled))) result = waveOfAny(exact(), phase, sign);
  return result;
}

export function roughSin(x: f64): f64 {
  return waveOfProduct(x, 4 / Math.PI, 0, () => x);
}

export function roughCos(x: f64): f64 {
  return waveOfProduct(x, 4 / Math.PI, 1, () => x);
}

/** `scaled` is `b * (4 / Math.PI)`. */
export function roughSinOfProduct(a: f64, b: f64, scaled: f64): f64 {
  return waveOfProduct(a, scaled, 0, () => a * b);
}

export function roughCosOfProduct(a: f64, b: f64, scaled: f64): f64 {
  return waveOfProduct(a, scaled, 1, () => a * b);
}
