/** Losses as people write them, for the time of their gradients. */
import { Kernel, type ExecuteOptions } from 'runwide';
import { fill } from 'runwide/ops';

export interface Model {
  readonly loss: Float32Array;
  readonly inputs: readonly Float32Array[];
  /** All that the calls use. */
  readonly arrays: readonly (Float32Array | Int32Array)[];
  /** Queues the calls, which leave the inputs as they are. */
  calls(options: Pick<ExecuteOptions, 'backend'>): Promise<unknown>;
}

/** Between `-size` and `size`. */
export function noise(length: number, seed: number, size = 1): Float32Array {
  let state = seed;
  return Float32Array.from({ length }, () => ((state = (Math.imul(state, 1664525) + 1013904223) | 0) / 2 ** 31) * size);
}

class Dense extends Kernel {
  constructor(
    readonly x: Float32Array,
    readonly weights: Float32Array,
    readonly bias: Float32Array,
    readonly y: Float32Array,
  ) {
    super();
  }

  protected activate(sum: number): number {
    return sum;
  }

  run(): void {
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    const columns = this.bias.length;
    const depth = this.x.length / this.getGlobalSize(1);
    let sum = this.bias[column];
    for (let k = 0; k < depth; k++) sum += this.x[row * depth + k] * this.weights[k * columns + column];
    this.y[row * columns + column] = this.activate(sum);
  }
}

class Hidden extends Dense {
  protected override activate(sum: number): number {
    return Math.tanh(sum);
  }
}

export class SquaredError extends Kernel {
  constructor(
    readonly y: Float32Array,
    readonly target: Float32Array,
    readonly loss: Float32Array,
  ) {
    super();
  }

  run(): void {
    const i = this.getGlobalId();
    this.loss[0] += (this.y[i] - this.target[i]) ** 2;
  }
}

export interface Network extends Model {
  readonly sizes: readonly [batch: number, features: number, hidden: number, outputs: number];
  readonly x: Float32Array;
  readonly target: Float32Array;
}

export function network(sizes: Network['sizes']): Network {
  const [batch, features, hidden, outputs] = sizes;
  const [x, target] = [noise(batch * features, 1), noise(batch * outputs, 2)];
  const [h, y, loss] = [batch * hidden, batch * outputs, 1].map((length) => new Float32Array(length));
  const [w1, b1] = [noise(features * hidden, 3, features ** -0.5), noise(hidden, 4, 0.1)];
  const [w2, b2] = [noise(hidden * outputs, 5, hidden ** -0.5), noise(outputs, 6, 0.1)];
  const [first, second, error] = [new Hidden(x, w1, b1, h), new Dense(h, w2, b2, y), new SquaredError(y, target, loss)];
  const inputs = [w1, b1, w2, b2];
  const calls: Model['calls'] = (options) =>
    Promise.all([
      fill(loss, 0, options),
      first.execute([hidden, batch], options),
      second.execute([outputs, batch], options),
      error.execute(y.length, options),
    ]);
  return { sizes, x, target, loss, inputs, arrays: [...inputs, x, target, h, y, loss], calls };
}

/** Each component has a mean, and a triangular factor of its precision, of which the diagonal is kept as logarithms. */
class Mixture extends Kernel {
  constructor(
    readonly points: Float32Array,
    readonly logWeights: Float32Array,
    readonly means: Float32Array,
    readonly logDiagonals: Float32Array,
    readonly factors: Float32Array,
    readonly dimensions: number,
    readonly loss: Float32Array,
  ) {
    super();
  }

  run(): void {
    const { dimensions: n, points, means, factors } = this;
    const i = this.getGlobalId();
    const centred = new Float32Array(n);
    const terms = new Float32Array(this.logWeights.length);
    let most = -Infinity;
    for (let k = 0; k < terms.length; k++) {
      for (let d = 0; d < n; d++) centred[d] = points[i * n + d] - means[k * n + d];
      let term = this.logWeights[k];
      for (let d = 0; d < n; d++) {
        let z = Math.exp(this.logDiagonals[k * n + d]) * centred[d];
        for (let e = 0; e < d; e++) z += factors[(k * n + d) * n + e] * centred[e];
        term += this.logDiagonals[k * n + d] - 0.5 * z * z;
      }
      terms[k] = term;
      most = Math.max(most, term);
    }
    let sum = 0;
    for (let k = 0; k < terms.length; k++) sum += Math.exp(terms[k] - most);
    this.loss[0] += most + Math.log(sum);
  }
}

export function mixture(count: number, components: number, dimensions: number): Model {
  const [points, loss] = [noise(count * dimensions, 1), new Float32Array(1)];
  const own = components * dimensions;
  const [logWeights, means, logDiagonals, factors] = [components, own, own, own * dimensions].map((length, i) =>
    noise(length, 2 + i, 0.3),
  );
  const kernel = new Mixture(points, logWeights, means, logDiagonals, factors, dimensions, loss);
  const inputs = [logWeights, means, logDiagonals, factors];
  return {
    loss,
    inputs,
    arrays: [...inputs, points, loss],
    calls: (options) => Promise.all([fill(loss, 0, options), kernel.execute(count, options)]),
  };
}

class Energy extends Kernel {
  constructor(
    readonly at: Float32Array,
    readonly mass: Float32Array,
    readonly loss: Float32Array,
  ) {
    super();
  }

  run(): void {
    const { at, mass } = this;
    const i = this.getGlobalId();
    const [x, y, z] = [at[3 * i], at[3 * i + 1], at[3 * i + 2]];
    let potential = 0;
    for (let j = 0; j < mass.length; j++) {
      const [dx, dy, dz] = [at[3 * j] - x, at[3 * j + 1] - y, at[3 * j + 2] - z];
      potential -= mass[j] / Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01);
    }
    this.loss[0] += 0.5 * mass[i] * potential;
  }
}

export function bodies(count: number): Model {
  const [at, mass, loss] = [
    noise(3 * count, 1),
    noise(count, 2).map((each) => (2 + each) / count),
    new Float32Array(1),
  ];
  const kernel = new Energy(at, mass, loss);
  return {
    loss,
    inputs: [at],
    arrays: [at, mass, loss],
    calls: (options) => Promise.all([fill(loss, 0, options), kernel.execute(count, options)]),
  };
}

export class Start extends Kernel {
  constructor(
    readonly first: Float32Array,
    readonly now: Float32Array,
  ) {
    super();
  }

  run(): void {
    this.now[this.getGlobalId()] = this.first[this.getGlobalId()];
  }
}

class Diffuse extends Kernel {
  constructor(
    readonly now: Float32Array,
    readonly next: Float32Array,
    readonly conductivity: Float32Array,
    readonly side: number,
  ) {
    super();
  }

  run(): void {
    const { now, side } = this;
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    const i = y * side + x;
    if (x === 0 || y === 0 || x === side - 1 || y === side - 1) this.next[i] = now[i];
    else
      this.next[i] =
        now[i] + this.conductivity[i] * (now[i - 1] + now[i + 1] + now[i - side] + now[i + side] - 4 * now[i]);
  }
}

/** The derivative by the conductivity needs every pass's temperatures, and that by the first temperatures none. */
export function heat(side: number, passes: number, by: 'temperature' | 'conductivity'): Model {
  const cells = side * side;
  const first = Float32Array.from({ length: cells }, (_, i) => Math.sin((i % side) / 9) * Math.cos(i / side / 7));
  const conductivity = noise(cells, 1, 0.02).map((each) => 0.04 + each);
  const [now, next, target, loss] = [cells, cells, cells, 1].map((length) => new Float32Array(length));
  const [start, diffuse, error] = [
    new Start(first, now),
    new Diffuse(now, next, conductivity, side),
    new SquaredError(now, target, loss),
  ];
  const calls: Model['calls'] = (options) =>
    Promise.all([
      fill(loss, 0, options),
      start.execute(cells, options),
      diffuse.execute([side, side], { ...options, passes, swap: [now, next] }),
      error.execute(cells, options),
    ]);
  return {
    loss,
    inputs: [by === 'temperature' ? first : conductivity],
    arrays: [first, conductivity, now, next, target, loss],
    calls,
  };
}
