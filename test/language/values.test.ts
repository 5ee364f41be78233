import { test } from 'vitest';
import type { f64, i32, u32 } from 'runwide';
import { matches, PerItem } from './support.js';

enum Cell {
  Empty,
  Wall = 4,
  Door,
  Both = Wall | 8,
}
const enum Side {
  Left = -1,
  Right = 1,
}
const Flags = { Near: 1, Far: 2 } as const;
const WEIGHTS = [0.25, 0.5, 0.25];
const PRIMES = new Uint8Array([2, 3, 5, 7, 267]);
const NEIGHBOURS = [
  [0, 1],
  [1, 0],
  [-1, -1],
] as const;
const SPHERES = [
  { x: 1, radius: 0.5 },
  { x: -2, radius: 2 },
];
const SIZE = 1 << 2;

interface Vec {
  x: number;
  y: number;
  z: number;
}
const add = (a: Vec, b: Vec): Vec => ({ x: a.x + b.x, y: a.y + b.y, z: a.z + b.z });
function grow(v: Vec) {
  v.x *= 2;
  return v;
}

test('booleans in variables, arrays and results', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const isOdd = (n: number) => n % 2 !== 0;
        let seen = false;
        const marks = [false, true, false];
        marks[i % 3] = isOdd(i);
        for (const mark of marks) seen = seen !== mark;
        return seen ? 1 : 2;
      }
    },
  ));

test('enums and constant objects', () =>
  matches(
    class extends PerItem {
      mode = Cell.Wall;

      value(i: number) {
        const cell: Cell = i;
        const side = i > 5 ? Side.Left : Side.Right;
        switch (cell) {
          case Cell.Empty:
            return Flags.Far;
          case Cell.Door:
            return Cell.Both * side;
          default:
            return (i & Flags.Near) + this.mode;
        }
      }
    },
  ));

test('constant tables', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let sum = WEIGHTS[i % WEIGHTS.length] + PRIMES[i % 5];
        for (const [dx, dy] of NEIGHBOURS) sum += dx * i + dy;
        for (const { x, radius } of SPHERES) sum += x * radius;
        return sum + NEIGHBOURS[i % 3][1] + SPHERES[i & 1].x;
      }
    },
  ));

test('private arrays, with fill and set', () =>
  matches(
    class extends PerItem {
      count = 4;

      value(i: number) {
        const a = new Float32Array(SIZE * 2).fill(0.5, 1, -1);
        const b = new Int16Array(this.count);
        b.set([i * 10000, 2], 1);
        a.set(b, 2);
        const c = new Array<number>(3).fill(i);
        const d = Uint8ClampedArray.of(i * 30.5, -4);
        return a[i % 8] + b.length + c[2] + d[0] + d[1] + Float32Array.from(c)[1];
      }
    },
  ));

test('an array made in a loop starts from zeros each time', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let sum = 0;
        for (let k = 0; k < 3; k++) {
          const a = new Int32Array(4);
          a[(i + k) & 3] += k + 1;
          sum = sum * 7 + a[i & 3];
        }
        return sum;
      }
    },
  ));

test('insertion sort of a private array', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const a = new Int32Array(5);
        for (let k = 0; k < 5; k++) {
          const x = this.ints[(i + k) % 12];
          let j = k;
          for (; j > 0 && a[j - 1] > x; j--) a[j] = a[j - 1];
          a[j] = x;
        }
        return a[2];
      }
    },
  ));

test('objects keep reference semantics', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const a = { x: i, y: 1, z: 2 };
        const b = a;
        const c = { ...a, z: 5 };
        b.y = 10;
        grow(grow(a)).z++;
        const sum = add(a, c);
        return sum.x + sum.y * 10 + sum.z * 1000 + b.x;
      }
    },
  ));

test('objects that several loops replace, copy and choose between', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let turn = 0;
        const flip = () => (this.ints[(i + turn++) % 12] & 2) !== 0;
        const q = { x: 8, y: i };
        let p = { x: 7, y: i };
        let a = { point: { x: 6, y: i }, row: new Int32Array(3), n: 8 };
        let b = { point: { x: 3, y: i }, row: new Int32Array(3), n: 5 };
        let r = new Int32Array(3);
        for (let j = 0; j <= i % 4; j++) {
          if (flip()) b = a;
          for (let k = 0; k <= i % 4; k++) {
            b.n += 8;
            a = { ...a };
            p = flip() ? q : b.point;
          }
          for (let k = 0; k <= i % 4; k++) {
            r = new Int32Array(3);
            b.point = a.point;
          }
        }
        return p.x + 10 * a.point.x + 100 * b.point.x + 1000 * (a.n + 2 * b.n) + r[0] + a.row[1] + b.row[2];
      }
    },
  ));

test('ids may be compared in a kernel that uses null', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const found = this.getPassId() === this.getGlobalSize() - 12 ? i : null;
        return found ?? -1;
      }
    },
  ));

test('an object that is chosen at run time is not copied', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const a = { n: 1 };
        const b = { n: 2 };
        const chosen = i % 2 ? a : b;
        chosen.n += 10;
        return a.n * 100 + b.n + (chosen === a ? 0.5 : 0);
      }
    },
  ));

test('an object that a loop replaces', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let v = { x: i, y: 0, z: 0 };
        const start = v;
        for (let k = 0; k < i; k++) v = add(v, { x: 0.5, y: k, z: 1 });
        return v.x + v.y + v.z + start.x;
      }
    },
  ));

test('nested objects, and matrices as arrays of arrays', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const ray = { from: { x: i, y: 0, z: 1 }, weights: [1, 2] };
        ray.from.y = ray.weights[i & 1];
        const m = [
          [1, 2],
          [3, 4],
        ];
        m[i & 1][(i >> 1) & 1] = 9;
        return ray.from.y + m[0][0] * m[1][1] - m[0][1] * m[1][0];
      }
    },
  ));

test('tuples and destructuring', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const divide = (a: number, b: number): [number, number] => [Math.floor(a / b), a % b];
        let [q, r] = divide(i + 20, 7);
        [q, r] = [r, q];
        const { ints, floats: values } = this;
        const [, second, third = 9] = [q, r] as number[];
        const {
          p: { x },
        } = { p: { x: values[i] } };
        ({ q, r } = { q: q + 1, r: second });
        return q * 100 + r + third + x + ints[i];
      }
    },
  ));

test('a local name for a field, chosen at run time', () =>
  matches(
    class extends PerItem {
      other = new Float32Array(12).fill(3);

      value(i: number) {
        const row = this.floats;
        const either = i % 2 ? this.floats : this.other;
        const view = row.subarray(i, i + 1);
        return row[i] + either[i] + view[0] + view.length;
      }
    },
  ));

test('annotations fix a kind', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const big: f64 = 16_777_216 + this.floats[0];
        const mask: u32 = 0xffff_ffff;
        const n: i32 = this.ints[i];
        return big - 16_777_216 + (mask % 1000) + n;
      }
    },
  ));

test('the methods that search and visit arrays', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const v = [3, i, 7];
        let sum = 0;
        v.forEach((x, k) => {
          sum += x * k;
        });
        sum += this.ints.reduce((a, x) => a + x, i) + v.reduce((a, x) => Math.max(a, x));
        sum +=
          this.ints.indexOf(i) * 1000 +
          v.find((x) => x > 3)! +
          v.findIndex((x) => x > 5) +
          v.at(-1)! +
          this.floats.at(i)!;
        return (
          sum +
          (v.includes(4) ? 0.5 : 0) +
          (v.some((x) => x > 9) ? 0.25 : 0) +
          (this.ints.every((x) => x !== i) ? 0.125 : 0)
        );
      }
    },
  ));

test('the methods that make arrays', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const v = [3, i, 7];
        const doubled = v.map((x, k) => x * 2 + k / 2);
        const bytes = Uint8Array.of(200, i).map((x) => x * 2);
        const squares = Array.from({ length: 4 }, (_, k) => k * k + i);
        const ramp = Float32Array.from({ length: 3 }, (_, k) => k / 4);
        const copy = v.slice();
        copy[0] = 50;
        return doubled[1] + bytes[0] + squares[i & 3] + ramp[i % 3] + copy[0] + v[0] + v.reverse()[0];
      }
    },
  ));

test('sort, short and long, with and without a comparison', () =>
  matches(
    class extends PerItem {
      sorted = new Float32Array(72);

      value(i: number) {
        const window = Float32Array.of(this.floats[i], NaN, 0, -0, i / i, -2).sort();
        const long = Int16Array.from({ length: 20 }, (_, k) => ((k * 7 + i) % 23) - 9).sort();
        const pairs = [
          { key: i % 3, id: 1 },
          { key: 1, id: 2 },
          { key: 0, id: 3 },
        ].sort((a, b) => b.key - a.key);
        this.sorted.set(window, i * 6);
        return long[i] * 100 + pairs[0].id * 10 + pairs[1].id + this.ints.slice(2).sort((a, b) => b - a)[i % 10] / 128;
      }
    },
  ));

test('methods on tuples in a loop, on records and on rows', () =>
  matches(
    class extends PerItem {
      bodies = [
        { x: 1, mass: 2 },
        { x: 7, mass: 3.5 },
        { x: 9, mass: 1 },
      ];
      rows = [
        [1, 2],
        [3, 4.5, 6],
      ];

      value(i: number) {
        let p = [i, 0];
        for (let k = 0; k < i; k++) p = p.map((x, axis) => x + axis * k + 0.5);
        const heaviest = this.bodies.reduce((best, body) => (body.mass > best.mass ? body : best));
        const rowSum = this.rows.reduce((sum, row) => sum + (row.at(i) ?? 0.25), 0);
        return (
          p[1] +
          heaviest.x +
          (this.bodies.find(({ x }) => x > i)?.mass ?? -1) +
          rowSum +
          +[this.floats[i] / this.floats[i]].includes(NaN)
        );
      }
    },
  ));
