import * as ops from 'runwide/ops';
import { describe, expect, test } from 'vitest';
import { choices } from './support.js';

const doubles = (...values) => Float64Array.from(values);
const matrix = (rows, columns, data) => ({ data, rows, columns });

describe.each(choices)('on %s', (backend) => {
  const options = { backend };

  test('a list is read as doubles', async () => {
    const x = Object.freeze([0.1, -0, 2 ** 40 + 1, -3]);
    expect(await ops.multiply(x, [3, 1, 1, 2], options)).toEqual(doubles(0.1 * 3, -0, 2 ** 40 + 1, -6));
    expect(await ops.sum([2 ** 40, 1, 0.5], options)).toBe(2 ** 40 + 1.5);
    expect(await ops.argmin(x, options)).toBe(3);
    expect(await ops.scan([1, 2, 0.5], options)).toEqual(doubles(1, 3, 3.5));
    expect(await ops.compact(x, [1, 0, 0, 1], options)).toEqual(doubles(0.1, -3));
    expect(await ops.histogram([0, 1.5, 1], 2, options)).toEqual(Uint32Array.of(1, 2));
  });

  test('calls that write a list take effect in order, awaited or not', async () => {
    const y = new Array(3);
    void ops.fill(y, 1, options);
    void ops.axpy(0.1, [1, 2, 3], y, options);
    const total = ops.sum(y, options);
    expect(await ops.add(y, y, { out: y, backend })).toBe(y);
    expect(y).toEqual([2.2, 2.4, 2.6]);
    expect(await total).toBeCloseTo(3.6, 14);
  });

  test('floats of both widths meet as doubles', async () => {
    const [singles, wide] = [Float32Array.of(0.1, 3), doubles(2 ** 30 + 1, 0.5)];
    const product = singles[0] * wide[0] + 1.5;
    expect(await ops.dot(singles, wide, options)).toBe(product);
    expect(await ops.gemv(matrix(1, 2, singles), wide, options)).toEqual(doubles(product));
    expect(await ops.gemm(matrix(1, 2, singles), matrix(2, 1, [...wide]), options)).toEqual(
      matrix(1, 1, doubles(product)),
    );
    expect(await ops.axpy(0.3, singles, wide.slice(), options)).toEqual(wide.map((y, i) => y + 0.3 * singles[i]));
    const out = matrix(1, 1, [1]);
    await ops.gemm(matrix(1, 2, singles), matrix(2, 1, singles), { out, beta: 1, backend });
    expect(out.data).toEqual([singles[0] * singles[0] + 9 + 1]);
  });
});

test('the other operations take lists too', async () => {
  const [keys, values] = [
    [3, -1.5, 2],
    [0, 1, 2],
  ];
  expect(await ops.topK(keys, 1)).toEqual({ values: doubles(3), indexes: Int32Array.of(0) });
  expect(await ops.sort(keys, { values })).toBe(keys);
  expect([keys, values]).toEqual([
    [-1.5, 2, 3],
    [1, 2, 0],
  ]);
  expect([await ops.min(keys), await ops.max(keys), await ops.nrm2([3, 4]), await ops.sum([])]).toEqual([
    -1.5, 3, 5, 0,
  ]);
  expect(await ops.sum(keys, { out: [0] })).toEqual([3.5]);
  expect(await ops.scal(2, keys)).toEqual([-3, 4, 6]);
  expect(await ops.copy(Int8Array.of(1, 2), new Array(2))).toEqual([1, 2]);
  const out = matrix(2, 2, new Array(4));
  expect((await ops.transpose(matrix(2, 2, Float32Array.of(1, 2, 3, 4)), { out })).data).toEqual([1, 3, 2, 4]);
});

test('a failure leaves a list as it was, and reaches the calls that read it', async () => {
  const y = [1, 2];
  const calls = [ops.scal(2, y, { signal: AbortSignal.abort() }), ops.sum(y)];
  expect((await Promise.allSettled(calls)).map(({ reason }) => reason?.name)).toEqual(['AbortError', 'AbortError']);
  await expect(ops.add(new Array(2), 1, { out: y })).rejects.toThrow('[0]` must be a number, not undefined');
  expect(y).toEqual([1, 2]);
});
