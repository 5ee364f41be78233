import { get, put } from 'runwide';
import { sum } from 'runwide/ops';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { Policy } from '../../packages/runtime/src/choice/policy.js';
import { findResident } from '../../packages/runtime/src/memory/registry.js';
import { hasGpu } from '../support/index.js';
import { counting, firstWrong, GPU, loseAfter, MIB, useWatchedDevice, type Watched } from './device.js';
import { Flip, Gather, Increment } from './kernels.js';

vi.mock('../../packages/runtime/src/choice/small.js', async (original) => ({
  ...(await original()),
  isSmall: () => false,
}));
vi.mock('../../packages/runtime/src/choice/moves.js', async (original) => ({
  ...(await original()),
  weighMoves: (_, wanted) => wanted,
}));
vi.stubEnv('RUNWIDE_CACHE', 'off');

let watched: Watched;

describe.runIf(hasGpu)('on gpu', () => {
  beforeEach(async () => void (watched = await useWatchedDevice()));

  test('a loss during a call rejects it, leaves its arrays whole, and the next call gets a new device', async () => {
    const kernel = new Increment(counting(100));
    loseAfter(watched, 0);
    await expect(kernel.execute(100, GPU)).rejects.toMatchObject({ code: 'device-lost' });
    expect(kernel.data).toEqual(counting(100));
    await kernel.execute(100, GPU);
    expect(firstWrong(kernel.data, (i) => i + 1)).toBe(-1);
  });

  test('a loss that makes the error scopes reject, as in Chromium, is still a loss', async () => {
    const kernel = new Increment(counting(100));
    await kernel.execute(100, GPU);
    loseAfter(watched, 0);
    const pop = watched.device.popErrorScope.bind(watched.device);
    watched.device.popErrorScope = () => pop().then(() => Promise.reject(new Error('Instance dropped')));
    await expect(kernel.execute(100, GPU)).rejects.toMatchObject({ code: 'device-lost' });
  });

  test('a loss during a call that reads nothing back rejects it too', async () => {
    const kernel = new Increment(put(counting(100)));
    loseAfter(watched, 0);
    await expect(kernel.execute(100, GPU)).rejects.toMatchObject({ code: 'device-lost' });
    expect(await get(kernel.data)).toEqual(counting(100));
  });

  test('data that lived only on the device is named, never stale, until it is replaced', async () => {
    const [data, kept] = [put(counting(100)), put(counting(100))];
    await new Flip(kept, data).execute(100, GPU);
    await new Increment(data).execute(100, GPU);
    watched.device.destroy();
    await watched.device.lost;
    const lost = { code: 'device-lost', array: 'data' };
    await expect(get(data)).rejects.toMatchObject(lost);
    await expect(new Increment(data).execute(100, GPU)).rejects.toMatchObject(lost);
    await expect(new Increment(data).execute(100, { backend: 'js' })).rejects.toMatchObject(lost);
    await expect(new Flip(kept, data).execute(99, GPU)).rejects.toMatchObject({ code: 'device-lost' });
    await new Flip(kept, data).execute(100, GPU);
    expect(firstWrong(await get(data), (i) => ~i)).toBe(-1);
  });

  test('a WebGPU error rejects the call, and never comes back as zeros', async () => {
    const kernel = new Flip(counting(100), new Int32Array(100).fill(7));
    const { device } = watched;
    const createBindGroup = device.createBindGroup.bind(device);
    device.createBindGroup = (descriptor) => createBindGroup({ ...descriptor, entries: [] });
    await expect(kernel.execute(100, GPU)).rejects.toThrow(/WebGPU refused/);
    expect(new Set(kernel.to)).toEqual(new Set([7]));
  });
});

describe.runIf(hasGpu)('under auto', () => {
  const failed = /ran again after gpu failed/i;

  beforeEach(async () => {
    // Whatever the adapter's speed, the choice takes it while it can.
    const decide = (quotes) => ({
      quote: quotes.find(({ processor }) => processor === 'gpu') ?? quotes[0],
      isTrial: true,
    });
    vi.spyOn(Policy.prototype, 'decide').mockImplementation(decide);
    watched = await useWatchedDevice({ asHardware: true });
    expect((await new Increment(counting(4)).execute(4)).backend).toBe('gpu');
  });

  test.each([0, 1, 3])(
    'an in-place kernel is applied exactly once, if %i chunks went before the loss',
    async (chunks) => {
      const kernel = new Increment(counting(4 * MIB));
      loseAfter(watched, chunks);
      expect((await kernel.execute(4 * MIB)).reason).toMatch(failed);
      expect(firstWrong(kernel.data, (i) => i + 1)).toBe(-1);
    },
  );

  test('so is one that is lost between its passes', async () => {
    const kernel = new Increment(counting(100));
    loseAfter(watched, 2);
    expect((await kernel.execute(100, { passes: 100, onProgress() {} })).reason).toMatch(failed);
    expect(firstWrong(kernel.data, (i) => i + 100)).toBe(-1);
  });

  test('so are queued calls on a resident array that the host still has', async () => {
    const kernel = new Increment(put(counting(100)));
    loseAfter(watched, 0);
    const reports = await Promise.all([1, 2, 3].map((by) => Object.assign(kernel, { by }).execute(100)));
    expect(reports[0].reason).toMatch(failed);
    expect(firstWrong(await get(kernel.data), (i) => i + 6)).toBe(-1);
  });

  test('queued calls before and after one that the GPU has no room for each run once', async () => {
    await useWatchedDevice({ asHardware: true, limits: { maxStorageBufferBindingSize: 65536 } });
    const indexes = new Increment(put(counting(4)));
    const [large, out] = [new Increment(put(counting(100_000))), put(new Int32Array(4))];
    await indexes.execute(4);
    await new Gather(put(counting(9)), indexes.data, out).execute(4);
    const gather = new Gather(large.data, indexes.data, out);
    const reports = await Promise.all([large.execute(100_000), gather.execute(4), indexes.execute(4)]);
    expect(reports.map(({ backend }) => backend === 'gpu')).toEqual([true, false, true]);
    expect([...(await get(out)), ...(await get(indexes.data))]).toEqual([2, 3, 4, 5, 2, 3, 4, 5]);
  });

  test('a streamed call is not applied again when a later one of its batch loses the device', async () => {
    watched = await useWatchedDevice({ asHardware: true, limits: { maxStorageBufferBindingSize: 65536 } });
    const [large, small] = [100_000, 4].map((length) => new Increment(put(counting(length))));
    await new Increment(counting(4)).execute(4);
    await large.execute(100_000);
    watched.onSubmit = () => findResident(small.data).newest === 'device' && watched.device.destroy();
    const reports = await Promise.all([large.execute(100_000), small.execute(4)]);
    expect(reports[1].reason).toMatch(failed);
    expect(firstWrong(await get(large.data), (i) => i + 2)).toBe(-1);
    expect(firstWrong(await get(small.data), (i) => i + 1)).toBe(-1);
  });

  test('an operation starts again if its partial results were lost, but not if its input was', async () => {
    const ones = new Float32Array(40_000).fill(1);
    loseAfter(watched, 1);
    expect(await sum(ones)).toBe(40_000);

    watched = await useWatchedDevice({ asHardware: true });
    const kernel = new Increment(put(counting(100)));
    await kernel.execute(100);
    watched.device.destroy();
    await expect(sum(kernel.data)).rejects.toMatchObject({ code: 'device-lost' });
  });

  test('calls on lost data do not count as further losses', async () => {
    const kernel = new Increment(put(counting(100)));
    await kernel.execute(100);
    watched.device.destroy();
    await watched.device.lost;
    for (let call = 0; call < 4; call++) await expect(kernel.execute(100)).rejects.toMatchObject({ array: 'data' });
    expect((await new Increment(counting(4)).execute(4)).reason).not.toMatch(/has failed 3 times/);
  });

  test('a call on data that only the device had rejects with its name', async () => {
    const kernel = new Increment(put(counting(100)));
    await kernel.execute(100, GPU);
    loseAfter(watched, 0);
    await expect(kernel.execute(100)).rejects.toMatchObject({ code: 'device-lost', array: 'data' });
  });

  test('a streamed call is finished exactly once', async () => {
    watched = await useWatchedDevice({ asHardware: true, limits: { maxStorageBufferBindingSize: 65536 } });
    await new Increment(counting(4)).execute(4);
    const kernel = new Increment(counting(100_000));
    loseAfter(watched, 3);
    expect((await kernel.execute(100_000)).reason).toMatch(failed);
    expect(firstWrong(kernel.data, (i) => i + 1)).toBe(-1);
  });

  test('an array that is too large, and cannot be streamed, goes to the CPU', async () => {
    await useWatchedDevice({ asHardware: true, limits: { maxStorageBufferBindingSize: 65536 } });
    const kernel = new Gather(counting(100_000), Int32Array.of(99_999), new Int32Array(1));
    expect((await kernel.execute(1)).backend).not.toBe('gpu');
    expect(kernel.out[0]).toBe(99_999);
  });

  test('a device that gets NaN wrong is avoided', async () => {
    const { device } = await useWatchedDevice({ asHardware: true });
    const createShaderModule = device.createShaderModule.bind(device);
    device.createShaderModule = ({ code }) => createShaderModule({ code: code.replace('a < b', '!(a >= b)') });
    const { backend, reason } = await new Increment(counting(4)).execute(4);
    expect([backend === 'gpu', reason]).toEqual([false, expect.stringContaining('NaN')]);
  });
});
