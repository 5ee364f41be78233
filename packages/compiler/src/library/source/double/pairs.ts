/** Numbers of about 78 bits, as a double and a correction below 2^-24 of it. */
import { doubleFromWords, doubleHigh, doubleLow, type f64 } from '../../intrinsics.js';
import { magnitudeOf } from '../shared/double-bits.js';

export type Pair = readonly [lead: f64, trail: f64];

export const total = ([lead, trail]: Pair): f64 => lead + trail;
export const negated = ([lead, trail]: Pair): Pair => [-lead, -trail];

/** The factor is a power of two. */
export const scaled = ([lead, trail]: Pair, factor: f64): Pair => [lead * factor, trail * factor];

export const either = (condition: boolean, a: Pair, b: Pair): Pair => [
  condition ? a[0] : b[0],
  condition ? a[1] : b[1],
];

/** The leading 26 bits: the product of two such numbers is exact. */
export const head = (x: f64): f64 => doubleFromWords(doubleHigh(x), (doubleLow(x) & 0xf8000000) >>> 0);

/** Exact, where |a| ≥ |b| or a is zero. */
export function orderedSum(a: f64, b: f64): Pair {
  const lead = a + b;
  return [lead, a - lead + b];
}

/** Exact. */
export function sum(a: f64, b: f64): Pair {
  const swap = magnitudeOf(a) < magnitudeOf(b);
  return orderedSum(swap ? b : a, swap ? a : b);
}

export function plus(a: Pair, b: Pair): Pair {
  const [lead, trail] = sum(a[0], b[0]);
  return sum(lead, trail + a[1] + b[1]);
}

const shortened = ([lead, trail]: Pair): Pair => [head(lead), lead - head(lead) + trail];

export function times(a: Pair, b: Pair): Pair {
  const [aLead, aTrail] = shortened(a);
  const [bLead, bTrail] = shortened(b);
  return [aLead * bLead, aLead * bTrail + aTrail * total(b)];
}

export function over(a: Pair, b: Pair): Pair {
  const [bLead, bTrail] = shortened(b);
  const inverse = 1 / total(b);
  const lead = head(total(a) * inverse);
  return [lead, (a[0] - lead * bLead + a[1] - lead * bTrail) * inverse];
}

export function rootOf(a: Pair): Pair {
  const root = Math.sqrt(total(a));
  const lead = head(root);
  return [lead, root === 0 ? 0 : (a[0] - lead * lead + a[1]) / (lead + root)];
}
