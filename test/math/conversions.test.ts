import { Kernel } from 'runwide';
import { test } from 'vitest';
import { expectToMatchJavaScript, randomIntegers } from '../support/index.js';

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
    doubles = Float64Array.from([
      NaN,
      Infinity,
      -Infinity,
      1e300,
      0.5 + 2 ** -53,
      ...Array.from({ length: 1121 }, (_, n) => n / 4 - 5),
    ]);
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
