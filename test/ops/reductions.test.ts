import * as ops from 'runwide/ops';
import { describe, expect, test } from 'vitest';
import {
  atOddOffset,
  choices,
  expectClose,
  randomDoubles,
  randomFloats,
  randomIntegers,
  randomOf,
  whileResident,
} from './support.js';

// Around a round of four loads, a tile, and a second level.
const LENGTHS = [1, 255, 1025, 16384, 16385, 40_001];

const total = (x, term = (value, _i) => value) => x.reduce((sum, value, i) => sum + term(value, i), 0);
const least = (x) => x.reduce((a, b) => Math.min(a, b));
const greatest = (x) => x.reduce((a, b) => Math.max(a, b));

describe.each(choices)('on %s', (backend) => {
  test.each(LENGTHS)('sums of %i floats', async (length) => {
    const [x, y] = [atOddOffset(randomFloats(length, 1)), randomFloats(length, 2)];
    expectClose(await ops.sum(x, { backend }), total(x), 3e-7);
    expectClose(
      await ops.dot(x, y, { backend }),
      total(x, (value, i) => value * y[i]),
      3e-7,
    );
    expectClose(await ops.nrm2(x, { backend }), Math.sqrt(total(x, (value) => value * value)), 1e-6);
  });

  test.each(LENGTHS)('extremes of %i floats, where ties give the first index', async (length) => {
    const x = Float32Array.from(randomIntegers(length, length, -2000, 2000), (value) => value / 4);
    const sizes = x.map(Math.abs);
    const got = await Promise.all(
      ['min', 'max', 'argmin', 'argmax', 'iamin', 'iamax'].map((name) => ops[name](x, { backend })),
    );
    const [low, high] = [least(x), greatest(x)];
    expect(got).toEqual([
      low,
      high,
      x.indexOf(low),
      x.indexOf(high),
      sizes.indexOf(least(sizes)),
      sizes.indexOf(greatest(sizes)),
    ]);
  });

  test.each([Uint8Array, Int16Array, Int32Array, Uint32Array])('%o is summed and searched exactly', async (Type) => {
    const x = randomOf(Type, 20_001, 3);
    expect(await ops.sum(x, { backend })).toBe(total(x));
    expect(await ops.max(x, { backend })).toBe(greatest(x));
    expect(await ops.argmin(x, { backend })).toBe(x.indexOf(least(x)));
  });

  test('doubles', async () => {
    const [x, y] = [randomDoubles(17_000, 1), randomDoubles(17_000, 2)];
    const sizes = x.map(Math.abs);
    expectClose(await ops.sum(x, { backend }), total(x), 1e-12);
    expectClose(
      await ops.dot(x, y, { backend }),
      total(x, (value, i) => value * y[i]),
      1e-12,
    );
    expect(await ops.iamin(x, { backend })).toBe(sizes.indexOf(least(sizes)));
    expectClose(await ops.nrm2(Float64Array.of(3e200, 4e200), { backend }), 5e200, 1e-15);
  });

  test('a long sum does not drift', async () => {
    const x = new Float32Array(backend === 'debug' ? 100_000 : 1_000_000).fill(0.1);
    expectClose(await ops.sum(x, { backend }), x[0] * x.length, 3e-7);
  });

  test('a norm neither overflows nor underflows on the way', async () => {
    expectClose(await ops.nrm2(Float32Array.of(3e30, 0, 4e30), { backend }), 5e30, 1e-6);
    expectClose((await ops.nrm2(Float32Array.of(3e-30, 0, 4e-30), { backend })) * 1e30, 5, 1e-6);
    expect(await ops.nrm2(new Float32Array(9), { backend })).toBe(0);
  });

  test('NaN passes through, and its first index wins', async () => {
    const x = randomFloats(20_000, 4);
    x[300] = -Infinity;
    x[777] = x[520 + 16384] = x[1030] = NaN;
    for (const name of ['sum', 'min', 'max']) expect(await ops[name](x, { backend }), name).toBeNaN();
    for (const name of ['argmin', 'argmax', 'iamin', 'iamax']) expect(await ops[name](x, { backend }), name).toBe(777);
  });

  test('an empty array', async () => {
    const got = ['sum', 'nrm2', 'min', 'max', 'argmin'].map((name) => ops[name](new Float32Array(0), { backend }));
    expect(await Promise.all(got)).toEqual([0, 0, Infinity, -Infinity, -1]);
    expect(await ops.min(new Int32Array(0), { backend })).toBe(Infinity);
  });

  test('results stay resident, and overlapping calls keep their own partial results', async () => {
    const arrays = [1, 2, 3].map((value) => new Float32Array(33_000).fill(value));
    const sums = new Float32Array(3);
    await whileResident([...arrays, sums], () =>
      Promise.all(arrays.map((x, i) => ops.sum(x, { out: sums.subarray(i, i + 1), backend }))),
    );
    expect([...sums]).toEqual([33_000, 66_000, 99_000]);
  });
});
