import fc from 'fast-check';
import { Profile } from 'runwide';
import { fft } from 'runwide/ops';
import { describe, expect, test } from 'vitest';
import { fftSteps } from '../../packages/runtime/src/ops/fft/fft.js';
import { runSteps } from '../../packages/runtime/src/ops/steps.js';
import { checkOptions } from '../../packages/runtime/src/call/options.js';
import { atOddOffset, backends, choices, randomDoubles, whileResident } from './support.js';

const randomComplex = (Type, count, seed) => Type.from(randomDoubles(2 * count, seed));

/** One output by the definition, in doubles. */
function outputAt(x, [rows, columns], inverse, at) {
  const size = rows * columns;
  const [first, row, column] = [at - (at % size), Math.floor((at % size) / columns), at % columns];
  let [re, im] = [0, 0];
  for (let k = 0; k < size; k++) {
    const turns = ((Math.floor(k / columns) * row) % rows) / rows + (((k % columns) * column) % columns) / columns;
    const angle = (inverse ? 2 : -2) * Math.PI * turns;
    const [a, b] = [x[2 * (first + k)], x[2 * (first + k) + 1]];
    re += a * Math.cos(angle) - b * Math.sin(angle);
    im += a * Math.sin(angle) + b * Math.cos(angle);
  }
  return inverse ? [re / size, im / size] : [re, im];
}

/** Checks about 100 outputs, against the size of a typical one. */
function expectTransform(got, x, size, inverse = false, isSingle = got instanceof Float32Array) {
  const shape = Array.isArray(size) ? size : [1, size];
  const typical = (shape[0] * shape[1]) ** (inverse ? -0.5 : 0.5) * 2.5;
  const count = x.length / 2;
  expect(got.length).toBe(x.length);
  for (let at = count - 1; at >= 0; at -= 2 * Math.floor(count / 200) + 1) {
    const [re, im] = outputAt(x, shape, inverse, at);
    const error = Math.hypot(got[2 * at] - re, got[2 * at + 1] - im) / typical;
    expect(error, `output ${at} of ${shape.join('×')}`).toBeLessThan(isSingle ? 1.5e-6 : 3e-14);
  }
}

describe.each(choices)('on %s', (backend) => {
  test('each radix, and a large prime, forward and back', async () => {
    for (const size of [1, 2, 32, 105, 67]) {
      const x = randomComplex(Float32Array, 3 * size, size);
      expectTransform(await fft(x, { size, backend }), x, size);
      expectTransform(await fft(x, { size, backend, inverse: true }), x, size, true);
    }
  });

  test('doubles keep their digits', async () => {
    const x = randomComplex(Float64Array, 84, 1);
    expectTransform(await fft(x, { backend }), x, 84);
  });

  test('two dimensions, batched, resident and in place', async () => {
    const x = randomComplex(Float32Array, 2 * 67 * 8, 2);
    const out = atOddOffset(x);
    await whileResident([out], () => fft(out, { size: [67, 8], out, backend }));
    expectTransform(out, x, [67, 8]);
  });

  test('a length past the first table of roots', async () => {
    const x = randomComplex(Float32Array, 8192, 3);
    expectTransform(await fft(x, { backend }), x, 8192);
  });
});

test.each(backends)('the passes that only a GPU gets, on %s', async (backend) => {
  for (const [sizes, batch, inverse] of [
    [[8192], 1, false],
    [[64, 3], 2, true],
    [[1024], 2, true],
    [[16, 48], 1, false],
  ]) {
    const x = randomComplex(Float32Array, batch * sizes[0] * (sizes[1] ?? 1), 4);
    const out = new Float32Array(x.length);
    await runSteps(checkOptions({ backend }), (steps) =>
      fftSteps(Object.assign(steps, { gpuForm: true }), x, out, sizes, inverse),
    );
    expectTransform(out, x, sizes.length === 1 ? sizes[0] : sizes, inverse);
  }
});

test.each(['js', 'auto'] as const)('short transforms take one call on %s, in place too', async (backend) => {
  for (let size = 2; size <= 4096; size *= 2) {
    const [Type, inverse] = [size % 3 === 1 ? Float32Array : Float64Array, size % 5 < 3];
    const x = randomComplex(Type, size < 1024 ? 3 * size : size, size);
    const [out, profile] = [x.slice(), new Profile()];
    expectTransform(await fft(x, { size, inverse, backend }), x, size, inverse);
    expectTransform(await fft(out, { size, inverse: !inverse, out, backend, profile }), x, size, !inverse);
    expect(String(profile)).toContain('ShortTransforms');
  }
});

test('any shape and types give the transform', async () => {
  const type = fc.constantFrom(Float32Array, Float64Array, Array);
  const call = fc.record({
    size: fc.oneof(
      fc.integer({ min: 1, max: 700 }),
      fc.tuple(fc.integer({ min: 1, max: 80 }), fc.integer({ min: 1, max: 9 })),
    ),
    batch: fc.integer({ min: 1, max: 3 }),
    inverse: fc.boolean(),
    In: type,
    Out: fc.option(type),
  });
  const holds = async ({ size, batch, inverse, In, Out }) => {
    const x = randomComplex(In, batch * (Array.isArray(size) ? size[0] * size[1] : size), 5);
    const given = x.slice();
    const out = Out ? new Out(x.length) : given;
    expect(await fft(given, { size, inverse, out, backend: 'js' })).toBe(out);
    expectTransform(out, x, size, inverse);
  };
  await fc.assert(fc.asyncProperty(call, holds), { seed: 1, numRuns: 120 });
});

test('an impulse gives exact values, and nothing gives nothing', async () => {
  expect([...(await fft([0, 0, 1, 0, 0, 0, 0, 0]))].map((value) => value + 0)).toEqual([1, 0, 0, -1, -1, 0, 0, 1]);
  expect(await fft(new Float32Array(0))).toEqual(new Float32Array(0));
});

test.each([
  [new Float32Array(3), {}, 'each complex number takes two elements'],
  [new Int16Array(4), {}, 'not a Float32Array or a Float64Array'],
  [new Float32Array(12), { size: 4 }, 'x has 6 complex numbers, which is no multiple of the size, 4'],
  [new Float32Array(12), { size: [3, 0] }, 'size[1] is'],
  [new Float32Array(12), { size: [1, 2, 3] }, 'not a number or [rows, columns]'],
  [new Float32Array(0), { size: 2 ** 31 - 1 }, 'a large prime factor'],
  [new Float32Array(4), { out: new Float32Array(2) }, 'out has length 2'],
])('bad arguments are named (%#)', async (x, options, message) => {
  await expect(fft(x, options)).rejects.toThrow(message);
});
