import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { GPU, useWatchedDevice } from '../gpu/device.js';
import { expectToMatchJavaScript, hasGpu, randomFloats, randomIntegers } from '../support/index.js';

const LENGTH = 500;

class Wave extends Kernel {
  x = randomFloats(LENGTH, 1, 0.1, 1.2);
  out = new Float32Array(LENGTH);
  run() {
    const x = this.x[this.getGlobalId()];
    const waves = Math.sin(x) + Math.cos(x) + Math.tan(x);
    const powers = Math.exp(x) + x ** x + 2 ** x + Math.sqrt(x) + Math.log(x) + Math.log2(x) + Math.log10(x);
    this.out[this.getGlobalId()] = waves + powers + Math.max(x, 0.5) + Math.atan(x);
  }
}

class FastWave extends Wave {
  static override options = { fastMath: true };
}

class Orbit extends Kernel {
  static override options = { precision: 'f64' } as const;
  seeds = randomIntegers(LENGTH, 1, 1, 2 ** 31);
  out = new Float64Array(2 * LENGTH);
  run() {
    const i = this.getGlobalId();
    let [x, big] = [1 / (i + 2), this.seeds[i]];
    for (let step = 0; step < 50; step++) [x, big] = [3.9 * x * (1 - x), big * 3 + 1];
    this.out[2 * i] = x;
    this.out[2 * i + 1] = big;
  }
}

test('fastMath stays near on moderate operands', () =>
  expectToMatchJavaScript(() => new FastWave(), LENGTH, { tolerance: 2e-3 }));

test("precision 'f64' follows a chaotic orbit, and an integer past 2^53, bit for bit", () =>
  expectToMatchJavaScript(() => new Orbit(), LENGTH));

describe.runIf(hasGpu)('a shader holds only what its kernel uses', () => {
  async function shaderOf(kernel: Kernel) {
    const { modules } = await useWatchedDevice();
    await kernel.execute(LENGTH, GPU);
    return modules.at(-1)!;
  }

  test("floats need no doubles, and none of the hardware's rough functions", async () => {
    const shader = await shaderOf(new Wave());
    expect(shader).toContain('fn sinF32');
    expect(shader).not.toMatch(/F64|\b(sin|cos|exp2|log2)\(.*\);/);
  });

  test("fastMath uses the hardware's", async () => {
    const shader = await shaderOf(new FastWave());
    expect(shader).toMatch(/\bsin\(/);
    expect(shader).not.toMatch(/fn (sin|cos|tan|exp|log|pow|sqrt)F32/);
  });

  test('arithmetic on doubles needs none of their Math', async () => {
    const shader = await shaderOf(new Orbit());
    expect(shader).toContain('fn mulF64');
    expect(shader).not.toMatch(/sqrtF64|SERIES/);
  });
});
