import { get, Kernel, localArray, put, Range, release } from 'runwide';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { backends, hasGpu, randomIntegers } from '../support/index.js';
import { Churn, churned, Copy, ramp, Step, step } from './kernels.js';

test('1,000 overlapping calls across back ends give the result of running them in order', async () => {
  const choices = [...backends.filter((backend) => backend !== 'debug'), 'auto'];
  const arrays = [ramp(40), ramp(40), put(ramp(40)), put(ramp(40))];
  const model = arrays.map((array) => array.slice());
  const random = randomIntegers(6000, 7, 0, 2 ** 20);
  let drawn = 0;
  const draw = (count) => random[drawn++] % count;
  const calls = [];
  for (let call = 0; call < 1000; call++) {
    const [backend, first, start] = [choices[draw(choices.length)], draw(4), 4 * draw(2) + 1];
    const part = (array) => array.subarray(start, start + 32);
    if (draw(3) > 0) {
      calls.push(new Step(part(arrays[first]), call).execute(32, { backend }));
      step(part(model[first]), call);
    } else {
      const second = (first + 1 + draw(3)) % 4;
      calls.push(new Copy(part(arrays[first]), arrays[second]).execute(32, { backend }));
      model[second].set(part(model[first]));
    }
  }
  await Promise.all([...calls, get(arrays[2]), get(arrays[3])]);
  expect(arrays).toEqual(model);
});

describe.each([...backends, 'auto'])('on %s', (backend) => {
  test('fields and settings are captured at the call', async () => {
    class Scaled extends Kernel {
      settings = { gain: 2 };
      out = new Int32Array(1);
      run() {
        this.out[0] = this.settings.gain;
      }
    }
    const kernel = new Scaled();
    const outs = [1, 2, 3].map(() => new Int32Array(1));
    const calls = outs.map((out, i) => {
      kernel.out = out;
      kernel.settings.gain = i + 5;
      return kernel.execute(1, { backend });
    });
    kernel.settings.gain = -1;
    await Promise.all(calls);
    expect(outs.map((out) => out[0])).toEqual([5, 6, 7]);
  });

  test.each([false, true])(
    'a fault reaches the calls that depend on it and no others (resident: %s)',
    async (resident) => {
      const [source, spoiled, downstream, apart] = [ramp(4), ramp(4), ramp(4), ramp(4)].map((array) =>
        resident ? put(array) : array,
      );
      const faulty = new Copy(source, spoiled, 1);
      const outcomes = await Promise.allSettled([
        faulty.execute(4, { backend }),
        new Copy(spoiled, downstream).execute(4, { backend }),
        new Step(apart).execute(4, { backend }),
      ]);
      expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'fulfilled']);
      expect(outcomes[0].reason).toMatchObject({ code: 'out-of-bounds', array: 'from', index: 4, item: [3] });
      expect(outcomes[1].reason).toBe(outcomes[0].reason);
      expect(await get(apart)).toEqual(step(ramp(4)));
      expect(await get(source)).toEqual(ramp(4));

      await faulty.execute(3, { backend });
      expect([...(await get(spoiled)).subarray(0, 3)]).toEqual([1, 2, 3]);
    },
  );

  test('put, execute and get take effect in call order without an await', async () => {
    const data = put(Int32Array.of(1));
    const seen = put(new Int32Array(2));
    const calls = [new Step(data).execute(1, { backend }), new Copy(data, seen.subarray(0, 1)).execute(1, { backend })];
    data[0] = 5;
    put(data);
    // `debug` would rightly call this a forgotten put.
    if (backend !== 'debug') data[0] = 77;
    calls.push(new Copy(data, seen.subarray(1)).execute(1, { backend }));
    const result = get(seen);
    release(seen);
    await Promise.all(calls);
    expect([...(await result)]).toEqual([32, 5]);
  });

  test('passes report progress up to their total', async () => {
    const kernel = new Step(ramp(8));
    const seen = [];
    await kernel.execute(8, { backend, passes: 50, onProgress: (...progress) => seen.push(progress) });
    expect(seen.at(-1)).toEqual([400, 400]);
    expect(seen.map(([done]) => done)).toEqual(seen.map(([done]) => done).sort((a, b) => a - b));
    expect(kernel.data[3]).toBe(churned(3, 50));
  });

  test.each([0, 1, 2, 5])('swap leaves the result of %i passes in the first array', async (passes) => {
    class Rotate extends Copy {
      override run() {
        const i = this.getGlobalId();
        this.to[i] = this.from[(i + 1) % 8];
      }
    }
    for (const keep of [(array) => array, put]) {
      const [from, to] = [keep(ramp(8)), keep(new Int32Array(8))];
      await new Rotate(from, to).execute(8, { backend, passes, swap: [from, to] });
      expect(await get(from)).toEqual(ramp(8).map((i) => (i + passes) % 8));
    }
  });

  test('an abort stops long work, and the kernel can run again', async () => {
    const kernel = new Churn(ramp(4096), 1000);
    const controller = new AbortController();
    const onProgress = () => controller.abort(new Error('enough'));
    const long = kernel.execute(4096, { backend, passes: 10_000_000, signal: controller.signal, onProgress });
    await expect(long).rejects.toThrow('enough');

    kernel.data = ramp(4096);
    await kernel.execute(4096, { backend });
    expect(kernel.data[9]).toBe(churned(9, 1000));
  });

  test('a call that is aborted before its turn writes nothing', async () => {
    const kernel = new Step(ramp(4));
    await expect(kernel.execute(4, { backend, signal: AbortSignal.abort() })).rejects.toMatchObject({
      name: 'AbortError',
    });
    expect(kernel.data).toEqual(ramp(4));
  });

  test('an onProgress that throws rejects its call and leaves the queue working', async () => {
    const onProgress = () => {
      throw new Error('from the callback');
    };
    await expect(new Step(ramp(4)).execute(4, { backend, onProgress })).rejects.toThrow('from the callback');
    const kernel = new Step(ramp(4));
    await kernel.execute(4, { backend });
    expect(kernel.data).toEqual(step(ramp(4)));
  });

  test('compile writes nothing, and getProfileInfo gives the steps of the last call', async () => {
    const kernel = new Step(ramp(4));
    await kernel.compile({ backend });
    expect([kernel.data, kernel.getProfileInfo()]).toEqual([ramp(4), []]);
    const report = await kernel.execute(4, { backend });
    expect(kernel.getProfileInfo()).toBe(report.profile);
    expect(report.profile).toContainEqual(expect.objectContaining({ type: 'execute', label: 'Step' }));
  });
});

test.runIf(hasGpu)('more calls than one batch holds all run, in order', async () => {
  const [data, model] = [put(ramp(4)), ramp(4)];
  const kernel = new Step(data);
  const calls = Array.from({ length: 5000 }, (_, salt) => {
    step(model, (kernel.salt = salt));
    return kernel.execute(4, { backend: 'gpu' });
  });
  await Promise.all(calls);
  expect(await get(data)).toEqual(model);
});

test.each(backends)('onProgress may queue a call on the arrays of its own, on %s', async (backend) => {
  const data = ramp(2 ** 14);
  let queued;
  const onProgress = () => (queued ??= new Step(data).execute(1, { backend }));
  await new Churn(data, 2000).execute(data.length, { backend, onProgress });
  await queued;
  expect(data[0]).toBe(churned(0, 2001));
});

test.each(backends)('a loop of short calls on %s lets timers run', async (backend) => {
  const kernel = new Churn(ramp(256), 100);
  await kernel.execute(256, { backend });
  let hasFired = false;
  setTimeout(() => (hasFired = true));
  for (let call = 0; call < 200_000 && !hasFired; call++) await kernel.execute(256, { backend });
  expect(hasFired).toBe(true);
});

test('an application’s fake timers do not stall long work', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const kernel = new Churn(ramp(2 ** 14), 4000);
  await kernel.execute(2 ** 14, { backend: 'js', passes: 2 });
  expect(kernel.data[1]).toBe(churned(1, 8000));
});

test.runIf(hasGpu)('a call that the GPU refuses fails only the queued calls that depend on it', async () => {
  class Greedy extends Kernel {
    tile = localArray(Int32Array, 2 ** 20);
    out = put(new Int32Array(4));
    run() {
      this.tile[this.getLocalId()] = 1;
      this.localBarrier();
      this.out[this.getGlobalId()] = this.tile[this.out[this.getGlobalId()]];
    }
  }
  const [greedy, apart, backend] = [new Greedy(), put(ramp(4)), 'gpu'];
  const outcomes = await Promise.allSettled([
    new Step(apart, 1).execute(4, { backend }),
    greedy.execute(Range.create(4, 4), { backend }),
    new Step(apart, 2).execute(4, { backend }),
    new Step(greedy.out).execute(4, { backend }),
    new Step(apart, 3).execute(4, { backend }),
  ]);
  expect(outcomes.map(({ reason }) => reason?.code)).toEqual([
    undefined,
    'unsupported',
    undefined,
    'unsupported',
    undefined,
  ]);
  expect(await get(apart)).toEqual(step(step(step(ramp(4), 1), 2), 3));
});
