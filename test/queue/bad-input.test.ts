import { alloc, get, gpuBufferOf, Kernel, KernelError, localArray, put, Range, release, useDevice } from 'runwide';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { backends } from '../support/index.js';
import { Add, ramp, Step } from './kernels.js';

async function expectRefusal(work, code, culprit) {
  const error = await (async () => work())().then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(KernelError);
  expect(error.code).toBe(code);
  expect(error.message).toMatch(culprit);
}

function add() {
  return new Add(Float32Array.of(1, 2), Float32Array.of(3, 4), Float32Array.of(9, 9));
}

afterEach(() => void vi.unstubAllEnvs());

describe.each([...backends, 'auto'])('on %s', (backend) => {
  async function expectUntouched(kernel, range, options, code, culprit) {
    const { sum } = kernel;
    await expectRefusal(() => kernel.execute(range, { backend, ...options }), code, culprit);
    expect([...sum]).toEqual([9, 9]);
  }

  test.each([
    [-1, /size.*-1/],
    [1.5, /1\.5/],
    [NaN, /NaN/],
    [Infinity, /Infinity/],
    [2 ** 31, /2147483647/],
    ['2', /"2"/],
    [undefined, /undefined/],
    [[], /one to three/],
    [[1, 1, 1, 1], /one to three/],
    [[2, -1], /height.*-1/],
    [[2 ** 20, 2 ** 20], /past the limit/],
  ])('the range %s is refused', (range, culprit) => expectUntouched(add(), range, {}, 'bad-range', culprit));

  test.each([
    [undefined, /`b` must be a Float32Array, not undefined/],
    [null, /`b`.*null/],
    [new Int32Array(2), /`b`.*an Int32Array/],
    [[3, 4], /`b`.*an Array/],
    [new DataView(new ArrayBuffer(8)), /`b`.*DataView/],
  ])('the field value %s is refused', (b, culprit) =>
    expectUntouched(Object.assign(add(), { b }), 2, {}, 'bad-field', culprit),
  );

  test('a detached array is refused, also after a call that used it', async () => {
    const kernel = add();
    await kernel.execute(2, { backend });
    kernel.sum.fill(9);
    structuredClone(kernel.a.buffer, { transfer: [kernel.a.buffer] });
    await expectUntouched(kernel, 2, {}, 'bad-field', /`a` is detached/);
  });

  test('an array that is detached while its call waits is refused', async () => {
    const kernel = add();
    const earlier = get(put(ramp(4)));
    const refusal = expectUntouched(kernel, 2, {}, 'bad-field', /`b` is detached/);
    structuredClone(kernel.b.buffer, { transfer: [kernel.b.buffer] });
    await Promise.all([earlier, refusal]);
  });

  test('so is a resident one, whose call would have joined a batch', async () => {
    const kernel = add();
    for (const array of [kernel.a, kernel.b, kernel.sum]) put(array);
    const earlier = get(put(ramp(4)));
    const refusal = expectRefusal(() => kernel.execute(2, { backend }), 'bad-field', /`b` is detached/);
    structuredClone(kernel.b.buffer, { transfer: [kernel.b.buffer] });
    await Promise.all([earlier, refusal]);
  });

  test.each([
    [{ backend: 'cuda' }, /"backend".*"cuda"/],
    [{ pases: 2 }, /"pases" is unknown/],
    [{ passes: -1 }, /"passes".*-1/],
    [{ passes: 0.5 }, /"passes".*0\.5/],
    [{ seed: 'x' }, /"seed"/],
    [{ signal: {} }, /"signal"/],
    [{ onProgress: 1 }, /"onProgress"/],
    [{ swap: [new Float32Array(2), new Float32Array(3)] }, /"swap".*of 2.*of 3/],
    [{ swap: [new Float32Array(2), new Float32Array(2)] }, /two arrays that Add uses/],
  ])('the options %j are refused', (options, culprit) => expectUntouched(add(), 2, options, 'bad-option', culprit));

  test('a disposed kernel finishes its queued calls and refuses new ones', async () => {
    const kernel = new Step(Int32Array.of(1));
    const queued = [kernel.execute(1, { backend }), kernel.execute(1, { backend })];
    kernel[Symbol.dispose]();
    kernel.dispose();
    await Promise.all(queued);
    await expectRefusal(() => kernel.execute(1, { backend }), 'disposed', /Step/);
    await expectRefusal(() => kernel.explain(1), 'disposed', /Step/);
    await expectRefusal(() => kernel.compile({ backend }), 'disposed', /Step/);
    expect(kernel.data[0]).toBe(32 * 31 + 1);
  });

  test('a kernel with groups needs whole ones, and is told the size to use', async () => {
    class Shared extends Kernel {
      cells = localArray(Float32Array, 4);
      sum = Float32Array.of(9, 9);
      run() {
        this.cells[this.getLocalId()] = 1;
        this.localBarrier();
        this.sum[0] = this.cells[0];
      }
    }
    await expectUntouched(new Shared(), Range.create(10, 4), {}, 'bad-range', /Use 12/);
    await expectUntouched(new Shared(), 8, {}, 'bad-range', /must give a local size/);
  });
});

test('an array that 32 bits cannot index is refused', () => {
  // Only its length is looked at, so it needs no memory.
  const b = Object.defineProperty(new Float32Array(2), 'length', { value: 2 ** 31 });
  return expectRefusal(() => Object.assign(add(), { b }).execute(2), 'bad-field', /`b` has more than/);
});

test('a scalar of the wrong type is refused', () =>
  expectRefusal(() => new Step(ramp(1), '1').execute(1), 'bad-field', /`salt` must be a number, not "1"/));

test('an unknown RUNWIDE_BACKEND is named', () => {
  vi.stubEnv('RUNWIDE_BACKEND', 'metal');
  return expectRefusal(() => add().execute(2), 'bad-option', /RUNWIDE_BACKEND.*"metal"/);
});

test('a descriptor from a newer compiler is refused', async () => {
  const key = 'runwide.descriptor';
  const descriptor = { ...Add[key](), version: 99 };
  const Future = Object.defineProperty(function () {}, key, { value: () => descriptor });
  const kernel = Object.defineProperty(add(), 'constructor', { value: Future });
  await expectRefusal(() => kernel.execute(2), 'bad-descriptor', /Add.*newer compiler.*99/);
  expect([...kernel.sum]).toEqual([9, 9]);
});

test.each([
  [() => Range.create(8, 0), 'bad-range', /local size.*0/],
  [() => Range.create2D(8, 8, 64, 64), 'bad-range', /1024/],
  [() => put([1, 2]), 'bad-field', /put\(\).*an Array/],
  [() => get(undefined), 'bad-field', /get\(\).*undefined/],
  [() => release(3), 'bad-field', /release\(\).*3/],
  [() => alloc(Array, 3), 'bad-option', /alloc\(\)/],
  [() => alloc(Float32Array, -1), 'bad-option', /-1/],
  [() => alloc(Float32Array, 2 ** 50), 'out-of-memory', /bytes/],
  [() => useDevice({}), 'bad-option', /GPUDevice/],
  [() => gpuBufferOf(new Float32Array(1)), 'bad-field', /put\(\)/],
  [() => add().run(), 'unsupported', /execute\(\)/],
])('%s is refused', expectRefusal);
