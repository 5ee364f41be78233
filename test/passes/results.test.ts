import { get, Kernel, put, release, type NumberArray } from 'runwide';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { headline, others } from '../../bench/workloads/plain/index.js';
import type { Scale, Workload } from '../../bench/workloads/plain/workload.js';
import { Tuner } from '../../packages/runtime/src/engines/gpu/programs/tuning.js';
import { Speed } from '../../packages/runtime/src/engines/gpu/plans/speed.js';
import { useWatchedDevice } from '../gpu/device.js';
import { Dice } from '../support/dice.js';
import { expectToMatchJavaScript, hasGpu, randomFloats } from '../support/index.js';
import { BestMatch, Between, Channels, Greatest, LeastInteger, Others, Product, Scale as Doubling } from './kernels.js';

const GPU = { backends: ['gpu'] } as const;
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function expectToMatch({ create, tolerance }: Workload, scale: Scale, passes = 'eager') {
  vi.stubEnv('RUNWIDE_PASSES', passes);
  return expectToMatchJavaScript(() => create(scale).kernel, create(scale).range, { ...GPU, tolerance });
}

class Extremes extends Kernel {
  readonly least = new Float32Array([Infinity]);
  readonly most = new Float32Array([-Infinity]);

  constructor(readonly values: Float32Array) {
    super();
  }

  run() {
    this.atomicMin(this.least, 0, this.values[this.getGlobalId()]);
    this.atomicMax(this.most, 0, this.values[this.getGlobalId()]);
  }
}

class Increment extends Kernel {
  constructor(readonly counts: Int32Array) {
    super();
  }

  run() {
    this.counts[this.getGlobalId()]++;
  }
}

/** Each item copies between the elements of a record of its own, three times. */
class Shuffle extends Kernel {
  constructor(
    readonly records: NumberArray,
    readonly stride: number,
    readonly moves: { a: number; b: number; c: number; d: number; e: number; f: number },
  ) {
    super();
  }

  run() {
    const { records, moves } = this;
    const start = this.stride * this.getGlobalId();
    records[start + moves.a] = records[start + moves.b] + 1;
    records[start + moves.c] = records[start + moves.d] + 2;
    records[start + moves.e] = records[start + moves.f] + records[start + moves.a];
  }
}

describe.runIf(hasGpu)('optimised kernels give the answers of JavaScript', () => {
  // Each runs at one scale, by turns: a software adapter is slow to compile.
  const turns = [...headline, ...others].map(
    (workload, i) => [workload.name, i % 2 ? 'odd' : 'even', workload] as const,
  );
  it.each(turns)('%s, %s sizes', (_, scale, workload) => expectToMatch(workload, scale));

  it.each([NaN, -Infinity, -7])('combines float extremes with %d among them', (special) => {
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    return expectToMatchJavaScript(() => new Extremes(randomFloats(3000, 1, -1, 1).with(1234, special)), 3000, GPU);
  });

  it('keeps NaN and the sign of zero in the greatest of a loop', () => {
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    const dice = new Dice(7);
    const pool = [-0, -0, -0, 0, -1, -1, -Infinity, -Infinity, NaN, Infinity, 2];
    const values = Float32Array.from({ length: 4096 }, () => dice.pick(pool));
    return expectToMatchJavaScript(() => new Greatest(values, undefined, undefined, 3), 4000, GPU);
  });

  it.each([0, 1, 5])('tells Infinity from the greatest integer, after %i iterations', (count) => {
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    const values = new Int32Array(300).map((_, i) => (i % 11 === 0 ? -(2 ** 31) : 2 ** 31 - 1));
    return expectToMatchJavaScript(() => new LeastInteger(values, undefined, count), 256, GPU);
  });

  it('drops the Infinity of an iteration that is skipped', () => {
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    const create = () =>
      new Others(
        new Float32Array(4096).map((_, i) => i),
        randomFloats(4096, 1, 1, 2),
      );
    return expectToMatchJavaScript(create, 100, { ...GPU, tolerance: 1e-4 });
  });

  it.each([0, 1, 2, 3])('fuses loops in variant %i', (variant) => {
    vi.stubEnv('RUNWIDE_PASSES', `eager,variant=${variant}`);
    const create = () => new BestMatch(randomFloats(4096, 1, -1, 1), randomFloats(400, 2, -1, 1));
    return expectToMatchJavaScript(create, 39, { ...GPU, tolerance: 1e-5 });
  });

  it('fuses the channels of a pixel', () => {
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    const create = () => new Channels(randomFloats(4096, 1, -1, 1), randomFloats(100, 2, -1, 1));
    return expectToMatchJavaScript(create, 301, { ...GPU, tolerance: 1e-5 });
  });

  it.each([0, 1, 2, 3])('keeps the order of peeled iterations in variant %i', async (variant) => {
    const { modules } = await useWatchedDevice();
    vi.stubEnv('RUNWIDE_PASSES', `eager,variant=${variant}`);
    await expectToMatchJavaScript(() => new Between(), [300, 50], GPU);
    expect(modules.join()).toMatch(/peel: .* in 2 loops/);
  });

  it('peels in a call that runs in slices', async () => {
    const { modules } = await useWatchedDevice();
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    vi.spyOn(Speed.prototype, 'learn').mockImplementation(function (this: Speed) {
      this.latest = 1e-3;
    });
    // The first call shows the kernel to be slow.
    for (let call = 0; call < 2; call++) await expectToMatchJavaScript(() => new Between(), [300, 50], GPU);
    expect(modules.at(-1)).toMatch(/start1[^]*peel: .* in 2 loops/);
  });

  it.each([8, 21, 64])('lets other threads fetch for a product of %i terms', async (n) => {
    const { modules } = await useWatchedDevice();
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    const create = () => new Product(randomFloats(4096, 1, -1, 1), randomFloats(4096, 2, -1, 1), undefined, n);
    for (let variant = 0; variant < 8 && !/only fetch/.test(modules.join()); variant++) {
      vi.stubEnv('RUNWIDE_PASSES', `eager,variant=${variant}`);
      await expectToMatchJavaScript(create, [n, n - 3], { ...GPU, tolerance: 1e-5 });
    }
    expect(modules.join()).toMatch(/more threads only fetch/);
  });

  it('keeps the order of loads and stores within a record', async () => {
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    const dice = new Dice(5);
    for (let round = 0; round < 24; round++) {
      const [stride, count] = [dice.pick([2, 3, 4, 4]), dice.pick([64, 77])];
      const [a, b, c, d, e, f] = Array.from({ length: 6 }, () => dice.below(stride));
      const Type = dice.pick([Uint8Array, Int16Array, Float32Array]);
      const records = () => new Type(stride * count).map((_, i) => 7 * i);
      await expectToMatchJavaScript(() => new Shuffle(records(), stride, { a, b, c, d, e, f }), count, GPU);
    }
  });

  it('names the item and the index of a fault', async () => {
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    const fault = { code: 'out-of-bounds', array: 'a', index: 4001 };
    await expect(new Doubling(new Float32Array(4001)).execute(4002, { backend: 'gpu' })).rejects.toMatchObject({
      ...fault,
      item: [4001],
    });
    await expect(new Product(new Float32Array(4001)).execute([64, 63], { backend: 'gpu' })).rejects.toMatchObject(
      fault,
    );
  });

  it("names the first of a thread's items that fault", async () => {
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    const kernel = new Product(undefined, undefined, new Float32Array(64 * 61));
    await expect(kernel.execute([64, 64], { backend: 'gpu' })).rejects.toMatchObject({ item: [0, 61], index: 64 * 61 });
  });

  it("keeps tuning's trials off the kernel's arrays", async () => {
    vi.stubEnv('RUNWIDE_PASSES', 'eager');
    vi.stubEnv('RUNWIDE_CACHE', 'off');
    const { ran } = Tuner.prototype;
    vi.spyOn(Tuner.prototype, 'ran').mockImplementation(function (this: Tuner<never>) {
      ran.call(this, 1e6);
    });
    const measure = vi.spyOn(Tuner.prototype, 'measure');
    const counts = put(new Int32Array(5000));
    const kernel = new Increment(counts);
    let calls = 0;
    for (; measure.mock.calls.length < 3; calls++) await kernel.execute(5000, { backend: 'gpu' });
    expect(new Set(await get(counts))).toEqual(new Set([calls]));
    release(counts);
  });

  describe('on a device without subgroups', () => {
    it.each([...headline, ...others].filter(({ name }) => /^(dot|row sums|counts)/.test(name)))(
      '$name',
      async (workload) => {
        const { modules } = await useWatchedDevice();
        await expectToMatch(workload, 'odd');
        expect(modules.join()).toMatch(/\/\/ reduce: .*then through group memory/);
      },
    );
  });
});
