import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { printKernel } from '../../packages/compiler/src/ir/print.js';
import { planned } from '../analysis/planned.js';
import { matches, PerItem } from '../language/support.js';
import { expectToMatchJavaScript } from '../support/index.js';

const check = (name: string, kernel: new () => PerItem) => test(name, () => matches(kernel));

function product(a: Float32Array, b: Float32Array) {
  const c = new Float32Array(4);
  for (let k = 0; k < 8; k++) c[k >> 1] += a[(k >> 2) * 2 + (k & 1)] * b[(k & 1) * 2 + ((k >> 1) & 1)];
  return c;
}

check(
  'a function returns a new array, of zeros, in each iteration',
  class extends PerItem {
    value(i: number) {
      let power = Float32Array.of(1, 0, 0, 1);
      let base = Float32Array.of(1, 1, 1, 0);
      for (let rest = i; rest > 0; rest >>= 1) {
        if (rest & 1) power = product(power, base);
        base = product(base, base);
      }
      return power[1];
    }
  },
);

check(
  'arrays of earlier iterations keep their contents',
  class extends PerItem {
    size = 5;
    value(i: number) {
      let row = new Int32Array(this.size).fill(1, 0, 1);
      let kept = row;
      let sum = 0;
      for (let step = 0; step < i; step++) {
        const old = row;
        row = row.map((count, k) => count + (k > 0 ? old[k - 1] : 0));
        if (step % 3 === 1) kept = old;
        sum += old[2] + 100 * kept[1];
      }
      return sum + row[3] / 4;
    }
  },
);

check(
  'booleans in an array that outlives its iteration',
  class extends PerItem {
    value(i: number) {
      let cells = new Array<boolean>(20).fill(false);
      cells[i + 1] = true;
      for (let step = 0; step < i; step++) {
        const next = new Array<boolean>(20).fill(false);
        for (let k = 1; k < 19; k++) next[k] = cells[k - 1] !== cells[k + 1];
        cells = next;
      }
      return cells.reduce((bits, alive) => bits * 2 + +alive, 0);
    }
  },
);

check(
  'a slice at a place that depends on the item, cut short at the end',
  class extends PerItem {
    width = 2;
    value(i: number) {
      const window = this.floats.slice(i, i + 5).sort();
      const row = Array.from(this.ints.subarray(i * this.width, (i + 1) * this.width)).map((each) => each * 2);
      const first = [1, 2, 3, 4].slice(0, i);
      return window[window.length >> 1] + row.reduce((a, b) => a + b, 0) + 1000 * first.reduce((a, b) => a + b, 0);
    }
  },
);

check(
  'a table of many rows',
  class extends PerItem {
    value(i: number) {
      const paths = Array.from({ length: 18 }, () => new Int32Array(3).fill(1));
      for (let y = 1; y < 18; y++) for (let x = 1; x < 3; x++) paths[y][x] = paths[y - 1][x] + paths[y][x - 1];
      return paths[i + 6][2];
    }
  },
);

check(
  'an array that is filled with null, or with one object',
  class extends PerItem {
    value(i: number) {
      const squares = new Array(3).fill(null).map((_, k) => k * k);
      const rows = new Array<number[]>(3).fill([0, 0]);
      rows[0][1] = i;
      return squares[i % 3] + 10 * rows[2][1];
    }
  },
);

check(
  'methods that go backwards, or work on a copy',
  class extends PerItem {
    value(i: number) {
      const three = [this.ints[i], 7, i];
      const sorted = this.ints.slice(i, i + 4).toSorted();
      const last = this.ints.findLastIndex((each) => each < i) + (three.findLast((each) => each < 7) ?? 50);
      const folded = three.toReversed().reduceRight((sum, each) => sum * 2 + each);
      return folded + 1000 * three.lastIndexOf(7) + sorted[0] / 4 + 10_000 * last + three[0] / 2;
    }
  },
);

check(
  'copyWithin, entries, and a spread of any length into max',
  class extends PerItem {
    value(i: number) {
      const history = Float32Array.of(1, 2, 3, 4, 5)
        .copyWithin(i % 4, 1)
        .copyWithin(0, -2);
      let sum = Math.max(-3, ...this.floats.subarray(i, 9)) + Math.min(...this.ints);
      for (const [k, each] of history.entries()) sum += each * 8 ** k;
      return sum;
    }
  },
);

check(
  'Math.max as a value takes any number of arguments',
  class extends PerItem {
    value(i: number) {
      const over = (pick: (...values: number[]) => number) => pick(1, 2, 3, 4, 5, i);
      return over(Math.max) + 100 * over(Math.min);
    }
  },
);

describe('a list that is only read', () => {
  class Scaled extends Kernel {
    values = [0.1, 2.5, -3];
    rows = [[1], [2, 2 ** 24 + 1]];
    out: Float32Array | Float64Array = new Float32Array(3);
    run() {
      const i = this.getGlobalId();
      this.out[i] = this.values[i] * (this.rows[1][1] & 3);
    }
  }

  class ScaledInFloats extends Scaled {
    static options = { precision: 'f32' } as const;
  }

  test("is loaded in 32 bits with precision: 'f32'", async () => {
    expect(printKernel(planned(new ScaledInFloats(), { size: [3] }).lowered)).not.toContain('f64');
    await expectToMatchJavaScript(() => new ScaledInFloats(), 3);
  });

  test('keeps its doubles where it meets doubles', () =>
    expectToMatchJavaScript(() => Object.assign(new ScaledInFloats(), { out: new Float64Array(3) }), 3));
});
