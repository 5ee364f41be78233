import { compact, histogram, scan } from 'runwide/ops';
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

const LENGTHS = [0, 1, 16, 17, 257, 1920, 1921, 20_011];

function runningTotals(x) {
  let total = 0;
  return Array.from(x, (value: number) => (total += value));
}

describe.each(choices)('on %s', (backend) => {
  test.each(LENGTHS)('scan of %i', async (length) => {
    const floats = atOddOffset(randomFloats(length, 1));
    expectClose(await scan(floats, { backend }), runningTotals(floats), 1e-6);
    const words = randomOf(Int32Array, length, 2);
    const want = Int32Array.from([0, ...runningTotals(words)].slice(0, length));
    await whileResident([words], () => scan(words, { out: words, exclusive: true, backend }));
    expect(words).toEqual(want);
  });

  test('scan sums in the type of its output', async () => {
    const [bytes, doubles] = [randomOf(Uint8Array, 700, 1), randomDoubles(700, 2)];
    expect(await scan(bytes, { backend })).toEqual(Uint8Array.from(runningTotals(bytes)));
    expect(await scan(bytes, { out: new Uint32Array(700), backend })).toEqual(Uint32Array.from(runningTotals(bytes)));
    expectClose(await scan(doubles, { backend }), runningTotals(doubles), 1e-13);
  });

  test.each(LENGTHS)('compact of %i', async (length) => {
    const [x, keep] = [randomFloats(length, 1), Uint8Array.from(randomIntegers(length, 2, 0, 3))];
    expect(await compact(x, keep, { backend })).toEqual(x.filter((_, i) => keep[i]));
  });

  test('compact drops zeros and NaN, and leaves the rest of its output alone', async () => {
    const [x, out] = [Float32Array.of(1, 0, NaN, -2, -0), new Float32Array(5).fill(9)];
    const kept = await whileResident([x, out], () => compact(x, x, { out, backend }));
    expect([[...kept], [...out]]).toEqual([
      [1, -2],
      [1, -2, 9, 9, 9],
    ]);
  });

  test.each([0, 1, 30_001])('histogram of %i', async (length) => {
    const x = randomIntegers(length, 1, -5, 300);
    const want = new Uint32Array(256);
    for (const value of x) want[value]++;
    expect(await histogram(x, 256, { out: new Uint32Array(256).fill(7), backend })).toEqual(want);
  });

  test('histogram over a range counts both ends, and nothing outside', async () => {
    const x = Float32Array.of(-1, -0.5, -0.25, 0, 0.75, 1, 1.5, -2, NaN, Infinity);
    expect([...(await histogram(x, 4, { range: [-1, 1], backend }))]).toEqual([1, 2, 1, 2]);
    expect([...(await histogram(x, 2, { backend }))]).toEqual([2, 2]);
    const wide = Int32Array.of(-2e9, -1, 0, 2e9);
    expect([...(await histogram(wide, 2, { range: [-2e9, 2e9], backend }))]).toEqual([2, 2]);
  });
});
