/** Transforms a length that has only small prime factors, with one pass for each radix. */
import { rangeWith } from '../../call/shape.js';
import type { FloatArray } from '../arguments.js';
import type { Steps } from '../steps.js';
import {
  AnyRadix,
  GROUP_BUTTERFLIES,
  Radix16,
  Radix2,
  Radix3,
  Radix4,
  Radix5,
  Radix64,
  Radix8,
  SHARERS,
} from './passes.js';
import { rootsOf } from './roots.js';
import type { Axis, Transform } from './transform.js';

/** Past this, a pass by the definition costs more than Bluestein's three transforms. */
const LARGEST_PRIME = 61;

const PASSES: Partial<Record<number, typeof AnyRadix>> = {
  2: Radix2,
  3: Radix3,
  4: Radix4,
  5: Radix5,
  8: Radix8,
  16: Radix16,
};

/** Gives nothing if the length has too large a factor. */
export function radixesOf(length: number, usesGroups: boolean): number[] | undefined {
  const radixes = [];
  let left = length;
  for (const radix of usesGroups ? [64, 16, 8, 4, 2] : [8, 4, 2]) {
    for (; left % radix === 0; left /= radix) radixes.push(radix);
  }
  for (let radix = 3; radix <= LARGEST_PRIME && left > 1; radix += 2) {
    for (; left % radix === 0; left /= radix) radixes.push(radix);
  }
  return left === 1 ? radixes : undefined;
}

/** The length is above 1. `out` may be `x` only if there are two radixes or more. */
export function stockhamSteps(
  steps: Steps,
  { Type, inverse, usesGroups, spare }: Transform,
  { length, inner, batch }: Axis,
  x: FloatArray,
  out: FloatArray,
): void {
  const radixes = radixesOf(length, usesGroups)!;
  const roots = rootsOf(Type, length, inverse);
  let from = x;
  for (let pass = 0, done = 1; pass < radixes.length; pass++) {
    const radix = radixes[pass];
    const to = pass === radixes.length - 1 ? out : spare(x.length, pass % 2);
    const stride = inner * done;
    const parts = length / done / radix;
    const stage = { radix, stride, parts, inverse, roots, done, ownRoots: rootsOf(Type, radix, false) };
    if (radix === 64) {
      const width = Math.ceil((stride * parts) / GROUP_BUTTERFLIES) * GROUP_BUTTERFLIES;
      const range = rangeWith({ size: [width, SHARERS, batch], localSize: [GROUP_BUTTERFLIES, SHARERS, 1] });
      steps.run(range, Radix64, from, to, stage);
    } else steps.run([stride, parts, batch], PASSES[radix] ?? AnyRadix, from, to, stage);
    from = to;
    done *= radix;
  }
}
