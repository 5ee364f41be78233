/** A few short transforms in one item. On the CPU, a call for each pass would take longer than its arithmetic. */
import { Kernel } from '../../kernel.js';
import type { FloatArray } from '../arguments.js';
import { Complex, complexAt, dft2, dft4, setComplex } from './complex.js';

/** In all. The fine table has every root of such a length. */
export const MOST_SHORT_POINTS = 4096;

/** The low 16 bits, in the opposite order. */
function reversed(value: number): number {
  const pairs = ((value & 0x5555) << 1) | ((value >> 1) & 0x5555);
  const fours = ((pairs & 0x3333) << 2) | ((pairs >> 2) & 0x3333);
  const bytes = ((fours & 0x0f0f) << 4) | ((fours >> 4) & 0x0f0f);
  return ((bytes & 0xff) << 8) | (bytes >> 8);
}

/** Cooley and Tukey's, in place and mostly of radix 4, for lengths of `2 ** bits`. An inverse conjugates on the way in and out. */
export class ShortTransforms extends Kernel {
  // JavaScript pays for each rounding to float32.
  static override options = { unchecked: true, precision: 'f64' } as const;

  constructor(
    private readonly x: FloatArray,
    private readonly out: FloatArray,
    private readonly roots: FloatArray,
    private readonly bits: number,
    private readonly inverse: boolean,
  ) {
    super();
  }

  run(): void {
    const { out, bits } = this;
    const points = out.length >> 1;
    this.reorder(points);
    if (bits & 1) {
      for (let at = 0; at < points; at += 2)
        dft2(
          (k) => complexAt(out, at + k),
          (r, value) => setComplex(out, at + r, value),
        );
    }
    for (let done = bits & 1; done < bits; done += 2) this.pass(points, done);
    if (this.inverse) for (let i = 0; i < points; i++) out[2 * i + 1] = 0 - out[2 * i + 1];
  }

  /** By exchanges, since `out` may be `x`. */
  private reorder(points: number): void {
    const { x, out, bits } = this;
    const last = (1 << bits) - 1;
    const scale = this.inverse ? 1 / (last + 1) : 1;
    const scaled = ({ re, im }: Complex): Complex => new Complex(re * scale, (this.inverse ? -im : im) * scale);
    for (let i = 0; i < points; i++) {
      const j = (i & ~last) | (reversed(i & last) >> (16 - bits));
      if (j < i) continue;
      const [a, b] = [complexAt(x, i), complexAt(x, j)];
      setComplex(out, i, scaled(b));
      setComplex(out, j, scaled(a));
    }
  }

  /** Joins each four transforms of length `2 ** done`, of which the middle two lie exchanged. */
  private pass(points: number, done: number): void {
    const { out, roots, bits } = this;
    const span = 1 << done;
    for (let i = 0; i < points >> 2; i++) {
      const k = i & (span - 1);
      const [first, power] = [((i - k) << 2) | k, k << (bits - done - 2)];
      dft4(
        (r) => {
          const value = complexAt(out, first | ((((r & 1) << 1) | (r >> 1)) << done));
          return r === 0 ? value : value.times(complexAt(roots, Math.imul(r, power)));
        },
        (r, value) => setComplex(out, first | (r << done), value),
      );
    }
  }
}
