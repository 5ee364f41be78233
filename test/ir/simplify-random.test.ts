import { expect, test } from 'vitest';
import { toType } from '../../packages/compiler/src/ir/types.js';
import { validate } from '../../packages/compiler/src/ir/validate.js';
import { simplify } from '../../packages/compiler/src/simplify/index.js';
import { randomIntegers } from '../support/random.js';
import { interpret } from './interpret.js';
import { FLOATS, INTEGERS, LENGTH, PARAM_TYPES, randomBlock } from './random-ir.js';

const PROGRAMS = Number(process.env.RUNWIDE_TEST_PROGRAMS ?? 400);

function inputs(seed: number) {
  const from = (values: number[], salt: number) =>
    [...randomIntegers(LENGTH, seed * 8 + salt, 0, values.length)].map((i) => values[i]);
  const params = PARAM_TYPES.map((type, i) => toType(from(type === 'f32' ? FLOATS : INTEGERS, 0)[i], type));
  return [params, { ints: from(INTEGERS, 1), floats: from(FLOATS, 2), doubles: from(FLOATS, 3) }] as const;
}

test('simplifying random IR keeps it valid, and keeps its results and faults', { timeout: PROGRAMS * 100 }, () => {
  for (let seed = 1; seed <= PROGRAMS; seed++) {
    const kernel = { name: `seed ${seed}`, options: {}, body: randomBlock(seed) };
    validate(kernel);
    const simple = simplify(kernel, { keepNames: seed % 8 === 0 });
    validate(simple);
    for (let trial = 0; trial < 6; trial++) {
      const given = inputs(seed * 6 + trial);
      expect(interpret(simple.body, ...given), kernel.name).toEqual(interpret(kernel.body, ...given));
    }
  }
});
