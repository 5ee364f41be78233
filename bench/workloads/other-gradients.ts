/** Losses whose derivatives each take another form: edges, strides, sweeps in place, recurrences and indexes from data. */
import { Kernel, type ExecuteOptions, type RangeLike } from 'runwide';
import { fill } from 'runwide/ops';
import { noise, SquaredError, Start, type Model } from './gradients.js';

type Call = readonly [Kernel, RangeLike, ExecuteOptions?];

/** The loss is the distance of `result` from some numbers. */
function fitting(inputs: readonly Float32Array[], given: readonly Call[], result: Float32Array): Model {
  const loss = new Float32Array(1);
  const all: Call[] = [...given, [new SquaredError(result, noise(result.length, 9), loss), result.length]];
  const fields = all.flatMap(([kernel]): unknown[] => Object.values(kernel));
  return {
    loss,
    inputs,
    arrays: [...new Set(fields.filter((field) => field instanceof Float32Array || field instanceof Int32Array))],
    calls: (options) =>
      Promise.all([
        fill(loss, 0, options),
        ...all.map(([kernel, range, own]) => kernel.execute(range, { ...options, ...own })),
      ]),
  };
}

const around = (middle: number, length: number, seed: number, size: number): Float32Array =>
  noise(length, seed, size).map((each) => middle + each);

const indexesBelow = (limit: number, length: number): Int32Array =>
  Int32Array.from(noise(length, 7), (each) => Math.floor(Math.abs(each) * limit) % limit);

class Reaction extends Kernel {
  constructor(
    readonly now: Float32Array,
    readonly next: Float32Array,
    readonly side: number,
  ) {
    super();
  }

  run(): void {
    const { now, side: n } = this;
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    const here = now[y * n + x];
    const across = now[y * n + ((x + n - 1) % n)] + now[y * n + ((x + 1) % n)];
    const along = now[((y + n - 1) % n) * n + x] + now[((y + 1) % n) * n + x];
    this.next[y * n + x] = here + 0.1 * (across + along - 4 * here) + 0.01 * here * (1 - here * here);
  }
}

const DX = [0, 1, 0, -1, 0, 1, -1, -1, 1] as const;
const DY = [0, 0, 1, 0, -1, 1, 1, -1, -1] as const;
const SHARES = [4 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 36, 1 / 36, 1 / 36, 1 / 36] as const;

class Lattice extends Reaction {
  override run(): void {
    const { side: n } = this;
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    const own = new Float32Array(9);
    let [mass, u, v] = [0, 0, 0];
    for (let k = 0; k < 9; k++) {
      own[k] = this.now[(k * n + ((y - DY[k] + n) % n)) * n + ((x - DX[k] + n) % n)];
      mass += own[k];
      u += DX[k] * own[k];
      v += DY[k] * own[k];
    }
    u /= mass;
    v /= mass;
    for (let k = 0; k < 9; k++) {
      const along = 3 * (DX[k] * u + DY[k] * v);
      const settled = SHARES[k] * mass * (1 + along + 0.5 * along * along - 1.5 * (u * u + v * v));
      this.next[(k * n + y) * n + x] = own[k] + 1.2 * (settled - own[k]);
    }
  }
}

function simulation(Step: typeof Reaction, first: Float32Array, side: number, passes: number): Model {
  const [now, next] = [0, 1].map(() => new Float32Array(first.length));
  const steps: Call = [new Step(now, next, side), [side, side], { passes, swap: [now, next] }];
  return fitting([first], [[new Start(first, now), first.length], steps], now);
}

const [CHANNELS, SIDE] = [16, 32];

class Strided extends Kernel {
  constructor(
    readonly images: Float32Array,
    readonly filters: Float32Array,
    readonly out: Float32Array,
  ) {
    super();
  }

  run(): void {
    const [x, y, plane] = [this.getGlobalId(0), this.getGlobalId(1), this.getGlobalId(2)];
    const [filter, image] = [plane % CHANNELS, Math.floor(plane / CHANNELS)];
    let sum = 0;
    for (let c = 0; c < CHANNELS; c++) {
      for (let v = 0; v < 3; v++) {
        for (let u = 0; u < 3; u++) {
          const [column, row] = [2 * x + u - 1, 2 * y + v - 1];
          if (column < 0 || row < 0) continue;
          const pixel = this.images[((image * CHANNELS + c) * SIDE + row) * SIDE + column];
          sum += pixel * this.filters[((filter * CHANNELS + c) * 3 + v) * 3 + u];
        }
      }
    }
    this.out[(plane * this.getGlobalSize(1) + y) * this.getGlobalSize(0) + x] = Math.max(0, sum);
  }
}

const [KEYS, DEPTH] = [256, 32];

class Attention extends Kernel {
  constructor(
    readonly queries: Float32Array,
    readonly keys: Float32Array,
    readonly values: Float32Array,
    readonly out: Float32Array,
  ) {
    super();
  }

  run(): void {
    const i = this.getGlobalId();
    const scores = new Float32Array(KEYS);
    let [most, sum] = [-Infinity, 0];
    for (let j = 0; j < KEYS; j++) {
      let product = 0;
      for (let c = 0; c < DEPTH; c++) product += this.queries[i * DEPTH + c] * this.keys[j * DEPTH + c];
      scores[j] = product;
      most = Math.max(most, scores[j]);
    }
    for (let j = 0; j < KEYS; j++) {
      scores[j] = Math.exp(scores[j] - most);
      sum += scores[j];
    }
    for (let c = 0; c < DEPTH; c++) {
      let mixed = 0;
      for (let j = 0; j < KEYS; j++) mixed += scores[j] * this.values[j * DEPTH + c];
      this.out[i * DEPTH + c] = mixed / sum;
    }
  }
}

abstract class Pair extends Kernel {
  constructor(
    readonly a: Float32Array,
    readonly b: Float32Array,
    readonly out: Float32Array,
  ) {
    super();
  }
}

const LEVELS = 64;

class Binomial extends Pair {
  run(): void {
    const { a: spots, b: volatilities } = this;
    const i = this.getGlobalId();
    const up = Math.exp(volatilities[i] / 8);
    const chance = (1 - 1 / up) / (up - 1 / up);
    const prices = new Float32Array(LEVELS + 1);
    for (let j = 0; j <= LEVELS; j++) prices[j] = Math.max(0, spots[i] * up ** (2 * j - LEVELS) - 1);
    for (let level = LEVELS - 1; level >= 0; level--)
      for (let j = 0; j <= level; j++) prices[j] = chance * prices[j + 1] + (1 - chance) * prices[j];
    this.out[i] = prices[0];
  }
}

const UNKNOWNS = 128;

class Tridiagonal extends Pair {
  run(): void {
    const { a: diagonal, b: sides, out } = this;
    const first = this.getGlobalId() * UNKNOWNS;
    const upper = new Float32Array(UNKNOWNS);
    const reduced = new Float32Array(UNKNOWNS);
    upper[0] = -1 / diagonal[first];
    reduced[0] = sides[first] / diagonal[first];
    for (let k = 1; k < UNKNOWNS; k++) {
      const pivot = diagonal[first + k] + upper[k - 1];
      upper[k] = -1 / pivot;
      reduced[k] = (sides[first + k] + reduced[k - 1]) / pivot;
    }
    out[first + UNKNOWNS - 1] = reduced[UNKNOWNS - 1];
    for (let k = UNKNOWNS - 2; k >= 0; k--) out[first + k] = reduced[k] - upper[k] * out[first + k + 1];
  }
}

class Sparse extends Kernel {
  constructor(
    readonly starts: Int32Array,
    readonly columns: Int32Array,
    readonly entries: Float32Array,
    readonly x: Float32Array,
    readonly out: Float32Array,
  ) {
    super();
  }

  run(): void {
    const i = this.getGlobalId();
    let sum = 0;
    for (let at = this.starts[i]; at < this.starts[i + 1]; at++) sum += this.entries[at] * this.x[this.columns[at]];
    this.out[i] = sum;
  }
}

function pairs(Class: typeof Binomial, a: Float32Array, b: Float32Array, items: number): Model {
  const out = new Float32Array(a.length);
  return fitting([a, b], [[new Class(a, b, out), items]], out);
}

/** Their work grows as `scale`, which is a square. */
export const OTHER_MODELS: Record<string, (scale: number) => Model> = {
  'reaction and diffusion on a torus'(scale) {
    const side = 32 * Math.sqrt(scale);
    return simulation(Reaction, noise(side * side, 1), side, 200);
  },
  'lattice Boltzmann'(scale) {
    const side = 16 * Math.sqrt(scale);
    return simulation(Lattice, around(0.11, 9 * side * side, 1, 0.01), side, 50);
  },
  'a strided convolution'(scale) {
    const [images, filters] = [noise(scale * CHANNELS * SIDE ** 2, 1), noise(9 * CHANNELS ** 2, 2, 0.1)];
    const out = new Float32Array(images.length / 4);
    return fitting(
      [images, filters],
      [[new Strided(images, filters, out), [SIDE / 2, SIDE / 2, scale * CHANNELS]]],
      out,
    );
  },
  attention(scale) {
    const [queries, keys, values] = [32 * scale, KEYS, KEYS].map((count, i) => noise(count * DEPTH, 1 + i));
    const out = new Float32Array(queries.length);
    return fitting([queries, keys, values], [[new Attention(queries, keys, values, out), 32 * scale]], out);
  },
  'binomial trees': (scale) =>
    pairs(Binomial, around(1, 64 * scale, 1, 0.2), around(0.2, 64 * scale, 2, 0.05), 64 * scale),
  'tridiagonal systems'(scale) {
    const length = 64 * scale * UNKNOWNS;
    return pairs(Tridiagonal, around(4, length, 1, 1), noise(length, 2), 64 * scale);
  },
  'a sparse product'(scale) {
    const [rows, each] = [1024 * scale, 20];
    const starts = Int32Array.from({ length: rows + 1 }, (_, i) => i * each);
    const [entries, x, out] = [noise(rows * each, 1), noise(rows, 2), new Float32Array(rows)];
    return fitting([entries, x], [[new Sparse(starts, indexesBelow(rows, rows * each), entries, x, out), rows]], out);
  },
};
