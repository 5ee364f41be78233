/** Functions that call themselves, compared with plain JavaScript. */
import { get, put } from 'runwide';
import { describe, expect, test } from 'vitest';
import { backends, runAsJavaScript } from '../support/index.js';
import { ITEMS, matches, PerItem, rejects } from './support.js';

function fibonacci(n: number): number {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
function ackermann(m: number, n: number): number {
  if (m === 0) return n + 1;
  return ackermann(m - 1, n === 0 ? 1 : ackermann(m, n - 1));
}
function female(n: number): number {
  return n === 0 ? 1 : n - male(female(n - 1));
}
function male(n: number): number {
  return n === 0 ? 0 : n - female(male(n - 1));
}

test('once, twice, inside an argument, and through one another', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        return fibonacci(i) + 100 * ackermann(2, i % 4) + 10_000 * female(i);
      }
    },
  ));

test('in a loop, with the variables around it', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const size = (i % 6) + 1;
        const columns = new Int32Array(6);
        let found = 0;
        const place = function next(row: number) {
          if (row === size) return void found++;
          for (let c = 0; c < size; c++) {
            if (columns.some((other, r) => r < row && (other === c || Math.abs(other - c) === row - r))) continue;
            columns[row] = c;
            next(row + 1);
          }
        };
        place(0);
        return found;
      }
    },
  ));

test('with a callback, and a result that is an object', () => {
  function halve(f: (x: number) => number, from: number, to: number): { sum: number; parts: number } {
    if (to - from < 1) return { sum: f(from) * (to - from), parts: 1 };
    const [a, b] = [halve(f, from, (from + to) / 2), halve(f, (from + to) / 2, to)];
    return { sum: a.sum + b.sum, parts: a.parts + b.parts };
  }
  return matches(
    class extends PerItem {
      value(i: number) {
        const { sum, parts } = halve((x) => x * i, 0, i);
        return sum + parts;
      }
    },
  );
});

test('that makes, passes and returns arrays', () => {
  function spread(from: Int32Array, depth: number): Int32Array {
    if (depth === 0) return from;
    const own = Int32Array.of(from[1], from[0] + depth);
    const left = spread(own, depth - 1);
    const right = spread(depth % 2 ? from : left, depth - 1);
    own[0] += 1;
    return Int32Array.of(left[0] + own[0], (right[1] * 3 + left[1]) & 1023);
  }
  return matches(
    class extends PerItem {
      value(i: number) {
        const [a, b] = spread(Int32Array.of(i, 1), i % 5);
        return a * 1024 + b;
      }
    },
  );
});

test('that changes the objects which it gets back', () => {
  function count(n: number, tally: { calls: number }): { x: number } {
    tally.calls++;
    if (n <= 0) return { x: 1 };
    const [a, b] = [count(n - 1, tally), count(n - 2, tally)];
    a.x += 2 * b.x;
    return a;
  }
  return matches(
    class extends PerItem {
      value(i: number) {
        const tally = { calls: 0 };
        return count(i, tally).x + tally.calls / 1024;
      }
    },
  );
});

test("through the methods of the host's tree", () => {
  abstract class Term {
    abstract at(x: number): number;
  }
  class Leaf extends Term {
    constructor(readonly scale: number) {
      super();
    }
    at(x: number) {
      return this.scale * x;
    }
  }
  class Sum extends Term {
    constructor(readonly terms: Term[]) {
      super();
    }
    at(x: number): number {
      return this.terms.reduce((sum, term) => sum + term.at(x + 1), 0);
    }
  }
  const build = (n: number): Term => (n < 2 ? new Leaf(n + 2) : new Sum([build(n - 1), new Leaf(n), build(n - 2)]));
  return matches(
    class extends PerItem {
      term = build(5);
      value(i: number) {
        return this.term.at(i);
      }
    },
  );
});

test('past the stated depth is an error that names the line', async () => {
  const down = (n: number): number => (n === 0 ? 0 : 1 + down(n - 1));
  class Shallow extends PerItem {
    static override options = { recursionDepth: ITEMS - 1 };
    more = 0;
    value(i: number) {
      return down(i + this.more);
    }
  }
  await matches(Shallow);
  const error = {
    code: 'overflow',
    item: [ITEMS - 1],
    line: expect.any(Number),
    message: expect.stringMatching(/more than 11 calls deep/),
  };
  await rejects(() => Object.assign(new Shallow(), { more: 1 }), error);
});

describe('past the default depth', () => {
  const down = (n: number): number => (n === 0 ? 0 : 1 + down(n - 1));
  class Deep extends PerItem {
    step = 50;
    list = new Array<number>(ITEMS).fill(1);
    rows = Array.from({ length: ITEMS }, () => Int32Array.of(2));
    value(i: number) {
      return ++this.ints[i] + ++this.floats[i] + ++this.list[i] + ++this.rows[i][0] + down(i * this.step);
    }
  }
  const tooDeep = { code: 'overflow', line: expect.any(Number), message: expect.stringMatching(/more than 64 calls/) };

  test.each(['auto', 'js'] as const)('%s starts again as plain JavaScript', async (backend) => {
    const kernel = new Deep();
    put(kernel.floats);
    expect((await kernel.execute(ITEMS, { backend })).reason).toMatch(/recursion.test.ts:\d+ outgrew/);
    await get(kernel.floats);
    expect({ ...kernel }).toEqual({ ...runAsJavaScript(new Deep(), ITEMS) });
  });

  test('other back ends name the line, and so does a recursion without end', async () => {
    for (const backend of backends.filter((each) => each !== 'js'))
      await expect(new Deep().execute(ITEMS, { backend })).rejects.toMatchObject(tooDeep);
    await expect(Object.assign(new Deep(), { step: -1 }).execute(ITEMS)).rejects.toMatchObject(tooDeep);
  });
});

test('a helper inside its own callback, recursive or not', () => {
  const sum = (count: number, term: (k: number) => number) => {
    let total = 0;
    for (let k = 0; k < count; k++) total += term(k);
    return total;
  };
  const midpoints = (f: (x: number) => number, to: number) => sum(to, (k) => f(k + 0.5));
  const halves = (f: (k: number) => number, from: number, to: number): number =>
    to - from < 2 ? f(from) : halves(f, from, (from + to) >> 1) + halves(f, (from + to) >> 1, to);
  return matches(
    class extends PerItem {
      value(i: number) {
        const area = midpoints((x) => midpoints((y) => x * y + i, 3), i);
        return area + halves((a) => halves((b) => a * b + i, 0, a), 0, i);
      }
    },
  );
});
