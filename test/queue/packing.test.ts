import { get, Kernel, put } from 'runwide';
import { describe, expect, test } from 'vitest';
import { backends, expectToMatchJavaScript } from '../support/index.js';

class Lists extends Kernel {
  constructor(
    readonly from: number[],
    readonly to: number[],
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.to[i] = this.from[i] / 2;
    this.to[i] += this.from[i];
  }
}

class Rows extends Kernel {
  constructor(
    readonly rows: Int32Array[],
    readonly flat: Int32Array,
  ) {
    super();
  }

  run() {
    const row = this.rows[this.getGlobalId()];
    for (let k = 0; k < row.length; k++) row[k] += row.length;
    if (this.getGlobalId() === 0) this.flat[0] *= 10;
  }
}

class Records extends Kernel {
  constructor(readonly bodies: { x: number; speed: number; alive: boolean }[]) {
    super();
  }

  run() {
    const body = this.bodies[this.getGlobalId()];
    body.x += body.speed;
    body.alive = body.x < 4;
  }
}

class Table extends Kernel {
  constructor(readonly table: number[][]) {
    super();
  }

  run() {
    const row = this.table[this.getGlobalId()];
    for (let k = 1; k < row.length; k++) row[k] += row[k - 1];
  }
}

const body = (x, speed) => ({ x, speed, alive: true, name: 'kept', mass: 0.1 });

test('elements of a list that are not written keep their doubles', () =>
  expectToMatchJavaScript(() => new Lists([1, 3, 0.1], [0, 0, 0.1, 2 ** 60]), 2));

test('two fields that hold one list see each other', () =>
  expectToMatchJavaScript(() => {
    const list = [1, 3, 16777217];
    return new Lists(list, list);
  }, 3));

test('ragged rows', () => expectToMatchJavaScript(() => new Table([[1, 2, 3], [], [0.5, 4]]), 3));

test('records keep the properties that the kernel does not use', () =>
  expectToMatchJavaScript(() => new Records([body(1, 0.5), body(3, 2)]), 2));

test('separate typed rows, one of which is also a field', () =>
  expectToMatchJavaScript(() => {
    const rows = [Int32Array.of(1, 2), new Int32Array(0), Int32Array.of(3, 4, 5)];
    return new Rows(rows, rows[0]);
  }, 3));

test('rows that are views of one matrix, with gaps', () =>
  expectToMatchJavaScript(() => {
    const matrix = Int32Array.from({ length: 12 }, (_, i) => i + 1);
    return Object.assign(new Rows([matrix.subarray(8, 11), matrix.subarray(1, 4)], Int32Array.of(1)), { matrix });
  }, 2));

describe.each(backends)('on %s', (backend) => {
  test('a list that is only written may have holes', async () => {
    class Fill extends Kernel {
      out: number[] = new Array(3);
      run() {
        this.out[this.getGlobalId()] = 1.5;
      }
    }
    const kernel = new Fill();
    await kernel.execute(2, { backend });
    expect([kernel.out[0], kernel.out[1], 2 in kernel.out]).toEqual([1.5, 1.5, false]);
  });

  test('a queued call reads the list that an earlier one wrote', async () => {
    const [a, b, c] = [[4], [0], [0]];
    await Promise.all([new Lists(a, b).execute(1, { backend }), new Lists(b, c).execute(1, { backend })]);
    expect(c).toEqual([9]);
  });

  test('resident rows stay resident', async () => {
    const matrix = put(Int32Array.of(1, 2, 3, 4));
    const apart = put(Int32Array.of(7));
    await new Rows([matrix.subarray(0, 2), matrix.subarray(2)], Int32Array.of(1)).execute(2, { backend });
    await new Rows([apart, matrix], Int32Array.of(1)).execute(2, { backend });
    expect([...matrix]).toEqual([1, 2, 3, 4]);
    expect([...(await get(matrix)), ...(await get(apart))]).toEqual([7, 8, 9, 10, 8]);
  });
});

test.each([
  [() => new Lists([1, '2'], [0, 0]), /`from\[1\]` must be a number, not "2"/],
  [() => new Lists([1, 2], Object.freeze([0, 0])), /`to` is frozen/],
  [() => new Lists(new Float32Array(2), [0, 0]), /`from` must be an array/],
  [() => new Records([body(1, 1), null]), /`bodies\[1\]` must be an object/],
  [() => new Records([body(1, 1), { x: 1, alive: true }]), /`bodies\[1\].speed` must be a number, not undefined/],
  [() => new Rows([new Int32Array(1), new Float32Array(1)], new Int32Array(1)), /`rows\[1\]` must be an Int32Array/],
  [() => new Table([[1], 2]), /`table\[1\]` must be an array/],
])('%s names the element that is wrong', async (create, message) => {
  await expect(create().execute(2)).rejects.toMatchObject({
    code: 'bad-field',
    message: expect.stringMatching(message),
  });
});
