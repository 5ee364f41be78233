/** As `rough-doubles.ts`, where doubles are native: short polynomials, and no pairs. */
import type { f64 } from '../intrinsics.js';
import { HALF_PI_1, HALF_PI_2, HALF_PI_3, ROUGH_EXP_TAIL, ROUGH_SINE_TAIL } from './double/fitted.js';
import { nearestWhole, polynomial, scale } from './double/steps.js';

export function roughExp(x: f64): f64 {
  const [count, exponent] = nearestWhole(x * Math.LOG2E);
  const rest = x - count * Math.LN2;
  const result = scale(1 + rest + rest * rest * polynomial(ROUGH_EXP_TAIL, rest), exponent);
  return Math.abs(x) > 800 ? (x < 0 ? 0 : Infinity) : result;
}

/** Up to this, the count of quarter turns times each of the first two parts of π/2 is exact. */
const MOST_REDUCED = 2 ** 20;

/** The sine of `x + phase · π/2`. No such double is within 2^-62 of a whole half turn, so the rest keeps 36 good bits. */
function wave(x: f64, phase: number): f64 {
  const [count, halves] = nearestWhole(x * (1 / Math.PI) + 0.5 * phase);
  const quarters = 2 * count - phase;
  const rest = x - quarters * HALF_PI_1 - quarters * HALF_PI_2 - quarters * HALF_PI_3;
  const value = rest * (1 + rest * rest * polynomial(ROUGH_SINE_TAIL, rest * rest));
  return halves & 1 ? -value : value;
}

export function roughSin(x: f64): f64 {
  let result = wave(x, 0);
  if (Math.abs(x) > MOST_REDUCED) result = Math.sin(x);
  return result;
}

export function roughCos(x: f64): f64 {
  let result = wave(x, 1);
  if (Math.abs(x) > MOST_REDUCED) result = Math.cos(x);
  return result;
}
