/** The host's objects mean in a kernel what they mean outside it, or the call runs as plain JavaScript. */
import { Kernel, localArray, Range } from 'runwide';
import { describe, expect, test } from 'vitest';
import { backends, expectToMatchJavaScript } from '../support/index.js';
import { changePrivateTable, fromPrivateTable, SHARED } from './modules/settings.js';
import { ITEMS, matches, PerItem, rejects, runsPlainly } from './support.js';

describe('spreads', () => {
  type Given = { gain?: number; bias?: number };
  const withDefaults = (given: Given) => ({ gain: 2, bias: 1, ...given });
  class Spreads extends PerItem {
    constructor(readonly given: Given) {
      super();
    }
    value(i: number) {
      const { gain = 7, bias } = withDefaults(this.given);
      return gain * i + bias;
    }
  }

  test.each([{}, { bias: 5 }, { gain: 3, bias: 0 }])('keep a default that %o lacks', (given) =>
    expectToMatchJavaScript(() => new Spreads(given), ITEMS),
  );

  test('of a property that is there and undefined', () =>
    runsPlainly(() => new Spreads({ gain: undefined }), /given\.gain/));

  test('of an inherited property', () => runsPlainly(() => new Spreads(Object.create({ gain: 5 })), /inherited/));

  test('of a property that the type leaves out', async () => {
    const more = { bias: 3, gain: 9 };
    class Narrow extends PerItem {
      given: { bias: number } = more;
      records: { bias: number }[] = [{ bias: 1 }];
      value(i: number) {
        return { gain: 2, ...this.given }.gain + { gain: i, ...this.records[0] }.gain;
      }
    }
    await runsPlainly(() => new Narrow(), /given\.gain/);
    await runsPlainly(() => Object.assign(new Narrow(), { given: { bias: 1 }, records: [more] }), /records\[0\]\.gain/);
  });

  test('of objects that the kernel chooses, or that are absent', () =>
    matches(
      class extends PerItem {
        none?: { b: number };
        value(i: number) {
          const first = i % 2 ? { a: 5 } : {};
          const second = i % 3 ? { b: 7 } : undefined;
          const all = { a: 1, b: 2, ...{ ...first, ...second }, ...this.none };
          return all.a * 10 + all.b;
        }
      },
    ));
});

describe('methods of arrays', () => {
  test("a Buffer's slice is a view, and its searches take a byte", () =>
    matches(
      class extends PerItem {
        bytes = Buffer.from(Array.from({ length: 3 * ITEMS }, (_, i) => i));
        rows = [Buffer.of(1, 0, 255)];
        value(i: number) {
          const part = this.bytes.slice(i * 3, i * 3 + 3);
          part.reverse();
          return this.bytes[i * 3] + this.rows[0].indexOf(250 + i) * 100;
        }
      },
    ));

  test('a Buffer behind the type Uint8Array', async () => {
    class Reads extends PerItem {
      bytes: Uint8Array = Buffer.alloc(2 * ITEMS, 3);
      value(i: number) {
        return this.bytes.slice(i * 2, i * 2 + 2)[1] + this.bytes.subarray(i).length;
      }
    }
    class Writes extends Reads {
      override value(i: number) {
        return this.bytes.slice(i * 2, i * 2 + 2).fill(i)[0];
      }
    }
    await matches(Reads);
    await runsPlainly(() => new Writes(), /bytes\.slice/);
  });

  test('set, from another field that overlaps it', () => {
    class Shift extends Kernel {
      all = Int32Array.of(1, 2, 3, 4);
      head = this.all.subarray(0, 3);
      run() {
        this.all.set(this.head, 1);
      }
    }
    return runsPlainly(() => new Shift(), /overlaps/, 1);
  });

  test('a subclass that overrides one', async () => {
    class Ring extends Float32Array {
      override at(index: number) {
        return this[index % this.length];
      }
    }
    class Sample extends PerItem {
      ring: Float32Array = Ring.of(1, 2, 3);
      value(i: number) {
        return this.ring.at(i) ?? -1;
      }
    }
    await runsPlainly(() => new Sample(), /ring\.at/);
  });
});

describe('second ways to a record', () => {
  const records = () => Array.from({ length: ITEMS }, (_, x) => ({ x, at: [x, 1] as [number, number] }));

  test('a field that holds one of them', async () => {
    class Orbit extends PerItem {
      bodies = records();
      sun?: { x: number } = this.bodies[0];
      value(i: number) {
        this.bodies[i].x += 50;
        return this.sun?.x ?? 0;
      }
    }
    await runsPlainly(() => new Orbit(), /one object/);
    await expectToMatchJavaScript(() => Object.assign(new Orbit(), { sun: { x: 3 } }), ITEMS);
  });

  test('a list that is the tuple of one', () => {
    class Sample extends PerItem {
      bodies = records();
      first: number[] = this.bodies[0].at;
      value(i: number) {
        this.bodies[i].at[0] = 9;
        return this.first[0];
      }
    }
    return runsPlainly(() => new Sample(), /one object/);
  });

  test('one that is written and held twice', () => {
    class Sample extends PerItem {
      bodies = new Array<{ x: number }>(ITEMS).fill({ x: 1 });
      value(i: number) {
        return ++this.bodies[i].x;
      }
    }
    return runsPlainly(() => new Sample(), /one object/);
  });

  test('one that is held twice is itself', () =>
    matches(
      class extends PerItem {
        some = records();
        twice = this.some.map((_, i) => this.some[i % 3]);
        value(i: number) {
          return (
            +(this.twice[i] === this.twice[0]) +
            2 * +(this.twice[i] !== this.some[1]) +
            4 * this.twice.indexOf(this.some[i])
          );
        }
      },
    ));

  test('a getter behind a plain type', () => {
    class Sample extends PerItem {
      points: { w: number; twice: number }[] = records().map(({ x }) => ({
        w: x,
        get twice() {
          return this.w * 2;
        },
      }));
      value(i: number) {
        this.points[i].w = 10 + i;
        return this.points[i].twice;
      }
    }
    return runsPlainly(() => new Sample(), /getter/);
  });

  test('a getter of settings that reads an array is compiled', () =>
    expectToMatchJavaScript(() => {
      const data = Int32Array.of(1);
      const view = {
        get first() {
          return data[0];
        },
      };
      return new (class extends PerItem {
        value() {
          data[0] = 8;
          return view.first;
        }
      })();
    }, 1));
});

describe('what was compiled in', () => {
  /** Expects the kernel to be compiled, then refused while `change` holds, and then compiled again. */
  async function follows(Class: new () => Kernel, target: object, change: object) {
    await expectToMatchJavaScript(() => new Class(), ITEMS, { backends: ['js', 'debug'] });
    const before = Object.getOwnPropertyDescriptors(target);
    Object.defineProperties(target, Object.getOwnPropertyDescriptors(change));
    await runsPlainly(() => new Class(), /was compiled in, and has since been changed/);
    Object.defineProperties(target, before);
    await expectToMatchJavaScript(() => new Class(), ITEMS, { backends: ['debug'] });
  }

  test('a constant and a function of another module', async () => {
    class Sample extends PerItem {
      value(i: number) {
        return SHARED.curve(i) * SHARED.gain;
      }
    }
    await follows(Sample, SHARED, { gain: 5 });
    await follows(Sample, SHARED, { curve: (x: number) => -x });
  });

  test('tables', async () => {
    const TABLE: readonly number[] = [4, 5, 6];
    class Sample extends PerItem {
      value(i: number) {
        return TABLE[i % 3] + fromPrivateTable(i);
      }
    }
    await follows(Sample, TABLE, { 2: 9 });
    changePrivateTable(7);
    await runsPlainly(() => new Sample(), /`PRIVATE`/);
    changePrivateTable(1);
  });

  test('methods, getters and static members', async () => {
    class Tools {
      static readonly SCALE = 3;
      static twice(x: number) {
        return 2 * x;
      }
    }
    abstract class Base extends PerItem {
      step(x: number) {
        return x + 1;
      }
      get bias() {
        return 4;
      }
    }
    class Sample extends Base {
      override step(x: number) {
        return super.step(x) * Tools.SCALE;
      }
      value(i: number) {
        return Tools.twice(this.step(i)) + this.bias;
      }
    }
    await follows(Sample, Tools, { SCALE: 4 });
    await follows(Sample, Tools, { twice: (x: number) => x });
    await follows(Sample, Base.prototype, { step: (x: number) => x });
    await follows(Sample, Base.prototype, {
      get bias() {
        return 9;
      },
    });
    await follows(Sample, Sample.prototype, { value: (x: number) => x });
    await runsPlainly(() => Object.assign(new Sample(), { step: () => 1 }), /`step`/);
  });

  test('a constant that was made from one keeps its value', async () => {
    const SIZES = { side: 4 } as const;
    const AREA = SIZES.side ** 2;
    Object.assign(SIZES, { side: 5 });
    const LATER = SIZES.side ** 2;
    class Late extends PerItem {
      value() {
        return LATER;
      }
    }
    await matches(
      class extends PerItem {
        value() {
          return AREA;
        }
      },
    );
    await runsPlainly(() => new Late(), /`LATER`/);
  });
});

describe('holes', () => {
  test('are passed over, and are undefined', () =>
    matches(
      class extends PerItem {
        value(i: number) {
          const a = new Array<number>(20);
          a[i] = 5;
          a[i + 3] = 7;
          let visits = 0;
          a.forEach(() => visits++);
          const least = a.reduce((m, v) => Math.min(m, v), 100);
          const tests = +a.every((v) => v > 0) + 2 * +a.some((v) => !v) + 4 * +a.includes(0) + 8 * a.indexOf(0);
          return visits + 10 * least + 100 * (a[4] ?? 3) + 1000 * tests + a.findIndex((v) => v === undefined) / 2;
        }
      },
    ));

  test('come back in each iteration', () =>
    matches(
      class extends PerItem {
        value(i: number) {
          let last = new Array<number>(3).fill(1);
          let sum = 0;
          for (let k = 0; k < i; k++) {
            const next = new Array<number>(3);
            next[k % 3] = last[1] ?? 5;
            sum += next[0] ?? 100;
            last = next;
          }
          return sum;
        }
      },
    ));

  test('are an error to compute with', () => {
    class Sample extends PerItem {
      value(i: number) {
        const a = new Array<number>(ITEMS);
        return (a[i] += 1);
      }
    }
    return rejects(() => new Sample(), { line: expect.any(Number), message: expect.stringMatching(/undefined/) });
  });
});

test("a closure in a loop's initialiser keeps the first variables", () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let sum = 0;
        for (let k = i, first = () => k++; k < i + 3; k++) sum += first() * 10 + k;
        return sum;
      }
    },
  ));

describe.each(backends)('on %s', (backend) => {
  test('rows of local arrays belong to their group', async () => {
    class Transpose extends Kernel {
      data = Int32Array.from({ length: 16 * 40 }, (_, i) => i);
      tile = Array.from({ length: 4 }, () => localArray(Int32Array, 4));
      pushed: Int32Array[] = [];
      constructor() {
        super();
        for (let r = 0; r < 2; r++) this.pushed.push(localArray(Int32Array, 16 + r));
      }
      run() {
        const [i, l] = [this.getGlobalId(), this.getLocalId()];
        this.tile[l >> 2][l & 3] += this.data[i];
        this.pushed[1][l] += this.pushed[1].length;
        this.localBarrier();
        this.data[i] = this.tile[l & 3][l >> 2] + this.pushed[1][15 - l];
      }
    }
    const kernel = new Transpose();
    await kernel.execute(Range.create(16 * 40, 16), { backend });
    expect([...kernel.data]).toEqual([...kernel.data].map((_, i) => (i & ~15) + (i & 3) * 4 + ((i & 15) >> 2) + 17));
    expect([...kernel.tile[0]]).toEqual([0, 0, 0, 0]);
  });

  test('results leave alone what the host changes meanwhile, and the kernel does not', async () => {
    class Evens extends Kernel {
      list = [1, 2, 3, 4];
      records = this.list.map((x) => ({ x }));
      rows = [Int32Array.of(1, 2), Int32Array.of(3, 4)];
      run() {
        const i = this.getGlobalId();
        this.list[2 * i] = this.records[2 * i].x = this.rows[i][0] = 50;
      }
    }
    const kernel = new Evens();
    const onProgress = () => void (kernel.list[1] = kernel.records[1].x = kernel.rows[0][1] = -1);
    await kernel.execute(2, { backend, onProgress });
    const want = [50, -1, 50, 4];
    expect([kernel.list, kernel.records.map(({ x }) => x), kernel.rows.flatMap((row) => [...row])]).toEqual([
      want,
      want,
      want,
    ]);
  });

  test("a bad index into a row or a view names that one's length", async () => {
    class Views extends Kernel {
      data = new Int32Array(9);
      end = 4;
      run() {
        this.data[0] = this.data.subarray(2, this.end)[2 + this.getGlobalId()];
      }
    }
    await expect(new Views().execute(1, { backend })).rejects.toThrow(/length 2\)/);
  });
});
