/** Private tables, BigInts in the host's tables, and the objects that a kernel puts there. */
import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { backends, runAsJavaScript } from '../support/index.js';
import { ITEMS, matches, PerItem, rejects, runsPlainly } from './support.js';

const each = <T>(make: (i: number) => T) => Array.from({ length: ITEMS }, (_, i) => make(i));

describe('a private table', () => {
  test('whose size follows from fields', () =>
    matches(
      class extends PerItem {
        word = 'sitting';
        other = 'kitten';
        value(i: number) {
          const { word, other } = this;
          const cost = Array.from({ length: word.length + 1 }, () => new Array<number>(other.length + 1));
          for (let r = 0; r <= word.length; r++) {
            for (let c = 0; c < cost[r].length; c++) {
              const change = r && c && cost[r - 1][c - 1] + (word[r - 1] === other[c - 1] ? 0 : i / 4);
              cost[r][c] = r && c ? Math.min(cost[r - 1][c] + 1, cost[r][c - 1] + 1, change) : r + c;
            }
          }
          return cost[word.length][other.length];
        }
      },
    ));

  test('with many rows, which trade places and are references', () =>
    matches(
      class extends PerItem {
        value(i: number) {
          const pairs = new Array(80).fill(0).map((_, r) => [r, i]);
          const seen = Array.from({ length: 70 }, () => new Array<boolean>(3).fill(false));
          const held = pairs[i];
          [pairs[i], pairs[79]] = [pairs[79], pairs[i]];
          held[1] += 100;
          seen[i][i % 3] = true;
          return pairs[79][1] + pairs[i].slice()[0] + seen.findIndex((row) => row[2]) + pairs.length;
        }
      },
    ));

  test('checks each index against its row', () =>
    rejects(
      () =>
        new (class extends PerItem {
          value(i: number) {
            return Array.from({ length: 70 }, () => new Int32Array(ITEMS - 1))[3][i];
          }
        })(),
      { code: 'out-of-bounds', item: [ITEMS - 1] },
    ));
});

describe('BigInts', () => {
  class Ledger extends PerItem {
    amounts = each((i) => (BigInt(i - 5) << 58n) + 3n);
    accounts = each((i) => ({ balance: BigInt(i), words: BigInt64Array.of(-7n), limit: i % 2 ? 9n : undefined }));
    results = new Array<bigint>(ITEMS);
    value(i: number) {
      const account = this.accounts[i];
      account.balance -= this.amounts[i];
      account.words[0] *= account.limit ?? 2n;
      this.results[i] = (this.amounts[i] * account.balance) % 0x1fffffffffffffffn;
      return Number(account.balance % 1000n);
    }
  }

  test('in lists and records, with a product past 64 bits under a remainder', () => matches(Ledger));

  test('that do not fit are an overflow, and others are named', async () => {
    await rejects(() => Object.assign(new Ledger(), { amounts: each(() => 1n << 70n) }), { code: 'overflow' });
    const error = { code: 'bad-field', message: expect.stringMatching(/`amounts\[0\]` must be a BigInt/) };
    await rejects(() => Object.assign(new Ledger(), { amounts: each(() => 1) }), error);
  });

  test('in a record that a list holds twice', () =>
    runsPlainly(() => {
      const kernel = new Ledger();
      return Object.assign(kernel, { accounts: each(() => kernel.accounts[1]) });
    }, /accounts\[1\].balance/));
});

test.each(backends)('on %s, an object that the kernel made is one object in all its places', async (backend) => {
  class Point {
    constructor(readonly x: number) {}
  }
  class Trail extends Kernel {
    marks = each(() => ({ now: new Point(0), before: new Point(0), best: new Point(0), twin: new Point(0) }));
    run() {
      const [i, mark] = [this.getGlobalId(), this.marks[this.getGlobalId()]];
      let point = new Point(1);
      if (this.getPassId() === 0) mark.twin = point;
      for (let k = 0; k < i % 2; k++) point = new Point(1);
      mark.before = mark.now;
      mark.now = point;
      mark.best = i % 3 ? point : mark.before;
    }
  }
  const pattern = ({ marks }: Trail) => marks.flatMap(Object.values).map((point, _, all) => all.indexOf(point));
  const kernel = new Trail();
  await kernel.execute(ITEMS, { backend, passes: 2 });
  expect(pattern(kernel)).toEqual(pattern(runAsJavaScript(new Trail(), ITEMS, 2)));
});

test('a key that its type lists, a copy by spread, and what is an array', () =>
  matches(
    class extends PerItem {
      points = each((i) => ({ x: i, y: -2 * i }));
      weights = [4, 1, 3];
      value(i: number) {
        const axis = i % 2 ? 'x' : 'y';
        this.points[i][axis] += 0.5;
        const sorted = [...this.weights].sort((a, b) => a - b);
        const arrays = +Array.isArray(this.weights) + 2 * +Array.isArray(this.ints);
        return this.points[i][axis] + sorted[i % 3] + arrays + Math.max.apply(null, this.weights);
      }
    },
  ));

test('a function of Math that has been replaced', async () => {
  class Waves extends PerItem {
    value(i: number) {
      return Math.cbrt(i * i * i);
    }
  }
  await matches(Waves, 1e-6);
  const { cbrt } = Math;
  for (const other of [(x: number) => x + 1, Math.abs]) {
    Math.cbrt = other;
    await runsPlainly(() => new Waves(), /`Math.cbrt` was compiled in/).finally(() => (Math.cbrt = cbrt));
  }
});

test('a constructor that returns its object', () => {
  class Gain {
    level = 0;
    constructor(level: number) {
      if (level > 2) return this.set(2 * level);
    }
    set(level: number) {
      this.level = level;
      return this;
    }
  }
  return matches(
    class extends PerItem {
      value(i: number) {
        return new Gain(i).level;
      }
    },
  );
});
