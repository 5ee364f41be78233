import { gemm, gemv, transpose } from 'runwide/ops';
import { describe, expect, test } from 'vitest';
import { atOddOffset, backends, expectClose, randomDoubles, randomFloats, randomOf, whileResident } from './support.js';

const floats = (length, seed) => randomFloats(length, seed, -1, 1);
const matrix = (rows, columns, seed, make = floats) => ({ data: make(rows * columns, seed), rows, columns });

function flipped({ data, rows, columns }) {
  return { data: data.map((_, i) => data[(i % rows) * columns + Math.floor(i / rows)]), rows: columns, columns: rows };
}

function product(a, b) {
  return Array.from({ length: a.rows * b.columns }, (_, i) => {
    const [row, column] = [Math.floor(i / b.columns), i % b.columns];
    let sum = 0;
    for (let k = 0; k < a.columns; k++) sum += a.data[row * a.columns + k] * b.data[k * b.columns + column];
    return sum;
  });
}

describe.each(backends)('on %s', (backend) => {
  test.each([
    [1, 1, 1],
    [33, 70, 17],
    [4, 0, 3],
    [0, 5, 2],
  ])('gemm of %i×%i×%i, with each side transposed', async (rows, inner, columns) => {
    const [a, b] = [matrix(rows, inner, 1), matrix(inner, columns, 2)];
    for (const transposeA of [false, true]) {
      for (const transposeB of [false, true]) {
        const got = await gemm(transposeA ? flipped(a) : a, transposeB ? flipped(b) : b, {
          transposeA,
          transposeB,
          backend,
        });
        expectClose(got, { data: product(a, b), rows, columns }, 1e-5);
      }
    }
  });

  test('gemm scales, and with a beta of 0 ignores what the output held', async () => {
    const [a, b, out] = [matrix(9, 12, 1), matrix(12, 8, 2), matrix(9, 8, 3)];
    const want = product(a, b).map((value, i) => 0.5 * value - 2 * out.data[i]);
    await whileResident([a.data, b.data, out.data], () => gemm(a, b, { out, alpha: 0.5, beta: -2, backend }));
    expectClose(out.data, want, 1e-5);
    out.data.fill(NaN);
    expectClose((await gemm(a, b, { out, backend })).data, product(a, b), 1e-5);
  });

  test.each([
    [1, 1],
    [7, 1030],
    [300, 17],
    [3, 0],
  ])('gemv of %i×%i', async (rows, columns) => {
    const [a, x, y] = [matrix(rows, columns, 1), matrix(columns, 1, 2), floats(rows, 3)];
    const want = product(a, x);
    expectClose(await gemv(a, atOddOffset(x.data), { backend }), want, 1e-5);
    const scaled = await gemv(flipped(a), x.data, { transpose: true, out: y.slice(), alpha: 2, beta: 0.25, backend });
    expectClose(
      scaled,
      want.map((value, i) => 2 * value + 0.25 * y[i]),
      1e-5,
    );
  });

  test('doubles', async () => {
    const [a, b, x] = [
      matrix(5, 40, 1, randomDoubles),
      matrix(40, 6, 2, randomDoubles),
      matrix(40, 1, 3, randomDoubles),
    ];
    expectClose(
      (await gemm(a, b, { alpha: 0.1, backend })).data,
      product(a, b).map((value) => 0.1 * value),
      1e-14,
    );
    expectClose(await gemv(a, x.data, { backend }), product(a, x), 1e-13);
  });

  test.each([
    [1, 50],
    [50, 3],
    [32, 64],
    [45, 71],
    [0, 4],
  ])('transpose of %i×%i', async (rows, columns) => {
    for (const make of [floats, randomDoubles, (length, seed) => randomOf(Uint8Array, length, seed)]) {
      const a = matrix(rows, columns, 1, make);
      expect(await transpose(a, { backend })).toEqual(flipped(a));
    }
  });
});
