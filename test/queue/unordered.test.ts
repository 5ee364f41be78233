// With `ordered: false`, a call waits only for those that share memory with it.
import { get, Kernel, put, release } from 'runwide';
import { sum } from 'runwide/ops';
import { describe, expect, test, vi } from 'vitest';
import { backends } from '../support/index.js';
import { generator } from '../support/random.js';
import { Churn, churned, Copy, ramp, Step, step } from './kernels.js';

vi.hoisted(() => (process.env.RUNWIDE_THREADS = '2'));
const engines = backends.filter((backend) => backend !== 'debug');

class Collatz extends Kernel {
  constructor(readonly data: Int32Array) {
    super();
  }

  run() {
    let steps = 0;
    for (let x = this.data[this.getGlobalId()]; x > 1; steps++) x = x & 1 ? 3 * x + 1 : x >> 1;
    this.data[this.getGlobalId()] = steps;
  }
}

/** No proof can tell that its items keep apart, so they are checked. */
class Permute extends Kernel {
  data = ramp(0);
  order = ramp(0);

  run() {
    const at = this.order[this.getGlobalId()];
    this.data[at] = this.data[at] * 2 + 1;
  }

  over(length) {
    return Object.assign(this, { data: ramp(length), order: ramp(length).reverse() });
  }
}

describe.each(engines.filter((backend) => backend !== 'js'))('a checked kernel on %s', (backend) => {
  test('serves several calls at once', async () => {
    const kernel = new Permute();
    const calls = [3000, 4000, 3000, 5000].map(async (length) => {
      const { data } = kernel.over(length);
      await kernel.execute(length, { backend, ordered: false, passes: 2 });
      expect(data).toEqual(ramp(length).map((value) => 4 * value + 3));
    });
    await Promise.all(calls);
  });

  test('compiles nothing after compile()', async () => {
    // A kernel whose sizes have often changed waits for a measured time before it compiles in another.
    class Unused extends Permute {
      override run() {
        const at = this.order[this.getGlobalId()];
        this.data[at] = this.data[at] * 3 + 1;
      }
    }
    const kernel = new Unused().over(200_000);
    await kernel.compile({ backend, range: 200_000 });
    // A GPU's first call may prove heavier than predicted, and so earn the next a better shader.
    for (let call = 0; call < (backend === 'gpu' ? 1 : 2); call++) {
      const { profile } = await kernel.execute(200_000, { backend });
      expect(profile.filter(({ type }) => type === 'compile')).toEqual([]);
    }
  });
});

test('an unordered call does not wait for a long run of calls on js', async () => {
  const [long, short] = [new Churn(ramp(64), 2000), new Step(ramp(4))];
  await Promise.all([0, 1].map(() => short.execute(4, { ordered: false })));
  const controller = new AbortController();
  let ended = 0;
  const calls = Array.from({ length: 5000 }, () =>
    long.execute(64, { backend: 'js', signal: controller.signal }).then(() => ended++),
  );
  await short.execute(4, { ordered: false });
  controller.abort();
  await Promise.allSettled(calls);
  expect(ended).toBeLessThan(2500);
});

/** A call that runs until it is stopped. */
function endless(backend, kernel = new Churn(ramp(4096), 200)) {
  const controller = new AbortController();
  let onProgress;
  const hasBegun = new Promise((resolve) => (onProgress = resolve));
  const call = kernel.execute(4096, { backend, passes: 2 ** 30, signal: controller.signal, onProgress });
  const stop = () => (controller.abort(), expect(call).rejects.toMatchObject({ name: 'AbortError' }));
  return { kernel, hasBegun, stop };
}

describe.each(engines)('beside a long call on %s', (backend) => {
  test('calls and operations on other memory finish, on every back end', async () => {
    const long = endless(backend);
    await long.hasBegun;
    for (const other of [...engines, 'auto']) {
      const options = { backend: other, ordered: false };
      using kernel = new Step(put(ramp(8)));
      await kernel.execute(8, options);
      expect(await get(kernel.data, { ordered: false })).toEqual(step(ramp(8)));
      release(kernel.data);
      const collatz = new Collatz(ramp(8));
      await collatz.execute(8, options);
      expect([...collatz.data]).toEqual([0, 0, 1, 7, 2, 5, 8, 16]);
    }
    expect(await sum(ramp(40_000), { ordered: false })).toBe(20_000 * 39_999);
    await long.stop();
  });

  test('a call that shares its memory waits, and so does any later call that is ordered', async () => {
    const long = endless(backend);
    const settled = [];
    const note = (name, call) => call.catch(() => {}).then(() => settled.push(name));
    const calls = [
      note('reader', new Copy(long.kernel.data.subarray(9), ramp(4)).execute(4, { ordered: false })),
      note('ordered', new Step(ramp(4)).execute(4)),
    ];
    await new Step(ramp(4)).execute(4, { ordered: false });
    await long.hasBegun;
    expect(settled).toEqual([]);
    await Promise.all([long.stop(), ...calls]);
  });

  test('two long calls take turns, and both are right', async () => {
    // A call gives way only after some milliseconds, so the work grows until it lasts that long on this machine.
    let [passes, turns, kernels] = [15, [], []];
    while (turns.length <= 2 && passes < 10_000) {
      [passes, turns, kernels] = [4 * passes, [], [0, 1].map(() => new Churn(ramp(4096), 400))];
      await Promise.all(
        kernels.map((kernel, i) => {
          const onProgress = (done) => done > 0 && turns.at(-1) !== i && turns.push(i);
          return kernel.execute(4096, { backend, passes, ordered: false, onProgress });
        }),
      );
    }
    expect(turns.length).toBeGreaterThan(2);
    const [offset, factor] = [churned(0, 400 * passes), churned(1, 400 * passes) - churned(0, 400 * passes)];
    const want = ramp(4096).map((start) => Math.imul(factor, start) + offset);
    for (const { data } of kernels) expect(data).toEqual(want);
  });
});

test('a table that calls only read holds none of them up', async () => {
  const table = put(ramp(4096));
  const long = endless('js', new Copy(table, ramp(4096)));
  const out = new Int32Array(4);
  await new Copy(table, out, 5).execute(4, { ordered: false });
  expect([...out]).toEqual([5, 6, 7, 8]);
  await long.stop();
});

test('a call waits for the writer of an array that it reaches through records', async () => {
  class FirstOfEach extends Kernel {
    out = new Int32Array(1);
    constructor(readonly layers: { data: Int32Array }[]) {
      super();
    }
    run() {
      this.out[this.getGlobalId()] = this.layers[this.getGlobalId()].data[4095];
    }
  }
  const writer = new Churn(ramp(4096), 200);
  const reader = new FirstOfEach([{ data: writer.data }]);
  await Promise.all([writer.execute(4096, { backend: 'js', passes: 100 }), reader.execute(1, { ordered: false })]);
  expect(reader.out[0]).toBe(churned(4095, 20_000));
});

test.each([1, 2, 3])(
  'any mix of ordered and unordered calls gives the results of call order (seed %i)',
  async (seed) => {
    const next = generator(seed);
    const draw = (count) => Math.floor(next() * count);
    const arrays = [ramp(64), ramp(64), put(ramp(64)), put(ramp(64)), put(ramp(64))];
    const model = arrays.map((array) => array.slice());
    const calls = [];
    for (let call = 0; call < 300; call++) {
      const options = { backend: [...engines, 'auto'][draw(engines.length + 1)], ordered: draw(8) === 0 };
      const [to, from, start] = [draw(5), draw(5), 16 * draw(3)];
      const part = (array) => array.subarray(start, start + 32);
      if (to === from || draw(2) === 0) {
        calls.push(new Step(part(arrays[to]), call).execute(32, options));
        step(part(model[to]), call);
      } else {
        calls.push(new Copy(arrays[from], part(arrays[to])).execute(32, options));
        part(model[to]).set(model[from].subarray(0, 32));
      }
      if (draw(40) === 0) await calls[draw(calls.length)];
    }
    await Promise.all([...calls, ...arrays.slice(2).map((array) => get(array, { ordered: false }))]);
    expect(arrays).toEqual(model);
  },
);
