import fc from 'fast-check';
import { alloc, get, gpuBufferOf, Kernel, put, release } from 'runwide';
import { describe, expect, test, vi } from 'vitest';
import { expectClose, expectToMatchJavaScript, hasGpu, runAsJavaScript } from '../support/index.js';
import { counting, firstWrong, GPU, MIB, useWatchedDevice } from './device.js';
import { Flip, Increment, Smooth, smoothed, Tally } from './kernels.js';
import { ThirtyFields } from './thirty-fields.js';

const copies = ({ profile }) =>
  profile.filter((step) => step.bytes).map((step) => `${step.type} ${step.label} ${step.bytes}`);

describe.runIf(hasGpu)('copies', () => {
  test('only what is read goes up, and only what is written comes down', async () => {
    await useWatchedDevice();
    const kernel = new Flip(counting(1000), new Int32Array(1000).fill(7));
    expect(copies(await kernel.execute(100, GPU))).toEqual(['upload from 400', 'download to 400']);
    expect(firstWrong(kernel.to, (i) => (i < 100 ? ~i : 7))).toBe(-1);
  });

  test('an output with gaps goes up too, so that the gaps survive', async () => {
    const out = new Int32Array(100).fill(7);
    const kernel = new (class extends Kernel {
      run() {
        out[10 + 2 * this.getGlobalId()] = 1;
      }
    })();
    expect(copies(await kernel.execute(5, GPU))).toEqual(['upload out 36', 'download out 36']);
    expect(firstWrong(out, (i) => (i >= 10 && i < 20 && i % 2 === 0 ? 1 : 7))).toBe(-1);
  });

  test('bytes travel packed, and one array in two fields travels once', async () => {
    const bytes = new Uint8Array(1000);
    expect(copies(await new Flip(bytes, bytes).execute(1000, GPU))).toEqual(['upload from 1000', 'download to 1000']);
    expect(new Set(bytes)).toEqual(new Set([255]));
  });

  test('views of any type, at any offsets in one buffer, change just what JavaScript would', async () => {
    const type = fc.constantFrom(Uint8Array, Int16Array, Int32Array, Float64Array);
    const views = fc.record({
      From: type,
      To: type,
      from: fc.nat(9),
      to: fc.nat(9),
      count: fc.integer({ min: 1, max: 9 }),
    });
    const property = fc.asyncProperty(
      views,
      fc.boolean(),
      fc.nat(7),
      async ({ From, To, from, to, count }, resides, lead) => {
        // The views overlap, but the elements that are read and those that are written do not.
        const make = () => {
          const all = Uint8Array.from({ length: 400 }, (_, i) => (i * 37) % 64);
          const source = new From(all.buffer, 8 + from * From.BYTES_PER_ELEMENT, 300 / From.BYTES_PER_ELEMENT);
          return { all, kernel: new Flip(source, new To(all.buffer, 160 + to * To.BYTES_PER_ELEMENT, count + 1)) };
        };
        const [want, got] = [make(), make()];
        runAsJavaScript(want.kernel, count);
        if (resides) put(got.all.subarray(lead));
        await got.kernel.execute(count, GPU);
        await get(got.all);
        release(got.all);
        expectClose(got.all, want.all);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('30 array fields fit in one kernel, plain or resident', async () => {
    await expectToMatchJavaScript(() => new ThirtyFields(), 7, { backends: ['gpu'] });
    const kernel = new ThirtyFields();
    const arrays = Object.values(kernel).map((array) => put(array));
    await Promise.all([kernel.execute(7, GPU), kernel.execute(7, GPU), ...arrays.map((array) => get(array))]);
    expectClose(kernel, runAsJavaScript(new ThirtyFields(), 7));
  });

  test.each([100, MIB])(
    'a resizable buffer of %i elements never reaches writeBuffer, which browsers refuse',
    async (length) => {
      const { queue } = (await useWatchedDevice()).device;
      const writeBuffer = vi.spyOn(queue, 'writeBuffer');
      const kernel = new Increment(new Int32Array(new ArrayBuffer(4 * length, { maxByteLength: 8 * length })));
      await kernel.execute(length, GPU);
      expect(firstWrong(kernel.data, () => 1)).toBe(-1);
      expect(writeBuffer.mock.calls.some(([, , data]) => data.buffer?.resizable)).toBe(false);
    },
  );

  test('shared memory goes up and comes down, small or large', async () => {
    for (const length of [5, 3 * MIB + 1]) {
      const data = alloc(Uint8Array, length).fill(3);
      await new Increment(data.subarray(1)).execute(length - 1, GPU);
      expect(firstWrong(data, (i) => (i === 0 ? 3 : 4))).toBe(-1);
      release(data);
    }
  });

  test('a large call goes in chunks, each byte moves once, and staging memory stays small', async () => {
    const watched = await useWatchedDevice();
    const length = 7 * MIB + 3;
    const kernel = new Increment(counting(length));
    const report = await kernel.execute(length, GPU);
    expect(firstWrong(kernel.data, (i) => i + 1)).toBe(-1);
    expect(watched.submits).toBeGreaterThan(4);
    expect(copies(report)).toEqual([`upload data ${4 * length}`, `download data ${4 * length}`]);
    expect(watched.liveBytes).toBeLessThan(1.125 * 4 * length + 17 * MIB);
  });

  test('chunks that read their neighbours, run backwards or share bins give what one dispatch would', async () => {
    const length = 2 * MIB + 5;
    const from = counting(length);
    const to = new Uint8Array(length);
    await new Smooth(from, to).execute(length, GPU);
    expectClose(to, smoothed(from, 1));

    await new (class extends Kernel {
      run() {
        to[to.length - 1 - this.getGlobalId()] += from[this.getGlobalId()];
      }
    })().execute(length, GPU);
    const before = smoothed(from, 1);
    expect(firstWrong(to, (i) => (before[i] + length - 1 - i) & 255)).toBe(-1);

    const tally = new Tally(from);
    await tally.execute(length, GPU);
    expect(firstWrong(tally.bins, (bin) => MIB / 8 + (bin < 5 ? 1 : 0))).toBe(-1);
  });

  test('later calls make no new buffer and no new module, and dispose frees the kernel’s buffers', async () => {
    const watched = await useWatchedDevice();
    const kernel = new Flip(counting(50_000), new Int32Array(50_000));
    await kernel.execute(50_000, GPU);
    const { buffers, liveBytes, modules } = structuredClone({ ...watched, device: undefined });
    for (let i = 0; i < 20; i++) await kernel.execute(50_000, GPU);
    expect([watched.buffers, watched.modules]).toEqual([buffers, modules]);
    kernel.dispose();
    await expect.poll(() => watched.liveBytes).toBeLessThanOrEqual(liveBytes - 2 * kernel.to.byteLength);
  });
});

describe.runIf(hasGpu)('resident arrays', () => {
  test('thousands of tiny ones share a few buffers, and each keeps its own value', async () => {
    const watched = await useWatchedDevice();
    const arrays = Array.from({ length: 1000 }, (_, i) => put(Int32Array.of(i)));
    await Promise.all(arrays.map((array, i) => new Increment(array, i).execute(1, GPU)));
    for (let i = 0; i < arrays.length; i += 97) expect(await get(arrays[i])).toEqual(Int32Array.of(2 * i));
    expect(watched.buffers).toBeLessThan(10);
    expect(watched.modules).toHaveLength(1);
    arrays.forEach(release);
  });

  test('small ones leave their shared buffer for heavy work, in the middle of queued calls', async () => {
    const { modules } = await useWatchedDevice();
    const [weights, bins] = [put(counting(16)), put(new Int32Array(16))];
    const heavy = new (class extends Kernel {
      run() {
        const bin = this.getGlobalId() & 15;
        Atomics.add(bins, bin, weights[bin]);
      }
    })();
    const light = [weights, bins].map((array) => new Increment(array).execute(16, GPU));
    await Promise.all([...light, heavy.execute(2 ** 16, GPU), new Increment(bins).execute(16, GPU)]);
    expect(firstWrong(await get(bins), (i) => 2 + 4096 * (i + 1))).toBe(-1);
    expect(modules.join()).toContain('var<storage, read> weights');
  });

  test('calls that are not awaited go out in one submit', async () => {
    const watched = await useWatchedDevice();
    const kernel = new Increment(put(new Int32Array(64)));
    await Promise.all(Array.from({ length: 100 }, (_, by) => Object.assign(kernel, { by }).execute(64, GPU)));
    expect([watched.submits, watched.dispatches]).toEqual([1, 100]);
    expect(new Set(await get(kernel.data))).toEqual(new Set([4950]));
  });

  test('an output that is replaced whole is not uploaded', async () => {
    const kernel = new Flip(put(counting(5000)), put(new Int32Array(5000)));
    expect(copies(await kernel.execute(5000, GPU))).toEqual(['upload from 20000']);
  });

  test('a renderer can read one from its buffer, which stays put', async () => {
    const { device } = await useWatchedDevice();
    const data = put(counting(4));
    await new Increment(data).execute(4, GPU);
    const place = await gpuBufferOf(data);
    await new Increment(data).execute(4, GPU);
    const staging = device.createBuffer({ size: 16, usage: 0x1 | 0x8 });
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(place.buffer, place.offset, staging, 0, place.size);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(1);
    expect([...new Int32Array(staging.getMappedRange())]).toEqual([2, 3, 4, 5]);
    expect([place.device === device, place.offset]).toEqual([true, 0]);
  });

  test('swapped arrays end right, whatever their type, their place and the number of passes', async () => {
    const setting = fc.record({
      Type: fc.constantFrom(Uint8Array, Int32Array),
      length: fc.constantFrom(7, 5000),
      passes: fc.integer({ min: 1, max: 4 }),
      resident: fc.tuple(fc.boolean(), fc.boolean()),
      lead: fc.nat(1),
    });
    const property = fc.asyncProperty(setting, async ({ Type, length, passes, resident, lead }) => {
      const pair = [Type.from(counting(length + lead), (i) => i % 100).subarray(lead), new Type(length)] as const;
      const want = smoothed(pair[0], passes);
      pair.forEach((array, i) => resident[i] && put(array));
      await new Smooth(...pair).execute(length, { ...GPU, passes, swap: pair });
      expectClose(await get(pair[0]), want);
    });
    await fc.assert(property, { seed: 2, numRuns: 30 });
  });
});
