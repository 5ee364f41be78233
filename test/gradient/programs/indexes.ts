/** Items that read each other's elements, in the ways that become gathers and in those that cannot. */
import { Kernel, type RangeLike } from 'runwide';
import type { Floats, Program } from '../differences.js';

export abstract class Grid extends Kernel {
  width = 7;
  height = 5;
  depth = 9;
  constructor(
    readonly a: Floats,
    readonly b: Floats,
    readonly out: Floats,
  ) {
    super();
  }
}

export function over(
  Class: new (a: Floats, b: Floats, out: Floats) => Kernel,
  range: RangeLike,
  lengths: number[],
): Program {
  return ({ random }) => {
    const [a, b, out] = lengths.map((length) => random(length));
    return { out, inputs: [a, b, out], calls: (run) => run(new Class(a, b, out), range) };
  };
}

export class Layer extends Grid {
  run() {
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    let sum = this.b[this.depth * this.width + column];
    for (let k = 0; k < this.depth; k++) sum += this.a[row * this.depth + k] * this.b[k * this.width + column];
    this.out[row * this.width + column] = Math.tanh(sum);
  }
}

class FlatLayer extends Grid {
  run() {
    const i = this.getGlobalId();
    if (i >= this.out.length) return;
    const [row, column] = [Math.floor(i / this.width), i % this.width];
    this.out[i] = 0;
    for (let k = 0; k < this.depth; k++) this.out[i] += this.a[row * this.depth + k] * this.b[column * this.depth + k];
  }
}

class Clamped extends Grid {
  run() {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    const { a, width, height } = this;
    let left = x - 1;
    if (left < 0) left = 0;
    const around = a[y * width + left] + a[y * width + Math.min(x + 1, width - 1)] + a[Math.max(y - 1, 0) * width + x];
    const i = y * width + x;
    this.out[i] = a[i] + this.b[i] * (around + a[((y + 1) % height) * width + x] - 4 * a[i] * a[i]);
  }
}

class Convolution extends Grid {
  run() {
    const [x, y, filter] = [this.getGlobalId(0), this.getGlobalId(1), this.getGlobalId(2)];
    let sum = 0;
    for (let dy = -2; dy <= 2; dy++) {
      for (let dx = -2; dx <= 2; dx++) {
        if (x + dx < 0 || x + dx >= this.width || y + dy < 0 || y + dy >= this.height) continue;
        sum += this.a[(y + dy) * this.width + x + dx] * this.b[filter * 25 + (dy + 2) * 5 + dx + 2];
      }
    }
    this.out[(filter * this.height + y) * this.width + x] = Math.max(0, sum);
  }
}

class Strided extends Grid {
  run() {
    const i = this.getGlobalId();
    let sum = 0;
    for (let k = 0; k < 5; k++) sum += this.a[2 * i + k] * this.b[4 - k];
    this.out[11 - i] += sum * this.a[i >> 1];
  }
}

class Energy extends Grid {
  run() {
    const i = this.getGlobalId();
    const { a: at, b: mass } = this;
    let energy = 0;
    for (let j = i + 1; j < mass.length; j++) {
      const [dx, dy, dz] = [at[3 * j] - at[3 * i], at[3 * j + 1] - at[3 * i + 1], at[3 * j + 2] - at[3 * i + 2]];
      energy -= (mass[i] * mass[j]) / Math.sqrt(dx * dx + dy * dy + dz * dz + 0.1);
    }
    this.out[0] += energy;
  }
}

class Distances extends Grid {
  run() {
    const i = this.getGlobalId();
    let nearest = Infinity;
    for (let c = 0; c < this.height; c++) {
      let squares = 0;
      for (let d = 0; d < this.depth; d++) squares += (this.a[i * this.depth + d] - this.b[c * this.depth + d]) ** 2;
      nearest = Math.min(nearest, squares);
    }
    this.out[i % 2] += nearest;
  }
}

class Lookups extends Grid {
  keys = Int32Array.of(3, 1, 3, 0, 5, 1, 3, 2);
  run() {
    const i = this.getGlobalId();
    this.out[this.keys[i]] -= this.a[this.keys[7 - i]] * this.b[i];
  }
}

class Scatter extends Grid {
  keys = Int32Array.of(3, 1, 4, 0, 5, 7, 6, 2);
  run() {
    const i = this.getGlobalId();
    this.out[this.keys[i]] = this.a[i] * this.b[i];
  }
}

class Collisions extends Scatter {
  override keys = Int32Array.of(3, 1, 3, 0, 5, 1, 3, 2);
}

class Extremes extends Grid {
  run() {
    const i = this.getGlobalId();
    for (let k = 0; k < 6; k++) this.out[k % 2] = Math.max(this.out[k % 2], this.a[i] * this.b[k] * 3);
    if (this.a[i] * 2 < this.out[2]) this.out[2] = this.a[i] * 2;
    this.out[3] += this.a[i] ** 2;
  }
}

class Compaction extends Grid {
  count = new Int32Array(1);
  run() {
    const i = this.getGlobalId();
    if (this.a[i] > 0) this.out[this.atomicAdd(this.count, 0, 1)] = this.a[i] * this.b[i];
  }
}

class Chain extends Grid {
  run() {
    const i = this.getGlobalId() + 1;
    this.out[i] = Math.sin(this.out[i - 1]) * this.a[i] + this.b[i];
  }
}

export const indexes: Record<string, Program> = {
  'a layer': over(Layer, [7, 5], [45, 70, 35]),
  'a product on a flat range': over(FlatLayer, 37, [45, 63, 35]),
  'a stencil with clamps and wrapping': over(Clamped, [7, 5], [35, 35, 35]),
  'a convolution': over(Convolution, [7, 5, 2], [35, 50, 70]),
  'strides and reversals': over(Strided, 12, [27, 5, 12]),
  'the energy of bodies': over(Energy, 40, [120, 40, 1]),
  'distances to the nearest centre': over(Distances, 6, [54, 45, 2]),
  'indexes from data': over(Lookups, 8, [6, 8, 6]),
  'a permutation': over(Scatter, 8, [8, 8, 9]),
  'stores that collide': over(Collisions, 8, [8, 8, 6]),
  'shared extremes': over(Extremes, 8, [8, 6, 4]),
  'slots from a counter': over(Compaction, 8, [8, 8, 8]),
  'items that depend on each other': ({ random }) => {
    const [a, b, out] = [random(300), random(300), random(300)];
    return { out, inputs: [a, b, out], calls: (run) => run(new Chain(a, b, out), 299, { backend: 'auto' }) };
  },
};
