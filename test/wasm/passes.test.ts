/** Kernels as people plainly write them, through the passes for large ranges. */
import { Kernel } from 'runwide';
import { expect, test } from 'vitest';
import { headline, others } from '../../bench/workloads/plain/index.js';
import { expectClose, expectToMatchJavaScript, randomFloats, runAsJavaScript } from '../support/index.js';

process.env.RUNWIDE_THREADS = '2';
const onWasm = { backends: ['wasm'], tolerance: 1e-5 } as const;

test.each([...headline, ...others])('$name', async ({ create, tolerance }) => {
  const [got, want] = [create('odd'), create('odd')];
  await got.kernel.execute(got.range, { backend: 'wasm' });
  runAsJavaScript(want.kernel, want.range);
  expectClose(got.output, want.output, tolerance);
});

test('a flat range that runs as rows is streamed, and ends within a row', async () => {
  class Shift extends Kernel {
    width = 613;
    from = randomFloats(500_003);
    to = new Float32Array(500_003).fill(-1);
    run() {
      const i = this.getGlobalId();
      const [x, y] = [i % this.width, Math.floor(i / this.width)];
      this.to[i] = this.from[y * this.width + Math.max(x - 1, 0)] + y;
    }
  }
  await expectToMatchJavaScript(() => new Shift(), 499_999, onWasm);
});

test('a fault in a range that runs as rows names the item as the user counts it', async () => {
  class Stray extends Kernel {
    out = new Int32Array(10_000);
    run() {
      const i = this.getGlobalId();
      this.out[i] = this.out[i % 100 === 50 && Math.floor(i / 100) === 40 ? -7 : i];
    }
  }
  await expect(new Stray().execute(10_000, { backend: 'wasm' })).rejects.toMatchObject({ index: -7, item: [4050] });
});

test('a load that moves out of its guard stays within the part of the array that was copied', async () => {
  class Guarded extends Kernel {
    far = new Float32Array(2 ** 27).fill(2, 0, 2 ** 16);
    weights = randomFloats(100);
    out = new Float32Array(2048);
    run() {
      const i = this.getGlobalId();
      let sum = 0;
      for (let k = 0; k < this.weights.length; k++) if (i < 1) sum += this.far[i * 2 ** 16] * this.weights[k];
      this.out[i] = sum;
    }
  }
  const kernel = new Guarded();
  await kernel.execute(2048, { backend: 'wasm' });
  expectClose([...kernel.out.subarray(0, 2)], [2 * kernel.weights.reduce((a, b) => a + b), 0], 1e-5);
});

test('a stride that changes at every call is soon no longer compiled in', async () => {
  class Strided extends Kernel {
    stride = 1;
    out = new Int32Array(1000);
    run() {
      this.out[this.getGlobalId()] = (this.getGlobalId() * this.stride) % 1000;
    }
  }
  const kernel = new Strided();
  let compilations = 0;
  for (; kernel.stride <= 30; kernel.stride++) {
    const { profile } = await kernel.execute(1000, { backend: 'wasm' });
    compilations += profile.filter(({ type }) => type === 'compile').length;
    expect(kernel.out[999]).toBe((999 * kernel.stride) % 1000);
  }
  expect(compilations).toBe(4);
});

test('gangs and lone items give one answer, whichever wins their trials', async () => {
  class Primes extends Kernel {
    divisors = new Int32Array(60_000);
    run() {
      const n = this.getGlobalId();
      let d = 2;
      while (d * d <= n && n % d !== 0) d++;
      this.divisors[n] += d;
    }
  }
  await expectToMatchJavaScript(() => new Primes(), 60_000, { ...onWasm, passes: 4 });
});

test('items that step through an array side by side each get all their rounds', async () => {
  class Strides extends Kernel {
    from = randomFloats(10_007);
    sums = new Float32Array(300);
    ends = new Int32Array(300);
    run() {
      const i = this.getGlobalId();
      let sum = 0;
      let k = i;
      for (; k < this.from.length; k += this.getGlobalSize()) sum += this.from[k];
      if (i % 3 > 0) for (let back = 2 * i; back >= 7; back += -50) sum -= this.from[back];
      this.sums[i] = sum;
      this.ends[i] = k;
    }
  }
  await expectToMatchJavaScript(() => new Strides(), 300, onWasm);
});
