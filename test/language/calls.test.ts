import { test } from 'vitest';
import { matches, PerItem } from './support.js';

function apply(f: (x: number) => number, x: number, times = 2) {
  for (let k = 0; k < times; k++) x = f(x);
  return x;
}

function total(values: ArrayLike<number>, from = 0, to = values.length) {
  let sum = 0;
  for (let k = from; k < to; k++) sum += values[k];
  return sum;
}

const half = (x: number) => x / 2;

function scaledBy(factor: number) {
  return (x: number) => x * factor;
}

function idOf(kernel: Shape) {
  return kernel.sides() + kernel.ints[0];
}

class Shape extends PerItem {
  static readonly UNIT = 3;
  static gain = 2;
  #offset = 0.5;
  static #cube(x: number) {
    return x ** 3;
  }
  static twice(x: number) {
    return this.gain * Shape.#cube(x);
  }
  get offset() {
    return this.#offset * this.sides();
  }
  #shift(x: number) {
    return x + this.offset;
  }
  sides() {
    return 1;
  }
  value(i: number) {
    return this.#shift(i) + Shape.twice(i) * Shape.UNIT;
  }
}

class Square extends Shape {
  override sides() {
    return super.sides() + 3;
  }
  override get offset() {
    return super.offset - 1;
  }
}

const Vectors = {
  dot: (a: number[], b: number[]) => a[0] * b[0] + a[1] * b[1],
  norm(a: number[]) {
    return this.dot(a, a);
  },
};
const { abs, max: largest, PI } = Math;

test('private, static and getter members', () => matches(Shape));

test('overrides, and super', () => matches(Square));

test('super.run(), and the kernel as an argument', () =>
  matches(
    class extends Square {
      override run() {
        super.run();
        this.out[this.getGlobalId()] += idOf(this);
      }
    },
  ));

test('a helper is specialised for each use', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        return total(this.ints) + total(this.floats, i) + total([i, 0.5]) + half(i) + half(this.floats[i]);
      }
    },
  ));

test('functions as arguments', () =>
  matches(
    class extends PerItem {
      bump(x: number) {
        return x + this.ints[1];
      }

      arrow = (x: number) => x * this.floats[0];

      value(i: number) {
        const step = i + 1;
        return (
          apply(half, i) +
          apply((x) => x + step, 1, 3) +
          apply(Math.abs, -i) +
          apply(this.bump.bind(this), i) +
          apply(this.arrow, i) +
          apply(scaledBy(i), 2)
        );
      }
    },
  ));

test('local functions change the variables around them', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let seed = i;
        const next = () => (seed = (seed * 75 + 74) % 65537);
        const first = later() - next();
        function later() {
          return next() + 1;
        }
        return first + ((x) => x + seed)(1);
      }
    },
  ));

test('defaults see earlier parameters, and undefined selects them', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const f = (a: number, b = a * 2, { c = 7, d } = { d: b + 1 } as { c?: number; d: number }) =>
          a + b * 10 + c * 100 + d;
        return f(i) + f(i, undefined, { c: 1, d: 2 }) + f(1, i);
      }
    },
  ));

test("an array parameter is the caller's array", () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const swap = (a: number[], p: number, q: number) => {
          [a[p], a[q]] = [a[q], a[p]];
        };
        const a = [1, 2, 3];
        swap(a, i % 3, 0);
        return a[0] * 100 + a[1] * 10 + a[2];
      }
    },
  ));

test('functions in a constant object, and members of Math under other names', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const { floor } = Math;
        return Vectors.norm([i, 2]) + abs(-i) + largest(i, 3, 5) + floor(PI * i);
      }
    },
  ));

test('spread arguments', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const v = [i, 4, 9] as const;
        const sum = (a: number, b: number, c: number) => a + b * c;
        return Math.max(...v) + sum(...v) + total([...v, 1]);
      }
    },
  ));

test('rest parameters and rest elements', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const sum = (first: number, ...rest: number[]) => first * 100 + total(rest);
        const [head, ...tail] = [i, 2, 3.5];
        return sum(i) + sum(1, i, 3) + head + total(tail);
      }
    },
  ));

test('overloads and generics', () =>
  matches(
    class extends PerItem {
      pick(a: number): number;
      pick(a: number, b: number): number;
      pick(a: number, b?: number) {
        return b === undefined ? a : a * b;
      }

      value(i: number) {
        const first = <T>(items: T[]): T => items[0];
        return this.pick(i) + this.pick(i, 2) + first<number>([i, 1]);
      }
    },
  ));

function firstOf({ ints, floats }: PerItem, i: number) {
  return ints[i] + floats[i];
}

test('the kernel as a destructured argument', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const pick = (k: number) => firstOf(this, k);
        return pick(i);
      }
    },
  ));
