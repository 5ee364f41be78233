import { Kernel, localArray, Range } from 'runwide';
import { describe, expect, test } from 'vitest';
import { faultOf, markers } from './support.js';

const line = markers(import.meta.url);
const debug = { backend: 'debug' } as const;
const counting = (length: number) => Int32Array.from({ length }, (_, i) => i + 1);

class Shift extends Kernel {
  constructor(
    readonly from: Int32Array,
    readonly to: Int32Array | Uint8Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    const value = this.from[i + 1]; // the read
    this.to[i] = value; // the write
  }
}

class Reverse extends Kernel {
  order = 0;
  data = counting(8);
  tile = localArray(Int32Array, 4);
  out = new Int32Array(8);

  run() {
    const i = this.getGlobalId(),
      lane = this.getLocalId();
    this.tile[lane] = i + 1;
    if (this.order > 0) this.localBarrier();
    this.data[i] = this.tile[3 - lane] + 10;
    if (this.order === 1) this.localBarrier();
    else this.globalBarrier();
    this.out[i] = this.data[this.order === 3 ? 7 - i : i ^ 1];
  }
}

const reverse = (order: number) => Object.assign(new Reverse(), { order }).execute(Range.create(8, 4), debug);

describe('a race', () => {
  test('names the element, both items and both lines', async () => {
    const data = counting(9);
    const error = await faultOf(new Shift(data, data).execute(8, debug));
    expect(error).toMatchObject({ code: 'race', array: 'to', index: 1, item: [1], line: line('the write') });
    expect(error.message).toMatch(
      new RegExp(
        `item 0 reads it, as from\\[1\\], at .*races.test.ts:${line('the read')}, and item 1 writes it at .*:${line('the write')}`,
      ),
    );
  });

  test('is found between views of different widths', async () => {
    const data = counting(9);
    const error = await faultOf(new Shift(data, new Uint8Array(data.buffer, 9)).execute(8, debug));
    expect(error.message).toMatch(/Race on from\[2\]: item 0 writes it, as to\[0\]/);
  });

  test('is found between two writes, in any dimension', async () => {
    const out = new Int32Array(4);
    class Overwrite extends Kernel {
      run() {
        out[this.getGlobalId(0)] = this.getGlobalId(1) + 1;
      }
    }
    expect((await faultOf(new Overwrite().execute([4, 2], debug))).message).toMatch(
      /item \(0, 0\) writes it .* item \(0, 1\) writes it/,
    );
  });

  test('is found between an atomic and a plain read', async () => {
    class Peek extends Kernel {
      count = new Int32Array(1);
      out = new Int32Array(4);
      run() {
        Atomics.add(this.count, 0, 1);
        this.out[this.getGlobalId()] = this.count[0];
      }
    }
    expect((await faultOf(new Peek().execute(4, debug))).message).toContain('Make both accesses atomic');
  });

  test.each([
    [0, 'tile', 'Put a barrier between them'],
    [1, 'data', 'use globalBarrier()'],
    [3, 'data', 'different groups'],
  ])('in groups says what would order it (%i)', async (order, array, cure) => {
    expect(await faultOf(reverse(order))).toMatchObject({
      code: 'race',
      array,
      message: expect.stringContaining(cure),
    });
  });
});

describe('no race is reported', () => {
  test('across barriers', async () => {
    const kernel = Object.assign(new Reverse(), { order: 2 });
    await kernel.execute(Range.create(8, 4), debug);
    expect([...kernel.out]).toEqual([13, 14, 11, 12, 17, 18, 15, 16]);
  });

  test('across passes, with or without a swap', async () => {
    const [from, to] = [counting(9), new Int32Array(9)];
    await new Shift(from, to).execute(8, { ...debug, passes: 3, swap: [from, to] });
    expect([...from.subarray(0, 5)]).toEqual([4, 5, 6, 7, 8]);
  });

  test('for atomics, for stores that change nothing, or for neighbouring bytes', async () => {
    class Harmless extends Kernel {
      total = new Float32Array(1);
      found = new Int32Array(1);
      bytes = new Uint8Array(100);
      run() {
        const i = this.getGlobalId();
        this.atomicAdd(this.total, 0, 0.5);
        if (this.bytes[i] === 0) this.found[0] = 1;
        this.bytes[i] += i;
      }
    }
    const kernel = new Harmless();
    await kernel.execute(100, debug);
    expect([kernel.total[0], kernel.found[0], kernel.bytes[99]]).toEqual([50, 1, 99]);
  });
});
