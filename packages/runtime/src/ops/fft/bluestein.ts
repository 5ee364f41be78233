/** Bluestein's transform of any length: a convolution with a chirp, by transforms of a power of two. */
import { powerOfTwoAbove } from '../../../../format/src/contracts/schedule.js';
import { Kernel } from '../../kernel.js';
import type { FloatArray } from '../arguments.js';
import type { Steps } from '../steps.js';
import { Complex, complexAt, setComplex } from './complex.js';
import { rootAt, rootsOf, type Roots } from './roots.js';
import { stockhamSteps } from './stockham.js';
import type { Axis, Transform } from './transform.js';

/** The square of an index must be exact. */
export const LONGEST_CHIRP = 2 ** 26;

interface Chirp {
  readonly length: number;
  /** Of twice the length. */
  readonly roots: Roots;
}

function chirpAt({ length, roots }: Chirp, k: number): Complex {
  return rootAt(roots, (k * k) % (2 * length));
}

/** Multiplies by the chirp, and pads with zeros or cuts to the range's height. */
class TimesChirp extends Kernel {
  constructor(
    private readonly x: FloatArray,
    private readonly out: FloatArray,
    private readonly chirp: Chirp,
    private readonly givenHeight: number,
    private readonly scale: number,
  ) {
    super();
  }

  run(): void {
    const [lane, k, batch] = [this.getGlobalId(0), this.getGlobalId(1), this.getGlobalId(2)];
    const at = (height: number): number => (batch * height + k) * this.getGlobalSize(0) + lane;
    let value = new Complex(0, 0);
    if (k < this.chirp.length) value = complexAt(this.x, at(this.givenHeight)).times(chirpAt(this.chirp, k));
    setComplex(this.out, at(this.getGlobalSize(1)), value.scaled(this.scale));
  }
}

/** The chirp's conjugate, wrapped round the range. */
class MakeFilter extends Kernel {
  constructor(
    private readonly out: FloatArray,
    private readonly chirp: Chirp,
  ) {
    super();
  }

  run(): void {
    const i = this.getGlobalId();
    const k = Math.min(i, this.getGlobalSize() - i);
    const { re, im } = k < this.chirp.length ? chirpAt(this.chirp, k) : new Complex(0, 0);
    setComplex(this.out, i, new Complex(re, -im));
  }
}

class TimesFilter extends Kernel {
  constructor(
    private readonly x: FloatArray,
    private readonly filter: FloatArray,
  ) {
    super();
  }

  run(): void {
    const k = this.getGlobalId(1);
    const i = (this.getGlobalId(2) * this.getGlobalSize(1) + k) * this.getGlobalSize(0) + this.getGlobalId(0);
    setComplex(this.x, i, complexAt(this.x, i).times(complexAt(this.filter, k)));
  }
}

/** `out` may be `x`. The length is above 61, so each transform in place has several passes. */
export function bluesteinSteps(steps: Steps, transform: Transform, axis: Axis, x: FloatArray, out: FloatArray): void {
  const { Type, inverse } = transform;
  const { batch, length, inner } = axis;
  const height = powerOfTwoAbove(2 * length - 1);
  const chirp = { length, roots: rootsOf(Type, 2 * length, inverse) };
  const forward = { ...transform, inverse: false };

  const filter = steps.scratch(Type, 2 * height);
  steps.run(height, MakeFilter, filter, chirp);
  stockhamSteps(steps, forward, { batch: 1, length: height, inner: 1 }, filter, filter);

  const padded = steps.scratch(Type, 2 * batch * height * inner);
  const paddedAxis = { ...axis, length: height };
  steps.run([inner, height, batch], TimesChirp, x, padded, chirp, length, 1);
  stockhamSteps(steps, forward, paddedAxis, padded, padded);
  steps.run([inner, height, batch], TimesFilter, padded, filter);
  stockhamSteps(steps, { ...transform, inverse: true }, paddedAxis, padded, padded);
  steps.run([inner, length, batch], TimesChirp, padded, out, chirp, height, inverse ? 1 / length : 1);
}
