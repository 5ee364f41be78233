import type { Worker } from 'node:worker_threads';
import { alloc, get, Kernel, localArray, put, Range, release } from 'runwide';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Pool } from '../../packages/runtime/src/engines/wasm/pool.js';
import { expectClose, randomFloats, randomIntegers, runAsJavaScript } from '../support/index.js';
import { Chase, isStirred, Stir } from './kernels.js';

process.env.RUNWIDE_THREADS = '4';
const wasm = { backend: 'wasm' } as const;
const workers = new Set<Worker>();
process.on('worker', (worker) => workers.add(worker.once('exit', () => workers.delete(worker))));
const killWorkers = () => Promise.all([...workers].map((worker) => worker.terminate()));

afterEach(() => void vi.restoreAllMocks());

test('small work starts no thread, and long work uses several', async () => {
  const small = new Stir(new Int32Array(1000), 2);
  await small.execute(1000, wasm);
  expect(workers.size).toBe(0);

  const large = new Stir(new Int32Array(200_000), 4000);
  await large.compile(wasm);
  const { reason } = await large.execute(200_000, wasm);
  expect(reason).toMatch(/ran on [2-4] threads/);
  expect(workers.size).toBeLessThanOrEqual(4);
  expect(isStirred(large.data, 4000)).toBe(true);
});

test('uneven items each run once', async () => {
  const steps = Int32Array.from({ length: 50_001 }, (_, i) => (i > 49_000 ? 100_000 : i % 7));
  const kernel = new Chase(steps.map((count) => 2 * count));
  await kernel.execute(steps.length, wasm);
  expectClose(kernel.steps, steps);
});

test.each([1, 2, 51])('each of %i passes sees all of the one before', async (passes) => {
  class Rotate extends Kernel {
    from = randomIntegers(100_000, 1, 0, 1000);
    to = new Int32Array(100_000);
    run() {
      const i = this.getGlobalId();
      this.to[i] = this.from[(i + 33_333) % this.from.length] + this.getPassId();
    }
  }
  const kernel = new Rotate();
  const before = kernel.from.slice();
  await kernel.execute(before.length, { ...wasm, passes, swap: [kernel.from, kernel.to] });
  const added = (passes * (passes - 1)) / 2;
  expectClose(
    kernel.from,
    before.map((_, i) => before[(i + passes * 33_333) % before.length] + added),
  );
});

describe('atomics', () => {
  const values = randomIntegers(1_000_003, 2, 0, 100);

  test('reductions keep what their arrays held', async () => {
    class Totals extends Kernel {
      sums = Int32Array.of(5, 5);
      least = Float32Array.of(1e9);
      bins = new Uint32Array(100).fill(1);
      largest = new Int32Array(7).fill(-1);
      unreached = new Int32Array(1);
      run() {
        const i = this.getGlobalId();
        if (values[i] & 1) Atomics.add(this.sums, 0, values[i]);
        else Atomics.sub(this.sums, 1, 1);
        this.atomicMin(this.least, 0, values[i] + 0.5);
        Atomics.add(this.bins, values[i], 1);
        this.atomicMax(this.largest, values[i] % 7, i);
        if (values[i] > 100) Atomics.add(this.unreached, 1 << 28, 1);
      }
    }
    const kernel = new Totals();
    await kernel.execute(values.length, { ...wasm, passes: 2 });
    expectClose(kernel, runAsJavaScript(new Totals(), values.length, 2));
  });

  test("each thread's sums of floats count once, over passes, and where calls take turns at the workers", async () => {
    class Weigh extends Kernel {
      singles = new Float32Array(3001).fill(1);
      doubles = new Float64Array(3);
      run() {
        const i = this.getGlobalId();
        this.singles[30 * values[i]] += 1 + this.getPassId();
        this.doubles[values[i] % 3] -= values[i];
      }
    }
    const kernels = [new Weigh(), new Weigh()];
    await Promise.all(kernels.map((kernel) => kernel.execute(values.length, { ...wasm, passes: 9, ordered: false })));
    const want = new Weigh();
    for (const value of values) {
      want.singles[30 * value] += 45;
      want.doubles[value % 3] -= 9 * value;
    }
    for (const kernel of kernels) expectClose(kernel, want);
  });

  test('old values are each given out once', async () => {
    class Compact extends Kernel {
      count = new Int32Array(1);
      kept = new Int32Array(values.length).fill(-1);
      run() {
        const i = this.getGlobalId();
        if (values[i] < 30) this.kept[this.atomicAdd(this.count, 0, 1)] = i;
      }
    }
    const [kernel, want] = [new Compact(), runAsJavaScript(new Compact(), values.length)];
    await kernel.execute(values.length, wasm);
    expectClose(kernel.count, want.count);
    expectClose(kernel.kept.sort(), want.kept.sort());
  });

  test('a sum that whole gangs add to keeps its digits in an array that is too large to copy', async () => {
    class Tenths extends Kernel {
      totals = new Float32Array(2 ** 23);
      count = 40;
      run() {
        for (let k = 0; k < this.count; k++) if (this.getGlobalId() % 3 > 0 || k > 5) this.totals[1000 * k + 1] += 0.1;
      }
    }
    const kernel = new Tenths();
    await kernel.execute(300_000, wasm);
    expectClose([kernel.totals[0], kernel.totals[1], kernel.totals[39_001]], [0, 20_000, 30_000], 1e-6);
  });

  test('a long float sum keeps its digits', async () => {
    const floats = randomFloats(2 ** 22);
    const total = new Float32Array(1);
    await new (class extends Kernel {
      run() {
        this.atomicAdd(total, 0, floats[this.getGlobalId()]);
      }
    })().execute(floats.length, wasm);
    expectClose(
      total[0],
      floats.reduce((a, b) => a + b),
      1e-5,
    );
  });
});

test.each([256, 30])('groups of %i keep their own local arrays', async (size) => {
  class Reverse extends Kernel {
    data = Int32Array.from({ length: 2000 * size }, (_, i) => i);
    tile = localArray(Int32Array, size);
    run() {
      this.tile[this.getLocalId()] += this.data[this.getGlobalId()];
      this.localBarrier();
      this.data[this.getGlobalId()] = this.tile[size - 1 - this.getLocalId()];
    }
  }
  const kernel = new Reverse();
  await kernel.execute(Range.create(kernel.data.length, size), { ...wasm, passes: 5 });
  expectClose(
    kernel.data,
    kernel.data.map((_, i) => i + size - 1 - 2 * (i % size)),
  );
});

test('random streams are those of js', async () => {
  class Draw extends Kernel {
    out = new Float32Array(300 * 301);
    run() {
      const x = this.getGlobalId(0);
      for (let k = 0; k <= x % 3; k++) this.out[this.getGlobalId(1) * 300 + x] = Math.random();
    }
  }
  const [got, want] = [new Draw(), new Draw()];
  await got.execute([300, 301], { ...wasm, seed: 7, passes: 3 });
  await want.execute([300, 301], { backend: 'js', seed: 7, passes: 3 });
  expectClose(got.out, want.out);
});

test('the first lines of all threads are printed, in order', async () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  await new (class extends Kernel {
    run() {
      const i = this.getGlobalId();
      if (i % 100 === 0) console.log(`${i} ${i % 200 === 0} ${i / 8}`);
    }
  })().execute(3_000_000, wasm);
  expect(log.mock.calls.flat()).toEqual(
    Array.from({ length: 1000 }, (_, k) => `${k * 100} ${k % 2 === 0} ${k * 12.5}`),
  );
  expect(warn.mock.calls[0][0]).toContain('29000 more lines');
});

test('a fault on one thread ends items that would run for ever on others', async () => {
  class Trip extends Chase {
    override run() {
      const i = this.getGlobalId();
      if (i === 0) this.steps[this.goals[i] - 2] = 1;
      super.run();
    }
  }
  const failure = new Trip(new Int32Array(4096).fill(1)).execute(4096, wasm);
  await expect(failure).rejects.toMatchObject({ code: 'out-of-bounds', array: 'steps', index: -1, item: [0] });
});

test('an abort ends endless items while the event loop runs, and the kernel can run again', async () => {
  const kernel = new Chase(new Int32Array(64).fill(2));
  await kernel.execute(64, wasm);
  kernel.goals.fill(1);
  const controller = new AbortController();
  setTimeout(() => controller.abort(new Error('enough')), 50);
  await expect(kernel.execute(64, { ...wasm, signal: controller.signal })).rejects.toThrow('enough');

  kernel.goals.fill(6);
  kernel.steps.fill(0);
  await kernel.execute(64, wasm);
  expect(new Set(kernel.steps)).toEqual(new Set([3]));
});

describe('a loop that depends on data', () => {
  test('runs on the calling thread while it is brief', async () => {
    class Brief extends Chase {
      override run() {
        super.run();
      }
    }
    const kernel = new Brief(new Int32Array(64).fill(6));
    const ask = vi.spyOn(Pool.prototype, 'ask');
    // With the clock stopped, no work looks long because the machine is busy.
    const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
    await kernel.execute(64, wasm).finally(() => clock.mockRestore());
    expect([ask.mock.calls.length, new Set(kernel.steps)]).toEqual([0, new Set([3])]);
  });

  test.each([false, true])(
    'goes to the workers if an item is long, and applies once (resident: %s)',
    async (isResident) => {
      const goals = new Int32Array(64).fill(2).fill(2 ** 27, 40, 41);
      class Long extends Chase {
        override run() {
          super.run();
        }
      }
      const kernel = new Long(goals, isResident ? put(new Int32Array(64)) : undefined);
      await kernel.compile({ ...wasm, range: 64 });
      let [turns, isDone] = [0, false];
      const count = () => isDone || (turns++, setImmediate(count));
      setImmediate(count);
      await kernel.execute(64, wasm).finally(() => (isDone = true));
      expect(await get(kernel.steps)).toEqual(goals.map((goal) => goal / 2));
      expect(turns).toBeGreaterThan(5);
    },
  );
});

test('progress rises to the total', async () => {
  const seen: number[] = [];
  const onProgress = (done: number, total: number) => seen.push(done / total);
  await new Stir(new Int32Array(100_000), 3000).execute(100_000, { ...wasm, passes: 3, onProgress });
  expect(seen).toEqual(seen.toSorted((a, b) => a - b));
  expect(seen.filter((share) => share === 1)).toHaveLength(1);
  expect(seen.some((share) => share > 0 && share < 1)).toBe(true);
});

describe('a worker that dies', () => {
  /** Kills all the workers once, when a part of the work is done. */
  function killer(after: number) {
    let hasKilled = false;
    return (done: number, total: number) => {
      if (hasKilled || done < after * total) return;
      hasKilled = true;
      void killWorkers();
    };
  }

  test('between calls is replaced', async () => {
    await killWorkers();
    const kernel = new Chase(new Int32Array(100).fill(8));
    await kernel.execute(100, wasm);
    expect(kernel.steps[99]).toBe(4);
  });

  test('while it starts is replaced', async () => {
    await killWorkers();
    process.once('worker', (worker) => void worker.terminate());
    const kernel = new Stir(new Int32Array(200_000), 2000);
    await kernel.execute(200_000, wasm);
    expect(isStirred(kernel.data, 2000)).toBe(true);
    expect((await kernel.execute(200_000, wasm)).reason).toMatch(/ran on [2-4] threads/);
  });

  test('rejects a named call, whose kernel can run again', async () => {
    const kernel = new Stir(alloc(Int32Array, 100_000), 100_000);
    await kernel.compile(wasm);
    const failure = kernel.execute(100_000, { ...wasm, onProgress: killer(0.001) });
    await expect(failure).rejects.toMatchObject({
      code: 'device-lost',
      message: expect.stringContaining('worker thread died'),
    });
    kernel.rounds = 500;
    kernel.data.fill(0);
    await kernel.execute(100_000, wasm);
    expect(isStirred(kernel.data, 500)).toBe(true);
    release(kernel.data);
  });

  test('under auto, leaves an in-place kernel applied exactly once', async () => {
    const kernel = new Stir(new Int32Array(2 ** 22), 400);
    await kernel.compile(wasm);
    const { reason } = await kernel.execute(2 ** 22, { backend: 'auto', onProgress: killer(0.6) });
    expect(reason).toContain('worker thread died');
    expect(isStirred(kernel.data, 400)).toBe(true);
  });
});
