/** Kernels in which every item loops over the same data. */
import { Kernel } from 'runwide';
import { randomFloats } from '../../harness/data.js';
import { bySize, randomBelow, randomBytes, type Workload } from './workload.js';

export const SOFTENING = 0.01;

/** Bodies are x, y, z and mass. */
export class Gravity extends Kernel {
  constructor(
    readonly bodies: Float32Array,
    readonly forces: Float32Array,
    readonly count: number,
  ) {
    super();
  }

  run() {
    const { bodies } = this;
    const i = this.getGlobalId();
    let [fx, fy, fz] = [0, 0, 0];
    for (let j = 0; j < this.count; j++) {
      const dx = bodies[4 * j] - bodies[4 * i];
      const dy = bodies[4 * j + 1] - bodies[4 * i + 1];
      const dz = bodies[4 * j + 2] - bodies[4 * i + 2];
      const inverse = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
      const pull = bodies[4 * j + 3] * inverse * inverse * inverse;
      fx += dx * pull;
      fy += dy * pull;
      fz += dz * pull;
    }
    this.forces[4 * i] = fx;
    this.forces[4 * i + 1] = fy;
    this.forces[4 * i + 2] = fz;
  }
}

class Potential extends Kernel {
  constructor(
    readonly x: Float32Array,
    readonly y: Float32Array,
    readonly charge: Float32Array,
    readonly out: Float32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    if (i >= this.out.length) return;
    const here = { x: this.x[i], y: this.y[i] };
    let sum = 0;
    for (let j = 0; j < this.x.length; j++) {
      if (j === i) continue;
      const squared = (this.x[j] - here.x) ** 2 + (this.y[j] - here.y) ** 2 + SOFTENING;
      sum += this.charge[j] / (squared * Math.sqrt(squared));
    }
    this.out[i] = sum;
  }
}

class ClosePairs extends Kernel {
  constructor(
    readonly x: Float32Array,
    readonly y: Float32Array,
    readonly counts: Int32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    let count = 0;
    for (let j = i + 1; j < this.x.length; j++) {
      if (Math.abs(this.x[j] - this.x[i]) < 0.125 && Math.abs(this.y[j] - this.y[i]) < 0.125) count++;
    }
    this.counts[i] = count;
  }
}

export class Assign extends Kernel {
  constructor(
    readonly points: Float32Array,
    readonly centres: Float32Array,
    readonly labels: Int32Array,
    readonly clusters: number,
    readonly dimensions: number,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    let best = Infinity;
    let label = 0;
    for (let k = 0; k < this.clusters; k++) {
      let distance = 0;
      for (let d = 0; d < this.dimensions; d++) {
        const difference = this.points[i * this.dimensions + d] - this.centres[k * this.dimensions + d];
        distance += difference * difference;
      }
      if (distance < best) {
        best = distance;
        label = k;
      }
    }
    this.labels[i] = label;
  }
}

class MatrixVector extends Kernel {
  constructor(
    readonly matrix: Float32Array,
    readonly vector: Float32Array,
    readonly out: Float32Array,
  ) {
    super();
  }

  run() {
    const row = this.getGlobalId();
    const n = this.vector.length;
    let sum = 0;
    for (let k = 0; k < n; k++) sum += this.matrix[row * n + k] * this.vector[k];
    this.out[row] = sum;
  }
}

class VectorMatrix extends MatrixVector {
  override run() {
    const column = this.getGlobalId();
    const n = this.vector.length;
    let sum = 0;
    for (let k = 0; k < n; k++) sum += this.vector[k] * this.matrix[k * n + column];
    this.out[column] = sum;
  }
}

/** Pixels are RGBA and colours RGB. */
class NearestColour extends Kernel {
  constructor(
    readonly pixels: Uint8Array,
    readonly palette: Uint8Array,
    readonly chosen: Int32Array,
    readonly colours: number,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    let [best, nearest] = [Infinity, 0];
    for (let k = 0; k < this.colours; k++) {
      let distance = 0;
      for (let c = 0; c < 3; c++) {
        const difference = this.pixels[4 * i + c] - this.palette[3 * k + c];
        distance += difference * difference;
      }
      if (distance < best) [best, nearest] = [distance, k];
    }
    this.chosen[i] = nearest;
  }
}

class BinarySearch extends Kernel {
  constructor(
    readonly sorted: Float32Array,
    readonly keys: Float32Array,
    readonly places: Int32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    let [low, high] = [0, this.sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.sorted[middle] < this.keys[i]) low = middle + 1;
      else high = middle;
    }
    this.places[i] = low;
  }
}

export const gravity: Workload<Gravity> = {
  name: 'n-body, 65,536',
  fires: ['hoist', 'tile', 'vectorise'],
  tolerance: 2e-3,
  create(scale) {
    const count = bySize(scale, 288, 271, 65_536);
    const forces = new Float32Array(4 * count);
    return { kernel: new Gravity(randomFloats(4 * count, 1), forces, count), range: [count], output: forces };
  },
};

/** Sixteenths, whose distances are exact in any precision, so that every back end picks the same centre. */
const coarseFloats = (length: number, seed: number) => randomFloats(length, seed).map((x) => Math.floor(x * 16) / 16);

function assignment(name: string, large: readonly [number, number, number], fires: string[]): Workload<Assign> {
  return {
    name,
    fires,
    create(scale) {
      const [count, clusters, dimensions] = bySize(scale, [256, 72, large[2]], [203, 67, large[2] - 1], large);
      const labels = new Int32Array(count);
      const [points, centres] = [coarseFloats(count * dimensions, 1), coarseFloats(clusters * dimensions, 2)];
      return { kernel: new Assign(points, centres, labels, clusters, dimensions), range: [count], output: labels };
    },
  };
}

export const kMeans = assignment(
  'k-means assignment, 2^20 points, 256 centres, 16 dimensions',
  [2 ** 20, 256, 16],
  ['unroll', 'hoist', 'vectorise'],
);

function withVector(name: string, Class: typeof MatrixVector): Workload {
  return {
    name,
    fires: ['tile', 'vectorise'],
    tolerance: 1e-4,
    create(scale) {
      const n = bySize(scale, 96, 83, 8192);
      const out = new Float32Array(n);
      return { kernel: new Class(randomFloats(n * n, 1), randomFloats(n, 2), out), range: [n], output: out };
    },
  };
}

export const otherSearches: readonly Workload[] = [
  assignment('k-means in 3 dimensions', [2 ** 22, 100, 3], ['unroll', 'hoist']),
  assignment('k-means in 128 dimensions', [2 ** 17, 256, 128], ['fuse', 'tile', 'vectorise']),
  assignment('k-means in 784 dimensions', [60_000, 100, 784], ['fuse', 'tile', 'vectorise']),
  {
    name: 'nearest colour of a palette',
    fires: ['narrow', 'hoist', 'coarsen'],
    create(scale) {
      const [count, colours] = bySize(scale, [256, 72], [203, 67], [2 ** 22, 256]);
      const chosen = new Int32Array(count);
      const kernel = new NearestColour(randomBytes(4 * count, 1), randomBytes(3 * colours, 2), chosen, colours);
      return { kernel, range: [count], output: chosen };
    },
  },
  {
    name: 'potential, skipping the body itself',
    fires: ['unbranch', 'tile'],
    tolerance: 1e-3,
    create(scale) {
      const count = bySize(scale, 288, 271, 50_000);
      const [x, y, charge] = [1, 2, 3].map((seed) => randomFloats(count, seed));
      const out = new Float32Array(count);
      return { kernel: new Potential(x, y, charge, out), range: [count + 7], output: out };
    },
  },
  {
    name: 'close pairs, each counted once',
    fires: ['peel', 'tile'],
    create(scale) {
      const count = bySize(scale, 1280, 1111, 50_000);
      // On a lattice, the differences are exact.
      const [x, y] = [1, 2].map((seed) => Float32Array.from(randomBelow(count, seed, 4096), (step) => step / 4096));
      const counts = new Int32Array(count);
      return { kernel: new ClosePairs(x, y, counts), range: [count], output: counts };
    },
  },
  {
    name: 'binary search',
    fires: ['hoist'],
    create(scale) {
      const [count, length] = bySize(scale, [256, 100], [203, 67], [2 ** 23, 2 ** 20]);
      const places = new Int32Array(count);
      const kernel = new BinarySearch(randomFloats(length, 1).sort(), randomFloats(count, 2), places);
      return { kernel, range: [count], output: places };
    },
  },
  withVector('matrix times vector', MatrixVector),
  withVector('vector times matrix', VectorMatrix),
];
