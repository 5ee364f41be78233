import fc from 'fast-check';
import { adopt, get, gpuBufferOf, Kernel, put, release, type Backend } from 'runwide';
import { beforeAll, describe, expect, test } from 'vitest';
import { backends, hasGpu } from '../support/backends.js';
import { counting, GPU, useWatchedDevice, type Watched } from './device.js';

const [MAP_READ, COPY_SRC, COPY_DST, VERTEX, STORAGE] = [0x1, 0x4, 0x8, 0x20, 0x80];
const USAGE = STORAGE | COPY_SRC | COPY_DST;

class Step extends Kernel {
  constructor(readonly data: Int32Array) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.data[i] = (3 * this.data[i] + i) & 0xffff;
  }
}

class AddTable extends Kernel {
  readonly table = Int32Array.of(10, 20);

  constructor(readonly data: Int32Array) {
    super();
  }

  run() {
    this.data[this.getGlobalId()] += this.table[this.getGlobalId() & 1];
  }
}

const step = (data: Int32Array) => data.map((value, i) => (3 * value + i) & 0xffff);

let watched: Watched;

function bufferOf(contents: Int32Array, usage = USAGE) {
  const buffer = watched.device.createBuffer({ size: contents.byteLength, usage });
  watched.device.queue.writeBuffer(buffer, 0, contents);
  return buffer;
}

/** Reads as a renderer would: with commands that are submitted at once. */
async function read(buffer: GPUBuffer, size = buffer.size) {
  const { device } = watched;
  const staging = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(MAP_READ);
  return new Int32Array(staging.getMappedRange().slice(0));
}

/** Whether a promise settles without a turn of the event loop, in which a canvas's texture would expire. */
async function settlesInThisTask(promise: Promise<unknown>) {
  let isSettled = false;
  void promise.then(() => (isSettled = true));
  for (let tick = 0; tick < 1000 && !isSettled; tick++) await undefined;
  return isSettled;
}

describe.runIf(hasGpu)('gpuBufferOf', () => {
  beforeAll(async () => void (watched = await useWatchedDevice()));

  test.each([
    ['resident arrays alone', Step, step],
    ['a plain array too', AddTable, (data: Int32Array) => data.map((value, i) => value + (i & 1 ? 20 : 10))],
  ])('resolves when a call on %s is submitted, and later commands see its results', async (_, Class, apply) => {
    const data = put(counting(5000));
    const kernel = new Class(data);
    await kernel.execute(5000, GPU);
    await kernel.execute(5000, GPU);
    let hasEnded = false;
    const call = kernel.execute(5000, GPU).then(() => (hasEnded = true));
    expect(await settlesInThisTask(gpuBufferOf(data))).toBe(true);
    const { buffer, size } = await gpuBufferOf(data);
    expect(hasEnded).toBe(false);
    expect(await read(buffer, size)).toEqual(apply(apply(apply(counting(5000)))));
    await call;
  });

  test('waits for every earlier call, and for no later one', async () => {
    const options = fc.record({ backend: fc.constantFrom(...backends), passes: fc.integer({ min: 1, max: 3 }) });
    const property = fc.asyncProperty(fc.array(options, { maxLength: 4 }), async (calls) => {
      const data = put(counting(2000));
      let want = counting(2000);
      for (const each of calls) {
        void new Step(data).execute(2000, each);
        for (let pass = 0; pass < each.passes; pass++) want = step(want);
      }
      const { buffer, size } = await gpuBufferOf(data);
      const seen = read(buffer, size);
      await new Step(data).execute(2000, GPU);
      expect(await seen).toEqual(want);
      release(data);
    });
    await fc.assert(property, { seed: 19, numRuns: 20 });
  });

  test('does not wait for the upload of what the CPU has written', async () => {
    const data = put(counting(5000));
    await gpuBufferOf(data);
    await new Step(data).execute(5000, { backend: 'js' });
    await new Promise((resolve) => setTimeout(resolve));
    expect(await settlesInThisTask(gpuBufferOf(data))).toBe(true);
    expect(await read((await gpuBufferOf(data)).buffer, 20_000)).toEqual(step(counting(5000)));
  });
});

describe.runIf(hasGpu)('adopt', () => {
  beforeAll(async () => void (watched = await useWatchedDevice()));

  test.each([...backends, 'auto'] as Backend[])('on %s, a call reads and writes the very buffer', async (backend) => {
    const buffer = bufferOf(counting(7), USAGE | VERTEX);
    const data = adopt(buffer, Int32Array);
    await new Step(data).execute(7, { backend });
    expect(await read(buffer)).toEqual(step(counting(7)));

    watched.device.queue.writeBuffer(buffer, 0, counting(7).reverse());
    const { profile } = await new Step(data).execute(7, { backend });
    expect(await read(buffer)).toEqual(step(counting(7).reverse()));
    if (backend === 'gpu') expect(profile.filter(({ bytes }) => bytes)).toEqual([]);
    expect((await gpuBufferOf(data)).buffer).toBe(buffer);
  });

  test('optimised code reaches the last element of a buffer that ends inside a vector', async () => {
    const length = 2 ** 21 + 3;
    const buffer = bufferOf(counting(length));
    await new Step(adopt(buffer, Int32Array)).execute(length, GPU);
    expect((await read(buffer)).subarray(-9)).toEqual(step(counting(length)).subarray(-9));
  });

  test('put and get reach the buffer, and release leaves it to the application', async () => {
    const buffer = bufferOf(counting(6));
    const data = adopt(buffer, Int32Array);
    expect(await get(data)).toEqual(counting(6));
    put(data.fill(4));
    put(data.subarray(2, 3).fill(9));
    expect(await read(buffer)).toEqual(Int32Array.of(4, 4, 9, 4, 4, 4));
    release(data);
    await new Step(data.fill(0)).execute(6, GPU);
    expect(await get(adopt(buffer, Int32Array))).toEqual(Int32Array.of(4, 4, 9, 4, 4, 4));
  });

  test('its contents move on to another device, as an ordinary resident array', async () => {
    const data = adopt(bufferOf(counting(7)), Int32Array);
    watched = await useWatchedDevice();
    await new Step(data).execute(7, GPU);
    expect(await get(data)).toEqual(step(counting(7)));
  });

  test('says what is wrong with a buffer', () => {
    const { device } = watched;
    const twice = bufferOf(counting(4));
    const held = adopt(twice, Int32Array);
    const refusals: [unknown, RegExp][] = [
      [counting(4), /takes a GPUBuffer, not an Int32Array/],
      [device.createBuffer({ size: 16, usage: VERTEX | COPY_DST }), /lacks STORAGE and COPY_SRC/],
      [device.createBuffer({ size: 12, usage: USAGE }), /multiple of 8 bytes, not 12/],
      [device.createBuffer({ size: 16, usage: USAGE, mappedAtCreation: true }), /unmap\(\)/],
      [twice, /already holds a resident array/],
    ];
    for (const [buffer, message] of refusals) expect(() => adopt(buffer as GPUBuffer, Float64Array)).toThrow(message);
    release(held);
  });
});
