import { sort, topK } from 'runwide/ops';
import { describe, expect, test } from 'vitest';
import {
  atOddOffset,
  choices,
  randomDoubles,
  randomFloats,
  randomIntegers,
  randomOf,
  whileResident,
} from './support.js';

const EDGES = [0, -0, NaN, Infinity, -Infinity, 1e-42, -1e-42, -NaN, 0, 3, 3];
const indexes = (length) => new Int32Array(length).map((_, i) => i);

/** The indexes in the order of a typed array's `sort`, which is the reference, with ties in their own order. */
function stableOrder(keys, descending = false) {
  const ranks = new Map();
  const label = (key) => (Object.is(key, -0) ? '-0' : key);
  keys.toSorted().forEach((key, rank) => ranks.set(label(key), descending ? -rank : rank));
  return Int32Array.from(
    [...indexes(keys.length)].sort((a, b) => ranks.get(label(keys[a])) - ranks.get(label(keys[b]))),
  );
}

const KEYS = {
  floats: (length) => Float32Array.of(...EDGES, ...randomFloats(length, 1, -1e3, 1e3)),
  doubles: (length) => Float64Array.of(...EDGES, 1, 1 + 2 ** -50, -1, -1 - 2 ** -50, ...randomDoubles(length, 1)),
  'signed words': (length) => randomOf(Int32Array, length, 2),
  'unsigned words': (length) => randomOf(Uint32Array, length, 3),
  'few values': (length) => randomIntegers(length, 4, -2, 3),
  bytes: (length) => randomOf(Int8Array, length, 5),
};

describe.each(choices)('on %s', (backend) => {
  test.each(Object.entries(KEYS))('sort of %s is stable, up and down', async (_, make) => {
    for (const descending of [false, true]) {
      const given = make(900);
      const [keys, values, want] = [atOddOffset(given), indexes(given.length), stableOrder(given, descending)];
      await sort(keys, { values, descending, backend });
      expect(values).toEqual(want);
      expect([...keys]).toEqual(Array.from(want, (i) => given[i]));
    }
  });

  // Around one tile of each shape of pass.
  test.each([0, 1, 3840, 3841, 33_000])('sort of %i resident keys', async (length) => {
    const keys = randomFloats(length, length, -1, 1);
    const want = keys.toSorted();
    await whileResident([keys], () => sort(keys, { backend }));
    expect(keys).toEqual(want);
  });

  test('values of any type follow their keys', async () => {
    const [keys, values] = [Float32Array.of(3, 1, 2, 1), Float64Array.of(0.3, 0.1, 0.2, 0.11)];
    await sort(keys, { values, backend });
    expect([[...keys], [...values]]).toEqual([
      [1, 1, 2, 3],
      [0.1, 0.11, 0.2, 0.3],
    ]);
  });

  test.each(Object.entries(KEYS))('topK of %s', async (_, make) => {
    const x = make(500);
    for (const [k, smallest] of [
      [0, false],
      [7, false],
      [200, true],
      [x.length, true],
    ]) {
      const want = stableOrder(x, !smallest).slice(0, k);
      const got = await topK(x, k, { smallest, backend });
      expect(got).toEqual({ indexes: want, values: x.constructor.from(want, (i) => x[i]) });
    }
  });
});
