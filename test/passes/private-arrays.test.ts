import { Kernel } from 'runwide';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { printBlock } from '../../packages/compiler/src/ir/print.js';
import { arraysOf } from '../../packages/compiler/src/ir/walk.js';
import { countedLoops } from '../../packages/compiler/src/loops/iterations.js';
import { privateBytes } from '../../packages/compiler/src/schedule/private-bytes.js';
import { backends, expectToMatchJavaScript } from '../support/index.js';
import { CommonLetters, EditDistance, ITEMS, Median, Solve, Warp } from './private-arrays.js';
import { scheduled } from './support.js';

beforeEach(() => void vi.stubEnv('RUNWIDE_PASSES', 'eager'));
afterEach(() => vi.unstubAllEnvs());

const compiled = { backends: backends.filter((backend) => backend === 'gpu' || backend === 'wasm') };

test.each([EditDistance, CommonLetters, Warp, Median, Solve].map((Class) => [Class.name, Class] as const))(
  '%s keeps its arrays in registers',
  async (_, Class) => {
    const { kernel } = await scheduled(new Class(), [ITEMS]);
    expect(arraysOf(kernel.body).filter(({ space }) => space === 'private')).toEqual([]);
    await expectToMatchJavaScript(() => new Class(), ITEMS, { ...compiled, tolerance: 1e-4 });
  },
);

test.each([64, 300])('a row of %i needs no check and no 64 bits, in registers or not', async (length) => {
  const { kernel, noteOf } = await scheduled(new EditDistance(length), [ITEMS]);
  expect(noteOf('scalarise').fired).toBe(length === 64);
  expect(printBlock(kernel.body)).not.toMatch(/overflow|i64/);
});

class Classifier extends Kernel {
  x = Float32Array.from({ length: 80 * ITEMS }, (_, i) => (i * 7) % 5);
  weights = Float32Array.from({ length: 80 * 6 }, (_, i) => ((i * 3) % 7) - 3);
  out = new Float32Array(ITEMS);
  run() {
    const [p, scores] = [this.getGlobalId(), new Float32Array(6)];
    for (let c = 0; c < 6; c++) {
      let sum = 0;
      for (let j = 0; j < 80; j++) sum += this.weights[c * 80 + j] * this.x[p * 80 + j];
      scores[c] = sum;
    }
    this.out[p] = scores[p % 6] - scores[0];
  }
}

test('the sums that fill a private array share one walk over their row', async () => {
  const { fired } = await scheduled(new Classifier(), [ITEMS], { disabled: ['split'] });
  expect(fired).toEqual(expect.arrayContaining(['fuse', 'scalarise']));
  vi.stubEnv('RUNWIDE_PASSES', 'eager,-split');
  await expectToMatchJavaScript(() => new Classifier(), ITEMS, compiled);
});

class Rotation extends Kernel {
  out = new Int32Array(ITEMS);
  constructor(
    readonly steps: number,
    readonly isUneven: boolean,
  ) {
    super();
  }
  run() {
    const p = this.getGlobalId();
    let [older, old, now] = [new Int16Array(5), new Int16Array(5), new Int16Array(5)];
    const steps = this.isUneven ? p % this.steps : this.steps;
    for (let step = 0; step < steps; step++) {
      for (let j = 1; j < 5; j++) now[j] = old[j - 1] - 2 * older[j] + step + p;
      [older, old, now] = [old, now, older];
    }
    this.out[p] = old[4] + 3 * older[3] - now[2];
  }
}

test.each([
  [70, false],
  [72, false],
  [7, true],
])('three rows take turns for %i steps', (steps, isUneven) =>
  expectToMatchJavaScript(() => new Rotation(steps, isUneven), ITEMS, compiled),
);

test('rows that take turns cost no choice in their loop', async () => {
  const { kernel } = await scheduled(new Rotation(72, false), [ITEMS]);
  const loops = [...countedLoops(kernel.body).values()].map(({ loop }) => printBlock(loop.body));
  expect(loops.join()).toMatch(/\S/);
  expect(loops.join()).not.toMatch(/select|\bif\b/);
});

test('an index past an array in registers still faults', async () => {
  for (const backend of compiled.backends) {
    const kernel = new CommonLetters();
    kernel.lengths.set([3, 25], 10);
    await expect(kernel.execute(ITEMS, { backend })).rejects.toMatchObject({ array: 'row', index: 25, item: [5] });
  }
});

test('copies of an item share an array that is too large to multiply', async () => {
  class Counts extends Kernel {
    size = 900;
    out = new Int32Array(4096);
    run() {
      const i = this.getGlobalId();
      for (let k = 1; k <= 3; k++) {
        const seen = new Int32Array(this.size);
        seen[(i * k) % this.size] += k;
        this.out[i] += seen[i % this.size] + seen[Math.max(i - 1, 0) % this.size];
      }
    }
  }
  const { alternatives } = await scheduled(new Counts(), [4000]);
  for (const variant of [undefined, ...alternatives])
    expect(privateBytes((await scheduled(new Counts(), [4000], { variant })).kernel.body)).toBe(3600);
  await expectToMatchJavaScript(() => new Counts(), 4000, compiled);
});
