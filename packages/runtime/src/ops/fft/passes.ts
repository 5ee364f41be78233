/**
 * The passes of Stockham's transform, which needs no reordering. A pass of radix R turns each of `stride` interleaved
 * transforms of length R × `parts` into R of length `parts`.
 */
import { Kernel } from '../../kernel.js';
import { localArray } from '../../memory/local.js';
import { typeOf, type FloatArray } from '../arguments.js';
import {
  Complex,
  complexAt,
  dft16,
  dft2,
  dft3,
  dft4,
  dft5,
  dft8,
  setComplex,
  type Load,
  type Store,
} from './complex.js';
import { rootAt, type Roots } from './roots.js';

export interface Stage {
  readonly radix: number;
  readonly stride: number;
  readonly parts: number;
  readonly inverse: boolean;
  /** The roots of the whole length, and the product of the earlier passes' radixes. */
  readonly roots: Roots;
  readonly done: number;
  /** The forward roots of the radix. */
  readonly ownRoots: Roots;
}

/** Its range is `[stride, parts, batch]`. */
export abstract class Pass extends Kernel {
  // The operation checks its arguments, and these kernels index nothing by data.
  static override options = { unchecked: true };

  private readonly scale: number;
  /** An inverse transform is the forward one of the same inputs, all but the first in reverse. */
  private readonly origin: number;
  private readonly step: number;

  constructor(
    private readonly x: FloatArray,
    private readonly out: FloatArray,
    protected readonly stage: Stage,
  ) {
    super();
    const { radix, stride, parts, inverse } = stage;
    this.scale = inverse ? 1 / radix : 1;
    this.origin = inverse ? radix * stride * parts : 0;
    this.step = (inverse ? -stride : stride) * parts;
  }

  /** Input `k` of the butterfly at `place`, which counts along the stride and then along the parts. */
  protected input(radix: number, place: number, batch: number, k: number): Complex {
    const first = batch * radix * this.stage.stride * this.stage.parts + place;
    return complexAt(this.x, k === 0 ? first : first + this.origin + k * this.step);
  }

  protected output(radix: number, lane: number, part: number, batch: number, r: number, value: Complex): void {
    const { stride, parts, roots, done } = this.stage;
    const twiddled = r === 0 ? value : value.times(rootAt(roots, part * done * r));
    setComplex(this.out, ((batch * parts + part) * radix + r) * stride + lane, twiddled.scaled(this.scale));
  }

  protected butterfly(radix: number, transform: (load: Load, store: Store) => void): void {
    const [lane, part, batch] = [this.getGlobalId(0), this.getGlobalId(1), this.getGlobalId(2)];
    transform(
      (k) => this.input(radix, part * this.stage.stride + lane, batch, k),
      (r, value) => this.output(radix, lane, part, batch, r, value),
    );
  }
}

export class Radix2 extends Pass {
  run(): void {
    this.butterfly(2, dft2);
  }
}

export class Radix3 extends Pass {
  run(): void {
    this.butterfly(3, dft3);
  }
}

export class Radix4 extends Pass {
  run(): void {
    this.butterfly(4, dft4);
  }
}

export class Radix5 extends Pass {
  run(): void {
    this.butterfly(5, dft5);
  }
}

export class Radix8 extends Pass {
  run(): void {
    this.butterfly(8, dft8);
  }
}

export class Radix16 extends Pass {
  run(): void {
    this.butterfly(16, dft16);
  }
}

/** By the definition, so its time grows with the radix. */
export class AnyRadix extends Pass {
  run(): void {
    const { radix, ownRoots } = this.stage;
    this.butterfly(radix, (load, store) => {
      for (let r = 0; r < radix; r++) {
        let sum = load(0);
        for (let k = 1, power = r; k < radix; k++) {
          sum = sum.plus(load(k).times(complexAt(ownRoots.fine, power)));
          power += power + r < radix ? r : r - radix;
        }
        store(r, sum);
      }
    });
  }
}

/** The butterflies of one group of `Radix64`, and the items that share each. */
export const GROUP_BUTTERFLIES = 16;
export const SHARERS = 8;
/** One more than a row, so that the elements of a column lie in different banks of a GPU's group memory. */
const PITCH = GROUP_BUTTERFLIES + 1;

/**
 * Two passes of radix 8 that meet in a local array, which halves a GPU's traffic.
 * Its range is `[stride × parts, SHARERS, batch]`, with the first rounded up to whole groups.
 */
export class Radix64 extends Pass {
  private readonly re: FloatArray;
  private readonly im: FloatArray;

  constructor(x: FloatArray, out: FloatArray, stage: Stage) {
    super(x, out, stage);
    this.re = localArray(typeOf(stage.roots.fine), 64 * PITCH);
    this.im = localArray(typeOf(stage.roots.fine), 64 * PITCH);
  }

  run(): void {
    const { stride, parts, ownRoots } = this.stage;
    const [x, y, batch] = [this.getLocalId(0), this.getLocalId(1), this.getGlobalId(2)];
    const first = this.getGroupId(0) * GROUP_BUTTERFLIES;
    if (first + x < stride * parts) {
      dft8(
        (k) => this.input(64, first + x, batch, y + 8 * k),
        (r, value) => {
          const { re, im } = r === 0 ? value : value.times(complexAt(ownRoots.fine, y * r));
          this.re[(8 * y + r) * PITCH + x] = re;
          this.im[(8 * y + r) * PITCH + x] = im;
        },
      );
    }
    this.localBarrier();

    // Neighbouring items store neighbouring outputs. With a stride of 1, those belong to one butterfly.
    const item = y * GROUP_BUTTERFLIES + x;
    const column = stride === 1 ? item >> 3 : x;
    const row = stride === 1 ? item & 7 : y;
    if (first + column >= stride * parts) return;
    const part = Math.floor((first + column) / stride);
    const lane = first + column - part * stride;
    dft8(
      (k) => new Complex(this.re[(8 * k + row) * PITCH + column], this.im[(8 * k + row) * PITCH + column]),
      (r, value) => this.output(64, lane, part, batch, row + 8 * r, value),
    );
  }
}
