import { Kernel, type i32, type u32 } from 'runwide';
import { describe, expect, test } from 'vitest';
import { backends, expectToMatchJavaScript } from '../support/index.js';
import { expectFormula, FLOATS, INTEGERS, UNSIGNED, type Expectation } from './formula.js';

abstract class Formula extends Kernel {
  abstract a: Int32Array | Uint32Array | Float32Array;
  abstract b: Int32Array | Uint32Array | Float32Array;
  abstract out: Int32Array | Float32Array | Uint8ClampedArray;
  abstract f(a: number, b: number): number;
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.f(this.a[i], this.b[i]);
  }
}
abstract class OfIntegers extends Formula {
  a = new Int32Array();
  b = new Int32Array();
  out = new Int32Array();
}
abstract class IntoFloat extends Formula {
  a = new Int32Array();
  b = new Int32Array();
  out = new Float32Array();
}
abstract class OfMixedSigns extends Formula {
  a = new Uint32Array();
  b = new Int32Array();
  out = new Int32Array();
}
abstract class WithFloat extends Formula {
  a = new Float32Array();
  b = new Int32Array();
  out = new Int32Array();
}

const large = (x: number) => !(Math.abs(x) <= 46340);
const anyLarge = (a: number, b: number) => large(a) || large(b);
const badDivision = (a: number, b: number) => b === 0 || (a === -(2 ** 31) && b === -1);
const relations = (a: number, b: number) =>
  +(a < b) + 2 * +(a <= b) + 4 * +(a > b) + 8 * +(a >= b) + 16 * +(a === b) + 32 * +(a !== b);

function check(name: string, kernel: new () => Formula, expectation?: Expectation) {
  const valuesOf = (array: object) =>
    array instanceof Int32Array ? INTEGERS : array instanceof Uint32Array ? UNSIGNED : FLOATS;
  const { a, b } = new kernel();
  test(name, () => expectFormula(() => new kernel(), [valuesOf(a), valuesOf(b)], expectation));
}

// prettier-ignore
describe('integer division', () => {
  check('cut', class extends OfIntegers { f(a: number, b: number) { return (a / b) | 0; } });
  check('floor', class extends OfIntegers { f(a: number, b: number) { return Math.floor(a / b); } });
  check('ceil', class extends OfIntegers { f(a: number, b: number) { return Math.ceil(a / b); } });
  check('round', class extends OfIntegers { f(a: number, b: number) { return Math.round(a / b); } });
  check('by constants', class extends OfIntegers { f(a: number, b: number) { return Math.floor(a / 8) ^ Math.round(b / 2) ^ Math.ceil(a / 3); } });
  check('a remainder', class extends OfIntegers { f(a: number, b: number) { return a % b; } });
  check('a midpoint', class extends OfIntegers { f(a: number, b: number) { return Math.floor((a + b) * 0.5); } });
  check('a sum of halves', class extends OfIntegers { f(a: number, b: number) { return Math.floor(a / 2 + b / 2); } });
  check('unsigned by signed', class extends OfMixedSigns { f(a: number, b: number) { return Math.floor(a / b) ^ (a % b); } });
  check('then a sum', class extends OfIntegers { f(a: number, b: number) { return Math.floor(a / b) + 1; } }, { mayOverflow: badDivision });
  check('into a float', class extends IntoFloat { f(a: number, b: number) { return Math.trunc(a / b); } }, { mayOverflow: badDivision });
  check('compared', class extends OfIntegers { f(a: number, b: number) { return relations(a / b, 3) + 64 * relations(-1, a / b); } }, { mayOverflow: (a, b) => b !== 0 && badDivision(a, b) });
  check('divisibility', class extends OfIntegers { f(a: number, b: number) { return +Number.isInteger(a / b); } });
  check('a Collatz step that is compared', class extends OfIntegers { f(a: number, b: number) { let n = a; if (b > 0) n = n % 2 === 0 ? n / 2 : 3 * n + 1; return +(n === 2 ** 24) + 2 * +(n - 1 === 2 ** 24) + Math.max(n, 0); } });
  check('halving that feeds a remainder', class extends OfIntegers { f(a: number, b: number) { let n = a; if (b > 0) n = n / 2; return (n % 4) * 2; } });
});

// prettier-ignore
describe('integers past 32 bits', () => {
  check('a product into a float', class extends IntoFloat { f(a: number, b: number) { return a * b; } });
  check('a product under a remainder', class extends OfIntegers { f(a: number, b: number) { return (a * b) % 1000003; } });
  check('the same through a variable', class extends OfIntegers { f(a: number, b: number) { let x = a; x *= b; x %= 1000003; return x; } });
  check('a sum that is only cut', class extends OfIntegers { f(a: number, b: number) { const t = a + b + a; return (t + b) | 0; } });
  check('a sum that is compared', class extends OfIntegers { f(a: number, b: number) { return relations(a + b, a - b); } });
  check('magnitudes', class extends IntoFloat { f(a: number, b: number) { return Math.abs(a) - Math.abs(a - b) + Math.sign(b) * -a; } });
  check('saturation', class extends OfIntegers { f(a: number, b: number) { return Math.max(-100, Math.min(a * 1000 + b, 100)); } });
  check('a choice into a float', class extends IntoFloat { f(a: number, b: number) { return b > 0 ? a * 100000 : b; } });
  check('mixed signs', class extends OfMixedSigns { f(a: number, b: number) { return relations(a, b) + 64 * relations(b, a) + (Math.min(a, b) >> 20 << 12); } });
  check('a running sum', class extends IntoFloat { f(a: number, b: number) { let s = 0; for (let k = 0; k < 3; k++) s += a - b; return s; } });
  check('a running sum that is compared', class extends OfIntegers { f(a: number, b: number) { let s = 0; for (let k = 0; k < 3; k++) s += a; return +(s > b); } }, { mayOverflow: (a) => Math.abs(3 * a) >= 2 ** 31 });
  check('a binomial coefficient', class extends OfIntegers { f(a: number, b: number) { let c = 1; for (let k = 0; k < (b & 15); k++) c = (c * (20 + (a & 7) - k)) / (k + 1); return c; } });
  check('floors of roots and logarithms', class extends OfIntegers { f(a: number, b: number) { return b > 0 ? Math.floor(Math.sqrt(a - b)) : b < 0 ? Math.floor(Math.log2(a)) : +Number.isInteger(Math.sqrt(a)); } });
  check('a power that may be a fraction', class extends OfIntegers { f(a: number, b: number) { return +(3 ** ((a & 7) - 3) < b); } });
  check('a power', class extends OfIntegers { f(a: number, b: number) { return (a % 11) ** (b & 15) % 1000; } });
  check('a power past 2^53', class extends OfIntegers { f(a: number, b: number) { return ((a & 7) + 2) ** (b & 63); } }, { mayOverflow: (a, b) => ((a & 7) + 2) ** (b & 63) >= 2 ** 53 });
  check('a choice of products that is cut', class extends OfIntegers { f(a: number, b: number) { return a > b ? a * b : a * a + 1; } });
  check('a total of products that is cut', class extends OfIntegers { f(a: number, b: number) { let s = 1; for (let k = 0; k < 3; k++) s += a * (b >> k); return s >> 1; } }, { mayOverflow: (a, b) => Math.abs(a * b) >= 2 ** 51 });
  check('such totals in an array', class extends OfIntegers { f(a: number, b: number) { const s = [0, 0]; for (let k = 0; k < 3; k++) s[k & 1] += a * (b >> k); return s[0] ^ s[1]; } }, { mayOverflow: (a, b) => Math.abs(a * b) >= 2 ** 51 });
  check('every power of two', class extends OfIntegers { f(a: number, b: number) { const k = (a % 1100) + (b & 63) * 26 - 1070; return +(2 ** k > 0) + 2 * +(2 ** k === Infinity) + 4 * +(2 ** (k + 1) === 2 * 2 ** k) + 8 * +(2 ** k === 5e-324); } });
  check('a product that is cut', class extends OfIntegers { f(a: number, b: number) { return (a * b + 1) ^ (a * a * b); } });
  check('a power of two', class extends OfIntegers { f(a: number, b: number) { return (2 ** (b & 31) - 1) & a; } });
  check('an i32', class extends IntoFloat { f(a: number, b: number) { const sum: i32 = a + b; return sum; } }, { mayOverflow: (a, b) => ((a + b) | 0) !== a + b });
  check('a u32', class extends IntoFloat { f(a: number, b: number) { const sum: u32 = a + b; return sum; } }, { mayOverflow: (a, b) => a + b < 0 });
  check('a clamped store', class extends Formula { a = new Int32Array(); b = new Int32Array(); out = new Uint8ClampedArray(); f(a: number, b: number) { return a * 3 - b; } });
});

// prettier-ignore
describe('integers that meet floats', () => {
  check('compared', class extends WithFloat { f(x: number, n: number) { return relations(x, n) + 64 * relations(n, x); } });
  check('a rounding behind a guard', class extends WithFloat { f(x: number, n: number) { const bin = Math.floor(x); return bin >= 0 && bin < 64 ? bin * 64 + n : -1; } });
  check('a rounding in a hash', class extends WithFloat { f(x: number, n: number) { return (Math.floor(x / 4096) * 3 + (x < 1e15 ? n : 0)) | 0; } }, { mayOverflow: (x) => !Number.isFinite(x) });
  check('a clamped rounding', class extends WithFloat { f(x: number, n: number) { return Math.min(Math.floor(x), n); } }, { mayOverflow: (_, n) => Math.abs(n) > 2 ** 24 });
  check('a choice', class extends WithFloat { f(x: number, n: number) { return x > 0 ? x : n; } }, { mayOverflow: (_, n) => Math.abs(n) > 2 ** 24 });
  check('a remainder', class extends WithFloat { f(x: number, n: number) { return n % x; } }, { mayOverflow: (_, n) => Math.abs(n) > 2 ** 24 });
  check('a choice under a remainder', class extends WithFloat { f(x: number, n: number) { return (x > 0 ? x : n) % 1000; } }, { mayOverflow: (_, n) => Math.abs(n) > 2 ** 24 });
  check('a search from Infinity', class extends OfIntegers { f(a: number, b: number) { let best = Infinity; if (a < best) best = a; if (b < best) best = b; return best; } });
  check('a sentinel', class extends WithFloat { f(x: number, n: number) { let best = 1e12; if (x < 10 && n > 0) best = x; return +(best === 1e12); } });
  check('a scaled ratio', class extends OfIntegers { f(a: number, b: number) { return ((a / 2) * (b & 2)) | 0; } }, { mayOverflow: anyLarge });
  check('truth and tests', class extends WithFloat { f(x: number, n: number) { return +!x + 2 * +!n + 4 * +Number.isInteger(x) + 8 * +isNaN(x) + 16 * +isFinite(x); } });
});

describe('inputs whose kind changes', () => {
  class Scaled extends Kernel {
    factor = 2;
    values = Int32Array.of(3, -5, 2 ** 21 + 1);
    products = new Float32Array(3);
    floors = new Int32Array(3);
    run() {
      const i = this.getGlobalId();
      this.products[i] = this.values[i] * this.factor;
      this.floors[i] = Math.floor(this.values[i] / this.factor) + (this.values[i] > this.factor ? 1 : 0);
    }
  }
  test.each([2, 0.5, -3, 2 ** 24 + 1, 2 ** 31 + 5])('a scalar of %d', (factor) =>
    expectToMatchJavaScript(() => Object.assign(new Scaled(), { factor }), 3),
  );

  class Lists extends Kernel {
    from: number[] = [];
    to: number[] = [0.1, 0.1, 0.1];
    run() {
      const i = this.getGlobalId();
      this.to[i] = this.from[i] * 3 + 1;
    }
  }
  test.each([[[1, 2]], [[0.5, 2]], [[2 ** 31 + 1, -(2 ** 40)]], [[2 ** 24 + 1, 0.5]]])('a list of %j', (from) =>
    expectToMatchJavaScript(() => Object.assign(new Lists(), { from }), 2),
  );

  class Union extends Kernel {
    data: Int32Array | Uint8ClampedArray | Float32Array | Float64Array = new Float32Array();
    run() {
      const i = this.getGlobalId();
      this.data[i] = this.data[i] * 3 + i / 2;
    }
  }
  test.each([Int32Array, Uint8ClampedArray, Float32Array, Float64Array].map((type) => [type.name, type] as const))(
    'a %s',
    (_, type) => expectToMatchJavaScript(() => Object.assign(new Union(), { data: type.of(1.5, 100, 7, 2 ** 20) }), 4),
  );
});

describe('quotients in indexes', () => {
  class Halves extends Kernel {
    size = 8;
    values = Int32Array.from({ length: 20 }, (_, i) => i * i);
    out = new Int32Array(4);
    run() {
      const i = this.getGlobalId();
      const middle = this.size / 2;
      let sum = this.size % 2 ? this.values[(this.size - 1) / 2] : this.values[middle - 1] + this.values[middle];
      for (let step = this.size / 2; step >= 1; step /= 2) if (step % 1 === 0) sum += this.values[i + step];
      if (this.size % 2 === 0) for (let step = this.size / 2; step > 0; step >>= 1) sum += this.values[i + step];
      const scratch = new Int32Array(this.size);
      this.out[i] = sum + scratch.length;
    }
  }
  test.each([8, 12, 7])('halves of %d', (size) =>
    expectToMatchJavaScript(() => Object.assign(new Halves(), { size }), 4),
  );
});

// prettier-ignore
describe('a variable has a kind for each of its lifetimes', () => {
  check('a hash that is cut in a statement of its own', class extends OfIntegers { f(a: number, b: number) { let h = 0; for (let k = 0; k < 9; k++) { h = (h << 5) - h + a + b; h &= h; } return Math.abs(h) % 97; } });
  check('a hash that is made unsigned after its loop', class extends OfIntegers { f(a: number, b: number) { let h = 5381; for (let k = 0; k < 9; k++) h = (h << 5) + h + (a ^ b); h >>>= 0; return h % 1000; } });
  check('an integer, then a fraction', class extends OfIntegers { f(a: number, b: number) { let v = a; const low = v & 7; v = (b & 7) * 0.3; return low + Math.floor(v); } });
  check('paths that meet', class extends OfIntegers { f(a: number, b: number) { let v = a & 15; search: for (let k = 0; k < 4; k++) { v += 1; if (v === b) continue; v *= 2; for (;;) { if (v > 40) break search; v += 7; if (v & 1) break; } v -= 3; } v += 100; return v; } });
});

function factorial(n: number) {
  let product = 1;
  for (let k = 2; k <= n; k++) product *= k;
  return product;
}

// prettier-ignore
describe('great whole numbers', () => {
  check('digits that are gathered in two statements', class extends IntoFloat { f(a: number, b: number) { let v = 0; for (let k = 0; k < 12; k++) { v *= 10; v += (a + b * k) & 7; } return v; } });
  check('a factorial in a series', class extends IntoFloat { f(a: number) { let sum = 0; for (let k = 0; k < 25; k++) sum += ((a & 3) + 0.1) ** k / factorial(k); return sum; } }, { tolerance: 1e-5 });
  check('a quotient of factorials', class extends IntoFloat { f(a: number, b: number) { return factorial(30 + (a & 31)) / (factorial(b & 15) * factorial(30 + (a & 31) - (b & 15))); } }, { tolerance: 1e-6 });
  check('an odd exponent', class extends IntoFloat { f(a: number, b: number) { return (-1) ** a + 4 * (b < 0 ? -1 : 1) ** b; } });
  check('a triangular number of a rounded root', class extends OfIntegers { f(a: number) { const k = a >>> 4; const row = Math.floor((Math.sqrt(8 * k + 1) - 1) / 2); return k - (row * (row + 1)) / 2; } });
  check('products of halves that cancel', class extends OfIntegers { f(a: number, b: number) { return a - (a / 2) * 2 + (b & 1); } }, { mayOverflow: (a) => Math.abs(a) >= 2 ** 24 });

  test('halves stay exact in a list', () =>
    expectToMatchJavaScript(() => new (class extends Kernel {
      a = [2 ** 40 + 2, 2 ** 26 + 2];
      out = [0, 0];
      run() { this.out[this.getGlobalId()] = this.a[this.getGlobalId()] / 2; }
    })(), 2));

  test('a quotient is exact in an array that may be of floats, but is not', () =>
    expectToMatchJavaScript(() => new (class extends Kernel {
      a: Int32Array | Float32Array = Int32Array.of(2 ** 24 + 1, 2 ** 31 - 1);
      out: Int32Array | Float32Array = new Int32Array(2);
      run() { this.out[this.getGlobalId()] = this.a[this.getGlobalId()] / (1 + this.getGlobalId()); }
    })(), 2));
});

describe('float32 and doubles', () => {
  test("with precision: 'f32' every back end rounds each operation, whatever the kind of a scalar", async () => {
    class Rounds extends Kernel {
      static options = { precision: 'f32' } as const;
      step = 1;
      out = new Float32Array(1);
      run() {
        this.out[this.getGlobalId()] = this.getGlobalId() + 2 ** 24 + this.step - 2 ** 24;
      }
    }
    for (const backend of backends.filter((name) => name !== 'gpu')) {
      for (const [step, want] of [
        [1, 1],
        [0.5, 0],
      ]) {
        const kernel = Object.assign(new Rounds(), { step });
        await kernel.execute(1, { backend });
        expect(kernel.out[0], `${backend}, ${step}`).toBe(want);
      }
    }
  });

  test('what flows into a Float64Array is doubles, integers too', () =>
    expectToMatchJavaScript(
      () =>
        new (class extends Kernel {
          scale = 0.1;
          singles = Float32Array.of(0.3, 1e-3);
          out = new Float64Array(4);
          run() {
            const i = this.getGlobalId();
            let factorial = 1;
            for (let k = 2; k <= 20 + i; k++) factorial *= k;
            this.out[i] = this.singles[i] * this.scale + i / 3;
            this.out[i + 2] = factorial;
          }
        })(),
      2,
    ));

  test("precision: 'f64' is plain JavaScript, so it cures an overflow", async () => {
    class Plain extends Kernel {
      static options = { precision: 'f64' } as const;
      a = Int32Array.of(2 ** 31 - 1, 0, -5);
      sums = new Float32Array(3);
      hashes = new Int32Array(3);
      inverses = new Float32Array(3);
      run() {
        const i = this.getGlobalId();
        let sum = 0;
        for (let k = 0; k < 4; k++) sum += this.a[i];
        this.sums[i] = sum + (7 % this.a[i]);
        this.hashes[i] = (this.a[i] * 2654435761) | 0;
        this.inverses[i] = 1 / -this.a[i];
      }
    }
    await expectToMatchJavaScript(() => new Plain(), 3);
  });
});
