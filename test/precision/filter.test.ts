import { describe, expect, test } from 'vitest';
import { printBlock } from '../../packages/compiler/src/ir/print.js';
import { check } from '../fuzz/check.js';
import { decisionProgram } from '../fuzz/decisions.js';
import { load } from '../fuzz/load.js';
import { Dice } from '../support/dice.js';
import { backends } from '../support/index.js';
import { shortened } from './support.js';

const programs = load(Array.from({ length: 20 }, (_, seed) => decisionProgram(new Dice(seed + 1))));

test('random programs give the same integers with the short cuts as without', async () => {
  let filtered = 0;
  for (const [seed, loaded] of programs.entries()) {
    expect(loaded.complaints).toEqual([]);
    const { before, after, run } = await shortened(loaded.compiled(), [64]);
    filtered += Number(printBlock(after).includes('sure'));
    for (let item = 0; item < 64; item += 3) {
      expect(run(after, item), `seed ${seed + 1}, item ${item}`).toEqual(run(before, item));
    }
  }
  expect(filtered).toBeGreaterThan(programs.length / 2);
});

describe.each(backends.filter((backend) => backend === 'gpu' || backend === 'wasm'))('on %s', (backend) => {
  test.each([1, 2, 3])("program %i gives JavaScript's integers", async (seed) => {
    expect(await check(programs[seed - 1], [backend])).toBeUndefined();
  });
});
