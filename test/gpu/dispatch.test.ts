import { get, Kernel, put } from 'runwide';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { LOG_LIMIT } from '../../packages/runtime/src/engines/logs.js';
import { hasGpu } from '../support/index.js';
import { counting, firstWrong, GPU, useWatchedDevice } from './device.js';
import { Gather, Increment } from './kernels.js';

class Churn extends Kernel {
  constructor(
    public data: Int32Array,
    public rounds: number,
  ) {
    super();
  }

  run() {
    let x = this.data[this.getGlobalId()];
    for (let round = 0; round < this.rounds; round++) x = (x + 3) | 0;
    this.data[this.getGlobalId()] = x;
  }
}

afterEach(() => void vi.restoreAllMocks().unstubAllEnvs());

describe.runIf(hasGpu)('specialisation', () => {
  test('a stable field is compiled in, and one that keeps changing stops causing compiles', async () => {
    vi.stubEnv('RUNWIDE_PASSES', '-tune');
    const { modules } = await useWatchedDevice();
    const kernel = new Churn(new Int32Array(256), 7777);
    await kernel.compile({ ...GPU, range: 256 });
    await kernel.execute(256, GPU);
    expect(modules[0]).not.toContain('params.rounds');
    let total = 7777;
    for (let call = 0; call < 60; call++) {
      total += kernel.rounds = 5000 + (call >> 2);
      await kernel.execute(256, GPU);
    }
    expect(new Set(kernel.data)).toEqual(new Set([3 * total]));
    // Eight values, and then any.
    expect(modules).toHaveLength(9);
  });

  test('small calls share one module, whatever their fields and sizes', async () => {
    const { modules } = await useWatchedDevice();
    for (const size of [5, 17, 100]) await new Churn(new Int32Array(size), size).execute(size, GPU);
    expect(modules).toHaveLength(1);
  });
});

describe.runIf(hasGpu)('long work', () => {
  test('passes need no round trip each', async () => {
    const watched = await useWatchedDevice();
    const kernel = new Increment(new Int32Array(64));
    await kernel.execute(64, { ...GPU, passes: 600 });
    expect(new Set(kernel.data)).toEqual(new Set([600]));
    expect(watched.submits).toBeLessThan(30);
  });

  test('queued calls that might fault share a submit, unless data ends their loops', async () => {
    class Window extends Kernel {
      values = put(counting(64));
      out = put(new Int32Array(64));
      run() {
        const i = this.getGlobalId();
        let [sum, tap] = [0, 0];
        for (let j = i - 2; j <= i + 2; j++, tap++) sum ^= this.values[this.values[(j + tap) & 63]];
        this.out[i] = sum;
      }
    }
    class Chase extends Window {
      override run() {
        let steps = 0;
        for (let at = this.getGlobalId(); at !== 0; at = this.values[at >> 1]) steps++;
        this.out[this.getGlobalId()] = steps;
      }
    }
    const watched = await useWatchedDevice();
    const submitsOf = async (kernel: Window) => {
      await kernel.execute(64, GPU);
      const before = watched.submits;
      await Promise.all(Array.from({ length: 40 }, () => kernel.execute(64, GPU)));
      return watched.submits - before;
    };
    expect(await submitsOf(new Window())).toBeLessThan(20);
    expect(await submitsOf(new Chase())).toBeGreaterThanOrEqual(40);
  });

  test('one long pass is cut into submits, between which an abort stops it', async () => {
    const watched = await useWatchedDevice();
    const controller = new AbortController();
    const kernel = new Churn(new Int32Array(2 ** 20), 2 ** 17);
    const progress: number[] = [];
    const onProgress = (done, total) => {
      progress.push(done / total);
      controller.abort();
    };
    const running = kernel.execute(2 ** 20, { ...GPU, signal: controller.signal, onProgress });
    await expect(running).rejects.toMatchObject({ name: 'AbortError' });
    expect(progress[0]).toBeLessThan(0.1);
    expect(watched.submits).toBeLessThanOrEqual(2);

    Object.assign(kernel, { data: new Int32Array(4), rounds: 2 });
    await kernel.execute(4, GPU);
    expect([...kernel.data]).toEqual([6, 6, 6, 6]);
  });

  test.each([
    ['plain', (array) => array],
    ['resident', put],
  ])('a call on %s arrays leaves the device to others while its shader compiles', async (_, keep) => {
    const { device } = await useWatchedDevice();
    const small = new Increment(keep(new Int32Array(8)));
    await small.execute(8, GPU);
    const create = device.createComputePipelineAsync.bind(device);
    let compile;
    const isAsked = new Promise<void>((asked) => {
      device.createComputePipelineAsync = (descriptor) =>
        new Promise((resolve) => ((compile = () => resolve(create(descriptor))), asked()));
    });
    const slow = new Churn(keep(new Int32Array(8)), 2);
    const call = slow.execute(8, GPU);
    await isAsked;
    await small.execute(8, { ...GPU, ordered: false });
    compile();
    await call;
    expect([(await get(small.data))[7], (await get(slow.data))[7]]).toEqual([2, 6]);
  });

  test('the device’s own clock times heavy work, where it has one', async () => {
    const { device } = await useWatchedDevice({ features: ['timestamp-query'] });
    const querySets = vi.spyOn(Object.getPrototypeOf(device.createCommandEncoder()), 'resolveQuerySet');
    const { profile } = await new Churn(new Int32Array(4096), 1000).execute(4096, GPU);
    const { start, end } = profile.find(({ type }) => type === 'execute')!;
    expect(querySets).toHaveBeenCalled();
    expect([end > start, end <= performance.now()]).toEqual([true, true]);
  });

  test('it also times the first run of heavy work that a light call leads into its submit', async () => {
    const { device } = await useWatchedDevice({ features: ['timestamp-query'] });
    const [light, heavy] = [new Increment(put(new Int32Array(2))), new Churn(put(new Int32Array(4096)), 1000)];
    await light.execute(2, GPU);
    await heavy.compile({ ...GPU, range: 4096 });
    const querySets = vi.spyOn(Object.getPrototypeOf(device.createCommandEncoder()), 'resolveQuerySet').mockClear();
    await Promise.all([light.execute(2, GPU), heavy.execute(4096, GPU)]);
    expect(querySets).toHaveBeenCalled();
  });
});

describe.runIf(hasGpu)('faults and logs', () => {
  test('in one submit, a fault fails its own call and those that build on it, and no others', async () => {
    await useWatchedDevice();
    const table = put(counting(4));
    const gather = (...index) => new Gather(table, put(Int32Array.from(index)), put(new Int32Array(2)));
    const [before, bad, after] = [gather(0, 1), gather(1, 4), gather(2, 3)];
    const outcomes = await Promise.allSettled(
      [before, bad, after, new Increment(bad.out)].map((kernel) => kernel.execute(2, GPU)),
    );
    expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled', 'rejected']);
    expect(outcomes[1]).toMatchObject({ reason: { code: 'out-of-bounds', array: 'table', index: 4, item: [1] } });
    await after.execute(2, GPU);
    expect([...(await get(after.out))]).toEqual([2, 3]);
  });

  test('among many faults, the lowest item’s is reported', async () => {
    const kernel = new Gather(counting(1234), counting(50_000), new Int32Array(50_000));
    await expect(kernel.execute(50_000, GPU)).rejects.toMatchObject({ index: 1234, item: [1234] });
  });

  test('when more lines are logged than the device has room for, the first items’ are printed', async () => {
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    await new (class extends Kernel {
      run() {
        console.log(this.getGlobalId());
      }
    })().execute(200_000, GPU);
    expect(log).toHaveBeenCalledTimes(LOG_LIMIT);
    expect(firstWrong(log.mock.calls.map(Number), (i) => i)).toBe(-1);
    expect(warn).toHaveBeenCalledWith(expect.stringContaining(`${200_000 - LOG_LIMIT} more lines`));
  });
});
