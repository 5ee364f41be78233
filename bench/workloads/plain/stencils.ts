/** Kernels whose items read their neighbours, with each of the usual ways to treat the edges. */
import { Kernel } from 'runwide';
import { randomFloats } from '../../harness/data.js';
import { bySize, randomBytes, type Scale, type Workload } from './workload.js';

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

export abstract class Filter extends Kernel {
  constructor(
    readonly source: Float32Array,
    readonly weights: Float32Array,
    readonly target: Float32Array,
    readonly width: number,
    readonly height: number,
    readonly radius: number,
  ) {
    super();
  }
}

class Clamped extends Filter {
  run() {
    const { width, height, radius } = this;
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    let sum = 0;
    for (let dy = -radius; dy <= radius; dy++) {
      for (let dx = -radius; dx <= radius; dx++) {
        const pixel = this.source[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
        sum += pixel * this.weights[(dy + radius) * (2 * radius + 1) + dx + radius];
      }
    }
    this.target[y * width + x] = sum;
  }
}

class ZeroPadded extends Filter {
  run() {
    const i = this.getGlobalId();
    const y = (i / this.width) | 0;
    const x = i - y * this.width;
    let sum = 0;
    let tap = 0;
    for (let row = y - 2; row <= y + 2; row++) {
      for (let column = x - 2; column <= x + 2; column++, tap++) {
        if (row < 0 || row >= this.height || column < 0 || column >= this.width) continue;
        sum += this.source[row * this.width + column] * this.weights[tap];
      }
    }
    this.target[i] = sum;
  }
}

class GuardedTaps extends Filter {
  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    let sum = 0;
    for (let j = 0; j < 5; j++) {
      for (let i = 0; i < 5; i++) {
        const [column, row] = [x + i - 2, y + j - 2];
        if (column >= 0 && column < this.width && row >= 0 && row < this.height) {
          sum += this.source[row * this.width + column] * this.weights[j * 5 + i];
        }
      }
    }
    this.target[y * this.width + x] = sum;
  }
}

class WithoutBorder extends Filter {
  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    let sum = 0;
    for (let j = 0; j < 5; j++) {
      for (let i = 0; i < 5; i++) sum += this.source[(y + j) * this.width + x + i] * this.weights[j * 5 + i];
    }
    this.target[y * (this.width - 4) + x] = sum;
  }
}

class BoxBlur extends Filter {
  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    let sum = 0;
    let count = 0;
    for (let row = Math.max(0, y - this.radius); row <= Math.min(this.height - 1, y + this.radius); row++) {
      for (let column = Math.max(0, x - this.radius); column <= Math.min(this.width - 1, x + this.radius); column++) {
        sum += this.source[row * this.width + column];
        count++;
      }
    }
    this.target[y * this.width + x] = sum / count;
  }
}

class Heat extends Filter {
  run() {
    const { source, width } = this;
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    const i = y * width + x;
    if (x === 0 || y === 0 || x === width - 1 || y === this.height - 1) {
      this.target[i] = source[i];
      return;
    }
    this.target[i] = 0.25 * (source[i - 1] + source[i + 1] + source[i - width] + source[i + width]);
  }
}

class Transpose extends Filter {
  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    this.target[x * this.height + y] = this.source[y * this.width + x];
  }
}

class Life extends Kernel {
  constructor(
    readonly cells: Uint8Array,
    readonly next: Uint8Array,
    readonly width: number,
    readonly height: number,
  ) {
    super();
  }

  private at(x: number, y: number): number {
    return this.cells[((y + this.height) % this.height) * this.width + ((x + this.width) % this.width)] & 1;
  }

  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    let around = 0;
    for (let dy = -1; dy <= 1; dy++) {
      for (let dx = -1; dx <= 1; dx++) if (dx !== 0 || dy !== 0) around += this.at(x + dx, y + dy);
    }
    this.next[y * this.width + x] = around === 3 || (around === 2 && this.at(x, y) === 1) ? 1 : 0;
  }
}

class Median extends Filter {
  run() {
    const x = this.getGlobalId(0);
    const y = this.getGlobalId(1);
    const window = new Float32Array(5);
    for (let k = 0; k < 5; k++) {
      let column = x + k - 2;
      if (column < 0) column = 0;
      else if (column >= this.width) column = this.width - 1;
      window[k] = this.source[y * this.width + column];
    }
    for (let i = 0; i < 3; i++) {
      for (let j = i + 1; j < 5; j++) {
        if (window[j] >= window[i]) continue;
        const held = window[i];
        window[i] = window[j];
        window[j] = held;
      }
    }
    this.target[y * this.width + x] = window[2];
  }
}

class Fir extends Kernel {
  constructor(
    readonly signal: Float32Array,
    readonly taps: Float32Array,
    readonly out: Float32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    let sum = 0;
    for (let k = 0; k < this.taps.length; k++) sum += this.signal[i + k] * this.taps[k];
    this.out[i] = sum;
  }
}

type FilterClass = new (...args: ConstructorParameters<typeof Clamped>) => Filter;

const sizesOf = (scale: Scale, side: number) => bySize(scale, [80, 64], [77, 59], [side, side]);
const INSIDE = ['interior', 'coarsen', 'share', 'vectorise'];

function filter(name: string, Class: FilterClass, radius: number, side: number, fires = INSIDE): Workload<Filter> {
  return {
    name,
    fires,
    tolerance: 1e-5,
    create(scale) {
      const [width, height] = sizesOf(scale, side);
      const [source, target] = [randomFloats(width * height, 1), new Float32Array(width * height)];
      const kernel = new Class(source, randomFloats((2 * radius + 1) ** 2, 2), target, width, height, radius);
      return { kernel, range: fires.includes('unflatten') ? [width * height] : [width, height], output: target };
    },
  };
}

export const convolution = filter('5×5 convolution, 8192²', Clamped, 2, 8192, ['unroll', ...INSIDE]);

export const otherStencils: readonly Workload[] = [
  filter('15×15 convolution', Clamped, 7, 4096),
  filter('5×5 convolution of an odd width', Clamped, 2, 4095),
  filter('zero-padded convolution on a flat range', ZeroPadded, 2, 4096, ['unflatten', ...INSIDE]),
  filter('convolution with guarded taps', GuardedTaps, 2, 8192),
  {
    ...filter('convolution without the border', WithoutBorder, 2, 8192, ['coarsen', 'share', 'vectorise']),
    create(scale) {
      const whole = filter('', WithoutBorder, 2, 8192).create(scale);
      return { ...whole, range: [whole.kernel.width - 4, whole.kernel.height - 4] };
    },
  },
  filter('box blur with clipped loops', BoxBlur, 2, 4096),
  filter('heat', Heat, 0, 8192),
  filter('transpose', Transpose, 0, 8192, ['coarsen', 'vectorise']),
  filter('median of five', Median, 0, 4096, ['scalarise', 'straighten', ...INSIDE]),
  {
    name: 'life on a torus',
    fires: INSIDE,
    create(scale) {
      const [width, height] = sizesOf(scale, 8192);
      const next = new Uint8Array(width * height);
      return {
        kernel: new Life(randomBytes(next.length, 1), next, width, height),
        range: [width, height],
        output: next,
      };
    },
  },
  {
    name: 'FIR filter',
    fires: ['lengthen', 'coarsen', 'share', 'vectorise'],
    tolerance: 1e-5,
    create(scale) {
      const [length, taps] = bySize(scale, [2048, 96], [1501, 77], [2 ** 24, 256]);
      const out = new Float32Array(length);
      return {
        kernel: new Fir(randomFloats(length + taps, 1), randomFloats(taps, 2), out),
        range: [length],
        output: out,
      };
    },
  },
];
