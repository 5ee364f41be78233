import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { alloc, get, localArray, put, release } from 'runwide';
import { describe, expect, test, vi } from 'vitest';
import { heap } from '../../packages/runtime/src/memory/heap.js';
import { Copy, ramp, Step, step } from '../queue/kernels.js';
import { backends, hasGpu } from '../support/index.js';

const copiesOf = ({ profile }, name) => profile.filter(({ label }) => label === name).map(({ type }) => type);

describe.each(backends)('on %s', (backend) => {
  const run = (kernel, size) => kernel.execute(size, { backend });

  test('a kernel works on the runtime’s copy until get', async () => {
    const data = put(ramp(4));
    await run(new Step(data), 4);
    expect(data).toEqual(ramp(4));
    expect(await get(data)).toEqual(step(ramp(4)));
  });

  test('put and get on a view move only that part', async () => {
    const data = put(ramp(6));
    await run(new Step(data), 6);
    put(data.fill(7, 1, 3).subarray(1, 3));
    await get(data.subarray(2, 4));
    expect([...data]).toEqual([0, 7, 7, 94, 4, 5]);
    expect([...(await get(data))]).toEqual([1, 7, 7, 94, 125, 156]);
  });

  test('an odd part of a byte array can be sent and fetched', async () => {
    const words = put(new Int32Array(2));
    const bytes = new Uint8Array(words.buffer);
    await run(new Step(words, 0x04030201), 2);
    put(bytes.fill(9, 1, 2).subarray(1, 2));
    await get(bytes.subarray(1, 6));
    expect([...bytes]).toEqual([0, 9, 3, 4, 1, 2, 0, 0]);
  });

  test('a put that overlaps resident parts joins them, and keeps their results', async () => {
    const data = ramp(6);
    await run(new Step(put(data.subarray(0, 2))), 2);
    await run(new Step(put(data.subarray(4))), 2);
    await expect(run(new Step(data), 6)).rejects.toMatchObject({ code: 'bad-field', array: 'data' });
    put(data.subarray(1, 5));
    expect([...(await get(data))]).toEqual([1, 1, 2, 3, 4, 156]);
  });

  test('release reads nothing back, and the array is plain again', async () => {
    const data = put(ramp(2));
    await run(new Step(data), 2);
    release(data);
    await run(new Step(data, 5), 2);
    expect([...data]).toEqual([5, 36]);
  });

  test('a put after a call that is not awaited takes that call’s results', async () => {
    const data = ramp(2);
    const call = run(new Step(data), 2);
    put(data);
    await call;
    expect(await get(data)).toEqual(step(ramp(2)));
  });

  test('an array from alloc starts as zeros and works like any other', async () => {
    release(alloc(Int32Array, 100).fill(5));
    const data = alloc(Int32Array, 100);
    expect(data).toEqual(new Int32Array(100));
    await run(new Copy(ramp(100), data), 100);
    await run(new Step(put(data)), 100);
    expect(await get(data)).toEqual(step(ramp(100)));
    release(data);
  });

  test('the runtime’s copy is freed when its array is collected', async () => {
    setFlagsFromString('--expose-gc');
    const collect = runInNewContext('gc');
    const size = 2 ** 20;
    await run(new Step(put(new Int32Array(size))), 4);
    const held = heap().usedBytes;
    await vi.waitFor(
      () => {
        collect();
        expect(heap().usedBytes).toBeLessThanOrEqual(held - 4 * size);
      },
      { timeout: 10_000 },
    );
  });
});

test.runIf(hasGpu)('resident data moves only when the processor changes', async () => {
  const kernel = new Step(put(ramp(4)));
  const moves = [];
  for (const backend of ['gpu', 'gpu', 'js', 'wasm', 'gpu'])
    moves.push(copiesOf(await kernel.execute(4, { backend }), 'data'));
  expect(moves).toEqual([['upload'], [], ['download'], [], ['upload']]);
});

test('debug finds a forgotten put, and has no false alarm after a get', async () => {
  const data = put(ramp(4));
  const kernel = new Step(data);
  await kernel.execute(4, { backend: 'debug' });
  await get(data);
  await kernel.execute(4, { backend: 'debug' });
  data[2] = -1;
  await expect(kernel.execute(4, { backend: 'debug' })).rejects.toMatchObject({
    code: 'bad-field',
    array: 'data',
    index: 2,
  });
  put(data);
  await kernel.execute(4, { backend: 'debug' });
});

test('debug does not take the results of a call before a put for a change of the host’s', async () => {
  const kernel = new Step(ramp(4));
  const earlier = kernel.execute(4, { backend: 'wasm' });
  put(kernel.data);
  await Promise.all([earlier, kernel.execute(4, { backend: 'debug' })]);
  await kernel.execute(4, { backend: 'debug' });
  expect(await get(kernel.data)).toEqual(step(step(step(ramp(4)))));
});

test('an array from alloc is refused once it is freed, as its memory may be another’s', async () => {
  const kernel = new Step(alloc(Int32Array, 4));
  const earlier = kernel.execute(4, { backend: 'wasm' });
  release(kernel.data);
  await earlier;
  await expect(kernel.execute(4)).rejects.toMatchObject({ code: 'bad-field', array: 'data' });
  expect(() => put(kernel.data)).toThrow(/release\(\) has freed/);
  release(kernel.data);
});

test.each([alloc, localArray])('%o refuses a bad type or length', (make) => {
  expect(() => make(Array, 4)).toThrow(/takes a type such as Float32Array/);
  for (const length of [-1, 2.5, undefined]) expect(() => make(Int32Array, length)).toThrow(`not ${length}.`);
});
