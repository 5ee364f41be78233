// Under auto, light work on lists stops converting them, and still gives the same answers and the same errors.
import { Kernel } from 'runwide';
import { expect, test } from 'vitest';
import { backends } from '../support/index.js';

const SIZE = 2000;
const rowsOf = (length) => Array.from({ length }, (_, i) => Array.from({ length: 40 }, (_, j) => i + j / 8));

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

class Move extends Kernel {
  bodies = Array.from({ length: SIZE }, (_, i) => ({ x: i, speed: 0.25 }));

  run() {
    const body = this.bodies[this.getGlobalId()];
    if (body.x > 10) body.x += body.speed;
  }
}

/** Gives whether some call ran the source. */
async function repeat(kernel, before = () => {}) {
  let ranSource = false;
  for (let call = 0; call < 30; call++) {
    before(call);
    ranSource = /own source runs on the lists.*converting/.test((await kernel.execute(SIZE)).reason) || ranSource;
  }
  return ranSource;
}

test('repeated calls on rows and records run unconverted, whatever other scalars do', async () => {
  const [column, move] = [new Column(), new Move()];
  expect([await repeat(column, (call) => (column.scale = call + 0.5)), await repeat(move)]).toEqual([true, true]);
  expect([column.out[7], move.bodies[10].x, move.bodies[11].x]).toEqual([7.375 * 29.5, 10, 18.5]);
});

test.each([
  ['a scalar', (kernel) => (kernel.column = 40), SIZE],
  ['a row', (kernel) => (kernel.rows[9].length = 2), SIZE],
  ['an array', (kernel) => (kernel.out = new Float64Array(5)), SIZE],
  ['the range', () => {}, SIZE + 1],
])('an index that %s takes out of bounds is still an error', async (_, change, size) => {
  const kernel = new Column();
  await repeat(kernel);
  change(kernel);
  await expect(kernel.execute(size)).rejects.toMatchObject({ code: 'out-of-bounds' });
});

test('a kernel whose indexes come from data keeps its checks, and says what converting costs', async () => {
  const kernel = new Lookup();
  expect(await repeat(kernel)).toBe(false);
  expect((await kernel.execute(4)).reason).toMatch(/converting its lists took a measured/);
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
