/** What drivers other than the one under test refuse or get wrong. */
import { Kernel, Range } from 'runwide';
import { describe, expect, test } from 'vitest';
import { openGpu } from '../../packages/runtime/src/engines/gpu/device/open.js';
import { isTrusted } from '../../packages/runtime/src/engines/gpu/device/self-test.js';
import { Clock as StoredClock } from '../stored/version-1/library.js';
import { hasGpu } from '../support/index.js';
import { counting, firstWrong, GPU, useWatchedDevice } from './device.js';
import { Increment } from './kernels.js';

const HEAVY = 2 ** 21;

/** A real GPU also compiles its self-test. */
const codeOf = (name: string, modules: string[]) => modules.filter((code) => code.startsWith(`// ${name}\n`));

describe.runIf(hasGpu)('drivers', () => {
  test("a thread's private arrays stay within what WGSL promises", async () => {
    const { modules } = await useWatchedDevice({ asHardware: true });
    class Count extends Kernel {
      out = new Int32Array(2048 * 256);
      run() {
        const i = this.getGlobalId(1) * 2048 + this.getGlobalId(0);
        const seen = new Int32Array(1024);
        seen[i & 1023] = i;
        this.out[i] = seen[(i * 3) & 1023] + 1;
      }
    }
    const kernel = new Count();
    await kernel.execute(Range.create2D(2048, 256), GPU);
    expect(firstWrong(kernel.out, (i) => (i % 512 === 0 ? i + 1 : 1))).toBe(-1);
    expect(codeOf('Count', modules).map((code) => code.match(/array<i32, 1024>\(\)/g)?.length)).toEqual([1]);
  });

  test('a private array that the driver refuses is named, with its size', async () => {
    class Table extends Kernel {
      at = Int32Array.of(1, 59_999);
      run() {
        const table = new Int32Array(60_000);
        table[this.at[this.getGlobalId()]] = 1;
        this.at[this.getGlobalId()] = table[this.at[this.getGlobalId()] >> 1];
      }
    }
    await expect(new Table().execute(2, GPU)).rejects.toMatchObject({
      code: 'unsupported',
      message: expect.stringMatching(/`table` is the largest, take 240000 bytes, and WebGPU promises 8192/),
    });
  });

  test('a call goes on with the direct shader where the optimised one is refused', async () => {
    const { device, modules } = await useWatchedDevice();
    const create = device.createComputePipelineAsync.bind(device);
    device.createComputePipelineAsync = (descriptor) =>
      codeOf('Increment', modules).length === 1 ? Promise.reject(new Error('Too many registers')) : create(descriptor);
    const kernel = new Increment(counting(HEAVY));
    await kernel.compile({ ...GPU, range: HEAVY });
    await kernel.execute(HEAVY, GPU);
    expect(firstWrong(kernel.data, (i) => i + 1)).toBe(-1);
    expect(new Set(codeOf('Increment', modules)).size).toBe(2);
  });

  test('a short first call runs the direct shader, and the second the optimised one', async () => {
    const { modules } = await useWatchedDevice();
    const kernel = new Increment(counting(HEAVY));
    const isOptimised = [];
    for (let call = 0; call < 3; call++) {
      await kernel.execute(HEAVY, GPU);
      isOptimised.push(codeOf('Increment', modules).map((code) => code.includes('// coarsen:')));
    }
    expect(isOptimised).toEqual([[false], [false, true], [false, true]]);
    expect(firstWrong(kernel.data, (i) => i + 3)).toBe(-1);
  });

  test('constant factors that would overflow together are kept apart', async () => {
    const { modules } = await useWatchedDevice();
    class Scale extends Kernel {
      static options = { precision: 'f32' } as const;
      values = Float32Array.of(0, 2 ** -100);
      run() {
        const i = this.getGlobalId();
        this.values[i] = this.values[i] * 1e20 * 1e20 * 1e-30;
      }
    }
    const kernel = new Scale();
    await kernel.execute(2, GPU);
    expect(kernel.values[0]).toBe(0);
    expect(kernel.values[1] / (2 ** -100 * 1e10)).toBeCloseTo(1, 5);
    expect(codeOf('Scale', modules)[0]).toContain('opaque(opaque(values[');
  });

  test('a short sum of −0s is 0, although a driver that writes its loop out would drop the 0 that it starts from', async () => {
    const { modules } = await useWatchedDevice();
    class Box extends Kernel {
      values = new Float32Array(4).fill(-0);
      out = new Float32Array(4);
      run() {
        const i = this.getGlobalId();
        let sum = 0;
        for (let d = -1; d <= 1; d++) if (i + d >= 0 && i + d < 4) sum += this.values[i + d];
        this.out[i] = sum;
      }
    }
    const kernel = new Box();
    await kernel.execute(4, GPU);
    expect([...kernel.out]).toEqual([0, 0, 0, 0]);
    expect(codeOf('Box', modules)[0]).toContain('var sum = opaque(0f)');
  });

  test('a comparison that has a name keeps a NaN, although a driver would choose by its own maximum', async () => {
    const { modules } = await useWatchedDevice();
    class Best extends Kernel {
      values = Float32Array.of(NaN, 1, 3, 2);
      out = new Float32Array(2);
      run() {
        let [best, at] = [this.values[0], 0];
        for (let k = 1; k < 4; k++) {
          const value = this.values[k];
          const isBetter = value > best;
          best = isBetter ? value : best;
          at = isBetter ? k : at;
        }
        this.out[0] = best;
        this.out[1] = at;
      }
    }
    const kernel = new Best();
    await kernel.execute(1, GPU);
    expect([...kernel.out]).toEqual([NaN, 0]);
    expect(codeOf('Best', modules)[0]).toMatch(/isBetter = .*opaque\(1f\)/);
  });

  test("a loop's float32 counter keeps each rounding, and a sum of data is left alone", async () => {
    const { modules } = await useWatchedDevice();
    class Clock extends Kernel {
      static options = { precision: 'f32' } as const;
      data = new Float32Array(600);
      out = new Float32Array(2);
      run() {
        let total = 0;
        let steps = 0;
        for (let t = 0; t < 50; t += 0.1) total += this.data[steps++];
        this.out[0] = steps;
        this.out[1] = total;
      }
    }
    const kernel = new Clock();
    await kernel.execute(1, GPU);
    expect(kernel.out[0]).toBe(501);
    expect(codeOf('Clock', modules)[0]).toMatch(/opaque\(t \+ /);
    expect(codeOf('Clock', modules)[0]).not.toMatch(/opaque\(total \+ data/);
  });

  test('a library of an earlier version gets a shader with the same guard', async () => {
    const { modules } = await useWatchedDevice();
    await new StoredClock().execute(1, GPU);
    expect(codeOf('Clock', modules)[0]).toMatch(/opaque\(t \+ /);
  });

  test('the test of NaN and Infinity fails a driver that turns a negated comparison round', async () => {
    process.env.RUNWIDE_CACHE = 'off';
    await useWatchedDevice();
    expect(await isTrusted(await openGpu())).toBe(true);
    const { device } = await useWatchedDevice();
    const create = device.createShaderModule;
    device.createShaderModule = ({ code }) => create({ code: code.replace('!(a < b)', 'a >= b') });
    expect(await isTrusted(await openGpu())).toBe(false);
  });
});
