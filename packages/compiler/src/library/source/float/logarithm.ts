import { floatBits, fma, opaque, type f32 } from '../../intrinsics.js';
import {
  FLOAT_INFINITY,
  isPositiveNormal,
  magnitudeBits,
  ONE_BITS,
  signedLike,
  twoTo,
  withoutSubnormals,
} from '../shared/float-bits.js';
import { SIGN } from '../shared/words.js';
import { LOG10_2_1, LOG10_2_2, logTail } from './fitted.js';
import { aroundOne, quotient } from './steps.js';

/** `log(1 + r)`, for 1 + r from √½ to √2. */
const smallLog = (r: f32): f32 => opaque(fma(r * r, logTail(r), r));

/** `log(x)` as `twos * ln 2 + rest`. For zero, infinity and what has no logarithm, `twos` is the answer. */
function split(x: f32): [twos: f32, rest: f32] {
  let [offset, twos] = aroundOne(x);
  let edge: f32 = 0;
  if (!isPositiveNormal(x)) {
    const [normal, exponent] = withoutSubnormals(x);
    [offset, twos] = aroundOne(normal);
    twos = (twos + exponent) | 0;
    const bits = floatBits(x);
    edge = magnitudeBits(x) === 0 ? -Infinity : bits < FLOAT_INFINITY ? 0 : bits < SIGN ? x : NaN;
  }
  return [Math.fround(twos) + edge, smallLog(offset)];
}

export function logF32(x: f32): f32 {
  const [twos, rest] = split(x);
  return fma(twos, Math.LN2, rest);
}

export function log2F32(x: f32): f32 {
  const [twos, rest] = split(x);
  return fma(rest, Math.LOG2E, twos);
}

export function log10F32(x: f32): f32 {
  const [twos, rest] = split(x);
  return fma(twos, LOG10_2_1, opaque(fma(rest, Math.LOG10E, twos * LOG10_2_2)));
}

/** `log(1 + x) + extraTwos * ln 2`, for a finite x above −1. */
function logOfOnePlus(x: f32, extraTwos: number): f32 {
  const [rounded, twos] = aroundOne(1 + x);
  // Scaling x and the 1 apart keeps the digits that their sum lost.
  const factor = twoTo(-twos | 0);
  const offset = twos > 24 ? rounded : opaque(fma(x, factor, opaque(factor - 1)));
  return fma(Math.fround((twos + extraTwos) | 0), Math.LN2, smallLog(offset));
}

export function log1pF32(x: f32): f32 {
  const result = logOfOnePlus(x, 0);
  const unchanged = Math.abs(x) < 2 ** -25 || magnitudeBits(x) >= FLOAT_INFINITY;
  return x < -1 ? NaN : x === -1 ? -Infinity : unchanged ? x : result;
}

/** Past this, both inverse functions are `log(2x)`. */
const LARGE = 2 ** 26;

export function asinhF32(x: f32): f32 {
  const size = Math.abs(x);
  const moderate = size + quotient(size * size, 1 + Math.sqrt(fma(size, size, 1)));
  const result = logOfOnePlus(size > LARGE ? size : moderate, size > LARGE ? 1 : 0);
  return size < 2 ** -13 || !Number.isFinite(x) ? x : signedLike(result, x);
}

export function acoshF32(x: f32): f32 {
  const excess = opaque(x - 1);
  const moderate = excess + Math.sqrt(fma(excess, excess, 2 * excess));
  const result = logOfOnePlus(x > LARGE ? x : moderate, x > LARGE ? 1 : 0);
  return x < 1 ? NaN : Number.isFinite(x) ? result : x;
}

export function atanhF32(x: f32): f32 {
  const size = Math.abs(x);
  const result = 0.5 * logOfOnePlus(2 * (size + quotient(size * size, 1 - size)), 0);
  const edge = size === 1 ? Infinity : NaN;
  return size < 2 ** -13 ? x : signedLike(magnitudeBits(x) < ONE_BITS ? result : edge, x);
}
