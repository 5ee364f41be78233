/** The loops that a careful person would write to get a kernel's own float32 results. */
import { loopTrial } from '../harness/trials.js';
import type { Vectors } from './elementwise.js';
import type { Picture } from './mandelbrot.js';
import type { Matrices } from './matrix-product.js';
import type { Bodies } from './n-body.js';

const { fround, sin, cos, sqrt } = Math;

function trigonometry(a: Float32Array, b: Float32Array, c: Float32Array, start: number, end: number): void {
  for (let i = start; i < end; i++) c[i] = cos(fround(sin(fround(cos(fround(sin(fround(a[i] * b[i]))))))));
}

function productRow(a: Float32Array, b: Float32Array, c: Float32Array, n: number, row: number): void {
  for (let column = 0; column < n; column++) {
    let sum = 0;
    for (let k = 0; k < n; k++) sum = fround(sum + fround(a[row * n + k] * b[k * n + column]));
    c[row * n + column] = sum;
  }
}

function escapeRow(steps: Int32Array, side: number, limit: number, row: number): void {
  const im = fround(fround((row * 3) / side) - 1.5);
  for (let column = 0; column < side; column++) {
    const re = fround(fround((column * 3) / side) - 2);
    let x = 0;
    let y = 0;
    let step = 0;
    for (; step < limit && fround(fround(x * x) + fround(y * y)) <= 4; step++) {
      const next = fround(fround(fround(x * x) - fround(y * y)) + re);
      y = fround(fround(fround(2 * x) * y) + im);
      x = next;
    }
    steps[row * side + column] = step;
  }
}

function pullOn(bodies: Float32Array, forces: Float32Array, count: number, i: number): void {
  const x = bodies[4 * i];
  const y = bodies[4 * i + 1];
  const z = bodies[4 * i + 2];
  let fx = 0;
  let fy = 0;
  let fz = 0;
  for (let j = 0; j < count; j++) {
    const dx = fround(bodies[4 * j] - x);
    const dy = fround(bodies[4 * j + 1] - y);
    const dz = fround(bodies[4 * j + 2] - z);
    const squared = fround(fround(fround(fround(dx * dx) + fround(dy * dy)) + fround(dz * dz)) + fround(0.01));
    const pull = fround(bodies[4 * j + 3] / fround(squared * fround(sqrt(squared))));
    fx = fround(fx + fround(dx * pull));
    fy = fround(fy + fround(dy * pull));
    fz = fround(fz + fround(dz * pull));
  }
  forces[3 * i] = fx;
  forces[3 * i + 1] = fy;
  forces[3 * i + 2] = fz;
}

export const roundedLoops = {
  trigonometry: ({ a, b, c }: Vectors) => loopTrial(c.length, (start, end) => trigonometry(a, b, c, start, end), c),
  matrixProduct: ({ a, b, c, n }: Matrices) => loopTrial(n, (row) => productRow(a, b, c, n, row), c, 1),
  mandelbrot: ({ steps, side, limit }: Picture) =>
    loopTrial(side, (row) => escapeRow(steps, side, limit, row), steps, 1),
  nBody: ({ bodies, forces, count }: Bodies) => loopTrial(count, (i) => pullOn(bodies, forces, count, i), forces, 1),
};
