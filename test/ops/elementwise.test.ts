import * as ops from 'runwide/ops';
import { describe, expect, test } from 'vitest';
import {
  atOddOffset,
  backends,
  expectClose,
  INTEGER_TYPES,
  randomDoubles,
  randomFloats,
  randomOf,
  whileResident,
} from './support.js';

const EDGES = [0, 1, -1, 0.5, -2.5, 2.5, 1e10, NaN, Infinity, -Infinity];
const UNARY = Object.getOwnPropertyNames(Math).filter((name) => Math[name].length === 1);
const BINARY = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  remainder: (a, b) => a % b,
  pow: (a, b) => a ** b,
  minimum: Math.min,
  maximum: Math.max,
};

describe.each(backends)('on %s', (backend) => {
  test.each(UNARY.filter((name) => name !== 'f16round'))('%s matches Math', async (name) => {
    const x = Float32Array.of(...EDGES, ...randomFloats(30, 1, -1, 1), ...randomFloats(31, 2, -20, 20));
    expectClose(await ops[name](x, { backend }), x.map(Math[name]), 5e-7);
  });

  test.each(Object.entries(BINARY))('%s takes arrays and numbers', async (name, apply) => {
    const [a, b] = [randomFloats(37, 1, 0.5, 4), randomFloats(37, 2, -3, 3)];
    expectClose(
      await ops[name](a, b, { backend }),
      a.map((x, i) => apply(x, b[i])),
      5e-7,
    );
    expectClose(
      await ops[name](a, 2.5, { backend }),
      a.map((x) => apply(x, 2.5)),
      5e-7,
    );
    expectClose(
      await ops[name](2.5, b, { backend }),
      b.map((y) => apply(2.5, y)),
      5e-7,
    );
  });

  test('doubles stay doubles', async () => {
    const [a, b] = [randomDoubles(19, 1), randomDoubles(19, 2)];
    expectClose(
      await ops.multiply(a, b, { backend }),
      a.map((x, i) => x * b[i]),
    );
    expectClose(
      await ops.add(a, 0.1, { backend }),
      a.map((x) => x + 0.1),
    );
    expectClose(await ops.sin(a, { backend }), a.map(Math.sin), 5e-16);
    expectClose(
      await ops.axpy(0.1, a, b.slice(), { backend }),
      b.map((y, i) => y + 0.1 * a[i]),
    );
    expectClose(await ops.fill(a, 0.1, { backend }), Array(19).fill(0.1));
  });

  test('integers give doubles, or wrap into the output', async () => {
    const [a, b] = [randomOf(Int32Array, 21, 1), randomOf(Int32Array, 21, 2)];
    expect(await ops.add(a, b, { backend })).toEqual(Float64Array.from(a, (x, i) => x + b[i]));
    expect(await ops.add(a, b, { out: new Int32Array(21), backend })).toEqual(a.map((x, i) => x + b[i]));
    expect(await ops.divide(a, b, { backend })).toEqual(Float64Array.from(a, (x, i) => x / b[i]));
  });

  test.each([...INTEGER_TYPES, Float32Array])('fill and copy convert as %o does', async (Type) => {
    const source = Float32Array.of(-300.5, -1.5, 0.5, 1.5, 254.5, 70000, 3e9);
    expect(await ops.copy(source, atOddOffset(new Type(7)), { backend })).toEqual(new Type(source));
    expect(await ops.fill(atOddOffset(new Type(7)), -300.5, { backend })).toEqual(new Type(7).fill(-300.5));
  });

  test('calls that are not awaited work in place, in order', async () => {
    const [x, y] = [atOddOffset(Float32Array.of(1, 4, 9)), new Float32Array(3)];
    await whileResident([x, y], () =>
      Promise.all([
        ops.fill(y, 10, { backend }),
        ops.sqrt(x, { out: x, backend }),
        ops.scal(2, x, { backend }),
        ops.axpy(-0.5, x, y, { backend }),
      ]),
    );
    expect([[...x], [...y]]).toEqual([
      [2, 4, 6],
      [9, 8, 7],
    ]);
  });

  test.each([
    ['multiply', Float32Array],
    ['remainder', Uint8ClampedArray],
    ['pow', Int32Array],
  ])('%s of whole numbers into %o gives a value where integer arithmetic would fault', async (name, Out) => {
    const [a, b] = [Int32Array.of(7, -1, 2, 2 ** 31 - 1, 0), Int32Array.of(0, 5, -1, 2 ** 30, 0)];
    const out = await ops[name](a, b, { backend, out: new Out(a.length) });
    expect(out).toEqual(Out.from(a, (value, i) => BINARY[name](value, b[i])));
  });

  test('an empty array gives an empty one', async () => {
    expect(await ops.sin(new Float32Array(0), { backend })).toEqual(new Float32Array(0));
  });
});
