/** Powers and roots. Each errs by under half a step before its last rounding where the result is whole, so that is exact. */
import { floatBits, floatFromBits, fma, nativeSqrt, opaque, type f32 } from '../../intrinsics.js';
import {
  exponentOf,
  FLOAT_INFINITY,
  fractionAndExponent,
  isPositiveNormal,
  magnitudeBits,
  scale,
  signedLike,
  twoTo,
  withoutSubnormals,
} from '../shared/float-bits.js';
import { powerAtEdges } from '../shared/power-edges.js';
import { SIGN } from '../shared/words.js';
import { expTail, LN2_1, LN2_2, log2RatioTail, TWO_OVER_LN2_1, TWO_OVER_LN2_2 } from './fitted.js';
import { aroundOne, head, nearestWhole } from './steps.js';

/** A short leading part and the rest: about 35 bits in all. */
type Pair = readonly [lead: f32, trail: f32];

/** `log2 |x|`, from the series in r = offset / (2 + offset). */
function preciseLog2(x: f32): Pair {
  const [normal, exponent] = withoutSubnormals(x);
  const [offset, twos] = aroundOne(normal);
  const inverse = 1 / (2 + offset);
  const ratio = head(offset * inverse);
  const residue = opaque(fma(-ratio, head(offset), opaque(fma(ratio, -2, offset))));
  const missed = opaque(fma(-ratio, opaque(offset - head(offset)), residue)) * inverse;
  const correction = missed / fma(-ratio, ratio + missed, 1);

  const square = ratio * ratio;
  const small = fma(correction, 2 / Math.LN2, ratio * TWO_OVER_LN2_2);
  const low = opaque(fma(ratio * square, log2RatioTail(square), small));
  const high = ratio * TWO_OVER_LN2_1;
  const whole = Math.fround((twos + exponent) | 0);
  const lead = head(whole + high + low);
  return [lead, opaque(opaque(whole - lead) + high) + low];
}

/** `2 ** (high + low)`, for a sum within ±200. */
function preciseExp2(high: f32, low: f32): f32 {
  const [count, exponent] = nearestWhole(high + low, 1);
  const fraction = opaque(high - opaque(count));
  const lead = head(fraction + low);
  const first = lead * LN2_1;
  const second = opaque(fma(opaque(fraction - lead) + low, Math.LN2, lead * LN2_2));
  const reduced = first + second;
  const rest = opaque(fma(reduced * reduced, expTail(reduced), second));
  const sum = opaque(1 + first);
  return scale(sum + opaque(opaque(opaque(1 - sum) + first) + rest), exponent);
}

export function powF32(x: f32, y: f32): f32 {
  const [lead, trail] = preciseLog2(x);
  const power = preciseExp2(opaque(head(y) * lead), opaque(fma(opaque(y - head(y)), lead, y * trail)));
  const rough = y * lead;
  let result = Math.abs(rough) > 190 ? (rough < 0 ? 0 : Infinity) : power;
  if (!isPositiveNormal(x) || !Number.isFinite(y)) result = powerAtEdges(x, y, floatBits(x) >= SIGN, result);
  return result;
}

export function cbrtF32(x: f32): f32 {
  const [fraction, exponent] = fractionAndExponent(x);
  const third = (((exponent + 150) * 21846) >> 16) - 50;
  const cube = fraction * twoTo(exponent - 3 * third);
  const refine = (root: f32): f32 => fma(cube / (root * root) - root, 1 / 3, root);
  const root = refine(refine(refine(fma(fma(cube, -0.0127, 0.2477), cube, 0.7924))));
  // A float that is a cube has a root of at most 8 bits.
  const short = floatFromBits(((floatBits(root) + 0x8000) & 0xffff0000) >>> 0);
  const result = (short * short * short === cube ? short : root) * twoTo(third);
  return magnitudeBits(x) === 0 || !Number.isFinite(x) ? x : signedLike(result, x);
}

function squared(x: f32): Pair {
  return [opaque(head(x) * head(x)), opaque(x - head(x)) * (x + head(x))];
}

export function hypotF32(x: f32, y: f32): f32 {
  const largest = Math.max(magnitudeBits(x), magnitudeBits(y));
  const smallest = Math.min(magnitudeBits(x), magnitudeBits(y));
  const exponent = Math.min(Math.max(exponentOf(floatFromBits(largest)), -126), 126);
  const a = opaque(floatFromBits(largest) * twoTo(-exponent));
  const b = opaque(floatFromBits(smallest) * twoTo(-exponent));
  const root = nativeSqrt(fma(a, a, b * b));
  const [aSquared, bSquared, rootSquared] = [squared(a), squared(b), squared(root)];
  const leads = opaque(opaque(aSquared[0] - rootSquared[0]) + bSquared[0]);
  const residual = leads + opaque(aSquared[1] - rootSquared[1] + bSquared[1]);
  const result = opaque(root + residual / (2 * root)) * twoTo(exponent);
  const infinite = largest === FLOAT_INFINITY || smallest === FLOAT_INFINITY;
  return infinite ? Infinity : a === 0 ? 0 : result;
}
