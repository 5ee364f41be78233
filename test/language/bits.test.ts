/** BigInts and bit casts, compared with plain JavaScript. */
import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { expectToMatchJavaScript } from '../support/index.js';
import { matches, PerItem, rejects } from './support.js';

const EDGES = [
  0n,
  1n,
  -1n,
  7n,
  -1000n,
  2n ** 31n,
  2n ** 32n - 1n,
  2n ** 32n,
  -(2n ** 32n),
  0x123456789abcdefn,
  -0x7edcba9876543211n,
  2n ** 63n - 1n,
];
const PAIRS = EDGES.length ** 2;
const MASK = (1n << 64n) - 1n;

describe('BigInts', () => {
  abstract class Pairs extends Kernel {
    signed = BigInt64Array.from(EDGES);
    unsigned = BigUint64Array.from(EDGES);
    out = new BigInt64Array(8 * PAIRS);
    numbers = new Float64Array(PAIRS);
    abstract results(a: bigint, b: bigint, i: number): bigint[];
    run() {
      const i = this.getGlobalId();
      const b = i % 2 ? this.signed[Math.floor(i / 12)] : this.unsigned[Math.floor(i / 12)];
      this.results(this.signed[i % 12], b, i).forEach((value, k) => (this.out[8 * i + k] = value));
    }
  }
  const onPairs = (Class: new () => Pairs) => expectToMatchJavaScript(() => new Class(), PAIRS);

  test('wrap in a store', () =>
    onPairs(
      class extends Pairs {
        results(a: bigint, b: bigint, i: number) {
          return [a + b, a - b, a * b, a & b, a | ~b, a ^ -b, a << BigInt(i % 70), a ** 3n];
        }
      },
    ));

  test('divide, shift and compare exactly', () =>
    onPairs(
      class extends Pairs {
        results(a: bigint, b: bigint, i: number) {
          this.numbers[i] = Number(b) + Number(a);
          const tests = +(a < b) + 2 * +(a === b) + 4 * +(b >= 7) + 8 * +!a;
          return [
            b ? a / b : 0n,
            b ? a % b : 0n,
            b >> BigInt(i % 70),
            a >> BigInt(i % 70),
            BigInt(tests - 5),
            ((a % 65536n) * (b >> 20n)) >> 3n,
          ];
        }
      },
    ));

  test('hash, with masks and cuts', () =>
    onPairs(
      class extends Pairs {
        seed = -0x1234567890abcdefn;
        results(a: bigint, b: bigint, i: number) {
          let z = BigInt.asUintN(64, this.seed + a);
          const state = new BigUint64Array(2);
          for (let k = 0n; k < 3n; k++) {
            z = ((z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n + b) & MASK;
            state[Number(k & 1n)] ^= z;
          }
          return [z >> 1n, BigInt.asIntN(i % 65, z * z) >> 2n, BigInt.asUintN(i % 65, a) >> 2n, state[0] >> 5n];
        }
      },
    ));

  test('are cut by a remainder with a power of two', () =>
    onPairs(
      class extends Pairs {
        results(a: bigint, b: bigint) {
          const size = BigInt.asUintN(64, b);
          const [next, square] = [(size * 0x5deece66dn + 11n) % 2n ** 48n, (size * size) % (1n << 64n)];
          return [next, square >> 3n, a % 8n, b % 2n ** 64n];
        }
      },
    ));

  test('are an overflow where the sign of such a remainder is lost', () => {
    class Signs extends PerItem {
      value(i: number) {
        return Number((5n - (BigInt(i) << 29n) ** 2n) % 8n);
      }
    }
    return rejects(() => new Signs(), { code: 'overflow' });
  });

  test('are an overflow where more than 64 bits would be seen', () => {
    class Squares extends PerItem {
      value(i: number) {
        return Number((BigInt(i) << 29n) ** 2n % 1000n);
      }
    }
    return rejects(() => new Squares(), { code: 'overflow', item: [8], file: expect.stringMatching(/bits\.test/) });
  });
});

describe('bit casts', () => {
  test('of floats and doubles', () =>
    matches(
      class extends PerItem {
        words = new Int32Array(36);
        value(i: number) {
          const float = Float32Array.of(this.floats[i]);
          const bits = new Int32Array(float.buffer);
          bits[0] = 0x5f3759df - ((bits[0] & 0x7fffffff) >> 1);
          const double = new Float64Array([i / 7]);
          const halves = new Uint32Array(double.buffer);
          this.words.set([bits[0], halves[0], halves[1]], 3 * i);
          halves[1] += 1 << 20;
          return i % 2 ? float[0] : double[0];
        }
      },
    ));

  test('of bytes and halves, in an ArrayBuffer', () =>
    matches(
      class extends PerItem {
        value(i: number) {
          const buffer = new ArrayBuffer(8);
          const [bytes, halves, words] = [new Uint8Array(buffer), new Int16Array(buffer), new Uint32Array(buffer)];
          words[1] = this.ints[i] * 1000;
          bytes[i % 8] = 200 + i;
          halves[0] -= 3;
          return halves[i % 4] + bytes[5] + (words[0] & 0xfffff);
        }
      },
    ));
});
