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

/** The sine of `x + phase · π/2`, and whether the reduction has left too few digits for it. */
function wave(x: f64, phase: number): [value: f64, isLost: boolean] {
  const [count, halves] = nearestWhole(x * (1 / Math.PI) + 0.5 * phase);
  const quarters = 2 * count - phase;
  const rest = x - quarters * HALF_PI_1 - quarters * (HALF_PI_2 + HALF_PI_3);
  const value = rest + rest * rest * rest * polynomial(ROUGH_SINE_TAIL, rest * rest);
  return [halves & 1 ? -value : value, Math.abs(x) > 2 ** 20 || Math.abs(rest) < 2 ** -32];
}

export function roughSin(x: f64): f64 {
  const [value, isLost] = wave(x, 0);
  let result = value;
  if (isLost) result = Math.sin(x);
  return result;
}

export function roughCos(x: f64): f64 {
  const [value, isLost] = wave(x, 1);
  let result = value;
  if (isLost) result = Math.cos(x);
  return result;
}
