import { alloc, get, Kernel, put } from 'runwide';
import { expect, test, vi } from 'vitest';
import { Add, Copy, ramp, Step, step } from '../queue/kernels.js';
import { hasGpu } from '../support/index.js';

vi.stubEnv('RUNWIDE_CACHE', 'off');

test('it predicts each back end, and says what bounds the kernel and when the GPU pays', async () => {
  const kernel = new Add(new Float32Array(64), new Float32Array(64), new Float32Array(64));
  const explanation = await kernel.explain(64);
  expect(Object.keys(explanation.estimates)).toEqual(
    expect.arrayContaining(hasGpu ? ['js', 'wasm', 'gpu'] : ['js', 'wasm']),
  );
  for (const { first, steady } of Object.values(explanation.estimates)) expect(first > steady && steady > 0).toBe(true);
  expect(explanation.best).not.toBe('gpu');
  expect(String(explanation)).toMatch(/^Add, 64 items: \w+ is the fastest, and is bound by \w+/);
  expect(String(explanation)).toMatch(/The GPU (never pays|pays from about)/);
  expect(kernel.getProfileInfo()).toEqual([]);
});

test('it changes no array, whether plain, shared, resident or aliased', async () => {
  const shared = alloc(Int32Array, 64);
  shared.set(ramp(64));
  const resident = put(ramp(64));
  await new Step(resident).execute(64, { backend: hasGpu ? 'gpu' : 'js' });
  const plain = ramp(64);
  for (const data of [plain, shared, resident]) await new Step(data).explain(64);
  await new Copy(plain.subarray(32), plain).explain(32);
  await new Copy(plain, shared, 1).explain(8, { passes: 3, swap: [plain, shared] });
  expect([plain, shared, resident]).toEqual([ramp(64), ramp(64), ramp(64)]);
  expect(await get(resident)).toEqual(step(ramp(64)));
});

test('it names the array that is uploaded unchanged on every call', async () => {
  class Layer extends Kernel {
    weights = new Float32Array(2 ** 21);
    input = new Float32Array(1024);
    output = new Float32Array(2048);
    run() {
      const row = this.getGlobalId();
      let sum = 0;
      for (let k = 0; k < 1024; k++) sum += this.weights[row * 1024 + k] * this.input[k];
      this.output[row] = sum;
    }
  }
  const kernel = new Layer();
  expect(String(await kernel.explain(2048))).toMatch(/`put\(weights\)`: it is uploaded unchanged on every call/);
  put(kernel.weights);
  expect(String(await kernel.explain(2048))).not.toMatch(/put\(weights\)/);
});

test('it neither prints a kernel’s log nor fails with its fault', async () => {
  class Chatty extends Kernel {
    run() {
      console.log(this.getGlobalId());
    }
  }
  const log = vi.spyOn(console, 'log');
  expect(String(await new Chatty().explain(4))).toMatch(/rates alone/);
  expect(log).not.toHaveBeenCalled();
  expect(String(await new Copy(ramp(4), ramp(4), 1).explain(4))).toMatch(/a trial run failed: Index 4 is outside from/);
});

test('it explains work that would take hours, and an empty range', async () => {
  const kernel = new Step(ramp(2 ** 16));
  expect((await kernel.explain(2 ** 16, { passes: 1e9 })).estimates.js.steady).toBeGreaterThan(1e6);
  expect(String(await kernel.explain(0))).toMatch(/nothing to run/);
});
