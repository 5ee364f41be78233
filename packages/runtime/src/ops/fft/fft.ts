import { describe } from '../../describe.js';
import { overlaps } from '../../memory/arrays.js';
import {
  Checks,
  FLOAT_TYPES,
  floatTypeFor,
  type DefaultOutput,
  type FloatArray,
  type FloatInput,
  type FloatOutput,
  type OutputOptions,
} from '../arguments.js';
import { Copy } from '../elementwise/map.js';
import type { Steps } from '../steps.js';
import { bluesteinSteps, LONGEST_CHIRP } from './bluestein.js';
import { rootsOf } from './roots.js';
import { MOST_SHORT_POINTS, ShortTransforms } from './short.js';
import { radixesOf, stockhamSteps } from './stockham.js';
import type { Axis, Transform } from './transform.js';

export interface FftOptions<Out extends FloatOutput = FloatOutput> extends OutputOptions<Out> {
  /** The complex numbers of one transform, or its rows and columns. `x` may hold many. Default: all of `x`. */
  size?: number | readonly [rows: number, columns: number];
  /** Undoes the forward transform, so it also divides by the size. */
  inverse?: boolean;
}

/** Roughly, on a few cores. */
const CPU_MS_PER_ELEMENT = 5e-6;

function transformFor(steps: Steps, x: FloatArray, out: FloatArray, inverse: boolean): Transform {
  const Type = floatTypeFor(x, out);
  const spares = new Map<string, FloatArray>();
  function spare(length: number, turn: number): FloatArray {
    const key = `${length} ${turn}`;
    if (!spares.has(key)) spares.set(key, steps.scratch(Type, length));
    return spares.get(key)!;
  }
  // On a GPU, doubles are bound by their arithmetic and not by memory.
  return { Type, inverse, spare, usesGroups: Type === Float32Array && steps.suitGpu(x, CPU_MS_PER_ELEMENT) };
}

/** Adds the steps that transform `x` along each of its last dimensions, whose lengths are `sizes`. */
export function fftSteps(
  steps: Steps,
  x: FloatArray,
  out: FloatArray,
  sizes: readonly number[],
  inverse: boolean,
): void {
  const transform = transformFor(steps, x, out, inverse);
  const axes: Axis[] = [];
  let inner = 1;
  for (const length of [...sizes].reverse()) {
    if (length > 1) axes.push({ batch: x.length / 2 / length / inner, length, inner });
    inner *= length;
  }

  const bits = Math.log2(axes[0]?.length);
  const isShort = axes.length === 1 && Number.isInteger(bits) && x.length <= 2 * MOST_SHORT_POINTS;
  if (isShort && out instanceof transform.Type && steps.suitOneItem(x, out))
    return steps.run(1, ShortTransforms, x, out, rootsOf(transform.Type, 2 ** bits, false).fine, bits, inverse);

  let from = x;
  for (const axis of axes) {
    const radixes = radixesOf(axis.length, transform.usesGroups);
    // A single pass reads what other items write, so it cannot work in place.
    const isFinal = axis === axes.at(-1) && !(radixes?.length === 1 && overlaps(from, out));
    const to = isFinal ? out : steps.scratch(transform.Type, x.length);
    (radixes ? stockhamSteps : bluesteinSteps)(steps, transform, axis, from, to);
    from = to;
  }
  if (from !== out) steps.run(x.length, Copy, from, out);
}

function checkSizes(check: Checks, size: FftOptions['size'], count: number): readonly number[] {
  if (!Number.isInteger(count)) check.fail(`x has length ${2 * count}, but each complex number takes two elements`);
  if (size !== undefined && typeof size !== 'number' && !(Array.isArray(size) && size.length === 2)) {
    check.fail(`size is ${describe(size)}, not a number or [rows, columns]`);
  }
  const sizes = [size ?? Math.max(count, 1)].flat();
  const [first, second = 1] = sizes;
  check.counts(sizes.length === 1 ? { size: first } : { 'size[0]': first, 'size[1]': second }, 1);
  if (count % (first * second) !== 0) {
    check.fail(`x has ${count} complex numbers, which is no multiple of the size, ${sizes.join('×')}`);
  }
  const long = [first, second].find((length) => length > LONGEST_CHIRP && !radixesOf(length, false));
  if (long) check.fail(`a length with a large prime factor may be up to ${LONGEST_CHIRP}, and ${long} is more`);
  return sizes;
}

/** The discrete Fourier transform of complex numbers, each a real part and then an imaginary one. */
export async function fft<X extends FloatInput, Out extends FloatOutput = DefaultOutput<X>>(
  given: X,
  options: FftOptions<Out> = {},
): Promise<Out> {
  const check = new Checks('fft', options, ['out', 'size', 'inverse']);
  const { x } = check.floats({ x: given as FloatInput });
  const { out: result = new (floatTypeFor(x))(x.length), inverse = false } = options as FftOptions;
  const out = check.output(result, FLOAT_TYPES);
  check.booleans({ inverse });
  const sizes = checkSizes(check, options.size, x.length / 2);
  check.sameLength({ x, out });
  check.apartOrSame('out', out, { x });
  await check.run((steps) => fftSteps(steps, x, out, x.length > 0 ? sizes : [], inverse));
  return result as Out;
}
