import { beforeEach, describe, expect, test, vi } from 'vitest';
import { Replay } from '../../packages/runtime/src/engines/gpu/submits/replay.js';
import { hasGpu } from '../support/index.js';
import { counting, firstWrong, GPU, loseAfter, useWatchedDevice, type Watched } from './device.js';
import { Flip, Gather, Increment } from './kernels.js';

const run = vi.spyOn(Replay.prototype, 'run');
const replays = () => run.mock.results.filter(({ value }) => value).length;
let watched: Watched;

async function repeated<K extends Increment | Gather>(kernel: K, range: number) {
  for (let i = 0; i < 3; i++) await kernel.execute(range, GPU);
  expect(replays()).toBe(1);
  return kernel;
}

// It comes first, since it needs the runtime's own device: an application's has no immediates.
test.runIf(hasGpu)('a call that is replayed sees new elements, and neither misses nor inherits a fault', async () => {
  const [kernel, other] = [0, 1].map(() => new Gather(counting(10), counting(10), new Int32Array(10)));
  other.index[0] = -1;
  const fault = { code: 'out-of-bounds' };
  for (let call = 0; call < 20; call++) {
    if (call % 7 === 6) await expect(other.execute(10, GPU)).rejects.toMatchObject(fault);
    kernel.index[4] = call % 5 === 4 ? 10 : call % 10;
    if (call % 5 === 4) await expect(kernel.execute(10, GPU)).rejects.toMatchObject({ ...fault, item: [4] });
    else await kernel.execute(10, GPU).then(() => expect(kernel.out[4]).toBe(call % 10));
  }
  expect(replays()).toBeGreaterThan(10);
});

describe.runIf(hasGpu)('a light call that repeats', () => {
  beforeEach(async () => {
    watched = await useWatchedDevice();
    run.mockClear();
  });

  test('sees changed elements, fields and ranges, with other kernels in between', async () => {
    const kernel = await repeated(new Increment(new Uint8Array(104).subarray(1, 102)), 101);
    const want = Uint8Array.from(kernel.data);
    for (let call = 0; call < 40; call++) {
      const range = call < 30 ? 101 : 50;
      kernel.data[call] = want[call] = 7 * call;
      kernel.by = 1 + (call >> 3);
      if (call % 3 === 0) await new Flip(counting(20), counting(20)).execute(20, GPU);
      await kernel.execute(range, GPU);
      for (let i = 0; i < range; i++) want[i] += kernel.by;
      expect([...kernel.data]).toEqual([...want]);
    }
    expect(replays()).toBeGreaterThan(20);
  });

  test('has the steps of any other call', async () => {
    const kernel = new Increment(counting(100));
    const steps = async () =>
      (await kernel.execute(100, GPU)).profile.map(({ type, label, bytes }) => ({ type, label, bytes }));
    await steps();
    expect(await steps()).toEqual(await steps());
    expect(replays()).toBe(1);
  });

  test('reports a fault, and then runs again', async () => {
    const kernel = await repeated(new Gather(counting(10), counting(10), new Int32Array(10)), 10);
    kernel.index[4] = 10;
    await expect(kernel.execute(10, GPU)).rejects.toMatchObject({ code: 'out-of-bounds', item: [4] });
    kernel.index[4] = 9;
    await kernel.execute(10, GPU);
    expect(kernel.out[4]).toBe(9);
  });

  test('survives a loss, and outlives the buffers that it had', async () => {
    const kernel = await repeated(new Increment(counting(100)), 100);
    const other = new Increment(counting(100));
    await other.execute(100, GPU);
    other.dispose();
    for (let i = 0; i < 2; i++) await kernel.execute(100, GPU);
    loseAfter(watched, 0);
    await expect(kernel.execute(100, GPU)).rejects.toMatchObject({ code: 'device-lost' });
    await kernel.execute(100, GPU);
    expect(firstWrong(kernel.data, (i) => i + 6)).toBe(-1);
  });
});
