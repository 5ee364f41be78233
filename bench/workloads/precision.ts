/** Everyday kernels whose fractions are doubles by default. Each has a twin that asks for float32. */
import { Kernel } from 'runwide';

const FLOAT32 = { precision: 'f32' } as const;

/** The work of each kernel is in methods that take the ids, so that a check can run them as plain JavaScript. */
export abstract class ImageFilter extends Kernel {
  constructor(
    readonly pixels: Uint8ClampedArray,
    readonly out: Uint8ClampedArray,
    readonly side: number,
  ) {
    super();
  }

  abstract pixel(x: number, y: number): void;

  run() {
    this.pixel(this.getGlobalId(0), this.getGlobalId(1));
  }

  protected put(at: number, red: number, green: number, blue: number) {
    this.out[at] = red;
    this.out[at + 1] = green;
    this.out[at + 2] = blue;
    this.out[at + 3] = 255;
  }

  /** Where a pixel starts, or the nearest one on the edge. */
  protected near(x: number, y: number) {
    return 4 * (Math.min(Math.max(y, 0), this.side - 1) * this.side + Math.min(Math.max(x, 0), this.side - 1));
  }
}

export class Grey extends ImageFilter {
  pixel(x: number, y: number) {
    const at = 4 * (y * this.side + x);
    const grey = 0.299 * this.pixels[at] + 0.587 * this.pixels[at + 1] + 0.114 * this.pixels[at + 2];
    this.put(at, grey, grey, grey);
  }
}

export class Gamma extends ImageFilter {
  gamma = 2.2;

  corrected(level: number) {
    return 255 * Math.pow(level / 255, 1 / this.gamma);
  }

  pixel(x: number, y: number) {
    const at = 4 * (y * this.side + x);
    this.put(
      at,
      this.corrected(this.pixels[at]),
      this.corrected(this.pixels[at + 1]),
      this.corrected(this.pixels[at + 2]),
    );
  }
}

export class BoxBlur extends ImageFilter {
  pixel(x: number, y: number) {
    let [red, green, blue] = [0, 0, 0];
    for (let dy = -1; dy <= 1; dy++) {
      for (let dx = -1; dx <= 1; dx++) {
        const from = this.near(x + dx, y + dy);
        red += this.pixels[from];
        green += this.pixels[from + 1];
        blue += this.pixels[from + 2];
      }
    }
    this.put(4 * (y * this.side + x), red / 9, green / 9, blue / 9);
  }
}

const BELL = [-2, -1, 0, 1, 2].map((offset) => Math.exp(-(offset * offset) / 2.88));
const BELL_TOTAL = BELL.reduce((a, b) => a + b);

export class Blur extends ImageFilter {
  weights = BELL.flatMap((down) => BELL.map((across) => (down * across) / BELL_TOTAL ** 2));

  pixel(x: number, y: number) {
    let [red, green, blue] = [0, 0, 0];
    for (let dy = -2; dy <= 2; dy++) {
      for (let dx = -2; dx <= 2; dx++) {
        const from = this.near(x + dx, y + dy);
        const weight = this.weights[(dy + 2) * 5 + dx + 2];
        red += weight * this.pixels[from];
        green += weight * this.pixels[from + 1];
        blue += weight * this.pixels[from + 2];
      }
    }
    this.put(4 * (y * this.side + x), red, green, blue);
  }
}

const BINOMIAL = [0.25, 0.5, 0.25];

/** One result in sixteen is exactly half way between two bytes. */
export class BinomialBlur extends ImageFilter {
  pixel(x: number, y: number) {
    let [red, green, blue] = [0, 0, 0];
    for (let dy = -1; dy <= 1; dy++) {
      for (let dx = -1; dx <= 1; dx++) {
        const from = this.near(x + dx, y + dy);
        const weight = BINOMIAL[dy + 1] * BINOMIAL[dx + 1];
        red += weight * this.pixels[from];
        green += weight * this.pixels[from + 1];
        blue += weight * this.pixels[from + 2];
      }
    }
    this.put(4 * (y * this.side + x), red, green, blue);
  }
}

export abstract class Sequence extends Kernel {
  constructor(readonly out: Float32Array) {
    super();
  }

  abstract term(i: number): number;

  run() {
    const i = this.getGlobalId();
    this.out[i] = this.term(i);
  }
}

export class FadingWave extends Sequence {
  term(i: number) {
    return Math.sin(i * 0.001) * Math.exp(-i * 1e-7);
  }
}

export class NormalDraws extends Sequence {
  term() {
    let sum = 0;
    for (let k = 0; k < 16; k++) sum += Math.sqrt(-2 * Math.log(Math.random())) * Math.cos(2 * Math.PI * Math.random());
    return sum / 4;
  }
}

/** Its data are floats, and its other fractions come from its fields and its id. */
export class Fade extends Sequence {
  samples = new Float32Array(this.out.length).map((_, i) => Math.sin(i));
  decibels = -3.5;

  term(i: number) {
    return this.samples[i] * (i / this.samples.length) * 10 ** (this.decibels / 20);
  }
}

export class Relaxation extends Sequence {
  start = new Float32Array(this.out.length).map((_, i) => (i % 100) / 100);
  duration = 1.5;
  steps = 64;

  term(i: number) {
    const dt = this.duration / this.steps;
    let level = this.start[i];
    for (let step = 0; step < this.steps; step++) level += 0.5 * dt * (1 - level * level);
    return level;
  }
}

export class Mandelbrot extends Kernel {
  constructor(
    readonly out: Int32Array,
    readonly side: number,
  ) {
    super();
  }

  escapeTime(column: number, row: number) {
    const [cx, cy] = [(column / this.side) * 3 - 2, (row / this.side) * 3 - 1.5];
    let [x, y, step] = [0, 0, 0];
    for (; step < 500 && x * x + y * y <= 4; step++) [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
    return step;
  }

  run() {
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    this.out[row * this.side + column] = this.escapeTime(column, row);
  }
}

export class Grey32 extends Grey {
  static override options = FLOAT32;
}

export class Gamma32 extends Gamma {
  static override options = FLOAT32;
}

export class BoxBlur32 extends BoxBlur {
  static override options = FLOAT32;
}

export class Blur32 extends Blur {
  static override options = FLOAT32;
}

export class BinomialBlur32 extends BinomialBlur {
  static override options = FLOAT32;
}

export class FadingWave32 extends FadingWave {
  static override options = FLOAT32;
}

export class NormalDraws32 extends NormalDraws {
  static override options = FLOAT32;
}

export class Fade32 extends Fade {
  static override options = FLOAT32;
}

export class Relaxation32 extends Relaxation {
  static override options = FLOAT32;
}

export class Mandelbrot32 extends Mandelbrot {
  static override options = FLOAT32;
}
