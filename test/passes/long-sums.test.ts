import { Kernel } from 'runwide';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { backends, randomFloats } from '../support/index.js';
import { scheduled } from './support.js';

/** A software GPU ends a thread's loops after 65,535 iterations in all. Plain addition is off by 5e-4 here. */
const lengthOn = (backend: string): number => (backend === 'gpu' ? 60_000 : 1_000_000);

abstract class Sum extends Kernel {
  out = new Float32Array(4);
  constructor(readonly values: Float32Array) {
    super();
  }
}

class ForOf extends Sum {
  run() {
    let sum = 0;
    for (const value of this.values) sum += value;
    this.out[this.getGlobalId()] = sum;
  }
}

class InFloat32 extends ForOf {
  static options = { precision: 'f32' } as const;
}

class Reduced extends Sum {
  run() {
    this.out[this.getGlobalId()] = -this.values.reduce((sum, value) => sum - value, 0);
  }
}

class InPlace extends Sum {
  run() {
    const i = this.getGlobalId();
    for (let k = this.values.length; k--;) this.out[i] += this.values[k];
  }
}

class Nested extends Sum {
  width = 1000;
  run() {
    let sum = 0;
    for (let row = 0; row < this.values.length; row += this.width) {
      for (let k = 0; k < this.width; k++) sum = this.values[row + k] + sum;
    }
    this.out[this.getGlobalId()] = sum;
  }
}

class UntilTheEnd extends Sum {
  total() {
    let sum = 0;
    for (let k = 0; this.values[k] > 0; k++) {
      const next = sum + this.values[k];
      sum = next;
      if (k + 1 === this.values.length) return sum;
    }
    return -1;
  }

  run() {
    this.out[this.getGlobalId()] = this.total();
  }
}

class Running extends Sum {
  run() {
    let sum = 0;
    for (const value of this.values) {
      sum += value;
      this.out[this.getGlobalId()] = sum;
    }
  }
}

class InBins extends Sum {
  run() {
    const bins = new Float32Array(40);
    for (let k = 0; k < this.values.length; k++) bins[Math.floor(this.values[k]) + (k < 100 ? 1 : 0)] += this.values[k];
    this.out[this.getGlobalId()] = bins[0] + bins[1];
  }
}

class Clamped extends Sum {
  run() {
    let excess = 0;
    for (const value of this.values) excess = Math.max(0, excess + value);
    this.out[this.getGlobalId()] = excess;
  }
}

class Restarted extends Sum {
  run() {
    let sum = 0;
    for (const value of this.values) {
      sum += value;
      if (sum > 1e9) sum = 0;
    }
    this.out[this.getGlobalId()] = sum;
  }
}

class Alternating extends Sum {
  run() {
    const sums = [0, 0];
    for (let k = 0; k < this.values.length; k++) sums[k & 1] += this.values[k];
    this.out[this.getGlobalId()] = sums[0] + sums[1];
  }
}

afterEach(() => vi.unstubAllEnvs());

describe.each(backends)('on %s', (backend) => {
  test.each([
    ForOf,
    InFloat32,
    Reduced,
    InPlace,
    Nested,
    UntilTheEnd,
    Running,
    InBins,
    Clamped,
    Restarted,
    Alternating,
  ])('the error of a sum of tenths does not grow: %o', async (Class) => {
    // A software GPU is slow to compile an unrolled loop that indexes a private array.
    const optimises = backend === 'wasm' || (backend === 'gpu' && Class !== InBins);
    for (const passes of optimises ? ['off', 'eager'] : ['off']) {
      vi.stubEnv('RUNWIDE_PASSES', passes);
      const kernel = new Class(new Float32Array(lengthOn(backend)).fill(0.1));
      await kernel.execute(backend === 'debug' ? 1 : 4, { backend });
      expect(Math.abs(kernel.out[0] / (0.1 * lengthOn(backend)) - 1), passes).toBeLessThan(1e-4);
    }
  });

  test.each([ForOf, InPlace])('a long sum keeps its infinities and NaNs: %o', async (Class) => {
    for (const [first, last, wanted] of [
      [Infinity, 1, Infinity],
      [Infinity, -Infinity, NaN],
      [1, -Infinity, -Infinity],
    ]) {
      const values = new Float32Array(15_000).fill(0.5);
      [values[5000], values[10_000]] = [first, last];
      const kernel = new Class(values);
      await kernel.execute(1, { backend });
      expect(kernel.out[0]).toBe(wanted);
    }
  });

  test('a short sum that no pass reorders has the bits of plain float32 addition', async () => {
    vi.stubEnv('RUNWIDE_PASSES', 'off');
    const kernel = new ForOf(randomFloats(4096, 1));
    await kernel.execute(1, { backend });
    expect(kernel.out[0]).toBe(kernel.values.reduce((sum, value) => Math.fround(sum + value), 0));
  });
});

test('a sum that is proven to be short pays nothing', async () => {
  const isLong = async (length: number) =>
    (await scheduled(new ForOf(new Float32Array(length)), [4])).specialised.hasLongSums;
  expect([await isLong(4096), await isLong(4097)]).toEqual([false, true]);
});

test('a private array counts the terms of each element, and only those since it was last reset', async () => {
  class Spread extends Sum {
    rounds = 100;
    run() {
      const own = new Float32Array(100);
      for (let round = 0; round < this.rounds; round++) for (let k = 0; k < 100; k++) own[k] += this.values[round + k];
      this.out[this.getGlobalId()] = own[this.getGlobalId()];
    }
  }
  class Reset extends Spread {
    override run() {
      const own = new Float32Array(100);
      for (let round = 0; round < this.rounds; round++) {
        for (let k = 0; k < 100; k++) own[k] = 0;
        for (let k = 0; k < 100; k++) own[k] += this.values[round + k];
      }
      this.out[this.getGlobalId()] = own[this.getGlobalId()];
    }
  }
  const isLong = async (Class: typeof Spread, rounds: number) =>
    (await scheduled(Object.assign(new Class(new Float32Array(6000)), { rounds }), [4])).specialised.hasLongSums;
  expect([await isLong(Spread, 4096), await isLong(Spread, 4097), await isLong(Reset, 4097)]).toEqual([
    false,
    true,
    false,
  ]);
});
