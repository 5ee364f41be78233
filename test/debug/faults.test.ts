import { Kernel, localArray, Range } from 'runwide';
import { describe, expect, test } from 'vitest';
import { backends } from '../support/index.js';
import { faultOf, markers } from './support.js';

const line = markers(import.meta.url);

function fetch(array: Float32Array, index: number) {
  return array[index]; // the load
}

class Gather extends Kernel {
  values = new Float32Array(5);
  indexes = new Int32Array(12);
  out = new Float32Array(12);

  run() {
    const i = this.getGlobalId(1) * 4 + this.getGlobalId(0);
    this.out[i] = fetch(this.values, this.indexes[i]); // the call
  }
}

/** Each item goes round as often as `trips` says. */
class Rounds extends Kernel {
  trips = Int32Array.of(2, 2, 2, 2, 1, 1, 1, 1);
  leaver = -1;
  tile = localArray(Int32Array, 4);
  out = new Int32Array(8);

  run() {
    const i = this.getGlobalId(),
      lane = this.getLocalId();
    if (i === this.leaver) return;
    let value = i;
    for (let round = 0; round < this.trips[i]; round++) {
      this.tile[lane] = value;
      this.localBarrier(); // the barrier
      value += this.tile[(lane + 1) % 4];
      this.localBarrier();
    }
    this.out[i] = value;
  }
}

describe.each(backends)('on %s', (backend) => {
  test('a bad index names the array, the index, the item and the calls that led there', async () => {
    const kernel = new Gather();
    kernel.indexes[6] = 5;
    const error = await faultOf(kernel.execute([4, 3], { backend }));
    expect(error).toMatchObject({
      code: 'out-of-bounds',
      array: 'values',
      index: 5,
      item: [2, 1],
      line: line('the load'),
    });
    expect(error.stack!.split('\n').slice(1, 3)).toEqual([
      expect.stringMatching(new RegExp(`at fetch .*faults.test.ts:${line('the load')}:`)),
      expect.stringMatching(new RegExp(`run .*faults.test.ts:${line('the call')}:`)),
    ]);
    kernel.indexes[6] = 4;
    await kernel.execute([4, 3], { backend });
  });

  test('barriers under conditions that the items of each group agree on are no fault', async () => {
    const kernel = new Rounds();
    await kernel.execute(Range.create(8, 4), { backend });
    expect([...kernel.out]).toEqual([4, 8, 8, 4, 9, 11, 13, 11]);
  });

  test.each([
    ['leaves a loop early', { trips: Int32Array.of(2, 2, 2, 2, 1, 1, 2, 1) }],
    ['returns', { leaver: 5 }],
  ])('an item that %s misses a barrier', async (_, fields) => {
    const error = await faultOf(Object.assign(new Rounds(), fields).execute(Range.create(8, 4), { backend }));
    expect(error).toMatchObject({ code: 'divergent-barrier', line: line('the barrier') });
    expect(error.item![0]).toBeGreaterThanOrEqual(4);
  });
});
