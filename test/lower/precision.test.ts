import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { printKernel } from '../../packages/compiler/src/ir/print.js';
import { planned } from '../analysis/planned.js';
import { backends, expectClose, expectToMatchJavaScript, runAsJavaScript } from '../support/index.js';

const ITEMS = 8;

abstract class OfFloats extends Kernel {
  a = Float32Array.from({ length: ITEMS }, (_, i) => 1.7 + 0.9 * i);
  out = new Float32Array(ITEMS);
  rate = 0.1;
  abstract f(x: number, i: number): number;
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.f(this.a[i], i);
  }
}

const usesDoubles = (kernel: Kernel) => printKernel(planned(kernel, { size: [ITEMS] }).lowered).includes('f64');

const WEIGHTS = [0.1, 0.2, -0.3, 0.7];

// prettier-ignore
describe('work on float32 data has no doubles', () => {
  const check = (name: string, Class: new () => OfFloats) => test(name, async () => {
    expect(usesDoubles(new Class())).toBe(false);
    await expectToMatchJavaScript(() => new Class(), ITEMS, { tolerance: 1e-5 });
  });
  check('literals, fields and tables', class extends OfFloats { f(x: number, i: number) { return x * WEIGHTS[i & 3] + x * (i & 1 ? 0.1 : -this.rate) + x * [0.3, this.rate][i >> 2]; } });
  check('a counted loop that may stop early', class extends OfFloats { f(x: number) { let r = x; for (let k = 0; k < 30; k++) { if (Math.abs(r * r - x) < 1e-10) break; r = (r + x / r) / 2; } return r; } });
  check('a count that is tested last', class extends OfFloats { f(x: number) { let r = x, k = 0; while (r < 1e6 && k < 9) { r = r * 1.1 + x; k++; } return r; } });
  check('a count that is tested inside', class extends OfFloats { f(x: number) { let r = x, k = 0; for (;;) { r = r * 1.1 + x; if (r > 1e6 || ++k > 9) return r; } } });
  check('a binary search', class extends OfFloats { f(x: number) { let low = 0, high = ITEMS; while (low < high) { const middle = (low + high) >> 1; if (this.a[middle] * 2 < x) low = middle + 1; else high = middle; } return low; } });
  check('a walk with a stack', class extends OfFloats { f(x: number) { const stack = new Int32Array(8); let top = 1, best = 99, sum = 0; while (top > 0) { const node = stack[--top], d = (this.a[node] - x) ** 2; sum += d; if (d < best) best = d; if (node < 3 && d < 1e3) { stack[top++] = 2 * node + 1; stack[top++] = 2 * node + 2; } } return best + sum; } });

  test('a random number that only meets float32 is drawn as one', () => {
    expect(usesDoubles(new (class extends OfFloats { f(x: number) { return x * Math.random(); } })())).toBe(false);
  });
});

// prettier-ignore
describe('a loop that ends in JavaScript ends', () => {
  const check = (name: string, Class: new () => OfFloats) => test(name, async () => {
    // Checked first, since the kernel would otherwise hang.
    expect(usesDoubles(new Class())).toBe(true);
    await expectToMatchJavaScript(() => new Class(), ITEMS, { tolerance: 1e-6 });
  });
  check('a test that follows the step', class extends OfFloats { f(x: number) { let r = x, last; do { last = r; r = (r + x / r) / 2; } while (Math.abs(r * r - x) > 1e-12 && last !== 0); return r; } });
  check('a flag', class extends OfFloats { f(x: number) { let r = x, done = false; while (!done) { r = (r + x / r) / 2; if (Math.abs(r * r - x) < 1e-12) done = true; } return r; } });
  check('a count of changes', class extends OfFloats { f(x: number) { let r = x, changes = 1; while (changes > 0) { changes = 0; if (Math.abs(r * r - x) > 1e-12) { r = (r + x / r) / 2; changes++; } } return r; } });
  check('a count that ends nothing', class extends OfFloats { f(x: number) { let r = x; for (let k = 0; ; k++) { if (k > 2 && Math.abs(r * r - x) < 1e-12) return r; r = (r + x / r) / 2; } } });
  check('a step below the last digit', class extends OfFloats { f(x: number) { let n = 0; const start = x * 2 ** 24; for (let t = start; t < start + 64; t += 0.25) n++; return n; } });
  check('state in an array', class extends OfFloats { f(x: number) { const r = [x, 1]; while (Math.abs(r[0] * r[0] - x) > 1e-12) r[0] = (r[0] + x / r[0]) / 2; return r[0]; } });
  check('a limit', class extends OfFloats { f(x: number) { let n = 1; while (Math.abs((x + 1 / n) - x * (1 + 1e-9)) > 1e-8 * x) n *= 2; return Math.log2(n); } });
  check('a count that is no limit', class extends OfFloats { most = 1e15; f(x: number) { let r = x; for (let k = 0; k < this.most && Math.abs(r * r - x) > 1e-12; k++) r = (r + x / r) / 2; return r; } });
  check('a huge count down', class extends OfFloats { f(x: number) { let r = x, left = 1e9; while (left-- > 0 && Math.abs(r * r - x) > 1e-12) r = (r + x / r) / 2; return r; } });
  check('a count whose end is a failure', class extends OfFloats { f(x: number) { let r = x; for (let k = 0; k < 50; k++) { if (Math.abs(r * r - x) < 1e-9) return r; r = (r + x / r) / 2; } return NaN; } });
  check('a count that is the result', class extends OfFloats { f(x: number) { let r = x, k = 0; for (; k < 50 && Math.abs(r * r - x) > 1e-9 * x; k++) r = (r + x / r) / 2; return k; } });
});

describe('the fields that end a float32 loop', () => {
  class Steps extends OfFloats {
    most = 50;
    tolerance = 0.01;
    f(x: number) {
      let [root, steps] = [x, 0];
      for (; steps < this.most && Math.abs(root * root - x) > this.tolerance; steps++) root = (root + x / root) / 2;
      return steps;
    }
  }
  test('leave it in float32 while they are modest', () => expect(usesDoubles(new Steps())).toBe(false));
  test.each([{ tolerance: 1e-10 }, { most: 2e9 }, { most: Infinity, tolerance: 1e-12 }])(
    'make doubles as %o',
    (fields) => {
      const create = () => Object.assign(new Steps(), fields);
      return expectToMatchJavaScript(create, ITEMS);
    },
  );
});

describe('a double is rounded once, where it meets a float32', () => {
  class Meets extends OfFloats {
    count = 7;
    f(x: number, i: number) {
      const t = (i + this.rate) / this.count + 1e8;
      return Math.min(x, i / 3) + x * (t - 1e8);
    }
  }
  // The second count is not of the likeliest kind.
  test.each([7, 7.5])('with a count of %d', async (count) => {
    const { fround } = Math;
    for (const backend of backends) {
      const kernel = Object.assign(new Meets(), { count });
      await kernel.execute(ITEMS, { backend });
      const want = kernel.a.map(
        (x, i) => Math.min(x, fround(i / 3)) + fround(x * fround((i + 0.1) / count + 1e8 - 1e8)),
      );
      expectClose(kernel.out, want, backend === 'js' || backend === 'debug' ? 0 : 1e-6, `on ${backend}, out`);
    }
  });
});

describe('scalars outside the range of float32', () => {
  class Attraction extends OfFloats {
    mass = 1;
    charge = 1;
    f(x: number) {
      return (x * this.mass) / (x * x * this.charge);
    }
  }
  class AttractionInFloats extends Attraction {
    static options = { precision: 'f32' } as const;
  }
  test('factors whose products are', () =>
    expectToMatchJavaScript(
      () =>
        new (class extends OfFloats {
          hbar = 1.054571817e-34;
          mass = 9.1093837e-31;
          f(x: number) {
            const width = x * 1e-10;
            return (
              (this.hbar * this.hbar) / (2 * this.mass * width * width) / 1.602e-19 +
              x * 3e-30 * 2e-30 * x * 1e30 * 1e30
            );
          }
        })(),
      ITEMS,
      { tolerance: 1e-6 },
    ));

  const pairs = [
    [3e41, 2e40],
    [3e-50, 7e-51],
    [1e300, 1e299],
  ];
  test.each(pairs)('%d over %d', async (mass, charge) => {
    for (const Class of [Attraction, AttractionInFloats])
      await expectToMatchJavaScript(() => Object.assign(new Class(), { mass, charge }), ITEMS, { tolerance: 1e-6 });
  });
});

// prettier-ignore
describe('a float32 past 2^24 that becomes an integer', () => {
  abstract class ToIntegers extends Kernel {
    a: Float32Array | Int32Array = Float32Array.of(4099, 4101);
    out = new Int32Array(1);
    abstract f(x: number, y: number): number;
    run() { this.out[this.getGlobalId()] = this.f(this.a[0], this.a[1]); }
  }
  const check = (name: string, Class: new () => ToIntegers) => test(`is right or an overflow: ${name}`, async () => {
    for (const backend of backends) {
      const kernel = new Class();
      await kernel.execute(1, { backend }).then(
        () => expect(kernel.out, backend).toEqual(runAsJavaScript(new Class(), 1).out),
        (error: unknown) => expect(error, backend).toMatchObject({ code: 'overflow', line: expect.any(Number) }),
      );
    }
    await expectToMatchJavaScript(() => Object.assign(new Class(), { a: Float32Array.of(99, 101) }), 1);
    await expectToMatchJavaScript(() => Object.assign(new Class(), { a: Int32Array.of(4099, 4101) }), 1);
  });
  check('a store', class extends ToIntegers { f(x: number, y: number) { return x * y; } });
  check('a clamped rounding', class extends ToIntegers { f(x: number, y: number) { return Math.max(0, Math.round(x * y)) & 255; } });
  check('a rounding in a sum', class extends ToIntegers { f(x: number, y: number) { return (Math.floor(x * y) + 3) % 7; } });
  check('a remainder', class extends ToIntegers { f(x: number, y: number) { return (x * y) % 1000; } });
  check('a difference', class extends ToIntegers { f(x: number, y: number) { return x * y - x * x; } });
  check('a running total', class extends ToIntegers { f(x: number, y: number) { let s = 0; for (let k = 0; k < 3; k++) s += x * y; return s; } });
  check('a clamp that leaves it', class extends ToIntegers { f(x: number, y: number) { return Math.max(0, (x * y) | 0); } });
  check('a test that lets it through', class extends ToIntegers { f(x: number, y: number) { const v = ~~(x * y); return v > 5 ? v & 7 : 0; } });
  check('a clamp of what has wrapped', class extends ToIntegers { f(x: number, y: number) { return Math.min(Math.max((x * y * 256) | 0, 0), 2 ** 24 - 1); } });
  check('an atomic maximum', class extends ToIntegers { f(x: number, y: number) { return x * y; } run() { this.atomicMax(this.out, 0, this.f(this.a[0], this.a[1])); } });

  test('is right or an overflow in a plain maximum across items', async () => {
    class Greatest extends Kernel {
      a = Float32Array.of(4099, 4101);
      out = new Int32Array(1);
      run() { this.out[0] = Math.max(this.out[0], this.a[0] * this.a[this.getGlobalId()]); }
    }
    for (const backend of backends.filter((each) => each !== 'debug'))
      await expect(new Greatest().execute(2, { backend }), backend).rejects.toMatchObject({ code: 'overflow' });
  });

  const clamps = (name: string, Class: new () => ToIntegers) => test(`does no harm when ${name}`, () => expectToMatchJavaScript(() => new Class(), 1));
  clamps('clamped', class extends ToIntegers { f(x: number, y: number) { return Math.max(0, Math.min(255, (x * y) | 0)); } });
  clamps('clamped by branches', class extends ToIntegers { top = 99; f(x: number, y: number) { let v = ~~(x * y); if (v < 0) v = 0; if (v > this.top) v = this.top; return v; } });
  clamps('turned away', class extends ToIntegers { f(x: number, y: number) { const bin = (x * y) | 0; return bin >= 0 && bin < 2 ? this.a[bin] : -(2 ** 31); } });

  class Scaled extends Kernel {
    samples = Float32Array.of(0.7, -0.123, 12.5);
    scale = 1000;
    out = new Int32Array(6);
    run() {
      const i = this.getGlobalId();
      this.out[i] = Math.round(this.samples[i] * this.scale);
      this.out[i + 3] = (this.samples[i] * 73856093) ^ i;
    }
  }
  class ScaledFloats extends Scaled { static options = { precision: 'f32' } as const; }
  test.each([1000, 2 ** 30, 2147483647])('is right in a hash, and with a scale of %d in a field', async (scale) => {
    for (const Class of [Scaled, ScaledFloats]) await expectToMatchJavaScript(() => Object.assign(new Class(), { scale }), 3);
  });

  test('is right in fixed point', () => expectToMatchJavaScript(() => new (class extends Kernel {
    samples = Float32Array.of(0.7, -0.123, 1.5);
    out = new Int32Array(6);
    run() {
      const i = this.getGlobalId();
      this.out[i] = Math.round(Math.min(1, this.samples[i]) * 2147483647);
      this.out[i + 3] = this.samples[i] * 1e9 + 0.5;
    }
  })(), 3));
});

// prettier-ignore
describe('a total of which 32 bits are kept', () => {
  abstract class Checksum extends Kernel {
    out = new Int32Array(1);
    constructor(readonly words: Uint32Array, readonly rounds: number) { super(); }
    abstract f(): number;
    run() { this.out[this.getGlobalId()] = this.f(); }
  }
  const words = (length: number) => Uint32Array.from({ length }, (_, i) => Math.imul(i + 1, 2654435761));
  // A software GPU ends a thread's loops early, so only the short ones take millions of steps there.
  const check = (name: string, rounds: number, Class: new (words: Uint32Array, rounds: number) => Checksum) => test(`is right or an overflow: ${name}`, async () => {
    await expectToMatchJavaScript(() => new Class(words(200), 2), 1);
    const create = () => new Class(words(9000), rounds);
    for (const backend of backends.filter((each) => rounds === 1 || each === 'js' || each === 'wasm')) {
      const kernel = create();
      await kernel.execute(1, { backend }).then(
        () => expect(kernel.out, backend).toEqual(runAsJavaScript(create(), 1).out),
        (error: unknown) => expect(error, backend).toMatchObject({ code: 'overflow', line: expect.any(Number) }),
      );
    }
  });
  check('millions of words', 600, class extends Checksum { f() { let sum = 0; for (let r = 0; r < this.rounds; r++) for (const word of this.words) sum += word; return sum; } });
  check('millions in a list', 1200, class extends Checksum { f() { const sums = [0, 0]; for (let r = 0; r < this.rounds; r++) for (const word of this.words) sums[word & 1] += word; return sums[0] ^ sums[1]; } });
  check('millions through callbacks', 600, class extends Checksum { f() { let sum = 0; for (let r = 0; r < this.rounds; r++) sum = this.words.reduce((total, word) => { const before = total; return before + word; }, sum); const result = sum; return result; } });
  check('a total of totals', 1, class extends Checksum { f() { let a = 0, b = 0; for (const word of this.words) { a += word; b += a; } return a ^ b; } });
  check('totals of totals of bytes', 1, class extends Checksum { f() { let a = 0, b = 0, c = 0, d = 0; for (const word of this.words) { a += word & 65535; b += a; c += b; d += c; } return d; } });

  test('is right for millions of modest terms', () => expectToMatchJavaScript(() => new (class extends Checksum {
    f() { let sum = 0; for (let r = 0; r < this.rounds; r++) for (const word of this.words) sum += word; return sum; }
  })(words(9000).map((word) => word >>> 8), 600), 1, { backends: backends.filter((each) => each === 'js' || each === 'wasm') }));
});
