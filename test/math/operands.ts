/** Seeded operands that reach every path of the library: the edge values in pairs, then a mixture of distributions. */
import { generator } from '../support/random.js';

export type Floats = Float32Array | Float64Array;
export type Precision = 'f32' | 'f64';

const FORMATS = {
  f32: { Type: Float32Array, digits: 24, top: 127 },
  f64: { Type: Float64Array, digits: 53, top: 1023 },
} as const;

/** A table, since `**` would be most of the time that ten million operands take. */
const POWERS = Float64Array.from({ length: 2200 }, (_, i) => 2 ** (i - 1100));
const twoTo = (n: number) => POWERS[n + 1100];

function edgeValues(precision: Precision): number[] {
  const { digits, top } = FORMATS[precision];
  const step = 2 ** (1 - digits);
  const smallestNormal = 1 / 2 ** (top - 1);
  const sizes = [
    ...[0, Infinity, (2 - step) * 2 ** top, 2 ** top, smallestNormal, smallestNormal * (1 - step)],
    ...[smallestNormal * step, smallestNormal * step * 3, 1 + step, 1 - step / 2, 0.5 - step / 4, 0.5 + step / 2],
    ...[0.1, 0.5, 1, 1.5, 2, 2.5, 3, 10, 41, 254.5, 255.5, Math.PI, Math.PI / 2, 88.7, 89.4, 709.7, 710.4],
    ...[2 ** 31, 2 ** 32, 2 ** 32 + 512, 1 / step, 1 / step - 0.5, 2 / step - 1, 1e10, 1e22, 1e38],
    // The double and the float that lie nearest to a multiple of π/2.
    precision === 'f64' ? 6381956970095103 * 2 ** 797 : 16367173 * 2 ** 72,
  ];
  return [NaN, ...sizes, ...sizes.map((size) => -size)];
}

function distributions(precision: Precision, next: () => number) {
  const { digits, top } = FORMATS[precision];
  const whole = (low: number, high: number) => low + Math.floor(next() * (high - low + 1));
  const uniform = () => next() + next() / 2 ** 32;
  const signed = (size: number) => (next() < 0.5 ? -size : size);
  const between = (low: number, high: number) => signed((1 + uniform()) * twoTo(whole(low, high)));
  const bit = () => signed(twoTo(-whole(1, digits)));
  const single = [
    () => between(-top - digits, top),
    () => between(-3, 3),
    () => between(-digits - 8, digits + 8),
    () => signed(uniform()),
    () => signed(uniform() * top * 0.75),
    () => signed(1 + between(-digits, -1)),
    () => (whole(1, twoTo(whole(1, 44))) * Math.PI) / 2,
    () => signed(whole(0, twoTo(whole(1, 16))) / 2),
    // Long runs of ones and zeros make ties and long carries.
    () => signed(1 + bit() + bit() + bit()) * twoTo(whole(-30, 30)),
    () => between(-top - digits, -top + 4),
    () => between(top - 3, top),
  ];
  const any = () => single[whole(0, single.length - 1)]();
  const partner = [
    any,
    any,
    (a: number) => a * between(-digits - 3, digits + 3),
    (a: number) => a * between(-2, 2),
    (a: number) => signed(a * (1 + between(-digits, -1))),
    // A product, and a power, near the ends of the range.
    (a: number) => between(-top - digits, -top + 2) / a,
    (a: number) => signed(uniform() * (top + 8)) / Math.log2(Math.abs(a)),
    () => signed(whole(0, 12)),
  ];
  return { any, partnerOf: (a: number) => partner[whole(0, partner.length - 1)](a) };
}

/** All pairs of edge values, and then `count` random pairs. */
export function operands(precision: Precision, count: number, seed = 1): [Floats, Floats] {
  const edges = edgeValues(precision);
  const { any, partnerOf } = distributions(precision, generator(seed));
  const pairs = edges.length ** 2;
  const a = new FORMATS[precision].Type(pairs + count);
  const b = a.slice();
  for (let i = 0; i < a.length; i++) {
    a[i] = i < pairs ? edges[i % edges.length] : any();
    b[i] = i < pairs ? edges[Math.floor(i / edges.length)] : partnerOf(a[i]);
  }
  return [a, b];
}
