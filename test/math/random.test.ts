import { Kernel, type Backend } from 'runwide';
import { expect, test } from 'vitest';
import { backends } from '../support/index.js';

const [ITEMS, DRAWS, PASSES] = [4096, 8, 2];

class Draw extends Kernel {
  out = new Float32Array(ITEMS * DRAWS * PASSES);
  run() {
    const first = (this.getPassId() * ITEMS + this.getGlobalId()) * DRAWS;
    for (let k = 0; k < DRAWS; k++) this.out[first + k] = Math.random();
  }
}

async function draw(backend: Backend, seed?: number) {
  const kernel = new Draw();
  await kernel.execute(ITEMS, { backend, seed, passes: PASSES });
  return kernel.out;
}

/** How many standard deviations the pairs are from filling a 32 × 32 grid evenly. */
function unevenness(xs: Float32Array, ys: Float32Array, scale: number): number {
  const cells = new Array<number>(1024).fill(0);
  const digit = (x: number) => Math.floor(x * scale) & 31;
  ys.forEach((y, i) => cells[digit(xs[i]) * 32 + digit(y)]++);
  const mean = ys.length / cells.length;
  const chiSquare = cells.reduce((sum, count) => sum + (count - mean) ** 2 / mean, 0);
  return Math.abs(chiSquare - 1023) / Math.sqrt(2 * 1023);
}

test.each(backends)('one seed gives the same stream on %s', async (backend) => {
  expect(await draw(backend, 7)).toEqual(await draw('js', 7));
});

test.each(backends)('a double has the same first 24 bits, and 28 more, on %s', async (backend) => {
  class DrawDoubles extends Kernel {
    out = new Float64Array(ITEMS * DRAWS);
    run() {
      for (let k = 0; k < DRAWS; k++) this.out[this.getGlobalId() * DRAWS + k] = Math.random();
    }
  }
  const [kernel, onJs] = [new DrawDoubles(), new DrawDoubles()];
  await kernel.execute(ITEMS, { backend, seed: 7 });
  await onJs.execute(ITEMS, { backend: 'js', seed: 7 });
  const { out } = kernel;
  expect(out.every((x, i) => x === onJs.out[i])).toBe(true);
  const floats = await draw('js', 7);
  expect(out.every((x, i) => Math.floor(x * 2 ** 24) === Math.floor(floats[i] * 2 ** 24))).toBe(true);
  const lowBits = Float32Array.from(out, (x) => (x * 2 ** 47) % 1);
  expect(unevenness(lowBits, lowBits.subarray(1), 32)).toBeLessThan(4);
});

test('without a seed, calls differ', async () => {
  expect(await draw('js')).not.toEqual(await draw('js'));
});

test('neighbouring draws, items, passes and seeds are independent, in their high and their low bits', async () => {
  const [values, others] = [await draw('js', 1), await draw('js', 2)];
  expect(values.every((value) => value >= 0 && value < 1)).toBe(true);
  for (const neighbours of [values.subarray(1), values.subarray(DRAWS), values.subarray(ITEMS * DRAWS), others]) {
    for (const scale of [32, 2 ** 24]) expect(unevenness(values, neighbours, scale)).toBeLessThan(4);
  }
});
