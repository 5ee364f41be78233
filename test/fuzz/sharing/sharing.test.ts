import { expect, test } from 'vitest';
import { Dice } from '../../support/dice.js';
import { backends } from '../../support/index.js';
import { load } from '../load.js';
import { textOf } from '../program.js';
import { checkSharing } from './check.js';
import { sharingProgram } from './programs.js';

const BATCH = 20;
/** `SHARING_PROGRAMS=2000` runs more. */
const firsts = Array.from({ length: Number(process.env.SHARING_PROGRAMS ?? 60) / BATCH }, (_, i) => 1 + i * BATCH);

test.each(firsts)(`${BATCH} programs from seed %i give the answer of their items in order, or race`, async (first) => {
  const programs = Array.from({ length: BATCH }, (_, i) => sharingProgram(new Dice(first + i)));
  for (const [i, loaded] of load(programs).entries()) {
    const failure = await checkSharing(loaded, [...backends, 'auto']);
    if (failure) expect.fail(`Seed ${first + i}. ${failure}\n${textOf(loaded.program.body)}`);
  }
});
