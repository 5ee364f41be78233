/** The circular functions of floats, and their inverses. */
import { floatBits, floatFromBits, fma, type f32, type i32, type u32 } from '../intrinsics.js';
import { arcSineTail, arcTangentTail, cosineTail, sineTail, tangentTail } from './float/fitted.js';
import { reduceAngle, reduceByDoubles, reduceByIntegers, type Reduced } from './float/reduce-angle.js';
import { oddSeries, quotient } from './float/steps.js';
import { FLOAT_INFINITY, fractionAndExponent, magnitudeBits, scale, signedLike } from './shared/float-bits.js';
import { SIGN } from './shared/words.js';

type Reducer = (x: f32) => Reduced;

const HALF_PI = Math.PI / 2;

/** Negates where the top bit of `bits` is set. */
const flipSign = (x: f32, bits: number): f32 => floatFromBits((floatBits(x) ^ (bits & SIGN)) >>> 0);

/** The sine of `quarters · π/2 + rest`, negated where the top bit of `sign` is set. */
function wave(quarters: number, rest: f32, sign: number): f32 {
  const sine = oddSeries(rest, sineTail);
  const cosine = fma(rest * rest, cosineTail(rest * rest), 1);
  return flipSign(quarters & 1 ? cosine : sine, (quarters << 30) ^ sign);
}

function sine(x: f32, reduceLarge: Reducer): f32 {
  const [quarters, rest] = reduceAngle(Math.abs(x), reduceLarge);
  return wave(quarters, rest, floatBits(x));
}

function cosine(x: f32, reduceLarge: Reducer): f32 {
  const [quarters, rest] = reduceAngle(Math.abs(x), reduceLarge);
  return wave((quarters + 1) | 0, rest, 0);
}

function tangent(x: f32, reduceLarge: Reducer): f32 {
  const [quarters, rest] = reduceAngle(Math.abs(x), reduceLarge);
  const near = oddSeries(rest, tangentTail);
  const far = quotient(-1, near);
  return flipSign(quarters & 1 ? far : near, floatBits(x));
}

export function sinF32(x: f32): f32 {
  return sine(x, reduceByIntegers);
}

export function cosF32(x: f32): f32 {
  return cosine(x, reduceByIntegers);
}

/** The sine of `turns / 2 ** 32` of a turn, and some quarters more. `near` is the same angle in radians, if that is small. */
export function sineOfTurns(turns: u32, quarters: i32, near: f32): f32 {
  const nearest = (turns + 2 ** 29) >>> 30;
  const rest: f32 = Math.fround((turns - (nearest << 30)) | 0) * Math.fround(HALF_PI / 2 ** 30);
  return wave((nearest + quarters) | 0, Math.abs(near) < 0.75 ? near : rest, 0);
}

export function tanF32(x: f32): f32 {
  return tangent(x, reduceByIntegers);
}

export function sinF32ByDoubles(x: f32): f32 {
  return sine(x, reduceByDoubles);
}

export function cosF32ByDoubles(x: f32): f32 {
  return cosine(x, reduceByDoubles);
}

export function tanF32ByDoubles(x: f32): f32 {
  return tangent(x, reduceByDoubles);
}

/** Up to a half, asin |x|. Past it, acos |x|, which is twice the arc sine of √((1 − |x|) / 2). */
function smallerArc(x: f32): [steep: boolean, arc: f32] {
  const size = Math.abs(x);
  const steep = size > 0.5;
  const square = steep ? fma(size, -0.5, 0.5) : size * size;
  const root = Math.sqrt(square);
  const sine = steep ? root : size;
  const arc = fma(sine * square, arcSineTail(square), sine);
  return [steep, steep ? 2 * arc : arc];
}

export function asinF32(x: f32): f32 {
  const [steep, arc] = smallerArc(x);
  return signedLike(steep ? HALF_PI - arc : arc, x);
}

export function acosF32(x: f32): f32 {
  const [steep, arc] = smallerArc(x);
  const signed = flipSign(arc, floatBits(x));
  return steep ? (x < 0 ? Math.PI : 0) + signed : HALF_PI - signed;
}

/** The angle of a slope from 0 to 1, measured from the other axis if it is `steep`. */
function angleOf(slope: f32, steep: boolean): f32 {
  const angle = oddSeries(slope, arcTangentTail);
  return steep ? HALF_PI - angle : angle;
}

export function atanF32(x: f32): f32 {
  const size = Math.abs(x);
  const steep = size > 1;
  return signedLike(angleOf(steep ? 1 / size : size, steep), x);
}

export function atan2F32(y: f32, x: f32): f32 {
  const small = Math.min(magnitudeBits(x), magnitudeBits(y));
  const large = Math.max(magnitudeBits(x), magnitudeBits(y));
  let slope = quotient(floatFromBits(small), floatFromBits(large));
  // The quotient's correction needs operands between 2^-96 and 2^96.
  if (small < 0x0f800000 || large > 0x6f800000) slope = extremeSlope(small, large);
  const angle = angleOf(slope, magnitudeBits(y) > magnitudeBits(x));
  return signedLike(floatBits(x) < SIGN ? angle : Math.PI - angle, y);
}

function extremeSlope(small: number, large: number): f32 {
  const [rise, riseExponent] = fractionAndExponent(floatFromBits(small));
  const [run, runExponent] = fractionAndExponent(floatFromBits(large));
  const slope = scale(quotient(rise, run), Math.max(riseExponent - runExponent, -200));
  const edge = large > FLOAT_INFINITY ? NaN : small === FLOAT_INFINITY ? 1 : 0;
  return small === 0 || large >= FLOAT_INFINITY ? edge : slope;
}
