import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { evaluateFormulas } from '../../packages/format/src/formula.js';
import { planned } from '../analysis/planned.js';
import { backends, expectToMatchJavaScript } from '../support/index.js';
import { doublesIn, shortened } from './support.js';

const ITEMS = 512;

/** Every level, and then flat stretches. */
const levels = () => Uint8Array.from({ length: ITEMS + 8 }, (_, i) => (i < 256 ? (i * 167) & 255 : (i >> 3) * 51));

function linear(level: number): number {
  const c = level / 255;
  if (c <= 0.04045) return c / 12.92;
  return ((c + 0.055) / 1.055) ** 2.4;
}

class Curves extends Kernel {
  levels = levels();
  gamma = 2.2;
  corrected = new Uint8Array(ITEMS);
  linear = new Int32Array(ITEMS);

  run() {
    const i = this.getGlobalId();
    this.corrected[i] = 255 * (this.levels[i] / 255) ** (1 / this.gamma);
    this.linear[i] = Math.round(65535 * linear(this.levels[i]));
  }
}

class Decay extends Kernel {
  values = Float32Array.from(levels());
  halfLife = 2.5;

  run() {
    const elapsed = (this.getPassId() + 1) / this.getGlobalSize();
    this.values[this.getGlobalId()] *= 0.5 ** (elapsed / this.halfLife + 1 / this.values.length);
  }
}

class Smooth extends Kernel {
  levels = levels();
  weights = Float64Array.of(0.1, 0.2, 0.4, 0.2, 0.1);
  cut = new Uint8Array(ITEMS);
  rounded = new Uint8ClampedArray(ITEMS);

  run() {
    const i = this.getGlobalId();
    let sum = 0;
    for (let k = 0; k < 5; k++) sum += this.weights[k] * this.levels[i + k];
    this.cut[i] = sum;
    this.rounded[i] = sum;
  }
}

class Bell extends Kernel {
  levels = levels();
  sigma = 1.5;
  out = new Uint8ClampedArray(ITEMS);

  run() {
    const i = this.getGlobalId();
    let [sum, total] = [0, 0];
    for (let k = -2; k <= 2; k++) {
      const weight = Math.exp(-(k * k) / (2 * this.sigma ** 2));
      sum += weight * this.levels[i + k + 2];
      total += weight;
    }
    this.out[i] = sum / total;
  }
}

class Resize extends Kernel {
  levels = levels();
  scale = 0.7;
  out = new Uint8Array(ITEMS);

  run() {
    const i = this.getGlobalId();
    this.out[i] = this.levels[Math.floor(i * this.scale)];
  }
}

class Escape extends Kernel {
  steps = new Int32Array(ITEMS);

  run() {
    const i = this.getGlobalId();
    const [cx, cy] = [(i % 32) / 12 - 2, (i >> 5) / 14];
    let [x, y, step] = [0, 0, 0];
    for (; step < 200 && x * x + y * y <= 4; step++) [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
    this.steps[i] = step;
  }
}

test.each([Curves, Decay, Smooth, Bell, Resize].map((Class) => [Class.name, Class] as const))(
  'most items of %s compute no double, and its cost counts none',
  async (_, Class) => {
    const kernel = new Class();
    const { before, usual } = await shortened(kernel, [ITEMS]);
    expect(doublesIn(before)).not.toEqual([]);
    expect(doublesIn(usual())).toEqual([]);

    const { descriptor, values, launch } = planned(kernel, { size: [ITEMS] });
    const { steps, doubleArithmetic, doubleFunctions } = descriptor.summary.cost;
    const counts = evaluateFormulas(steps, values, launch);
    expect([counts[doubleArithmetic], counts[doubleFunctions]]).toEqual([0, 0]);
  },
);

describe.each(backends)('on %s', (backend) => {
  test('tables follow the fields from one queued call to the next', async () => {
    const kernels = [2.2, 1 / 2.2, 1, 0.5].map((gamma) => Object.assign(new Curves(), { gamma }));
    await Promise.all(kernels.map((kernel) => kernel.execute(ITEMS, { backend })));
    for (const { levels, gamma, corrected, linear: got } of kernels) {
      const given = levels.subarray(0, ITEMS);
      expect(corrected).toEqual(given.map((level) => 255 * (level / 255) ** (1 / gamma)));
      expect(got).toEqual(Int32Array.from(given, (level) => Math.round(65535 * linear(level))));
    }
  });

  test('what the host computes follows the pass, the range and the lengths', async () => {
    const kernel = new Decay();
    for (const [items, halfLife] of [
      [ITEMS, 2.5],
      [7, 0.3],
      [7, 0.4],
    ]) {
      kernel.values.fill(1);
      kernel.halfLife = halfLife;
      await kernel.execute(items, { backend, passes: 3 });
      expect(kernel.values[0]).toBeCloseTo(0.5 ** (6 / items / halfLife + 3 / kernel.values.length), 6);
    }
  });

  test.each([
    ['sum to 1', [0.1, 0.2, 0.4, 0.2, 0.1]],
    ['make exact halves', [1 / 16, 0.25, 0.375, 0.25, 1 / 16]],
    ['all but make exact halves', [1 / 16 + 2 ** -50, 0.25, 0.375 - 2 ** -40, 0.25, 1 / 16]],
    ['cancel', [1e9, -1e9, 0.5, 1e-300, 0]],
    ['are not finite', [Infinity, 1, NaN, 1e300, 0]],
  ])('bytes are exact with weights that %s', async (_, weights) => {
    await expectToMatchJavaScript(() => Object.assign(new Smooth(), { weights: Float64Array.from(weights) }), ITEMS, {
      backends: [backend],
    });
  });

  test('an index from doubles is exact, and so is the one that a fault reports', async () => {
    await expectToMatchJavaScript(() => new Resize(), ITEMS, { backends: [backend] });
    const far = Object.assign(new Resize(), { scale: 1e10 + 0.5 });
    await expect(far.execute(2, { backend })).rejects.toMatchObject({ code: 'out-of-bounds', index: 1e10 });
  });

  test('weights from a function, and counts of steps, are exact', async () => {
    await expectToMatchJavaScript(() => new Bell(), ITEMS, { backends: [backend] });
    await expectToMatchJavaScript(() => new Escape(), ITEMS, { backends: [backend] });
  });
});
