import fc from 'fast-check';
import { get, Kernel, put, Range } from 'runwide';
import { expect, test, vi } from 'vitest';
import { callOf, requestOf } from '../../packages/runtime/src/call/call.js';
import { definitionOf } from '../../packages/runtime/src/call/descriptors.js';
import { checkOptions } from '../../packages/runtime/src/call/options.js';
import { loadedEngine } from '../../packages/runtime/src/engines/index.js';
import { jsEngine } from '../../packages/runtime/src/engines/js/index.js';
import { Add, Churn, churned, ramp, Step } from '../queue/kernels.js';
import { hasGpu } from '../support/index.js';

vi.stubEnv('RUNWIDE_CACHE', 'off');

test('small work stays on js, says why, and loads no other back end', async () => {
  const kernel = new Add(new Float32Array(512), new Float32Array(512), new Float32Array(512));
  const reports = new Set();
  for (let call = 0; call < 20_000; call++) {
    kernel.a[5] = call;
    const { backend, reason } = await kernel.execute(512);
    reports.add(`${backend}: ${reason}`);
  }
  expect([...reports]).toEqual([expect.stringMatching(/^js: Too little work/)]);
  expect(kernel.sum[5]).toBe(19_999);
  expect([loadedEngine('gpu'), loadedEngine('wasm')]).toEqual([undefined, undefined]);
});

test('RUNWIDE_BACKEND names the default, and the option overrides it', async () => {
  vi.stubEnv('RUNWIDE_BACKEND', 'debug');
  const kernel = new Step(ramp(2));
  expect(await kernel.execute(2)).toMatchObject({ backend: 'debug', reason: expect.stringMatching(/RUNWIDE_BACKEND/) });
  expect((await kernel.execute(2, { backend: 'auto' })).backend).toBe('js');
  vi.stubEnv('RUNWIDE_BACKEND', '');
});

class Collatz extends Kernel {
  constructor(
    readonly starts: Int32Array,
    readonly visits: Int32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId(1) * this.getGlobalSize(0) + this.getGlobalId(0);
    let x = this.starts[i];
    while (x > 1) x = x & 1 ? x - 1 : x - 3;
    this.visits[i] += 1 + x - x;
  }
}

test('a data-dependent loop is timed on a first slice, and no item runs twice', async () => {
  const size = 2 ** 16;
  const kernel = new Collatz(new Int32Array(size).fill(40_000), new Int32Array(size));
  const progress = [];
  const report = await kernel.execute(size, { onProgress: (...each) => progress.push(each) });
  expect(report.backend).not.toBe('js');
  expect(report.reason).toMatch(/placed after timing a first [\d,]+ items on js/);
  expect(kernel.visits.every((count) => count === 1)).toBe(true);
  expect(progress.at(-1)).toEqual([size, size]);
  expect(progress.every(([done, total], i) => total === size && done >= (progress[i - 1]?.[0] ?? 0))).toBe(true);
});

test('the event loop has turns inside the first of a few long items', async () => {
  class Few extends Collatz {
    override run() {
      super.run();
    }
  }
  const kernel = new Few(Int32Array.of(1e6, 9), new Int32Array(2));
  // Each look at the clock takes a millisecond.
  let [clock, seen] = [performance.now(), undefined];
  const now = vi.spyOn(performance, 'now').mockImplementation(() => ++clock);
  setImmediate(() => (seen = [...kernel.visits]));
  await kernel.execute(2).finally(() => now.mockRestore());
  expect([seen, [...kernel.visits]]).toEqual([
    [0, 0],
    [1, 1],
  ]);
});

test.each([1, 17, 5000, [33, 7], [700, 90]])('slices cover the range %j exactly', async (range) => {
  const size = [range].flat().reduce((a, b) => a * b);
  const kernel = new Collatz(
    ramp(size).map((i) => i % 300),
    new Int32Array(size),
  );
  await kernel.execute(range);
  expect(kernel.visits).toEqual(new Int32Array(size).fill(1));
});

class Columns extends Collatz {
  override run() {
    const i =
      (this.getGlobalId(0) * this.getGlobalSize(2) + this.getGlobalId(2)) * this.getGlobalSize(1) + this.getGlobalId(1);
    let x = this.starts[i];
    while (x > 1) x >>= 1;
    this.visits[i] += 1 + this.getLocalId(0) * (x - x);
  }
}

class Grouped extends Columns {
  override run() {
    super.run();
    this.localBarrier();
  }
}

test.each([Columns, Grouped])(
  'a stopped js leaves a box with just the items that it has not run, and cuts no group that a barrier joins',
  async (Type) => {
    const side = fc.tuple(
      fc.oneof(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 12 })),
      fc.constantFrom(1, 2, 3),
    );
    const property = fc.asyncProperty(fc.tuple(side, side, side), fc.nat(6), async (sides, parts) => {
      const [size, local] = [sides.map(([groups, items]) => groups * items), sides.map(([, items]) => items)];
      const count = size[0] * size[1] * size[2];
      const kernel = new Type(ramp(count), new Int32Array(count));
      const call = callOf(requestOf(definitionOf(kernel), kernel, Range.create3D(...size, ...local), checkOptions()));
      const supervisor = { afterPart: () => parts-- <= 0 };
      await jsEngine.run({ ...call, supervisor });
      const { rest } = supervisor;
      if (rest) {
        if (Type === Grouped) expect(rest.start.map((id, d) => id % local[d])).toEqual([0, 0, 0]);
        await jsEngine.run({ ...call, launch: rest });
        stops++;
      }
      expect(kernel.visits).toEqual(new Int32Array(count).fill(1));
    });
    let stops = 0;
    await fc.assert(property, { seed: 1, numRuns: 150 });
    expect(stops).toBeGreaterThan(30);
  },
);

class Shift extends Kernel {
  constructor(
    readonly from: Int32Array,
    readonly to: Int32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    let x = this.from[Math.max(i - 1, 0)];
    while (x > 100) x -= 100;
    this.to[i] = x + 1;
  }
}

test('one pass with a swap is not cut into slices', async () => {
  const [from, to] = [new Int32Array(2 ** 15).fill(20_007), new Int32Array(2 ** 15)];
  await new Shift(from, to).execute(2 ** 15, { swap: [from, to] });
  expect(new Set(from)).toEqual(new Set([8]));
});

test('a kernel that is called again and again moves off js, and follows its size back', async () => {
  const kernel = new Churn(ramp(4096), 300);
  let calls = 1;
  while ((await kernel.execute(4096)).backend === 'js' && calls < 3000) calls++;
  expect(calls).toBeLessThan(3000);
  expect(kernel.data[4095]).toBe(churned(4095, 300 * calls));
  kernel.rounds = 1;
  expect((await kernel.execute(4)).backend).toBe('js');
});

test.runIf(hasGpu)('small work follows data that lives on the GPU only if that GPU is a real one', async () => {
  const kernel = new Step(put(ramp(2 ** 22)));
  await kernel.execute(4, { backend: 'gpu' });
  const { backend, reason } = await kernel.execute(4);
  expect(backend === 'gpu' || /software adapter/.test(reason)).toBe(true);
  expect((await get(kernel.data))[3]).toBe(churned(3, 2));
});
