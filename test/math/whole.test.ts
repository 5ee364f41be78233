// Results that a program may compare with `===`, or use as an index, must be exact.
import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { backends, expectToMatchJavaScript, randomIntegers } from '../support/index.js';
import { ALL, type Formula } from './formulas.js';
import { worstError } from './measure.js';

const upTo = (last: number, first = 0) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
const pairs = (xs: number[], ys: number[]) => xs.flatMap((x) => ys.map((y) => [x, y]));
const singles = (xs: number[]) => pairs(xs, [0]);

const CANDIDATES: Record<string, number[][]> = {
  sqrt: singles(upTo(4096).flatMap((n) => [n * n, n * n * 2 ** 40])),
  cbrt: singles(upTo(256, -256).map((n) => n ** 3)),
  log2: singles(upTo(127, -126).map((n) => 2 ** n)),
  log10: singles(upTo(22).map((n) => 10 ** n)),
  '2 ** x': singles(upTo(127)),
  'x ** 0.5': singles(upTo(4096).map((n) => n * n)),
  'x ** 3': singles(upTo(256, -256)),
  pow: [...pairs(upTo(300, -300), upTo(24)), ...pairs(upTo(4096).map((n) => n * n), [0.5, 1, 1.5]), ...pairs([0.5, 0.25], upTo(0, -60))],
  hypot: pairs(upTo(64, 1), upTo(64, 1)).map(([m, n]) => [m * m - n * n, 2 * m * n]),
  ...Object.fromEntries(['exp', 'cos', 'cosh', 'log', 'acos', 'acosh'].map((name) => [name, singles([0, 1])])),
  tanh: singles([-1000, 0, 20, 1000]),
};

describe.each(backends.filter((backend) => backend !== 'debug'))('on %s', (backend) => {
  describe.each([Float32Array, Float64Array])('%o', (Type) => {
    test.each(Object.entries(CANDIDATES))('%s is exact where the result is whole', async (name, candidates) => {
      const fits = (value: number) => Type.of(value)[0] === value;
      const { of } = ALL[name].prototype as Formula;
      const isWhole = (value: number) => Number.isInteger(value) && fits(value) && Math.abs(value) <= 2 ** 53;
      const chosen = candidates.filter(([x, y]) => fits(x) && isWhole(of(x, y)));
      const worst = await worstError(ALL[name], backend, [0, 1].map((i) => Type.from(chosen, (pair) => pair[i])));
      expect(worst.steps, JSON.stringify(worst)).toBe(0);
    });
  });
});

test('a quotient that is rounded is exact', () => {
  class Quotients extends Kernel {
    divisors = Float32Array.from(randomIntegers(4000, 1, 1, 4000));
    dividends = this.divisors.map((divisor, i) => divisor * i);
    out = new Float32Array(4000);
    run() {
      const i = this.getGlobalId();
      this.out[i] = Math.floor(this.dividends[i] / this.divisors[i]) + Math.ceil(this.dividends[i] / this.divisors[i]);
    }
  }
  return expectToMatchJavaScript(() => new Quotients(), 4000);
});

test('integers past 32 bits are exact, and convert as in JavaScript', () => {
  const length = 4000;
  class Wide extends Kernel {
    a = randomIntegers(length, 1, -(2 ** 23), 2 ** 23).map((value, i) => value >> (i % 20));
    b = randomIntegers(length, 2, -(2 ** 23), 2 ** 23).map((value) => value * 61 + 1);
    m = randomIntegers(length, 3, 1, 2 ** 23).map((value, i) => ((value * 7) >> (i % 25)) | 1);
    integers = new Int32Array(3 * length);
    floats = new Float32Array(length);
    doubles = new Float64Array(length);
    run() {
      const i = this.getGlobalId();
      const [a, b, m] = [this.a[i], this.b[i], this.m[i]];
      this.integers[3 * i] = (a * b) % m;
      this.integers[3 * i + 1] = Math.floor((a * b) / m) % 1000;
      this.integers[3 * i + 2] = a * b < m * m - a * m ? 1 : 0;
      this.floats[i] = a * b + 1;
      this.doubles[i] = a * b - m;
    }
  }
  return expectToMatchJavaScript(() => new Wide(), length);
});

test('fractions are stored into bytes as in JavaScript', () => {
  class Bytes extends Kernel {
    doubles = Float64Array.from([NaN, Infinity, -Infinity, 1e300, 0.5 + 2 ** -53, ...upTo(1100, -20).map((n) => n / 4)]);
    floats = Float32Array.from(this.doubles);
    clamped = new Uint8ClampedArray(2 * this.doubles.length);
    wrapped = new Int8Array(2 * this.doubles.length);
    run() {
      const i = this.getGlobalId();
      this.clamped[2 * i] = this.wrapped[2 * i] = this.floats[i];
      this.clamped[2 * i + 1] = this.wrapped[2 * i + 1] = this.doubles[i];
    }
  }
  return expectToMatchJavaScript(() => new Bytes(), 1126);
});
