import { get, Kernel, localArray, put, Range, release } from 'runwide';
import { expect, test, vi } from 'vitest';
import { findResident } from '../../packages/runtime/src/memory/registry.js';
import { backends } from '../support/index.js';
import { Copy, ramp, Step } from './kernels.js';

/** Strings have no compiled form. */
class Digits extends Kernel {
  offset = 0;

  constructor(readonly data: Int32Array) {
    super();
  }

  run() {
    const i = this.getGlobalId(0) + this.getGlobalSize(0) * this.getGlobalId(1);
    this.data[i] = String(this.data[i]).length + this.offset + this.getPassId();
  }
}

test('a kernel that cannot be converted runs as plain JavaScript, and says why', async () => {
  const kernel = new Digits(Int32Array.of(5, 50, 500, 5000));
  const report = await kernel.execute([2, 2]);
  expect([...kernel.data]).toEqual([1, 2, 3, 4]);
  expect(report).toMatchObject({ backend: 'js', reason: expect.stringMatching(/not convertible.*RW\d+/) });
  expect(String(await kernel.explain(4))).toMatch(/not convertible/);
});

test.each(['gpu', 'wasm', 'debug'])('it is refused on %s', async (backend) => {
  const kernel = new Digits(Int32Array.of(50));
  await expect(kernel.execute(1, { backend })).rejects.toMatchObject({ code: 'unsupported' });
  expect(kernel.data[0]).toBe(50);
});

test('one that needs barriers is refused', async () => {
  class Grouped extends Kernel {
    shared = localArray(Int32Array, 2);
    run() {
      this.shared[0] = String(this.getLocalId()).length;
      this.localBarrier();
    }
  }
  await expect(new Grouped().execute(Range.create(2, 2))).rejects.toMatchObject({ code: 'unsupported' });
});

test.each(backends)('it takes its turn after %s, on resident data, with the fields of its call', async (backend) => {
  const data = put(Int32Array.of(1000));
  const kernel = Object.assign(new Digits(data), { offset: 10 });
  const calls = [new Step(data).execute(1, { backend }), kernel.execute(1), new Step(data).execute(1, { backend })];
  kernel.offset = 20;
  await Promise.all(calls);
  expect([data[0], kernel.offset]).toEqual([1000, 20]);
  expect((await get(data))[0]).toBe(15 * 31 + 1);
});

const elsewhere = put(Int32Array.of(0, 0));
const addElsewhere = (amount: number) => (elsewhere[0] += amount);

test('it is given the resident arrays that it can reach, and leaves the others where they are', async () => {
  const [captured, inMap, unrelated] = [0, 1, 2].map(() => put(Int32Array.of(1)));
  const backend = backends.at(-1);
  for (const data of [captured, inMap, unrelated, elsewhere]) await new Step(data).execute(1, { backend });
  const download = vi.fn();
  Object.assign(findResident(unrelated), { newest: 'device', device: { download, free() {} } });
  class Reaching extends Kernel {
    arrays = new Map([['a', { inMap }]]);
    run() {
      addElsewhere(captured[0] + String(this.arrays.get('a').inMap[0]).length);
    }
  }
  await new Reaching().execute(1);
  expect([(await get(elsewhere))[0], elsewhere[1], download.mock.calls.length]).toEqual([35, 0, 0]);
  release(unrelated);
});

test.each([
  [
    'a function in a field',
    (data) =>
      new (class extends Kernel {
        read = () => data;
        run() {
          this.read()[0] = String(this.read()[0]).length;
        }
      })(),
  ],
  [
    'a private field',
    (data) =>
      new (class extends Kernel {
        #data = data;
        run() {
          this.#data[0] = String(this.#data[0]).length;
        }
      })(),
  ],
  [
    'a getter',
    (
      data,
      box = ((hidden) => ({
        get data() {
          return hidden;
        },
      }))(data),
    ) =>
      new (class extends Kernel {
        run() {
          box.data[0] = String(box.data[0]).length;
        }
      })(),
  ],
])('it is given a resident array that it reaches through %s', async (_, create) => {
  const data = put(Int32Array.of(1));
  await new Step(data).execute(1);
  await create(data).execute(1);
  expect((await get(data))[0]).toBe(2);
});

test('it runs passes, and can be aborted', async () => {
  const kernel = new Digits(ramp(2));
  await kernel.execute(2, { passes: 3 });
  expect([...kernel.data]).toEqual([3, 3]);
  const signal = AbortSignal.timeout(1);
  await expect(kernel.execute(2, { passes: 2 ** 31 - 1, signal })).rejects.toMatchObject({ name: 'TimeoutError' });
});

test('a kernel built without the plugin warns once, runs, and swaps', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const [from, to] = [ramp(4), ramp(4).fill(3)];
  const kernel = Object.defineProperty(new Copy(from, to, 1), 'constructor', { value: function Unbuilt() {} });
  await kernel.execute(3, { passes: 2, swap: [from, to] });
  const report = await kernel.execute(0);
  expect([...from]).toEqual([2, 3, 3, 3]);
  expect(report.reason).toMatch(/without the runwide plugin/);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/Unbuilt.*runwide\/vite.*Vitest/)]]);
  warn.mockRestore();
});

test('an abort is seen after the item that is running, if items are slow', async () => {
  let items = 0;
  class Slow extends Kernel {
    run() {
      items++;
      for (const end = Date.now() + 25; Date.now() < end;) String(end);
    }
  }
  const controller = new AbortController();
  const call = new Slow().execute(1000, { signal: controller.signal, onProgress: () => controller.abort() });
  await expect(call).rejects.toMatchObject({ name: 'AbortError' });
  expect(items).toBe(1);
});
