// No call may lose the host's data, write into another array, or build on input that was never made.
import { alloc, get, Kernel, put, release } from 'runwide';
import { add, axpy } from 'runwide/ops';
import { describe, expect, test } from 'vitest';
import { copyBack } from '../../packages/runtime/src/memory/baseline.js';
import { Churn, Copy, ramp, Step, step } from '../queue/kernels.js';
import { backends, randomIntegers } from '../support/index.js';

class Strided extends Kernel {
  constructor(readonly out: Int32Array | Uint8Array | Float64Array) {
    super();
  }

  run() {
    this.out[2 * this.getGlobalId()] = 7;
  }
}

class SumRows extends Kernel {
  out = new Int32Array(2);

  constructor(readonly rows: Int32Array[]) {
    super();
  }

  run() {
    this.out[this.getGlobalId()] = this.rows[this.getGlobalId()][0];
  }
}

const transfer = ({ buffer }) => structuredClone(buffer, { transfer: [buffer] });
const codesOf = async (calls) => (await Promise.allSettled(calls)).map(({ reason }) => reason?.code ?? reason?.name);

describe.each([...backends, 'auto'])('on %s', (backend) => {
  const options = { backend };

  test('every view of a released alloc array is refused, even once its memory is reused', async () => {
    const freed = alloc(Int32Array, 8);
    const views = [freed.subarray(2), new Int32Array(freed.buffer, freed.byteOffset, 4)];
    const kernel = new Step(views[0]);
    await kernel.execute(4, options);
    release(freed);
    await get(ramp(1));
    const other = alloc(Int32Array, 8);
    expect(other.byteOffset).toBe(freed.byteOffset);
    for (const each of [kernel, new Step(views[1]), new SumRows(views)]) {
      await expect(each.execute(2, options)).rejects.toThrow(/release\(\) has freed it/);
    }
    expect(() => put(views[0])).toThrow(/freed/);
    await expect(add(views[1], 1, options)).rejects.toThrow(/freed/);
    await new Step(other.subarray(4)).execute(4, options);
    expect([...other]).toEqual([0, 0, 0, 0, 1, 1, 1, 1]);
    release(other);
  });

  test('a view of the whole buffer of an alloc array is refused', async () => {
    const array = alloc(Int32Array, 8);
    await expect(new Step(new Int32Array(array.buffer)).execute(8, options)).rejects.toThrow(/reaches outside/);
    release(array);
  });

  test.each([
    ['bad-range', (a, b) => new Copy(a, b).execute(4.5, options)],
    ['bad-field', (_, b) => new Copy(undefined, b).execute(4, options)],
    ['bad-option', (a, b) => new Copy(a, b).execute(4, { passes: -1 })],
    ['disposed', (a, b, kernel = new Copy(a, b)) => (kernel.dispose(), kernel.execute(4, options))],
    ['bad-field', (a, b) => add(a, ramp(3), { ...options, out: b })],
    ['bad-option', (a, b) => add(a, a, { out: b, backend: 'tpu' })],
    ['bad-field', (a, b) => axpy(2, a, b, options)],
  ])('calls that depend on one refused with %s fail with it, and no others', async (code, refused) => {
    const [a, b, c, d, e] = [ramp(4), ramp(4), ramp(4).fill(9), ramp(4).fill(9), ramp(4).fill(9)];
    const copy = (from, to) => new Copy(from, to).execute(4, options);
    expect(await codesOf([refused(a, b), copy(b, c), copy(c, d), copy(a, e)])).toEqual([code, code, code, undefined]);
    expect([c[0], d[0], e[0]]).toEqual([9, 9, 0]);
    await refused(a, b).catch(() => copy(b, c));
    expect(c).toEqual(b);
  });

  test.each([0, 1, 2, 4, 8])('an array transferred %i turns into a call gives a result or bad-field', async (turns) => {
    const size = 2 ** 19;
    const [from, to] = [ramp(size + 64).subarray(64), new Int32Array(size)];
    const bystander = put(ramp(64));
    const outcome = new Copy(from, to).execute(size, options).catch((error) => error);
    for (let turn = 0; turn < turns; turn++) await new Promise((resolve) => setImmediate(resolve));
    transfer(from);
    const { code, array } = await outcome;
    if (code) expect([code, array]).toEqual(['bad-field', 'from']);
    else expect(to.every((value, i) => value === i + 64)).toBe(true);
    expect(await get(bystander)).toEqual(ramp(64));
  });

  test('an array transferred while its kernel compiles spoils no later call', async () => {
    const size = 2 ** 19 + 4;
    const [from, to] = [ramp(size), new Int32Array(size)];
    const first = new Copy(from, to).execute(size, options).catch(() => {});
    transfer(from);
    await first;
    const next = new Copy(ramp(size), new Int32Array(size));
    await next.execute(size, options);
    expect(next.to.every((value, i) => value === i)).toBe(true);
  });

  test('an array transferred between slices of a call fails it', async () => {
    const kernel = new Churn(ramp(2 ** 12), 2000);
    let isFirst = true;
    const onProgress = () => isFirst && ((isFirst = false), transfer(kernel.data));
    await expect(kernel.execute(2 ** 12, { ...options, passes: 400, onProgress })).rejects.toMatchObject({
      code: 'bad-field',
      array: 'data',
    });
  });

  test('a row that is transferred while its call waits fails it', async () => {
    const rows = [ramp(2), ramp(2)];
    const call = new SumRows(rows).execute(2, options);
    transfer(rows[1]);
    await expect(call).rejects.toMatchObject({ code: 'bad-field', array: 'rows[1]' });
  });

  test.each([
    [Int32Array, 64],
    [Uint8Array, 65],
    [Float64Array, 64],
    [Int32Array, 2 ** 21],
  ])('the host keeps its changes to elements that the kernel leaves alone (%o, %i)', async (Type, items) => {
    const kernel = new Strided(new Type(2 * items));
    const { out } = kernel;
    const places = [1, 3, items + 1 - (items % 2), 2 * items - 3];
    for (let round = 0; round < 3; round++) {
      let [isOver, changes] = [false, 0];
      const call = kernel.execute(items, options).finally(() => (isOver = true));
      for (out.fill(0, 1, 2); !isOver; changes++) {
        if (changes > 0) expect(places.map((i) => out[i])).toEqual(places.map(() => changes % 200));
        for (const i of places) out[i] = (changes + 1) % 200;
        await (changes < 20 ? undefined : new Promise((resolve) => setImmediate(resolve)));
      }
      await call;
      expect(places.map((i) => out[i])).toEqual(places.map(() => changes % 200));
      expect(out.every((value, i) => i % 2 === 1 || value === 7)).toBe(true);
    }
  });

  test('release refuses part of a resident array, and loses nothing', async () => {
    const data = put(ramp(8));
    await new Step(data).execute(8, options);
    expect(() => release(data.subarray(2, 4))).toThrow(/part of a resident array/);
    expect(await get(data)).toEqual(step(ramp(8)));
    release(new Uint8Array(data.buffer));
  });
});

test.each([1, 2, 4, 8])('copying back elements of %i bytes takes the changes of both sides', (elementBytes) => {
  for (let seed = 0; seed < 20; seed++) {
    const [owners, bytes] = [
      randomIntegers(16, seed, 0, 3),
      Uint8Array.from(randomIntegers(16 * elementBytes, seed, 0, 99)),
    ];
    const changed = (by) =>
      bytes.map((byte, i) => byte + (by(owners[Math.floor(i / elementBytes)], i % elementBytes) ?? 0));
    const byKernel = (owner, byte) => (owner >= 2 ? Number(byte === 0) : undefined);
    const host = changed((owner) => (owner % 2 === 1 ? 100 : 0));
    copyBack(host, changed(byKernel), { bytes, elementBytes });
    expect(host).toEqual(changed((owner, byte) => byKernel(owner, byte) ?? 100 * owner));
  }
});

test('an aborted call that is still queued rejects at once, and so do those that depend on it', async () => {
  const [long, queued] = [new AbortController(), new AbortController()];
  const [a, b, c] = [ramp(4), ramp(4).fill(9), ramp(4).fill(9)];
  const running = new Churn(ramp(4096), 1000).execute(4096, { backend: 'js', passes: 1e6, signal: long.signal });
  const calls = [new Copy(a, b).execute(4, { signal: queued.signal }), new Copy(b, c).execute(4)];
  queued.abort();
  const restarted = new Step(b).execute(4);
  await expect(calls[0]).rejects.toMatchObject({ name: 'AbortError' });
  long.abort();
  const outcomes = await Promise.allSettled([running, calls[1], restarted]);
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'fulfilled']);
  expect([b, c]).toEqual([step(ramp(4).fill(9)), ramp(4).fill(9)]);
});
