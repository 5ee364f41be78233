// Operations against their plain loops, over element types and awkward operands.
import * as ops from 'runwide/ops';
import { describe, expect, test } from 'vitest';
import { backends } from '../support/index.js';

const AWKWARD = [
  0,
  1,
  -1,
  2,
  3,
  -7,
  7,
  40,
  0.1,
  0.5,
  -2.5,
  255,
  256,
  65535,
  16777217,
  -123456789,
  2 ** 31 - 1,
  -(2 ** 31),
  2 ** 32 - 1,
  1e-40,
  3e38,
  1e300,
  Infinity,
  -Infinity,
  NaN,
];
const SCALARS = [0, -1, 3, 40, 0.1, -0.5, 16777217, 2 ** 40, 1e-50, 1e300, Infinity, NaN];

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
const UNARY = Object.keys(ops).filter((name) => Math[name]?.length === 1);

/** Input, other input and output. The GPU compiles each mix anew, so it gets the first few. */
const MIXES = [
  [Int32Array, Int32Array, Int32Array],
  [Float32Array, Int32Array, Int32Array],
  [Float32Array, Float32Array, Float32Array],
  [Uint32Array, Int8Array, Uint8ClampedArray],
  [Int32Array, Uint32Array, Float64Array],
  [Uint8Array, Float32Array, Float32Array],
  [Float64Array, Uint16Array, Int16Array],
];

const isFloats = (array) => array instanceof Float32Array || array instanceof Float64Array;

/** How far the operation's own arithmetic may be from the loop's, before the result is stored. */
function slackOf(name, operands, out, exact) {
  const isFloat32 = out instanceof Float32Array;
  const isApproximate =
    name === 'pow' || !(name in BINARY || /^(abs|ceil|clz32|floor|fround|round|sign|sqrt|trunc)$/.test(name));
  if (isApproximate && !isFloat32)
    return name === 'pow' && Number.isSafeInteger(exact) ? 0 : Math.abs(exact) * 2 ** -50;
  // A scalar is rounded where it meets float32.
  const size = /^(add|subtract)$/.test(name) ? Math.max(...operands.map(Math.abs)) : Math.abs(exact);
  return isFloat32 ? size * (name === 'pow' ? 1e-5 : 2 ** -21) + 2 ** -126 : 0;
}

function mismatches(name, plain, operands, out) {
  const stored = (value) => out.constructor.of(value)[0];
  return [...out].flatMap((got, i) => {
    const args = operands.map((operand) => (typeof operand === 'number' ? operand : operand[i]));
    const exact = plain(...args);
    const slack = slackOf(name, args, out, exact);
    if (got === stored(exact) || Object.is(got, stored(exact))) return [];
    const isNear = isFloats(out)
      ? Math.abs(got - exact) <= slack
      : slack >= 1 || got === stored(exact - slack) || got === stored(exact + slack);
    return isNear
      ? []
      : [
          `${name}(${args}) is ${got}, not ${stored(exact)}, in ${[...operands, out].map((each) => each.constructor.name)}`,
        ];
  });
}

const spread = (Type, pick) => Type.from({ length: AWKWARD.length ** 2 }, (_, i) => AWKWARD[pick(i)]);

// A software adapter takes minutes to compile powers in doubles.
describe.each(backends.filter((backend) => backend !== 'debug'))('on %s', { timeout: 600_000 }, (backend) => {
  const mixes = MIXES.slice(0, backend === 'js' ? undefined : backend === 'wasm' ? 4 : 2);

  test.each(Object.entries(BINARY))('%s', async (name, plain) => {
    const wrong = [];
    for (const [A, B, Out] of mixes) {
      const [a, b] = [spread(A, (i) => i % AWKWARD.length), spread(B, (i) => Math.floor(i / AWKWARD.length))];
      const few = A.from(AWKWARD);
      for (const operands of [
        [a, b],
        ...SCALARS.flatMap((scalar) => [
          [few, scalar],
          [scalar, few],
        ]),
      ]) {
        const out = new Out(operands[0].length ?? operands[1].length);
        await ops[name](...operands, { backend, out });
        wrong.push(...mismatches(name, plain, operands, out));
      }
    }
    expect(wrong.slice(0, 8)).toEqual([]);
  });

  test.each(backend === 'js' ? UNARY : ['abs', 'round', 'exp'])('%s', async (name) => {
    const wrong = [];
    for (const [X, , Out] of mixes) {
      const x = X.from(AWKWARD);
      wrong.push(...mismatches(name, Math[name], [x], await ops[name](x, { backend, out: new Out(x.length) })));
    }
    expect(wrong.slice(0, 8)).toEqual([]);
  });

  test('copy and fill convert as the array does', async () => {
    for (const [X, , Out] of mixes) {
      const x = X.from(AWKWARD.filter((value) => value !== 1e-40));
      expect(await ops.copy(x, new Out(x.length), { backend })).toEqual(Out.from(x));
      for (const value of SCALARS)
        expect(await ops.fill(new Out(2), value, { backend })).toEqual(new Out(2).fill(value));
    }
  });

  test('sums, extremes and running totals of integers are exact', async () => {
    for (const Type of [Int32Array, Uint32Array, Int8Array].slice(0, mixes.length - 1)) {
      const x = spread(Type, (i) => (7 * i) % AWKWARD.length);
      let total = 0;
      expect(await ops.scan(x, { backend })).toEqual(x.map((value) => (total += value)));
      expect(await ops.sum(x, { backend })).toBe(total);
      expect(await ops.max(x, { backend })).toBe(Math.max(...x));
      expect(await ops.argmin(x, { backend })).toBe(x.indexOf(Math.min(...x)));
    }
  });

  test.each([Float32Array, Uint32Array, Float64Array])('a histogram of a %o bins in doubles', async (Type) => {
    const ranges = [
      [0, 1],
      [0.1, 0.7],
      [1800000000.5, 1800000100.5],
      [-3e38, 3e38],
      [-1e300, 1e301],
      [1e-60, 2e-38],
      [-1.7e308, 1.7e308],
    ];
    for (const [low, high] of ranges) {
      const bins = 10;
      const edges = Array.from({ length: 41 }, (_, k) => low * (1 - k / 40) + high * (k / 40));
      const x = Type.from([
        ...AWKWARD.filter((value) => value !== 1e-40),
        ...edges.filter((edge) => Math.abs(edge) > 2 ** -126),
      ]);
      const want = new Uint32Array(bins);
      const unit = high > 1e308 ? 2 ** -8 : 1;
      for (const value of x) {
        const bin = Math.floor(((value * unit - low * unit) * bins) / (high * unit - low * unit));
        if (value >= low && value <= high) want[Math.min(bin, bins - 1)]++;
      }
      expect(await ops.histogram(x, bins, { backend, range: [low, high] }), `${low} to ${high}`).toEqual(want);
    }
  });
});

test('a power past 2^53 gives an integer array one value on every back end', async () => {
  const bases = Int32Array.of(3, 7, -3, 5, 11, 6, 1001);
  for (const exponent of [7, 17, 23, 35, 40, 45]) {
    const results = [];
    for (const backend of backends)
      results.push(await ops.pow(bases, exponent, { backend, out: new Int32Array(bases.length) }));
    for (const result of results) expect(result, `to the ${exponent}`).toEqual(results[0]);
  }
});
