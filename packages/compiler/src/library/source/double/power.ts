import { doubleFromWords, doubleHigh, type f32, type f64 } from '../../intrinsics.js';
import { BIAS, biasedExponent, isOrdinaryPower, signedLike, signOf } from '../shared/double-bits.js';
import { powerAtEdges } from '../shared/power-edges.js';
import { orderedSum, plus, rootOf, times, total } from './pairs.js';
import { expOfPair, fractionAndExponent, preciseLog, scale, twoTo } from './steps.js';

export function powF64(x: f64, y: f64): f64 {
  const logarithm = preciseLog([Math.abs(x), 0]);
  const power = expOfPair(orderedSum(...times([y, 0], logarithm)), y * logarithm[0]);
  return isOrdinaryPower(x, y) ? power : powerAtEdges(x, y, signOf(x) !== 0, power);
}

/** A root of 17 bits has an exact cube, and the binomial series corrects it. */
export function cbrtF64(x: f64): f64 {
  const [fraction, exponent] = fractionAndExponent(Math.abs(x));
  const third = (((exponent + 1200) * 21846) >> 16) - 400;
  const cube = fraction * twoTo(exponent - 3 * third);
  const estimate: f32 = Math.cbrt(Math.fround(cube));
  const root = doubleFromWords(((doubleHigh(estimate) + 8) & 0xfffffff0) >>> 0, 0);
  const cubed = root * root * root;
  const error = (cube - cubed) / cubed;
  const result = (root + root * error * (1 / 3 + error * (-1 / 9 + error * (5 / 81)))) * twoTo(third);
  return x === 0 || !Number.isFinite(x) ? x : signedLike(result, x);
}

export function hypotF64(x: f64, y: f64): f64 {
  const exponent = Math.max(biasedExponent(x), biasedExponent(y)) - BIAS;
  const a = scale(x, -exponent);
  const b = scale(y, -exponent);
  const result = scale(total(rootOf(plus(times([a, 0], [a, 0]), times([b, 0], [b, 0])))), exponent);
  return Math.abs(x) === Infinity || Math.abs(y) === Infinity ? Infinity : result;
}
