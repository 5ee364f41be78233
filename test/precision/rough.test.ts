import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { Dice } from '../support/dice.js';
import { backends } from '../support/index.js';
import { doublesIn, shortened } from './support.js';

const ITEMS = 4096;
const EDGES = [
  0,
  -0,
  1,
  -1,
  Math.PI,
  Math.PI / 2,
  5e-324,
  1e-310,
  1e-40,
  88.7,
  -103,
  710,
  1e22,
  1e308,
  Infinity,
  -Infinity,
  NaN,
];

function doubles(seed: number): Float64Array {
  const dice = new Dice(seed);
  const size = (powers: number) =>
    (2 * dice.fraction() - 1 + dice.fraction() * 2 ** -32) * 2 ** (dice.below(2 * powers) - powers);
  const make = () =>
    dice.choose(
      [1, () => dice.pick(EDGES)],
      [1, () => size(1000)],
      [1, () => dice.below(1e5) * (Math.PI / 2)],
      [2, () => size(30)],
      [5, () => size(5)],
    );
  return Float64Array.from({ length: ITEMS }, make);
}

abstract class Rounded extends Kernel {
  x = doubles(1);
  y = doubles(2);
  out = new Float32Array(ITEMS);
  abstract value(x: number, y: number, i: number): number;

  run() {
    const i = this.getGlobalId();
    this.out[i] = this.value(this.x[i], this.y[i], i);
  }
}

class Product extends Rounded {
  value(x: number, y: number) {
    return x * y * x;
  }
}
class Quotient extends Rounded {
  value(x: number, y: number) {
    return Math.sqrt(x / y) / 3;
  }
}
class Wave extends Rounded {
  value(x: number, y: number) {
    return Math.sin(x * 0.001) * Math.exp(-y) * Math.cos(x);
  }
}
class Sine extends Rounded {
  value(x: number) {
    return Math.sin(x);
  }
}
class Logistic extends Rounded {
  value(x: number, y: number) {
    return 1 / (1 + Math.exp(-x)) + Math.sqrt(x * x + y * y);
  }
}
class Cancelling extends Rounded {
  value(x: number) {
    return x * 0.1 - x / 10;
  }
}
class Compounding extends Rounded {
  value(x: number) {
    let product = 1;
    for (let k = 0; k < 100; k++) product *= 1 + x * 1e-3;
    return product;
  }
}
class OfIndexes extends Rounded {
  value(_x: number, _y: number, i: number) {
    return (i * 524287 + 0.5) / 1023;
  }
}

const bits = (x: number) => new Int32Array(Float32Array.of(x).buffer)[0];

/** A GPU may flush what is subnormal as a float32. */
function stepsApart(got: number, want: number): number {
  if (Object.is(got, Math.fround(want)) || (got === 0 && Math.abs(want) < 2 ** -126)) return 0;
  return Number.isNaN(got) || Number.isNaN(want) ? Infinity : Math.abs(bits(got) - bits(want));
}

describe.each(backends.filter((backend) => backend !== 'debug'))('on %s', (backend) => {
  test.each(
    [Product, Quotient, Wave, Sine, Logistic, Cancelling, Compounding, OfIndexes].map(
      (Class) => [Class.name, Class] as const,
    ),
  )('%s is within 4 steps', async (_, Class) => {
    const kernel: Rounded = new Class();
    await kernel.execute(ITEMS, { backend });
    const { x, y, out } = kernel;
    const worst = [...out.keys()].find((i) => stepsApart(out[i], kernel.value(x[i], y[i], i)) > 4);
    expect(worst === undefined || [x[worst], y[worst], out[worst]]).toBe(true);
  });

  test("Math.fround, and a kernel that asks for doubles, keep JavaScript's bits", async () => {
    class Explicit extends Kernel {
      x = doubles(3).map((x) => Math.abs(x % 1000) + 1 || 1);
      out = new Float64Array(ITEMS);
      run() {
        const i = this.getGlobalId();
        this.out[i] = Math.fround(Math.sqrt(this.x[i] * 0.7) / 3);
      }
    }
    class Asking extends Product {
      static override options = { precision: 'f64' } as const;
    }
    const [explicit, asking] = [new Explicit(), new Asking()];
    await explicit.execute(ITEMS, { backend });
    await asking.execute(ITEMS, { backend });
    expect(explicit.out).toEqual(explicit.x.map((x) => Math.fround(Math.sqrt(x * 0.7) / 3)));
    expect(asking.out.every((got, i) => stepsApart(got, asking.value(asking.x[i], asking.y[i])) === 0)).toBe(true);
  });
});

test('only what cannot cancel or compound is rough', async () => {
  const left = async (kernel: Kernel) => doublesIn((await shortened(kernel, [ITEMS])).after);
  expect(await left(new Wave())).toEqual(expect.arrayContaining(['roughSin', 'roughExp', 'roughMul', 'mul']));
  expect(await left(new Logistic())).toEqual(expect.arrayContaining(['roughDiv', 'roughSqrt', 'roughExp']));
  expect((await left(new Cancelling())).join()).not.toContain('rough');
  expect((await left(new Compounding())).join()).not.toContain('rough');
  expect(await left(new OfIndexes())).toEqual([]);
});
