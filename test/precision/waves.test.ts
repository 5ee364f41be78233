import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { useWatchedDevice } from '../gpu/device.js';
import { backends, expectClose, hasGpu, randomFloats } from '../support/index.js';
import { doublesIn, shortened } from './support.js';

const ITEMS = 2048;
const compiling = backends.filter((backend) => backend === 'gpu' || backend === 'wasm');

class Tones extends Kernel {
  ones = new Float32Array(ITEMS).fill(1);
  out = new Float32Array(3 * ITEMS);
  rate = 0.001;
  stride = 1;

  wave(i: number, which: number): number {
    const k = i * this.stride - 5;
    const angle = this.rate * k;
    if (which === 0) return this.ones[i] * Math.sin(angle);
    if (which === 1) return this.ones[i] * Math.cos(-angle / 3);
    return this.ones[i] * Math.cos(((k + 0.5) * (i & 15) * this.rate) / 7 - 1);
  }

  run() {
    const i = this.getGlobalId();
    this.out[3 * i] = this.wave(i, 0);
    this.out[3 * i + 1] = this.wave(i, 1);
    this.out[3 * i + 2] = this.wave(i, 2);
  }
}

/** Stockham's form, with one pass for each stage. */
class Fourier extends Kernel {
  n = 256;
  from = randomFloats(2 * this.n, 1, -1, 1);
  to = new Float32Array(2 * this.n);

  run() {
    const { from, to, n } = this;
    const j = this.getGlobalId();
    const span = 1 << this.getPassId();
    const k = j & (span - 1);
    const angle = (-Math.PI * k) / span;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const real = from[2 * j + n] * cos - from[2 * j + n + 1] * sin;
    const imaginary = from[2 * j + n] * sin + from[2 * j + n + 1] * cos;
    const at = 2 * (2 * (j - k) + k);
    to[at] = from[2 * j] + real;
    to[at + 1] = from[2 * j + 1] + imaginary;
    to[at + 2 * span] = from[2 * j] - real;
    to[at + 2 * span + 1] = from[2 * j + 1] - imaginary;
  }
}

test('the usual path of a transform has no doubles', async () => {
  expect(doublesIn((await shortened(new Fourier(), [128])).usual())).toEqual([]);
});

test.each(compiling)('on %s, a sine that scales data is within 4 steps of 1, at any rate', async (backend) => {
  const kernel = new Tones();
  for (const rate of [0.001, Math.PI / 8, -440.123, 1e-12, 3e4, 1e15, 1e305, Infinity, NaN]) {
    for (const stride of [1, 31_001, 1_000_003]) {
      await Object.assign(kernel, { rate, stride }).execute(ITEMS, { backend });
      const want = Array.from(kernel.out, (_, at) => kernel.wave(Math.floor(at / 3), at % 3));
      expectClose(kernel.out, want, 4 * 2 ** -24, `at ${rate} by ${stride}, out`);
      if (rate === 1e-12) expectClose(kernel.out[30] / want[30], 1, 4 * 2 ** -23);
    }
  }
});

describe.runIf(hasGpu)('on gpu', () => {
  test('a transform in passes needs no stamps', async () => {
    const { modules } = await useWatchedDevice();
    const kernel = new Fourier();
    const { n, from, to } = kernel;
    const want = Array.from(from, (_, at) => {
      const turn = (t: number) => (-2 * Math.PI * t * (at >> 1)) / n - ((at & 1) * Math.PI) / 2;
      const term = (t: number) => from[2 * t] * Math.cos(turn(t)) - from[2 * t + 1] * Math.sin(turn(t));
      return Array.from({ length: n }, (_, t) => term(t)).reduce((a, b) => a + b);
    });
    await kernel.execute(n / 2, { backend: 'gpu', passes: 8, swap: [from, to] });
    expectClose(from, want, 1e-5);
    expect(modules.join()).toContain('sineOfTurns');
    expect(modules.join()).not.toContain('stamps');
  });

  test('items that meet only in a late pass still race', async () => {
    class Folding extends Kernel {
      values = new Int32Array(256);
      run() {
        const j = this.getGlobalId();
        const at = j & (511 >> this.getPassId());
        this.values[at] = this.values[at] * 3 + j;
      }
    }
    await new Folding().execute(256, { backend: 'gpu', passes: 2 });
    await expect(new Folding().execute(256, { backend: 'gpu', passes: 3 })).rejects.toMatchObject({ code: 'race' });
  });
});
