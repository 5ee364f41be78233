/** The objectives of ADBench and GradBench, written as their definitions read. */
import { Kernel } from 'runwide';
import type { Floats, Made, Program } from '../differences.js';

function logSumExp(values: Floats) {
  let most = values[0];
  for (let i = 1; i < values.length; i++) if (values[i] > most) most = values[i];
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += Math.exp(values[i] - most);
  return Math.log(sum) + most;
}

/** Each component's `icf` has the logarithms of a diagonal, and then the columns below it. Constant terms are left out. */
export class Gmm extends Kernel {
  gamma = 1;
  m = 2;
  constructor(
    readonly alphas: Floats,
    readonly means: Floats,
    readonly icf: Floats,
    readonly x: Floats,
    readonly d: number,
    readonly out: Floats,
  ) {
    super();
  }
  run() {
    const { alphas, means, icf, x, d } = this;
    const [i, size] = [this.getGlobalId(), (d * (d + 1)) / 2];
    const [terms, centred, product] = [new Float64Array(alphas.length), new Float64Array(d), new Float64Array(d)];
    for (let k = 0; k < alphas.length; k++) {
      let [logs, squares, next] = [0, 0, k * size + d];
      for (let j = 0; j < d; j++) centred[j] = x[i * d + j] - means[k * d + j];
      for (let j = 0; j < d; j++) product[j] = Math.exp(icf[k * size + j]) * centred[j];
      for (let j = 0; j < d; j++) for (let l = j + 1; l < d; l++) product[l] += icf[next++] * centred[j];
      for (let j = 0; j < d; j++) logs += icf[k * size + j];
      for (let j = 0; j < d; j++) squares += product[j] * product[j];
      terms[k] = alphas[k] + logs - 0.5 * squares;
    }
    this.out[0] += logSumExp(terms);
  }
}

export class GmmPrior extends Gmm {
  override run() {
    const { alphas, icf, d } = this;
    const size = (d * (d + 1)) / 2;
    let prior = 0;
    for (let k = 0; k < alphas.length; k++) {
      let [logs, frobenius] = [0, 0];
      for (let j = 0; j < d; j++) logs += icf[k * size + j];
      for (let j = 0; j < size; j++) frobenius += (j < d ? Math.exp(icf[k * size + j]) : icf[k * size + j]) ** 2;
      prior += 0.5 * this.gamma ** 2 * frobenius - this.m * logs;
    }
    this.out[0] += prior - (this.x.length / d) * logSumExp(alphas);
  }
}

type Calls = Made['calls'];
type Vector = readonly number[];

const dot = (a: Vector, b: Vector) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a: Vector, b: Vector) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

function rodrigues(rotation: Vector, point: Vector) {
  const square = dot(rotation, rotation);
  const rotated = [0, 0, 0];
  if (square !== 0) {
    const angle = Math.sqrt(square);
    const axis = [rotation[0] / angle, rotation[1] / angle, rotation[2] / angle];
    const [across, along] = [cross(axis, point), dot(axis, point) * (1 - Math.cos(angle))];
    for (let i = 0; i < 3; i++) rotated[i] = point[i] * Math.cos(angle) + across[i] * Math.sin(angle) + axis[i] * along;
  } else {
    const across = cross(rotation, point);
    for (let i = 0; i < 3; i++) rotated[i] = point[i] + across[i];
  }
  return rotated;
}

export class BundleAdjustment extends Kernel {
  constructor(
    readonly cameras: Floats,
    readonly points: Floats,
    readonly weights: Floats,
    readonly observations: Int32Array,
    readonly features: Floats,
    readonly out: Floats,
  ) {
    super();
  }
  run() {
    const i = this.getGlobalId();
    const camera = this.cameras.subarray(11 * this.observations[2 * i]);
    const point = this.points.subarray(3 * this.observations[2 * i + 1]);
    const moved = [point[0] - camera[3], point[1] - camera[4], point[2] - camera[5]];
    const seen = rodrigues([camera[0], camera[1], camera[2]], moved);
    const flat = [seen[0] / seen[2], seen[1] / seen[2]];
    const square = flat[0] ** 2 + flat[1] ** 2;
    const distortion = 1 + camera[9] * square + camera[10] * square * square;
    for (let j = 0; j < 2; j++) {
      const projected = flat[j] * distortion * camera[6] + camera[7 + j];
      this.out[3 * i + j] = this.weights[i] * (projected - this.features[2 * i + j]);
    }
    this.out[3 * i + 2] = 1 - this.weights[i] ** 2;
  }
}

/** Of 4 × 4 matrices, each at an offset. */
function multiply(a: Floats, i: number, b: Floats, j: number, out: Floats, at: number) {
  for (let row = 0; row < 4; row++) {
    for (let column = 0; column < 4; column++) {
      let sum = 0;
      for (let k = 0; k < 4; k++) sum += a[i + 4 * row + k] * b[j + 4 * k + column];
      out[at + 4 * row + column] = sum;
    }
  }
}

/** Hand tracking, first step: each bone's transform, from three angles and those of its parents. */
export class Bones extends Kernel {
  constructor(
    readonly theta: Floats,
    readonly parents: Int32Array,
    readonly relatives: Floats,
    readonly inverses: Floats,
    readonly transforms: Floats,
  ) {
    super();
  }
  run() {
    const { theta, parents } = this;
    const [turn, relative] = [new Float64Array(16), new Float64Array(16)];
    const absolutes = new Float64Array(16 * parents.length);
    for (let bone = 0; bone < parents.length; bone++) {
      const [x, z, y] = [theta[6 + 3 * bone], theta[7 + 3 * bone], theta[8 + 3 * bone]];
      const [cx, sx, cy, sy, cz, sz] = [Math.cos(x), Math.sin(x), Math.cos(y), Math.sin(y), Math.cos(z), Math.sin(z)];
      turn.set([cy * cz, sx * sy * cz - cx * sz, sx * sz + cx * sy * cz, 0], 0);
      turn.set([cy * sz, cx * cz + sx * sy * sz, cx * sy * sz - sx * cz, 0], 4);
      turn.set([-sy, sx * cy, cx * cy, 0, 0, 0, 0, 1], 8);
      multiply(this.relatives, 16 * bone, turn, 0, relative, 0);
      if (parents[bone] < 0) absolutes.set(relative, 16 * bone);
      else multiply(absolutes, 16 * parents[bone], relative, 0, absolutes, 16 * bone);
    }
    for (let bone = 0; bone < parents.length; bone++)
      multiply(absolutes, 16 * bone, this.inverses, 16 * bone, this.transforms, 16 * bone);
  }
}

export class Skin extends Kernel {
  constructor(
    readonly theta: Floats,
    readonly transforms: Floats,
    readonly base: Floats,
    readonly weights: Floats,
    readonly vertices: Floats,
  ) {
    super();
  }
  run() {
    const { theta, transforms, base } = this;
    const [vertex, bones] = [this.getGlobalId(), transforms.length / 16];
    const position = [0, 0, 0];
    for (let bone = 0; bone < bones; bone++) {
      for (let row = 0; row < 3; row++) {
        let sum = 0;
        for (let k = 0; k < 4; k++) sum += transforms[16 * bone + 4 * row + k] * base[4 * vertex + k];
        position[row] += sum * this.weights[vertex * bones + bone];
      }
    }
    const turned = rodrigues([theta[0], theta[1], theta[2]], position);
    for (let row = 0; row < 3; row++) this.vertices[3 * vertex + row] = turned[row] + theta[3 + row];
  }
}

export class Correspond extends Kernel {
  constructor(
    readonly vertices: Floats,
    readonly triangles: Int32Array,
    readonly us: Floats,
    readonly points: Floats,
    readonly out: Floats,
  ) {
    super();
  }
  run() {
    const i = this.getGlobalId();
    const shares = [this.us[2 * i], this.us[2 * i + 1], 1 - this.us[2 * i] - this.us[2 * i + 1]];
    for (let j = 0; j < 3; j++) {
      this.out[3 * i + j] = this.points[3 * i + j];
      for (let corner = 0; corner < 3; corner++)
        this.out[3 * i + j] -= shares[corner] * this.vertices[3 * this.triangles[3 * i + corner] + j];
    }
  }
}

const sigmoid = (x: number) => 1 / (1 + Math.exp(-x));

export class Lstm extends Kernel {
  constructor(
    readonly main: Floats,
    readonly extra: Floats,
    readonly start: Floats,
    readonly sequence: Floats,
    readonly b: number,
    readonly out: Floats,
  ) {
    super();
  }
  run() {
    const { main, extra, sequence, b } = this;
    const [state, x] = [new Float64Array(this.start.length), new Float64Array(b)];
    for (let i = 0; i < state.length; i++) state[i] = this.start[i];
    let [total, count] = [0, 0];
    for (let t = 0; t < sequence.length - b; t += b) {
      for (let i = 0; i < b; i++) x[i] = sequence[t + i] * extra[i];
      for (let layer = 0; layer < state.length; layer += 2 * b) {
        const [weight, bias] = [main.subarray(4 * layer), main.subarray(4 * layer + 4 * b)];
        for (let i = 0; i < b; i++) {
          const forget = sigmoid(x[i] * weight[i] + bias[i]);
          const input = sigmoid(state[layer + i] * weight[b + i] + bias[b + i]);
          const output = sigmoid(x[i] * weight[2 * b + i] + bias[2 * b + i]);
          const change = Math.tanh(state[layer + i] * weight[3 * b + i] + bias[3 * b + i]);
          state[layer + b + i] = state[layer + b + i] * forget + input * change;
          x[i] = state[layer + i] = output * Math.tanh(state[layer + b + i]);
        }
      }
      let sum = 2;
      for (let i = 0; i < b; i++) x[i] = x[i] * extra[b + i] + extra[2 * b + i];
      for (let i = 0; i < b; i++) sum += Math.exp(x[i]);
      for (let i = 0; i < b; i++) total += sequence[t + b + i] * (x[i] - Math.log(sum));
      count += b;
    }
    this.out[0] = -total / count;
  }
}

abstract class OfVector extends Kernel {
  constructor(
    readonly x: Floats,
    readonly out: Floats,
    readonly n = 0,
  ) {
    super();
  }
}

export class LogSumExp extends OfVector {
  run() {
    this.out[0] = logSumExp(this.x);
  }
}

export class LeastSquares extends OfVector {
  run() {
    const t = -1 + (2 * this.getGlobalId()) / (this.getGlobalSize() - 1);
    let [residual, power] = [Math.sign(t), 1];
    for (let j = 0; j < this.x.length; j++) {
      residual -= this.x[j] * power;
      power *= t;
    }
    this.out[0] += 0.5 * residual * residual;
  }
}

function slopeOf(x: Floats, y: Floats, slope: Floats) {
  slope[0] = x[0];
  for (let i = 1; i < x.length; i++) slope[i] = x[i] * y[i - 1];
}

/** `n` steps up to the time 2. */
export class RungeKutta extends OfVector {
  run() {
    const { x, out: y } = this;
    const [h, n] = [2 / this.n, x.length];
    const [k1, k2, k3, k4] = [new Float64Array(n), new Float64Array(n), new Float64Array(n), new Float64Array(n)];
    const middle = new Float64Array(n);
    for (let i = 0; i < n; i++) y[i] = 0;
    for (let step = 0; step < this.n; step++) {
      slopeOf(x, y, k1);
      for (let i = 0; i < n; i++) middle[i] = y[i] + (h * k1[i]) / 2;
      slopeOf(x, middle, k2);
      for (let i = 0; i < n; i++) middle[i] = y[i] + (h * k2[i]) / 2;
      slopeOf(x, middle, k3);
      for (let i = 0; i < n; i++) middle[i] = y[i] + h * k3[i];
      slopeOf(x, middle, k4);
      for (let i = 0; i < n; i++) y[i] += (h * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i])) / 6;
    }
  }
}

/** `columns[n]` is the minor's first column, and `columns[j]` the one after `j`. */
function minor(a: Floats, n: number, row: number, columns: Int32Array): number {
  if (row === n - 1) return a[row * n + columns[n]];
  let [sum, sign] = [0, 1];
  for (let before = n, j = columns[n]; j < n; before = j, j = columns[j]) {
    columns[before] = columns[j];
    sum += sign * a[row * n + j] * minor(a, n, row + 1, columns);
    columns[before] = j;
    sign = -sign;
  }
  return sum;
}

export class Determinant extends OfVector {
  run() {
    const columns = new Int32Array(this.n + 1);
    for (let j = 0; j < this.n; j++) columns[j] = j + 1;
    this.out[0] = minor(this.x, this.n, 0, columns);
  }
}

/** A charge falls past two others until it crosses the axis. The force is the slope of their potential. */
export class Particle extends OfVector {
  run() {
    const charges = [
      [10, 10 - this.x[0]],
      [10, 0],
    ];
    let [x, y, vx, vy] = [0, 8, 0.75, 0];
    while (y + 0.1 * vy > 0) {
      let [ax, ay] = [0, 0];
      for (const [cx, cy] of charges) {
        const cube = Math.hypot(x - cx, y - cy) ** 3;
        ax += (x - cx) / cube;
        ay += (y - cy) / cube;
      }
      [x, y, vx, vy] = [x + 0.1 * vx, y + 0.1 * vy, vx + 0.1 * ax, vy + 0.1 * ay];
    }
    this.out[0] = (x - (y / vy) * vx) ** 2;
  }
}

const payoff = (x: Floats, u: number, v: number) => x[0] ** 2 + x[1] ** 2 - (u - x[0]) ** 2 - v * v + v * x[1];

/** The inner player's ascent, with a step that adapts. */
export class Saddle extends OfVector {
  run() {
    const { x } = this;
    let [u, v, rate, gains] = [1, 1, 1e-2, 0];
    for (;;) {
      const [du, dv] = [-2 * (u - x[0]), x[1] - 2 * v];
      if (Math.hypot(du, dv) <= 1e-2) break;
      if (gains === 10) [rate, gains] = [2 * rate, 0];
      else if (payoff(x, u + rate * du, v + rate * dv) > payoff(x, u, v))
        [u, v, gains] = [u + rate * du, v + rate * dv, gains + 1];
      else [rate, gains] = [rate / 2, 0];
    }
    this.out[0] = payoff(x, u, v);
  }
}

function ofVector(
  Class: new (x: Floats, out: Floats, n: number) => Kernel,
  lengths: number[],
  n = 0,
  items = 1,
): Program {
  return ({ random, zeros }) => {
    const [x, out] = [random(lengths[0], 0.1, 1), zeros(lengths[1])];
    return { out, inputs: [x], calls: (run) => run(new Class(x, out, n), items) };
  };
}

const cycle = (length: number, most: number) => Int32Array.from({ length }, (_, i) => (i * 7) % most);

export const published: Record<string, Program> = {
  'gmm, in doubles': ({ random, zeros }) => {
    const [alphas, means, icf, x, out] = [random(5), random(30), random(105, -0.3, 0.3), random(120), zeros(1)];
    const fields = [alphas, means, icf, x, 6, out] as const;
    const calls: Calls = (run) => [run(new Gmm(...fields), 20), run(new GmmPrior(...fields), 1)];
    return { out, inputs: [alphas, means, icf], calls };
  },
  ba: ({ random, zeros }) => {
    const [cameras, points, weights, out] = [random(33, -0.3, 0.3), random(12, 2, 3), random(10), zeros(30)];
    cameras.fill(0, 0, 3);
    const observations = Int32Array.from({ length: 20 }, (_, i) => (i % 2 ? (i >> 1) % 4 : (i >> 1) % 3));
    const kernel = new BundleAdjustment(cameras, points, weights, observations, random(20), out);
    return { out, inputs: [cameras, points, weights], calls: (run) => run(kernel, 10) };
  },
  'ht, in doubles': ({ random, zeros }) => {
    const [theta, us, transforms, vertices, out] = [random(24), random(10), zeros(96), zeros(27), zeros(15)];
    const calls: Calls = (run) => {
      run(new Bones(theta, Int32Array.of(-1, 0, 1, 0, 3, 4), random(96), random(96), transforms), 1);
      run(new Skin(theta, transforms, random(36), random(54), vertices), 9);
      run(new Correspond(vertices, cycle(15, 9), us, random(15), out), 5);
    };
    return { out, inputs: [theta, us], calls };
  },
  'lstm, in doubles': ({ random, zeros }) => {
    const [main, extra, out] = [random(80), random(15), zeros(1)];
    const kernel = new Lstm(main, extra, random(20), random(200, 0, 1), 5, out);
    return { out, inputs: [main, extra], calls: (run) => run(kernel, 1) };
  },
  lse: ofVector(LogSumExp, [40, 1]),
  'llsq, in doubles': ofVector(LeastSquares, [12, 1], 0, 30),
  'ode, in doubles': ofVector(RungeKutta, [7, 7], 10),
  'det, by recursion': ofVector(Determinant, [25, 1], 5),
  'particle, until the data ends it': ofVector(Particle, [1, 1]),
  'saddle, until the data ends it': ofVector(Saddle, [2, 1]),
};
