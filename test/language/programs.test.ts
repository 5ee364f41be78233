import { test } from 'vitest';
import { matches, PerItem } from './support.js';

interface Vec3 {
  x: number;
  y: number;
  z: number;
}
const vec = (x: number, y: number, z: number): Vec3 => ({ x, y, z });
const minus = (a: Vec3, b: Vec3) => vec(a.x - b.x, a.y - b.y, a.z - b.z);
const dot = (a: Vec3, b: Vec3) => a.x * b.x + a.y * b.y + a.z * b.z;
const clamp = (x: number, low = 0, high = 1) => Math.min(Math.max(x, low), high);

const CRC_TABLE = new Uint32Array(256).map((_, n) => {
  for (let k = 0; k < 8; k++) n = n & 1 ? 0xedb88320 ^ (n >>> 1) : n >>> 1;
  return n;
});

function mulberry32(a: number) {
  return function () {
    let t = (a += 0x6d2b79f5);
    t = Math.imul(t ^ (t >>> 15), t | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 4294967296;
  };
}

function gcd(a: number, b: number) {
  while (b) [a, b] = [b, a % b];
  return a;
}

function powMod(base: number, exponent: number, modulus: number) {
  let result = 1;
  for (base %= modulus; exponent > 0; exponent = Math.floor(exponent / 2)) {
    if (exponent % 2 === 1) result = (result * base) % modulus;
    base = (base * base) % modulus;
  }
  return result;
}

test('CRC-32 and FNV-1a', () =>
  matches(
    class extends PerItem {
      words = new Uint32Array(12);

      value(i: number) {
        let crc = -1;
        let hash = 0x811c9dc5;
        for (const x of this.ints) {
          crc = CRC_TABLE[(crc ^ (x + i)) & 255] ^ (crc >>> 8);
          hash = Math.imul(hash ^ ((x * i) & 255), 16777619);
        }
        this.words[i] = ~crc ^ hash;
        return (hash >>> 0) % 1000;
      }
    },
  ));

test('a generator of random numbers in a closure', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const random = mulberry32(i);
        let sum = 0;
        for (let k = 0; k < 5; k++) sum += random();
        return sum;
      }
    },
    1e-6,
  ));

test('number theory', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let steps = 0;
        for (let n = i * 9 + 27; n !== 1; steps++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
        let digits = 0;
        for (let n = powMod(i + 2, 1_000_003, 1_000_003 * 7); n > 0; n = Math.trunc(n / 10)) digits += n % 10;
        return steps * 10000 + digits * 100 + gcd(i * 6, 84);
      }
    },
  ));

test('edit distance with two rows that trade places', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const n = 6;
        let previous = new Int32Array(n + 1);
        let current = new Int32Array(n + 1);
        for (let j = 0; j <= n; j++) previous[j] = j;
        for (let a = 1; a <= n; a++) {
          current[0] = a;
          for (let b = 1; b <= n; b++) {
            const cost = (this.ints[a] & 3) === (this.ints[(b + i) % 12] & 3) ? 0 : 1;
            current[b] = Math.min(previous[b] + 1, current[b - 1] + 1, previous[b - 1] + cost);
          }
          [previous, current] = [current, previous];
        }
        return previous[n];
      }
    },
  ));

test('the nearest sphere along a ray', () =>
  matches(
    class extends PerItem {
      spheres = [
        { x: 0, y: 0, z: 0, r: 0.6 },
        { x: 2, y: 0, z: 3, r: 0.7 },
      ];

      value(i: number) {
        const origin = vec(0, 0, -5);
        const direction = vec(i / 30, 0, 1);
        let nearest = { t: Infinity, index: -1 };
        for (let k = 0; k < this.spheres.length; k++) {
          const sphere = this.spheres[k];
          const offset = minus(origin, sphere);
          const a = dot(direction, direction);
          const b = dot(offset, direction);
          const d = b * b - a * (dot(offset, offset) - sphere.r ** 2);
          if (d < 0) continue;
          const t = (-b - Math.sqrt(d)) / a;
          if (t < nearest.t) nearest = { t, index: k };
        }
        return nearest.index < 0 ? 0 : clamp(nearest.t / 10) + nearest.index;
      }
    },
    1e-5,
  ));

test('a search that may find nothing', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const hit = (x: number): { t: number } | null => (x > 1 ? { t: x * 2 } : null);
        let best: { t: number } | undefined;
        for (let k = 0; k < i; k++) {
          const found = hit(this.floats[k]);
          if (found && (!best || found.t > best.t)) best = found;
        }
        return best?.t ?? -1;
      }
    },
  ));

test('Runge–Kutta steps on tuples', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        type State = [number, number];
        const slope = ([x, v]: State): State => [v, -Math.sin(x)];
        const step = (s: State, d: State, h: number): State => [s[0] + d[0] * h, s[1] + d[1] * h];
        let state: State = [i / 10, 0];
        for (let k = 0; k < 10; k++) state = step(state, slope(step(state, slope(state), 0.05)), 0.1);
        return state[0];
      }
    },
    1e-5,
  ));

test('binary search, and a walk of a tree with a stack', () =>
  matches(
    class extends PerItem {
      sorted = [1, 4, 9, 16, 25];

      value(i: number) {
        let low = 0;
        let high = this.sorted.length;
        while (low < high) {
          const middle = (low + high) >>> 1;
          if (this.sorted[middle] < i * 3) low = middle + 1;
          else high = middle;
        }
        const stack = new Int32Array(8);
        let top = 0;
        let sum = 0;
        stack[top++] = i >> 2;
        while (top > 0) {
          const node = stack[--top];
          if (node >= 12) continue;
          sum += this.ints[node];
          stack[top++] = 2 * node + 1;
          stack[top++] = 2 * node + 2;
        }
        return low * 1000 + sum;
      }
    },
  ));

test('Gaussian elimination in a private matrix', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const n = 3;
        const m = new Float32Array(n * n);
        const at = (r: number, c: number) => r * n + c;
        for (let k = 0; k < m.length; k++) m[k] = this.floats[(k + i) % 12] / 100 + (k % 4 === 0 ? 2 : 0);
        let determinant = 1;
        for (let c = 0; c < n; c++) {
          determinant *= m[at(c, c)];
          for (let r = c + 1; r < n; r++) {
            const f = m[at(r, c)] / m[at(c, c)];
            for (let k = c; k < n; k++) m[at(r, k)] -= f * m[at(c, k)];
          }
        }
        return determinant;
      }
    },
    1e-5,
  ));

class Complex {
  steps = 0;
  constructor(
    public re: number,
    public im = 0,
  ) {}
  static unit() {
    return new Complex(0, 1);
  }
  get norm() {
    return this.re ** 2 + this.im ** 2;
  }
  plus({ re, im }: Complex) {
    return new Complex(this.re + re, this.im + im);
  }
  times(other: Complex) {
    return new Complex(this.re * other.re - this.im * other.im, this.re * other.im + this.im * other.re);
  }
  scale(factor: number) {
    this.re *= factor;
    this.im *= factor;
    return this;
  }
}

test('a small class of vectors', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let z = new Complex(0);
        const c = new Complex(i / 12 - 0.75, 0.25);
        for (let k = 0; k < 5 && z.norm < 4; k++) z = z.times(z).plus(c);
        return z.scale(2).re + Complex.unit().im;
      }
    },
    1e-5,
  ));

class Stack {
  items = new Int32Array(8);
  #size: number;
  constructor(first: number) {
    this.items[0] = first;
    if (first % 2) this.#size = 1;
    else this.#size = 0;
  }
  get isEmpty() {
    return this.#size === 0;
  }
  push(x: number) {
    this.items[this.#size++] = x;
  }
  pop() {
    return this.items[--this.#size];
  }
}

test('objects with state of their own', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const stack = new Stack(i);
        stack.push(2);
        let sum = 0;
        while (!stack.isEmpty) {
          const x = stack.pop();
          sum += x;
          if (x > 4) stack.push(x - 5);
        }
        return sum;
      }
    },
  ));
