/** Kernels whose items have nothing in common. */
import { Kernel } from 'runwide';
import { randomFloats } from '../../harness/data.js';
import { Multiply, randomVectors, Trigonometry } from '../elementwise.js';
import { bySize, randomBelow, randomBytes, type Scale, type Workload } from './workload.js';

class Axpy extends Kernel {
  constructor(
    readonly x: Float32Array,
    readonly y: Float32Array,
    readonly alpha: number,
    readonly count: number,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    if (i < this.count) this.y[i] += this.alpha * this.x[i];
  }
}

class Grey extends Kernel {
  constructor(
    readonly pixels: Uint8Array,
    readonly grey: Uint8Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.grey[i] = (77 * this.pixels[4 * i] + 150 * this.pixels[4 * i + 1] + 29 * this.pixels[4 * i + 2]) >> 8;
  }
}

class Invert extends Kernel {
  constructor(readonly pixels: Uint8ClampedArray) {
    super();
  }

  run() {
    const start = 4 * this.getGlobalId();
    for (let colour = 0; colour < 3; colour++) this.pixels[start + colour] = 255 - this.pixels[start + colour];
  }
}

class Move extends Kernel {
  constructor(
    readonly points: Float32Array,
    readonly speeds: Float32Array,
  ) {
    super();
  }

  run() {
    const start = 3 * this.getGlobalId();
    for (let axis = 0; axis < 3; axis++) this.points[start + axis] += 0.5 * this.speeds[start + axis];
  }
}

class Gather extends Kernel {
  constructor(
    readonly table: Float32Array,
    readonly indexes: Int32Array,
    readonly out: Float32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.out[i] = this.table[this.indexes[i]];
  }
}

class Softmax extends Kernel {
  constructor(
    readonly scores: Float32Array,
    readonly shares: Float32Array,
    readonly width: number,
  ) {
    super();
  }

  run() {
    const { scores, width } = this;
    const start = width * this.getGlobalId();
    let [most, sum] = [-Infinity, 0];
    for (let k = 0; k < width; k++) most = Math.max(most, scores[start + k]);
    for (let k = 0; k < width; k++) sum += Math.exp(scores[start + k] - most);
    for (let k = 0; k < width; k++) this.shares[start + k] = Math.exp(scores[start + k] - most) / sum;
  }
}

class Escape extends Kernel {
  constructor(readonly steps: Int32Array) {
    super();
  }

  run() {
    const [column, row, side] = [this.getGlobalId(0), this.getGlobalId(1), this.getGlobalSize(0)];
    // Fixed point with 12 bits, so that the count is the same in any precision.
    const [re, im] = [Math.trunc((column * 12288) / side) - 8192, Math.trunc((row * 12288) / side) - 6144];
    let [x, y, step] = [0, 0, 0];
    while (step < 200 && Math.abs(x) + Math.abs(y) < 12288) {
      [x, y] = [((x * x - y * y) >> 12) + re, ((x * y) >> 11) + im];
      step++;
    }
    this.steps[row * side + column] = step;
  }
}

const lengthOf = (scale: Scale, large = 2 ** 26) => bySize(scale, 4096, 3001, large);
const VECTORS = ['coarsen', 'vectorise'];

export const multiply: Workload<Multiply> = {
  name: 'multiply, 2^26',
  fires: VECTORS,
  create(scale) {
    const { a, b, c } = randomVectors(lengthOf(scale));
    return { kernel: new Multiply(a, b, c), range: [c.length], output: c };
  },
};

function softmax(width: number): Workload {
  return {
    name: `softmax of rows of ${width}`,
    fires: ['extremes'],
    tolerance: 1e-6,
    create(scale) {
      const rows = bySize(scale, 64, 37, Math.floor(2 ** 25 / width));
      const shares = new Float32Array(rows * width);
      return { kernel: new Softmax(randomFloats(shares.length, 1), shares, width), range: [rows], output: shares };
    },
  };
}

export const otherMaps: readonly Workload[] = [
  {
    name: 'trigonometry',
    fires: VECTORS,
    tolerance: 1e-6,
    create(scale) {
      const { a, b, c } = randomVectors(lengthOf(scale, 2 ** 24));
      return { kernel: new Trigonometry(a, b, c), range: [c.length], output: c };
    },
  },
  {
    name: 'guarded axpy',
    fires: ['interior', ...VECTORS],
    tolerance: 1e-6,
    create(scale) {
      const { a, b } = randomVectors(lengthOf(scale, 2 ** 25));
      return { kernel: new Axpy(a, b, 0.5, a.length - 3), range: [a.length + 61], output: b };
    },
  },
  {
    name: 'grey from colour',
    fires: VECTORS,
    create(scale) {
      const grey = new Uint8Array(lengthOf(scale));
      return { kernel: new Grey(randomBytes(4 * grey.length, 1), grey), range: [grey.length], output: grey };
    },
  },
  {
    name: 'invert colours in place',
    fires: VECTORS,
    create(scale) {
      const count = lengthOf(scale, 2 ** 24);
      const pixels = new Uint8ClampedArray(randomBytes(4 * count, 1).buffer);
      return { kernel: new Invert(pixels), range: [count], output: pixels };
    },
  },
  {
    name: 'move points in place',
    fires: VECTORS,
    tolerance: 1e-6,
    create(scale) {
      const count = lengthOf(scale, 2 ** 23);
      const points = randomFloats(3 * count, 1);
      return { kernel: new Move(points, randomFloats(3 * count, 2)), range: [count], output: points };
    },
  },
  {
    name: 'gather',
    fires: VECTORS,
    create(scale) {
      const out = new Float32Array(lengthOf(scale, 2 ** 24));
      const table = randomFloats(out.length >> 4, 1);
      return {
        kernel: new Gather(table, randomBelow(out.length, 2, table.length), out),
        range: [out.length],
        output: out,
      };
    },
  },
  softmax(10),
  softmax(1000),
  {
    name: 'escape times',
    fires: [],
    create(scale) {
      const side = bySize(scale, 32, 27, 4096);
      const steps = new Int32Array(side * side);
      return { kernel: new Escape(steps), range: [side, side], output: steps };
    },
  },
];
