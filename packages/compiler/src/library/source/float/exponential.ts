import { fma, nativeMin, opaque, type f32 } from '../../intrinsics.js';
import { scale, signedLike, twoTo } from '../shared/float-bits.js';
import { expTail, LN2_1, LN2_2, sinhTail, tanhTail } from './fitted.js';
import { nearestWhole, oddSeries } from './steps.js';

/** `exp(r) - 1`, for |r| ≤ 0.35. */
const smallGrowth = (r: f32): f32 => opaque(fma(r * r, expTail(r), r));

/** `exp(x)` as `2 ** exponent * (1 + growth)`, for |x| below 170. */
function split(x: f32): [exponent: number, growth: f32] {
  const [count, exponent] = nearestWhole(x, Math.LOG2E);
  return [exponent, smallGrowth(fma(count, -LN2_2, opaque(fma(count, -LN2_1, x))))];
}

/** `exp(x) * 2 ** shift`. A NaN passes through the polynomial. */
function scaledExp(x: f32, shift: number): f32 {
  const [exponent, growth] = split(x);
  const result = scale(1 + growth, (exponent + shift) | 0);
  return Math.abs(x) > 150 ? (x < 0 ? 0 : Infinity) : result;
}

export function expF32(x: f32): f32 {
  return scaledExp(x, 0);
}

export function exp2F32(x: f32): f32 {
  const [count, exponent] = nearestWhole(x, 1);
  const result = scale(1 + smallGrowth((x - opaque(count)) * Math.LN2), exponent);
  return Math.abs(x) > 200 ? (x < 0 ? 0 : Infinity) : result;
}

export function expm1F32(x: f32): f32 {
  const [exponent, growth] = split(x);
  const half = twoTo((exponent - 1) | 0);
  const result = 2 * opaque(fma(growth, half, opaque(half - 0.5)));
  return Math.abs(x) < 2 ** -25 ? x : x < -20 ? -1 : x > 89 ? Infinity : result;
}

export function sinhF32(x: f32): f32 {
  const size = Math.abs(x);
  const half = scaledExp(size, -1);
  const small = oddSeries(size, sinhTail);
  return signedLike(size < 1 ? small : half - 0.25 / half, x);
}

export function coshF32(x: f32): f32 {
  const half = scaledExp(Math.abs(x), -1);
  return Math.abs(x) < 2 ** -12 ? 1 : half + 0.25 / half;
}

export function tanhF32(x: f32): f32 {
  const size = Math.abs(x);
  const [exponent, growth] = split(2 * nativeMin(size, 10));
  const large = 1 - 2 / fma(1 + growth, twoTo(exponent), 1);
  const small = oddSeries(size, tanhTail);
  return signedLike(size > 0.625 ? large : small, x);
}
