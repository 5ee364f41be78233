import { expect, it } from 'vitest';
import { backends } from '../support/backends.js';
import { mismatches, referenceOf } from './differences.js';
import { randomPrograms, sourceOf } from './generator.js';

const SEEDS = Array.from({ length: Number(process.env.RUNWIDE_TEST_PROGRAMS ?? 10) }, (_, i) => i + 1);

it('random programs have the gradients that their differences give', async () => {
  for (const [i, program] of randomPrograms(SEEDS).entries()) {
    const backend = i % 3 === 0 && backends.includes('wasm') ? 'wasm' : 'js';
    const found = await mismatches(program, await referenceOf(program), backend, Float64Array);
    expect.soft(found, `seed ${SEEDS[i]} on ${backend}: ${sourceOf(SEEDS[i]).text}`).toEqual([]);
  }
});
