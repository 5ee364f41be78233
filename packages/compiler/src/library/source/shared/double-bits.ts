/** The fields of a double. */
import { doubleFromWords, doubleHigh, doubleLow, type f64 } from '../../intrinsics.js';
import { SIGN, type Words } from './words.js';

/** The high words of infinity and NaN. */
export const DOUBLE_INFINITY = 0x7ff00000;
export const DOUBLE_NAN = 0x7ff80000;
export const BIAS = 1023;

export const wordsOf = (x: f64): Words => [doubleHigh(x), doubleLow(x)];
export const signOf = (x: f64): number => (doubleHigh(x) & SIGN) >>> 0;

/** The high word of |x|. */
export const magnitudeOf = (x: f64): number => doubleHigh(x) & 0x7fffffff;
export const biasedExponent = (x: f64): number => magnitudeOf(x) >>> 20;

export const withSign = (sign: number, [high, low]: Words): f64 => doubleFromWords((high | sign) >>> 0, low);

/** Gives a value that is not negative the sign of another. */
export const signedLike = (size: f64, x: f64): f64 => withSign(signOf(x), wordsOf(size));

/** The 53 bits of a normal double. */
export const significandOf = (x: f64): Words => [(doubleHigh(x) & 0xfffff) | 0x100000, doubleLow(x)];

export const isZeroDouble = (x: f64): boolean => (magnitudeOf(x) | doubleLow(x)) === 0;
export const isFiniteDouble = (x: f64): boolean => magnitudeOf(x) < DOUBLE_INFINITY;
export const isNaNDouble = (x: f64): boolean => (magnitudeOf(x) | Math.min(doubleLow(x), 1)) >>> 0 > DOUBLE_INFINITY;

/** Whether a biased exponent is that of a normal double. */
export const isNormalExponent = (exponent: number): boolean => (exponent - 1) >>> 0 < 2046;

/** Whether `x ** y` has a positive normal base and a finite exponent. */
export const isOrdinaryPower = (x: f64, y: f64): boolean => isNormalExponent(doubleHigh(x) >>> 20) && isFiniteDouble(y);
