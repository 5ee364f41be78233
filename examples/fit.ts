// Fits a small network to a surface, from plain loops and their gradient, and plots its loss into fit.png.
import assert from 'node:assert/strict';
import { get, Kernel, put, type Report } from 'runwide';
import { gradient } from 'runwide/gradient';
import { fill } from 'runwide/ops';
import { writePicture } from './support/pictures.js';
import { count, show, small } from './support/show.js';

const [samples, hidden, rounds] = small ? [64, 8, 60] : [8192, 64, 600];

let state = 1;
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) | 0) / 2 ** 31;
const floats = (length: number, make: (i: number) => number = () => 0) =>
  put(Float32Array.from({ length }, (_, i) => make(i)));

const points = floats(2 * samples, random);
const heights = floats(samples, (i) => Math.sin(3 * points[2 * i]) * Math.cos(2 * points[2 * i + 1]));

class Layer extends Kernel {
  readonly weights: Float32Array;
  readonly bias: Float32Array;
  readonly output: Float32Array;

  constructor(
    readonly input: Float32Array,
    readonly depth: number,
    readonly width: number,
  ) {
    super();
    this.weights = floats(depth * width, () => (2 * random()) / depth ** 0.75);
    this.bias = floats(width, () => random() / 2);
    this.output = floats(samples * width);
  }

  run() {
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    let sum = this.bias[column];
    for (let k = 0; k < this.depth; k++)
      sum += this.input[row * this.depth + k] * this.weights[k * this.width + column];
    this.output[row * this.width + column] = Math.tanh(sum);
  }
}

const first = new Layer(points, 2, hidden);
const second = new Layer(first.output, hidden, 1);
const guesses = second.output;
const loss = floats(1);

class MeanSquaredError extends Kernel {
  run() {
    const i = this.getGlobalId();
    loss[0] += (guesses[i] - heights[i]) ** 2 / samples;
  }
}

/** Kingma and Ba's Adam, for one array of parameters. */
class Adam extends Kernel {
  round = 0;
  readonly slopes: Float32Array;
  readonly means: Float32Array;
  readonly squares: Float32Array;

  constructor(readonly values: Float32Array) {
    super();
    [this.slopes, this.means, this.squares] = [0, 1, 2].map(() => floats(values.length));
  }

  run() {
    const i = this.getGlobalId();
    this.means[i] += 0.1 * (this.slopes[i] - this.means[i]);
    this.squares[i] += 0.01 * (this.slopes[i] ** 2 - this.squares[i]);
    const size = Math.sqrt(this.squares[i] / (1 - 0.99 ** this.round)) + 1e-8;
    this.values[i] -= (0.03 * this.means[i]) / (1 - 0.9 ** this.round) / size;
  }
}

const parameters = [first.weights, first.bias, second.weights, second.bias];
const optimisers = parameters.map((values) => new Adam(values));
const error = new MeanSquaredError();
const losses: number[] = [];
const reports: Promise<Report>[] = [];

function predict() {
  fill(loss, 0);
  reports.push(first.execute([hidden, samples]));
  second.execute([1, samples]);
  error.execute(samples);
}

for (let round = 1; round <= rounds; round++) {
  await gradient(loss, parameters, predict, { out: optimisers.map(({ slopes }) => slopes) });
  for (const optimiser of optimisers) {
    optimiser.round = round;
    optimiser.execute(optimiser.values.length);
  }
  losses.push((await get(loss))[0]);
}

console.log(`The mean squared error went from ${losses[0].toPrecision(3)} to ${losses[rounds - 1].toPrecision(3)}.`);
assert(losses[rounds - 1] < losses[0] / 3, 'the network has not learnt');

/** The loss against the rounds, with a line at each power of ten. */
function plot(width: number, height: number) {
  const pixels = new Uint8ClampedArray(4 * width * height).fill(255);
  const [low, high] = [Math.floor(Math.log10(Math.min(...losses))), Math.ceil(Math.log10(Math.max(...losses)))];
  const rowOf = (value: number) => Math.round(((high - Math.log10(value)) / (high - low)) * (height - 2));
  for (let x = 0; x < width; x++) {
    for (let power = low; power <= high; power++) pixels.set([215, 215, 215], 4 * (rowOf(10 ** power) * width + x));
    const ends = [x, x + 1].map((at) => rowOf(losses[Math.floor((at / width) * (rounds - 1))]));
    for (let y = Math.min(...ends); y <= Math.max(...ends) + 1; y++) pixels.set([30, 100, 220], 4 * (y * width + x));
  }
  return { width, height, pixels };
}

show(`the first layer of a fit, ${count(samples)} samples for ${rounds} rounds`, await Promise.all(reports));
writePicture('fit.png', plot(720, 400));
