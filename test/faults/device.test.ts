// The device is a real one, and is really destroyed. Only its claim to be fast hardware is made up.
import { get, gpuBufferOf, put, useDevice } from 'runwide';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { gpuEngine } from '../../packages/runtime/src/engines/gpu/index.js';
import { openWebGpu } from '../../packages/runtime/src/platform/webgpu.js';
import { Churn, churned, Copy, ramp, Step, step } from '../queue/kernels.js';
import { hasGpu } from '../support/index.js';
import { steerTo } from './steering.js';

vi.stubEnv('RUNWIDE_CACHE', 'off');

const SIZE = 2 ** 14;
const ROUNDS = 100;
const [MAP_READ, COPY_DST] = [1, 8];
let device;

const churn = (data = ramp(SIZE)) => new Churn(data, ROUNDS);
const afterCalls = (calls) => ramp(SIZE).map((start) => churned(start, calls * ROUNDS));

/** Destroys the device just after it has been given work for this many times. */
function loseAtSubmit(count = 1) {
  const { queue } = device;
  const submit = queue.submit.bind(queue);
  vi.spyOn(Object.getPrototypeOf(queue), 'submit').mockImplementation((buffers) => {
    submit(buffers);
    if (--count > 0) return;
    vi.mocked(queue.submit).mockRestore();
    device.destroy();
  });
}

describe.runIf(hasGpu)('on a device of the application’s', () => {
  beforeEach(async () => {
    const { gpu } = await openWebGpu();
    device = await (await gpu.requestAdapter()).requestDevice();
    vi.spyOn(gpuEngine, 'facts').mockResolvedValue({ name: 'a fast GPU', software: false, trusted: true });
    await useDevice(device);
    steerTo('gpu', churn(), new Step(ramp(1)));
    await churn().compile();
  });

  afterEach(() => void vi.restoreAllMocks());

  test('a resident array’s buffer holds its current contents, for the application’s own commands', async () => {
    const data = put(ramp(8));
    void new Step(data).execute(8, { backend: 'gpu' });
    void new Step(data).execute(8, { backend: 'js' });
    const { buffer, offset, size, device: used } = await gpuBufferOf(data.subarray(2));
    const readable = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, offset, readable, 0, size);
    device.queue.submit([encoder.finish()]);
    await readable.mapAsync(MAP_READ);
    expect(used).toBe(device);
    expect(new Int32Array(readable.getMappedRange())).toEqual(step(step(ramp(8))).subarray(2));
  });

  test('giving the same device again leaves its buffers as they are', async () => {
    const data = put(ramp(8));
    const { buffer } = await gpuBufferOf(data);
    await useDevice(device);
    expect((await gpuBufferOf(data)).buffer).toBe(buffer);
  });

  test('resident data moves over to the next device', async () => {
    const data = put(ramp(8));
    await new Step(data).execute(8, { backend: 'gpu' });
    await useDevice(await (await (await openWebGpu()).gpu.requestAdapter()).requestDevice());
    device.destroy();
    await new Step(data).execute(8, { backend: 'gpu' });
    expect(await get(data)).toEqual(step(step(ramp(8))));
  });

  test.each([
    ['plain', (array) => array],
    ['resident', put],
  ])('auto survives its loss, applies an in-place kernel once to a %s array, and says so', async (_, keep) => {
    const kernel = churn(keep(ramp(SIZE)));
    loseAtSubmit();
    const report = await kernel.execute(SIZE);
    expect(report.reason).toMatch(/ran again after gpu failed.*lost/);
    expect(await get(kernel.data)).toEqual(afterCalls(1));
  });

  test('auto survives its loss part-way through a large array that is streamed', async () => {
    const kernel = new Step(ramp(2 ** 23));
    await kernel.compile();
    loseAtSubmit(12);
    expect((await kernel.execute(2 ** 23)).reason).toMatch(/ran again after gpu failed/);
    expect(kernel.data.findIndex((value, i) => value !== 31 * i + 1)).toBe(-1);
  });

  test('auto survives its loss during a batch whose data the host still has', async () => {
    await churn(put(ramp(SIZE))).execute(SIZE);
    const kernel = churn(put(ramp(SIZE)));
    loseAtSubmit();
    const reports = await Promise.all([1, 2, 3].map(() => kernel.execute(SIZE)));
    expect(reports[0].reason).toMatch(/ran again after gpu failed/);
    expect(await get(kernel.data)).toEqual(afterCalls(3));
  });

  test('a call that names gpu rejects with its arrays intact, and the next gets a new device', async () => {
    const kernel = churn();
    loseAtSubmit();
    await expect(kernel.execute(SIZE, { backend: 'gpu' })).rejects.toMatchObject({ code: 'device-lost' });
    expect(kernel.data).toEqual(ramp(SIZE));
    await kernel.execute(SIZE, { backend: 'gpu' });
    expect(kernel.data).toEqual(afterCalls(1));
  });

  test.each(['between calls', 'during a call'])(
    'data that was only on a device lost %s is never stale',
    async (when) => {
      const [kernel, kept] = [churn(put(ramp(SIZE))), put(ramp(4))];
      const lost = { code: 'device-lost', array: 'data' };
      await new Copy(kept, new Int32Array(4)).execute(4, { backend: 'gpu' });
      await kernel.execute(SIZE, { backend: 'gpu' });
      if (when === 'between calls') device.destroy();
      else loseAtSubmit();
      for (const backend of ['auto', 'gpu', 'js', 'wasm']) {
        await expect(kernel.execute(SIZE, { backend }), backend).rejects.toMatchObject(lost);
      }
      await expect(get(kernel.data)).rejects.toMatchObject(lost);

      const copy = new Copy(kept, new Int32Array(4));
      await copy.execute(4, { backend: 'gpu' });
      put(kernel.data);
      await kernel.execute(SIZE, { backend: 'gpu' });
      expect([copy.to, await get(kernel.data)]).toEqual([ramp(4), afterCalls(1)]);
    },
  );

  test('an array too large for a binding, which cannot be streamed, sends auto to the CPU', async () => {
    const limit = device.limits.maxStorageBufferBindingSize;
    class Scatter extends Copy {
      override run() {
        const i = this.getGlobalId();
        let at = this.from[i];
        for (let k = 0; k < 200; k++) at = Math.max(at, k - 200);
        this.to[at] += 1;
      }
    }
    const to = new Int32Array(limit / 4 + 1);
    const kernel = new Scatter(ramp(SIZE).fill(to.length - 1, 0, 1), to);
    const message = expect.stringMatching(`${to.byteLength}|${to.byteLength + 12}`);
    await expect(kernel.execute(SIZE, { backend: 'gpu' })).rejects.toMatchObject({ code: 'out-of-memory', message });
    const report = await kernel.execute(SIZE);
    expect(report.reason).toMatch(String(limit));
    expect([report.backend === 'gpu', to[0], to[1], to.at(-1)]).toEqual([false, 0, 1, 1]);
  });
});
