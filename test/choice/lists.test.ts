// Under auto, light work on lists takes them as they are, and still gives the same answers and the same errors.
import fc from 'fast-check';
import { Kernel } from 'runwide';
import { beforeEach, expect, test, vi } from 'vitest';
import { smallWork } from '../../packages/runtime/src/choice/small.js';
import { backends, expectClose, runAsJavaScript } from '../support/index.js';

const SIZE = 2000;
const IN_PLACE = /uses them as they are/;
const rowsOf = (length) => Array.from({ length }, (_, i) => Array.from({ length: 40 }, (_, j) => i + j / 8));

// With the clock stopped, no work looks heavy because the machine is busy.
beforeEach(() => {
  smallWork.ms = 0;
  vi.spyOn(performance, 'now').mockReturnValue(0);
});

class Column extends Kernel {
  rows: number[][] = rowsOf(SIZE);
  out = new Float64Array(SIZE);
  column = 3;
  scale = 0.5;

  run() {
    const i = this.getGlobalId();
    this.out[i] = this.rows[i][this.column] * this.scale;
  }
}

class Lookup extends Kernel {
  rows: number[][] = rowsOf(SIZE);
  columns = new Int32Array(SIZE);
  out = new Float64Array(SIZE);

  run() {
    const i = this.getGlobalId();
    this.out[i] = this.rows[i][this.columns[i]];
  }
}

interface Body {
  at: { x: number };
  speed: number;
  isFast: boolean;
}

class Move extends Kernel {
  bodies: Body[] = Array.from({ length: SIZE }, (_, i) => ({ at: { x: i }, speed: i / 4, isFast: false }));

  run() {
    const body = this.bodies[this.getGlobalId()];
    if (body.isFast || body.at.x > 10) body.at.x += body.speed;
    body.isFast = body.speed > 1;
  }
}

class Smooth extends Kernel {
  constructor(
    readonly from: number[][],
    readonly to: number[][],
    readonly order: number[],
    readonly totals: number[],
  ) {
    super();
  }

  run() {
    const y = this.getGlobalId();
    const [row, above] = [this.from[this.order[y]], this.from[Math.max(y - 1, 0)]];
    const target = this.to[y];
    for (let x = 1; x < Math.min(row.length, target.length); x++) {
      target[x] += row[x - 1] - (x < above.length ? above[x] : this.from.length);
      this.totals[x & 1] += row[x];
    }
    for (const value of this.to[0]) this.totals[2] = Math.max(this.totals[2], value);
  }
}

class Transpose extends Kernel {
  from: number[][] = rowsOf(30);
  to: number[][] = Array.from({ length: 40 }, () => new Array(30));

  run() {
    this.to[this.getGlobalId(1)][this.getGlobalId(0)] = this.from[this.getGlobalId(0)][this.getGlobalId(1)];
  }
}

class EitherRow extends Column {
  override run() {
    const i = this.getGlobalId();
    let row = this.rows[0];
    for (let k = 0; k < i % 3; k++) if (row[k] < i) row = this.rows[k + 1];
    this.out[i] = row[this.column];
  }
}

class Drift extends Kernel {
  points = Array.from({ length: SIZE }, (_, i) => ({ x: i + 1 }));
  settings = this.points[0];

  run() {
    this.points[this.getGlobalId()].x += this.settings.x;
  }
}

class Mirror extends Kernel {
  points = Array.from({ length: SIZE }, (_, i) => ({ x: i, y: -i - 1 }));
  before = [...this.points];

  run() {
    const i = this.getGlobalId();
    this.points[i] = { x: this.points[i].y, y: this.points[i].x };
  }
}

class Vector {
  constructor(
    readonly x: number,
    readonly y: number,
  ) {}

  dot(other: Vector) {
    return this.x * other.x + this.y * other.y;
  }
}

class Lengths extends Kernel {
  vectors = Array.from({ length: SIZE }, (_, i) => new Vector(i, 0.5));
  out: number[] = [...new Float64Array(SIZE)];

  run() {
    const vector = this.vectors[this.getGlobalId()];
    this.out[this.getGlobalId()] = vector.dot(vector) + this.vectors.length;
  }
}

async function expectJavaScriptsAnswer(create, range, passes = 1) {
  const kernel = create();
  const { reason } = await kernel.execute(range, { passes });
  expectClose(kernel, runAsJavaScript(create(), range, passes));
  return reason;
}

test.each([
  ['rows', () => new Column(), SIZE],
  ['rows at indexes from data', () => new Lookup(), SIZE],
  ['records', () => new Move(), SIZE],
  ['objects with methods', () => new Lengths(), SIZE],
  ['rows with holes', () => new Transpose(), [30, 40]],
])('a first call takes %s as they are', async (_, create, range) => {
  expect(await expectJavaScriptsAnswer(create, range, 2)).toMatch(IN_PLACE);
});

test('so does one whose rows are ragged, repeated, and shared between fields', async () => {
  const row = fc.array(fc.oneof(fc.integer({ min: -9, max: 9 }), fc.constant(0.1)), { maxLength: 6 });
  const picks = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat()), { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(fc.array(row, { minLength: 1 }), picks, async (rows, chosen) => {
    const create = () => {
      const copies = rows.map((each) => [...each]);
      const [from, to] = [0, 1].map((side) => chosen.map((each) => copies[each[side] % rows.length]));
      return new Smooth(
        from,
        to,
        chosen.map((each) => each[2] % chosen.length),
        [0, 0, 0],
      );
    };
    expect(await expectJavaScriptsAnswer(create, chosen.length)).toMatch(IN_PLACE);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  ['a variable holds several rows in turn', () => new EitherRow()],
  ['records are replaced', () => new Mirror()],
  ['a setting is one of the records', () => new Drift()],
])('the answer is right where %s', async (_, create) => {
  expect(await expectJavaScriptsAnswer(create, SIZE)).not.toMatch(IN_PLACE);
});

test.each([
  ['a scalar', (kernel) => (kernel.column = 40), SIZE],
  ['a row', (kernel) => (kernel.rows[9].length = 2), SIZE],
  ['an array', (kernel) => (kernel.out = new Float64Array(5)), SIZE],
  ['the range', () => {}, SIZE + 1],
])('an index that %s takes out of bounds is still an error', async (_, change, size) => {
  const kernel = new Column();
  await kernel.execute(SIZE);
  change(kernel);
  await expect(kernel.execute(size)).rejects.toMatchObject({ code: 'out-of-bounds' });
});

test.each([
  [Column, (kernel) => (kernel.rows[9][3] = '1'), /`rows\[9\]\[3\]` must be a number/],
  [Move, (kernel) => (kernel.bodies[7] = null), /`bodies\[7\]/],
  [Move, (kernel) => (kernel.bodies[7].isFast = 1), /`bodies\[7\].isFast` must be a boolean/],
  [Move, (kernel) => Object.freeze(kernel.bodies[70].at), /`bodies\[70\].at` is frozen/],
])('a wrong element is named (%#)', async (Type, spoil, message) => {
  const kernel = new Type();
  spoil(kernel);
  await expect(kernel.execute(SIZE)).rejects.toMatchObject({
    code: 'bad-field',
    message: expect.stringMatching(message),
  });
});

class Spread extends Kernel {
  rows: number[][] = rowsOf(SIZE);
  firsts: number[] = new Array(SIZE);
  out = new Float64Array(SIZE).fill(7);

  run() {
    const i = this.getGlobalId();
    this.out[i] += this.firsts[i] = this.rows[i][0];
    for (let k = 1; k < 3; k++) this.rows[i][k] -= this.rows[i][k + 1];
  }
}

test.each([
  [Column, (kernel) => (kernel.rows[1500][3] = undefined)],
  [Move, (kernel) => (kernel.bodies[1500].speed = '3')],
  [Move, (kernel) => (kernel.bodies[1500].at = null)],
  [Move, (kernel) => Object.freeze(kernel.bodies[1500].at)],
  [Spread, (kernel) => (kernel.rows[1500][3] = '3')],
  [Spread, (kernel) => Object.freeze(kernel.rows[1500])],
  [Lengths, (kernel) => (kernel.vectors[1500].y = 1n)],
])('a wrong element of a long list leaves the outputs untouched, at each try (%#)', async (Type, spoil) => {
  const [kernel, twin] = [new Type(), new Type()];
  for (const each of [kernel, twin]) spoil(each);
  for (let call = 0; call < 2; call++) await expect(kernel.execute(SIZE)).rejects.toMatchObject({ code: 'bad-field' });
  expect(kernel).toStrictEqual(twin);
});

test('so does one that a short list has been given since its last call', async () => {
  const kernel = Object.assign(new Column(), { rows: rowsOf(4) });
  await kernel.execute(4);
  kernel.out.fill(0);
  kernel.rows[3][3] = undefined;
  await expect(kernel.execute(4)).rejects.toMatchObject({ code: 'bad-field' });
  expect(kernel.out[0]).toBe(0);
});

test('outputs that are far larger than the work are not copied', async () => {
  const kernel = Object.assign(new Column(), { out: new Float64Array(2 ** 22) });
  expect((await kernel.execute(4)).reason).not.toMatch(IN_PLACE);
  expect((await kernel.execute(4)).reason).toMatch(IN_PLACE);
});

test('a later call sees lists that have grown or shrunk, and rows that have been replaced', async () => {
  const [kernel, table] = [new Lengths(), new Column()];
  await Promise.all([kernel.execute(SIZE), table.execute(SIZE)]);
  kernel.vectors.push(new Vector(1, 1));
  await expect(kernel.execute(SIZE + 1)).rejects.toMatchObject({ code: 'out-of-bounds' });
  await kernel.execute(SIZE);
  expect(kernel.out[0]).toBe(0.25 + SIZE + 1);
  kernel.out.length = 5;
  await expect(kernel.execute(SIZE)).rejects.toMatchObject({ code: 'out-of-bounds' });
  table.rows[9] = new Float32Array(40);
  await expect(table.execute(SIZE)).rejects.toThrow('`rows[9]` must be an array');
});

class Settle extends Kernel {
  constructor(readonly cells: { left: number; visits: number }[]) {
    super();
  }

  run() {
    const cell = this.cells[this.getGlobalId()];
    while (cell.left > 1) cell.left /= 2;
    cell.visits++;
  }
}

test.each([
  ['is converted for the rest of its items', (cells) => cells, /before its lists were converted/],
  ['stays as it is if it cannot be converted', (cells) => [...cells, cells[0]], /cannot be converted/],
])('a list whose work turns out heavy %s', async (_, arrange, reason) => {
  const create = () => new Settle(arrange(Array.from({ length: 200 }, (_, i) => ({ left: i, visits: 0 }))));
  let clock = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => (clock += 5));
  expect(await expectJavaScriptsAnswer(create, create().cells.length)).toMatch(reason);
});

test('a call that converts its lists says what that costs', async () => {
  const { reason } = await new Lookup().execute(4, { onProgress() {} });
  expect(reason).toMatch(/converting its lists took a measured/);
});

test.each(backends)('a later call on %s sees every change to the lists', async (backend) => {
  const kernel = Object.assign(new Lookup(), { rows: [[1, 2], [3]], out: new Float64Array(2) });
  const changes = [
    () => {},
    () => (kernel.rows[0][0] = 0.5),
    () => kernel.rows[1].unshift(7),
    () => (kernel.rows[0] = kernel.rows[1]),
  ];
  for (const change of changes) {
    change();
    await kernel.execute(2, { backend });
    expect([...kernel.out]).toEqual(kernel.rows.map(([first]) => first));
  }
});
