// Solves Poisson's equation on a square by conjugate gradients. Everything stays resident, the step sizes too,
// so a whole round of iterations is queued at once and only one number comes back.
import assert from 'node:assert/strict';
import { get, Kernel, Profile, put } from 'runwide';
import { dot } from 'runwide/ops';
import { count, small } from './support/show.js';

const side = small ? 24 : 192;
const size = side * side;
const TOLERANCE = 1e-4;
const ROUND = 20;

/** The five-point Laplacian of `u` at one point, with zeros beyond the edges. */
function laplacian(u: Float32Array, column: number, row: number): number {
  const i = row * side + column;
  const across = (column > 0 ? u[i - 1] : 0) + (column < side - 1 ? u[i + 1] : 0);
  const down = (row > 0 ? u[i - side] : 0) + (row < side - 1 ? u[i + side] : 0);
  return 4 * u[i] - across - down;
}

const source = new Float32Array(size).map(() => Math.random() - 0.5);
const solution = put(new Float32Array(size));
const residual = put(source.slice());
const direction = put(source.slice());
const image = put(new Float32Array(size));
const curvature = put(new Float32Array(1));
/** The residual's squared length, before and after a step. */
let [before, after] = [put(new Float32Array(1)), put(new Float32Array(1))];

class Apply extends Kernel {
  run() {
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    image[row * side + column] = laplacian(direction, column, row);
  }
}

class Step extends Kernel {
  run() {
    const i = this.getGlobalId();
    const length = before[0] / curvature[0];
    solution[i] += length * direction[i];
    residual[i] -= length * image[i];
  }
}

class Turn extends Kernel {
  run() {
    const i = this.getGlobalId();
    direction[i] = residual[i] + (after[0] / before[0]) * direction[i];
  }
}

const [apply, step, turn] = [new Apply(), new Step(), new Turn()];
const profile = new Profile();

/** Calls take effect in order, so none needs to wait for the one before it. */
function queueIteration(): Promise<unknown> {
  const calls = [
    apply.execute([side, side]).then((report) => profile.add(report)),
    dot(direction, image, { out: curvature, profile }),
    step.execute(size).then((report) => profile.add(report)),
    dot(residual, residual, { out: after, profile }),
    turn.execute(size).then((report) => profile.add(report)),
  ];
  [before, after] = [after, before];
  return Promise.all(calls);
}

await dot(residual, residual, { out: before, profile });
const [start] = await get(before);
let iterations = 0;
while (iterations < size && (await get(before))[0] > start * TOLERANCE ** 2) {
  await Promise.all(Array.from({ length: ROUND }, queueIteration));
  iterations += ROUND;
}

await get(solution);
const misfit = source.reduce(
  (sum, want, i) => sum + (want - laplacian(solution, i % side, Math.floor(i / side))) ** 2,
  0,
);
const error = Math.sqrt(misfit / start);
assert(error < 2 * TOLERANCE, `the relative residual is ${error}`);
console.log(
  `${count(size)} unknowns: a relative residual of ${error.toExponential(1)} after ${iterations} iterations.\n\n${profile}`,
);
